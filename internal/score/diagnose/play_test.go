package diagnose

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

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// liveTask is a task with its real tools.
type liveTask struct {
	suite.Task
	box *toolbox.Box
}

// liveTasks returns those of a capability's tasks that have gold.
func liveTasks(t *testing.T, src suite.Source, capability int) (live []liveTask) {
	t.Helper()
	for _, domain := range src.Domains() {
		tasks := must(src.Tasks(domain, capability))(t)
		if len(tasks) == 0 {
			continue
		}
		box := must(toolbox.FromSource(src, domain, capability, toolbox.Host{}))(t)
		t.Cleanup(func() { _ = box.Close() })
		for _, task := range tasks {
			if task.Gold != nil {
				live = append(live, liveTask{task, box})
			}
		}
	}
	return live
}

// run makes calls in a fresh session, with labels resolved as they are for gold.
func (l liveTask) run(t *testing.T, script []suite.GoldCall) (calls []*vakrav1.Call, specs []*vakrav1.Tool) {
	t.Helper()
	session := l.open(t)
	defer session.Close()
	task := l.Task
	task.Gold = &suite.Gold{Calls: script}
	calls = must(replay.Gold(t.Context(), session, &task))(t)
	session.AddContentDigests(calls)
	return calls, session.Specs()
}

func (l liveTask) open(t *testing.T) *tools.Session {
	t.Helper()
	return must(l.box.Open(t.Context(), tools.Scope{Capability: l.Capability, Task: &l.Task}))(t)
}

// explain gathers an episode's evidence as an executor does, and has the rules judge it.
func (l liveTask) explain(t *testing.T, calls, gold []*vakrav1.Call, ending *vakrav1.Ending) (Diagnosis, *Facets) {
	t.Helper()
	session := l.open(t)
	defer session.Close()
	result := &vakrav1.Result{
		Key: &vakrav1.EpisodeKey{Capability: int32(l.Capability)}, Query: l.Query, Policy: l.Policy, Calls: calls, Ending: ending,
		Opening: must(replay.Opening(t.Context(), session, &l.Task))(t),
	}
	result.PolicyViolation, result.PolicyDoubt = policy.Check(l.Rule, calls)
	result.Evidence = score.Evidence(result, l.Gold.Answer, replay.Expected(l.Gold, gold))
	Annotate(result.GetEvidence(), &l.Task, session.Specs())
	return Explain(result, must(score.Verdict(t.Context(), score.Rules(), result))(t))
}

func answered(answer string) *vakrav1.Ending {
	return &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: answer}
}
