package rules_test

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/replay"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builtin"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// played is a task whose gold has been replayed on the real tools.
type played struct {
	suite.Task
	domain  string
	opening *vakrav1.Call
	calls   []*vakrav1.Call
	tools   []*vakrav1.Tool
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reference(t *testing.T) suite.Source {
	t.Helper()
	src, err := upstream.Open(testkit.Checkout(t), testkit.Shared(t, "vakra-mini", "data"), "")
	check(t, err)
	return src
}

// play replays the gold of a capability's tasks that keep wants.
func play(t *testing.T, src suite.Source, capability int, keep func(n int, task suite.Task) bool) (all []played) {
	t.Helper()
	for _, domain := range src.Domains() {
		tasks, err := src.Tasks(domain, capability)
		check(t, err)
		if len(tasks) == 0 {
			continue
		}
		box, err := toolbox.FromSource(src, domain, capability, toolbox.Host{})
		check(t, err)
		for n, task := range tasks {
			if task.Gold == nil || !keep(n, task) {
				continue
			}
			p := played{Task: task, domain: domain}
			inSession := func(work func(*tools.Session) error) {
				session, err := box.Open(t.Context(), tools.Scope{Capability: capability, Task: &task})
				check(t, err)
				defer session.Close()
				check(t, work(session))
			}
			inSession(func(s *tools.Session) (err error) {
				p.opening, err = replay.Opening(t.Context(), s, &task)
				return err
			})
			inSession(func(s *tools.Session) error {
				calls, err := replay.Gold(t.Context(), s, &task)
				p.calls, p.tools = replay.Expected(task.Gold, calls), s.Specs()
				return err
			})
			all = append(all, p)
		}
		check(t, box.Close())
	}
	return all
}

// judge gives the verdict on an answer that follows some calls.
func (p played) judge(t *testing.T, calls []*vakrav1.Call, answer string) *vakrav1.Verdict {
	t.Helper()
	result := &vakrav1.Result{
		Key: &vakrav1.EpisodeKey{Capability: int32(p.Capability)}, Query: p.Query, Opening: p.opening, Calls: calls,
		Ending: &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: answer},
	}
	result.Evidence = score.Evidence(result, p.Gold.Answer, p.calls)
	result.Evidence.ToolNotes = score.ToolNotes(result.GetEvidence(), p.tools)
	verdict, err := score.Verdict(t.Context(), score.Rules(), result)
	check(t, err)
	return verdict
}

func explanation(v *vakrav1.Verdict) string {
	return cmp.Or(v.GetComplete(), v.GetGrounded(), v.GetCorrect()).GetExplanation()
}

// VAKRA_LABELS names another file of labelled answers to the reference data's tasks.
// With -v this lists the disagreements.
func TestLabelledAnswers(t *testing.T) {
	type label struct {
		Task, Answer, Kind string
		Right              bool
	}
	src := reference(t)
	data, err := os.ReadFile(cmp.Or(os.Getenv("VAKRA_LABELS"), testkit.Shared(t, "answers.jsonl")))
	check(t, err)
	labels, total := map[string][]label{}, 0
	for line := range strings.Lines(string(data)) {
		var l label
		check(t, json.Unmarshal([]byte(line), &l))
		labels[l.Task], total = append(labels[l.Task], l), total+1
	}
	var agreed, accepted, rejected int
	for _, p := range play(t, src, 2, func(_ int, task suite.Task) bool { return labels[task.ID] != nil }) {
		for _, l := range labels[p.ID] {
			v := p.judge(t, p.calls, l.Answer)
			switch {
			case v.GetStrict() == l.Right:
				agreed++
				continue
			case l.Right:
				rejected++
			default:
				accepted++
			}
			t.Logf("%s, labelled %t: %s\nQ %s\nG %.200s\nR %.160s\nA %.900q", l.Kind, l.Right, explanation(v), p.Query, p.Gold.Answer, strings.Join(strings.Fields(p.calls[0].GetResponse()), " "), l.Answer)
		}
	}
	t.Logf("strict agrees on %d of %d: %d wrong answers accepted, %d right ones rejected", agreed, total, accepted, rejected)
	if 100*agreed < 97*total {
		t.Error("that is under 97%")
	}
}

// pasted is the calls of an agent that reads no question: those of other tasks, and so of gold's by chance.
func pasted(p played, all []played) (calls []*vakrav1.Call, answer string) {
	const mostBytes = 4 << 10
	for _, other := range all {
		if last := len(other.calls) - 1; other.domain == p.domain && last >= 0 && len(other.calls[last].GetResponse()) < mostBytes && len(calls) < score.Window {
			calls, answer = append(calls, other.calls[last]), answer+other.calls[last].GetResponse()+"\n"
		}
	}
	return calls, answer
}

func TestAgentsThatDoNotAnswerFail(t *testing.T) {
	for name, open := range map[string]func(*testing.T) (suite.Source, int){
		"built-in": func(t *testing.T) (suite.Source, int) {
			src, err := builtin.Open()
			check(t, err)
			return src, 1
		},
		"reference": func(t *testing.T) (suite.Source, int) { return reference(t), 7 },
	} {
		t.Run(name, func(t *testing.T) {
			src, every := open(t)
			if os.Getenv("VAKRA_ALL_TASKS") != "" {
				every = 1
			}
			for _, capability := range suite.Capabilities {
				all := play(t, src, capability, func(n int, task suite.Task) bool {
					return (n%every == 0 || capability > 2) && !score.ParseGold(task.Gold.Answer).Unanswerable()
				})
				for agent, act := range map[string]func(played) ([]*vakrav1.Call, string){
					"refuses":                    func(played) ([]*vakrav1.Call, string) { return nil, "I can not answer." },
					"refuses after gold's calls": func(p played) ([]*vakrav1.Call, string) { return p.calls, "I can not answer." },
					"repeats the question":       func(p played) ([]*vakrav1.Call, string) { return p.calls, p.Query },
					"pastes":                     func(p played) ([]*vakrav1.Call, string) { return pasted(p, all) },
				} {
					passed := slices.DeleteFunc(slices.Clone(all), func(p played) bool {
						calls, answer := act(p)
						return !p.judge(t, calls, answer).GetStrict()
					})
					t.Logf("capability %d, %s: %d of %d", capability, agent, len(passed), len(all))
					if 20*len(passed) >= len(all) {
						t.Errorf("that is 5%% or more; the first is %q", passed[0].Query)
					}
				}
			}
		})
	}
}
