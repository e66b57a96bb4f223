package executor

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/tools"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func private(a *vakrav1.BeginEpisodeResponse) { a.Key.Task = "private" }

func TestTheResultHasEveryCallAndTheEvidence(t *testing.T) {
	n := newNode(t)
	a := n.open(n.grant())
	if got := a.call("unheard_of", "{}"); got.GetOk() {
		t.Errorf("an unknown tool gives %v", got)
	}
	a.wantGoldToWork()
	r := a.end(answered)
	calls, steps := r.GetCalls(), r.GetEvidence().GetGoldSteps()
	if r.GetKey().GetTask() != "public" || r.GetEnding().GetAnswer() != goldAnswer || r.GetToolsAvailable() != 2 ||
		len(calls) != 2 || calls[0].GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_UNKNOWN_TOOL ||
		len(steps) != 1 || steps[0].GetAchievedBy() != 1 {
		t.Errorf("the result is %v", r)
	}
}

func TestAHugeCallIsRefusedAndNotKept(t *testing.T) {
	n := newNode(t)
	a, huge := n.open(n.grant()), strings.Repeat("é", tools.MaxCallBytes)
	for _, call := range [][2]string{{"capital", `{"country": "` + huge + `"}`}, {huge, "{}"}} {
		if got := a.call(call[0], call[1]); got.GetOk() || !strings.Contains(got.GetResponse(), "the limit is 1 MiB") {
			t.Errorf("a huge call gives %.200s", got)
		}
	}
	a.wantGoldToWork()
	if r := a.end(answered); len(r.GetCalls()) != 3 || proto.Size(r) > 10<<10 {
		t.Errorf("the result has %d calls in %d bytes", len(r.GetCalls()), proto.Size(r))
	}
}

func TestEndings(t *testing.T) {
	n := newNode(t)
	const limit, timeout = vakrav1.Status_STATUS_STEP_LIMIT, vakrav1.Status_STATUS_TIMEOUT
	for name, tc := range map[string]struct {
		maxSteps, asked, run int
		says, want           vakrav1.Status
	}{
		"the last step may be used":            {2, 2, 2, answered, answered},
		"a step too many overrides the answer": {2, 4, 2, answered, limit},
		"zero is no limit":                     {0, 40, 40, answered, answered},
		"a failed episode keeps no answer":     {2, 1, 1, timeout, timeout},
	} {
		t.Run(name, func(t *testing.T) {
			a := n.open(n.grant(func(a *vakrav1.BeginEpisodeResponse) { a.MaxSteps = int32(tc.maxSteps) }))
			for i := range tc.asked {
				if got := a.call("capital", goldArguments); got.GetOk() != (i < tc.run) || got.GetStepLimit() != (i >= tc.run) {
					t.Errorf("call %d gives %v", i+1, got)
				}
			}
			r := a.end(tc.says)
			if len(r.GetCalls()) != tc.run || r.GetEnding().GetStatus() != tc.want || (r.GetEnding().GetAnswer() != "") != (tc.want == answered) {
				t.Errorf("%d calls and the ending %v; want %d and %v", len(r.GetCalls()), r.GetEnding(), tc.run, tc.want)
			}
		})
	}
}

func TestATaskWithoutGoldHasNoEvidence(t *testing.T) {
	n := newNode(t)
	if r := n.open(n.grant(private)).end(answered); r.GetEvidence() != nil {
		t.Errorf("the result is %v", r)
	}
}

func TestSQLReadsTheRunsTime(t *testing.T) {
	n := newNode(t)
	if got := n.open(n.grant()).call("today", "{}"); got.GetResponse() != `"2001-01-01"` {
		t.Errorf("today is %v", got)
	}
}
