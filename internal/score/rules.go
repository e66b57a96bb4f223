package score

import (
	"context"
	"slices"

	"github.com/vakra-cluster/vakra/internal/score/rules"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// RulesName is the name of the judge that needs no model.
const RulesName = "rules"

// Rules returns the judge that needs no model. It never returns an error.
func Rules() Judge { return rulesJudge{} }

type rulesJudge struct{}

func (rulesJudge) Name() string { return RulesName }

func (rulesJudge) Correct(_ context.Context, c Case) (*vakrav1.Finding, error) {
	return rules.Correct(c.forRules()), nil
}

func (rulesJudge) Complete(_ context.Context, c Case) (*vakrav1.Finding, error) {
	return rules.Right(c.forRules()), nil
}

func (rulesJudge) Grounded(_ context.Context, c Case) (*vakrav1.Finding, error) {
	return rules.Grounded(c.forRules()), nil
}

func (c Case) forRules() rules.Case {
	return rules.Case{
		Question: c.Question, Answer: c.Answer, Calls: c.Calls, ToolNotes: c.ToolNotes,
		Gold: c.Gold.value, GoldSource: c.Gold.source, GoldDeclines: c.Gold.Unanswerable(), Verbatim: c.Answer == GoldText(c.Gold.source),
		Desk: c.desk,
	}
}

// Invented says, by the rules judge, what an answer states that neither the
// question nor any response holds, even one before the last [Window]. It returns
// "" if there is nothing. The result's verdict may have the finding already.
func Invented(result *vakrav1.Result, verdict *vakrav1.Verdict) string {
	if verdict.GetGrounded().GetPass() && IsRules(verdict.GetJudge()) {
		return ""
	}
	calls := result.GetCalls()
	if opening := result.GetOpening(); opening != nil {
		calls = append([]*vakrav1.Call{opening}, calls...)
	}
	if verdict.GetGrounded() != nil && verdict.GetJudge() == CurrentRules() && slices.Equal(calls, countedCalls(result, result.GetEvidence().GetReplayedCalls())) {
		return rules.InventedBy(verdict.GetGrounded())
	}
	c := caseOf(result)
	c.Calls = calls
	return rules.Invented(c.forRules())
}

// ShowsGold reports whether the question and some responses hold all that gold's own answer states.
func ShowsGold(question, goldAnswer string, responses []string) bool {
	c := Case{Question: question, Answer: GoldText(goldAnswer), Gold: ParseGold(goldAnswer)}
	for _, response := range responses {
		c.Calls = append(c.Calls, &vakrav1.Call{Response: response})
	}
	return rules.Invented(c.forRules()) == ""
}
