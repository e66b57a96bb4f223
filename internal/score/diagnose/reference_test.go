package diagnose

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
	"github.com/vakra-cluster/vakra/internal/testkit"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// reference is the reference data's tasks of capabilities 2 and 3, by capability and id.
type reference map[int]map[string]liveTask

type explained struct {
	Diagnosis
	*Facets
	// exact is whether a call has the response of gold's last.
	exact bool
}

func (r reference) explain(t *testing.T, set string) map[string]explained {
	t.Helper()
	all := map[string]explained{}
	for _, p := range must(upstream.ReadPredictions(testkit.Shared(t, "vakra-mini", "predictions", set)))(t) {
		task := r[p.Capability][p.Task]
		var script []suite.GoldCall
		for _, call := range p.Script.GetCalls() {
			script = append(script, suite.GoldCall{Name: call.GetName(), Arguments: call.GetArguments()})
		}
		calls, _ := task.run(t, script)
		gold, _ := task.run(t, task.Gold.Calls)
		diagnosis, facets := task.explain(t, calls, gold, answered(p.Script.GetAnswer()))
		all[p.Task] = explained{diagnosis, facets, slices.ContainsFunc(calls, func(call *vakrav1.Call) bool { return sameResult(call, gold[len(gold)-1]) })}
	}
	return all
}

func TestReferenceData(t *testing.T) {
	src := must(upstream.Open(testkit.Checkout(t), testkit.Shared(t, "vakra-mini", "data"), ""))(t)
	r := reference{2: {}, 3: {}}
	for capability, tasks := range r {
		for _, task := range liveTasks(t, src, capability) {
			tasks[task.ID] = task
		}
	}
	t.Run("planted faults get their names", r.testPlanted)
	t.Run("a real agent gives the recorded sieve", r.testSieve)
}

func (r reference) testPlanted(t *testing.T) {
	for set, want := range map[string]string{
		"no_calls": NoToolCall, "unknown_tool": HallucinatedTool, "wrong_tool": WrongTool,
		"missing_argument": MissingArgument, "wrong_value": WrongValue,
	} {
		var named Rate
		for task, got := range r.explain(t, set) {
			if got.Kind == "" {
				continue
			}
			if named.add(new(got.Kind == want)); got.Kind != want {
				t.Logf("%s: %s: %+v", set, task, got.Diagnosis)
			}
		}
		t.Logf("%s: %d of %d failures", set, named.Count, named.Of)
		if named.Of == 0 || 100*named.Count < 98*named.Of {
			t.Errorf("%s: %d of %d failures are named %s; want 98%%", set, named.Count, named.Of, want)
		}
	}
}

func (r reference) testSieve(t *testing.T) {
	episodes := r.explain(t, "real")
	recorded := must(os.ReadFile(testkit.Shared(t, "vakra-mini", "predictions", "real", "sieve.jsonl")))(t)
	var tally Tally
	gaps := map[string]int{}
	for line := range strings.Lines(string(recorded)) {
		var want struct {
			UUID   string `json:"uuid"`
			Tool   bool   `json:"tool_name"`
			Names  bool   `json:"argument_names"`
			Values bool   `json:"argument_values"`
		}
		if err := json.Unmarshal([]byte(line), &want); err != nil {
			t.Fatal(err)
		}
		got := episodes[want.UUID]
		tool := *got.SieveByName != ToolNames
		names := tool && *got.SieveByName != ArgumentNames
		values := names && *got.SieveByName != ArgumentValues
		if tool != want.Tool || names != want.Names || values != want.Values {
			t.Errorf("%s: by name it stops at %s; recorded %+v", want.UUID, *got.SieveByName, want)
		}
		if *got.Sieve != *got.SieveByName {
			gaps[fmt.Sprintf("%s to %s (same response: %v)", *got.SieveByName, *got.Sieve, got.exact)]++
		}
		tally.Add(got.Facets, got.Kind == "", got.Kind == "")
	}
	a := tally.Analysis()
	if a == nil || a.Episodes != len(episodes) {
		t.Fatalf("the recorded sieve covers %+v; want all %d episodes", a, len(episodes))
	}
	for i, stage := range a.Sieve.Stages {
		if stage.Left < a.SieveByName.Stages[i].Left {
			t.Errorf("crediting other paths leaves fewer after %s", stage.Value)
		}
	}
	t.Logf("by name %v, by result %v, moved %v", a.SieveByName, a.Sieve, gaps)
}
