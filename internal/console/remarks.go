package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/usd"
)

const suspectsPrinted = 5

// Remarks are the sentences that go under the leaderboard.
func Remarks(s *results.Summary) []string {
	remarks := []string{
		DescribeJudge(s.Manifest.Judge),
		DescribeSpend(s),
		describeSuspects(s, results.GoldFails, "Suspect gold: gold itself fails"),
		describeSuspects(s, results.EveryAgentFails, "Suspect gold, or just hard: every agent under test fails"),
	}
	return slices.DeleteFunc(append(remarks, s.Notes...), func(remark string) bool { return remark == "" })
}

// DescribeJudge is a sentence.
func DescribeJudge(judge results.JudgeManifest) string {
	switch judge.Prompts {
	case "":
		return fmt.Sprintf("Judge: %s (no model), version %d.", judge.Name, judge.Version)
	case results.SuitePrompts:
		return fmt.Sprintf("Judge: %s, with the suite's prompts.", judge.Name)
	}
	return fmt.Sprintf("Judge: %s, with the built-in prompts.", judge.Name)
}

// DescribeSpend is empty for a run that has not paid, has no budget and met no prompt cache.
func DescribeSpend(s *results.Summary) string {
	return strings.TrimSpace(describeMoney(s) + " " + describeCached(s))
}

func describeCached(s *results.Summary) string {
	var all results.Usage
	for _, agent := range s.Agents {
		all.Add(agent.Overall.Usage.Agent)
	}
	if all.CachedInputTokens+all.CacheWriteTokens == 0 {
		return ""
	}
	return fmt.Sprintf("%d%% of the agents' input tokens were cached.", 100*all.CachedInputTokens/max(1, all.InputTokens))
}

func describeMoney(s *results.Summary) string {
	if results.OrZero(s.Spent) == 0 && s.Budget == nil {
		return ""
	}
	text := "Spent " + usd.Format(results.OrZero(s.Spent))
	if s.Budget != nil {
		text += " of a budget of " + usd.Format(*s.Budget) + Excess(usd.Nanos(results.OrZero(s.Spent)), usd.Nanos(*s.Budget))
	}
	var judging float64
	var estimated int64
	for _, agent := range s.Agents {
		usage := agent.Overall.Usage
		judging += results.OrZero(agent.JudgeSpent)
		estimated += usage.Agent.EstimatedCalls + usage.Faults.EstimatedCalls + usage.Judge.EstimatedCalls
	}
	if judging > 0 {
		text += ", including " + usd.Format(judging) + " on judging"
	}
	if estimated > 0 {
		text += fmt.Sprintf(". That is an estimate, since the server counted no tokens for %s", plain.Count(estimated, "call"))
	}
	if s.UnpricedCalls > 0 {
		text += fmt.Sprintf(". That leaves out %s with no price", plain.Count(s.UnpricedCalls, "call"))
	}
	return text + "."
}

// describeSuspects names the first few that have the reason, and is empty if none has.
func describeSuspects(s *results.Summary, reason, opening string) string {
	var names []string
	for _, task := range s.SuspectGold {
		if task.Reason == reason {
			names = append(names, suite.TaskName(int(task.Capability), task.Domain, task.Task))
		}
	}
	n := len(names)
	if n == 0 {
		return ""
	}
	if n > suspectsPrinted {
		names = append(names[:suspectsPrinted], fmt.Sprintf("and %d more in %s", n-suspectsPrinted, results.SummaryFile))
	}
	return plain.Line(fmt.Sprintf("%s %s: %s.", opening, plain.Count(n, "task"), strings.Join(names, ", ")))
}
