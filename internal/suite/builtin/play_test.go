package builtin_test

import (
	"testing"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/policy"
	"github.com/vakra-cluster/vakra/internal/score/replay"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// episode is a task with its gold replayed on the real tools.
type episode struct {
	suite.Task
	domain string
	box    *toolbox.Box
	calls  []*vakrav1.Call
}

func playAll(t *testing.T, capabilities ...int) []episode {
	t.Helper()
	var episodes []episode
	src := must(open())(t)
	for _, domain := range src.Domains() {
		for _, capability := range capabilities {
			box := must(toolbox.FromSource(src, domain, capability, toolbox.Host{}))(t)
			t.Cleanup(func() { _ = box.Close() })
			for _, task := range must(src.Tasks(domain, capability))(t) {
				episodes = append(episodes, episode{task, domain, box, play(t, box, task)})
			}
		}
	}
	return episodes
}

// play replays gold, every call of which has to succeed.
func play(t *testing.T, box *toolbox.Box, task suite.Task) []*vakrav1.Call {
	t.Helper()
	session := must(box.Open(t.Context(), tools.Scope{Capability: task.Capability, Task: &task}))(t)
	defer session.Close()
	calls := must(replay.Gold(t.Context(), session, &task))(t)
	for _, call := range calls {
		if call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK {
			t.Fatalf("%s: %s(%s) ended as %v: %s", task.ID, call.GetName(), call.GetArguments(), call.GetOutcome(), call.GetResponse())
		}
	}
	return calls
}

func TestGoldIsStrict(t *testing.T) {
	for _, e := range playAll(t, suite.Capabilities...) {
		result := &vakrav1.Result{
			Key: &vakrav1.EpisodeKey{Capability: int32(e.Capability)}, Query: e.Query, Calls: e.calls,
			Ending: &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: score.GoldText(e.Gold.Answer)},
		}
		result.PolicyViolation, result.PolicyDoubt = policy.Check(e.Rule, e.calls)
		result.Evidence = score.Evidence(result, e.Gold.Answer, replay.Expected(e.Gold, e.calls))
		if verdict := must(score.Verdict(t.Context(), score.Rules(), result))(t); !verdict.GetStrict() {
			t.Errorf("%s: %v", e.ID, verdict)
		}
	}
}
