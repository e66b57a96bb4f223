package results_test

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestEpisodeLine(t *testing.T) {
	type fields = map[string]string
	for name, tc := range map[string]struct {
		script string
		edit   func(*vakrav1.EpisodeRecord)
		want   fields
	}{
		"a pass has every fixed field": {script: "P", want: fields{
			"agent": `"a"`, "task": `"t000"`, "capability": "1", "domain": `"hockey"`, "epoch": "1", "status": `"answered"`,
			"calls":  `[{"name":"count_teams","arguments":{"year":1990},"response":"{\"teams\": 21}","ok":true}]`,
			"answer": `"21"`, "exact_match": "true", "policy_ok": "true", "score": "1", "strict": "1", "failure": "null",
		}},
		"a failure is named, and no calls is an empty list": {script: "F", want: fields{
			"score": "0", "strict": "0", "exact_match": "false", "failure": `"no_tool_call"`, "failure_step": "1", "calls": "[]",
		}},
		"a failure after all of gold's steps has no step": {
			script: "P",
			edit:   func(r *vakrav1.EpisodeRecord) { r.Result.Ending.Answer, r.Verdict.Strict = "", false },
			want:   fields{"score": "1", "strict": "0", "failure_step": "null"},
		},
		"a crash that scores still fails the strict rule": {script: "C", want: fields{
			"status": `"agent_error"`, "error": `"crashed"`, "score": "1", "strict": "0", "failure": `"agent_error"`,
		}},
		"a hole has a reason and no score": {script: "H", want: fields{
			"status": `"infra_error"`, "error": `"provider: 503"`, "calls": "[]", "policy_ok": "true",
			"score": "null", "strict": "null", "exact_match": "null", "failure": "null",
		}},
		"a judge's failure keeps the episode and gives no score": {script: "U", want: fields{
			"status": `"answered"`, "error": "null", "exact_match": "true", "score": "null", "failure": "null",
			"judge": `{"name":"rules","version":1,"correct":null,"grounded":null,"complete":null,"error":"judge: 429"}`,
		}},
		"without gold even a verdict gives no score": {
			script: "n",
			edit:   func(r *vakrav1.EpisodeRecord) { r.Verdict = &vakrav1.Verdict{} },
			want:   fields{"score": "null", "strict": "null", "exact_match": "null", "failure": "null", "gold": "null"},
		},
		"a broken policy is not ok": {
			script: "F",
			edit:   func(r *vakrav1.EpisodeRecord) { r.Result.PolicyViolation = "used a retriever" },
			want:   fields{"policy_ok": "false", "policy_violation": `"used a retriever"`},
		},
		"a dialog's policy and length are kept": {
			script: "P",
			edit:   func(r *vakrav1.EpisodeRecord) { r.Result.Policy, r.Result.HistoryTurns = "No retrievers.", 3 },
			want:   fields{"policy": `"No retrievers."`, "history_turns": "3", "policy_violation": "null", "opening": "null"},
		},
		"the opening call is not among the agent's": {
			script: "F",
			edit: func(r *vakrav1.EpisodeRecord) {
				r.Result.Opening = &vakrav1.Call{Name: "get_data", Arguments: "{}", Response: "peek", Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK}
			},
			want: fields{"opening": `{"name":"get_data","arguments":{},"response":"peek","ok":true}`, "calls": "[]", "policy": "null"},
		},
		"tool messages get their call's response, if it exists": {
			script: "P",
			edit: func(r *vakrav1.EpisodeRecord) {
				r.Result.Ending.Transcript = []*vakrav1.Message{
					{Role: vakrav1.Role_ROLE_TOOL, ResponseOfCall: new(int32(0))},
					{Role: vakrav1.Role_ROLE_TOOL, ResponseOfCall: new(int32(7))},
				}
			},
			want: fields{"messages": `[{"role":"tool","content":"{\"teams\": 21}"},{"role":"tool","content":""}]`},
		},
		"a shortlist without gold's tool says so": {
			script: "F",
			edit:   func(r *vakrav1.EpisodeRecord) { r.Result.Ending.Shortlist = []string{"other"} },
			want:   fields{"tools": `{"available":30,"offered":1,"shortlist":["other"],"gold_tool_cut":true}`},
		},
		"the faults' and the judge's usage are kept apart": {
			script: "P",
			edit: func(r *vakrav1.EpisodeRecord) {
				r.Result.Ending.Usage, r.Verdict.Usage = &vakrav1.Usage{InputTokens: 1}, &vakrav1.Usage{InputTokens: 2}
				r.Faults = []*vakrav1.Fault{{Usage: &vakrav1.Usage{InputTokens: 3}}, {Usage: &vakrav1.Usage{InputTokens: 4}}}
			},
			want: fields{"usage": `{"agent":` + usageJSON(1, 0, "0") + `,"faults":` + usageJSON(7, 0, "0") + `,"judge":` + usageJSON(2, 0, "0") + `}`},
		},
		"what was replayed is not also lost, and an unpriced call has no cost": {
			script: "P",
			edit: func(r *vakrav1.EpisodeRecord) {
				r.Result.Ending.Usage, r.Result.Ending.Replayed = &vakrav1.Usage{InputTokens: 9, CostNanos: 9e8}, &vakrav1.Usage{InputTokens: 3, CostNanos: 3e8}
				r.Faults = []*vakrav1.Fault{{Usage: &vakrav1.Usage{InputTokens: 4, CostNanos: 4e8}}}
				r.Verdict.Usage = &vakrav1.Usage{UnpricedCalls: 1, CostNanos: 5}
			},
			want: fields{"usage": `{"agent":` + usageJSON(9, 0, "0.9") + `,"faults":` + usageJSON(1, 0, "0.1") + `,"judge":` + usageJSON(0, 1, "null") + `}`},
		},
		"a message keeps its thread, its cost and the name as written": {
			script: "P",
			edit: func(r *vakrav1.EpisodeRecord) {
				r.Result.Ending.Transcript = []*vakrav1.Message{{
					Role: vakrav1.Role_ROLE_ASSISTANT, Thread: "worker 1", Usage: &vakrav1.Usage{CostNanos: 25e7},
					ToolCalls: []*vakrav1.ToolCall{{Name: "f", WrittenName: "f|x", Arguments: "{}"}},
				}}
			},
			want: fields{"messages": `[{"role":"assistant","content":"","tool_calls":[{"id":"","name":"f","arguments":{},"written_name":"f|x"}],` +
				`"thread":"worker 1","usage":` + usageJSON(0, 0, "0.25") + `}]`},
		},
		"no reader finds a line end inside a line": {
			script: "P",
			edit:   func(r *vakrav1.EpisodeRecord) { r.Result.Ending.Answer = "a\nb\u0085c\u2028d" },
			want:   fields{"answer": `"a\nb\u0085c\u2028d"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun("a", tc.script)
			if tc.edit != nil {
				tc.edit(r.records[0])
			}
			got := r.onlyLine(t)
			for field, want := range tc.want {
				if string(got[field]) != want {
					t.Errorf("%s = %s; want %s", field, got[field], want)
				}
			}
		})
	}
}

func TestPendingEpisodeHasNoLine(t *testing.T) {
	dir := t.TempDir()
	newRun("a", "P . H").export(t, dir)
	if got := strings.Count(read(t, dir, results.EpisodesFile), "\n"); got != 2 {
		t.Errorf("got %d lines; want 2", got)
	}
}
