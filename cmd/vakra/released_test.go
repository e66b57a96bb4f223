package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// tableRecord is a task of capability 1, or a prediction for one.
type tableRecord struct{ id, answer, calls, responses string }

func tableRecords(records ...tableRecord) string {
	var lines strings.Builder
	for _, r := range records {
		fmt.Fprintf(&lines, `{"uuid": %q, "dialogue": {"turns": [{"query": "Which?"}]}, "output": [{"answer": %s, "sequence": {"tool_call": [%s], "tool_response": [%s]}}]}`+"\n",
			r.id, r.answer, r.calls, r.responses)
	}
	return lines.String()
}

const (
	openPens  = `{"name": "initialize_active_data", "label": "T", "arguments": {"alias_to_table_dict": {"": {"original_table_name": "pens"}}}}, `
	countPens = `{"name": "aggregate_data", "arguments": {"data": "$T$", "key_name": "", "aggregation_operation": "count"}}`
)

// addTrainSplit writes the checkout "up", with a train split beside an empty test folder.
func (u *user) addTrainSplit(tasks ...tableRecord) {
	u.t.Helper()
	for _, empty := range []string{"environment/configs/.keep", "data/test/.keep", "data/databases/zoo/.keep"} {
		writeFile(u.t, u.path("up", empty), "")
	}
	for _, side := range []string{"input", "output"} {
		writeFile(u.t, u.path("up/data/train/capability_1_bi_apis", side, "zoo.json"), tableRecords(tasks...))
	}
	conn, err := sqlite3.Open(u.path("up/data/databases/zoo/zoo.sqlite"))
	if err == nil {
		err = errors.Join(conn.Exec("CREATE TABLE pens (area); INSERT INTO pens VALUES (40), (15), (70)"), conn.Close())
	}
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) readJSON(into any, path ...string) {
	u.t.Helper()
	if err := json.Unmarshal([]byte(u.read(path...)), into); err != nil {
		u.t.Fatal(err)
	}
}

// wantMarks checks each task's exact match, score and strict.
func (u *user) wantMarks(out string, want map[string]string) {
	u.t.Helper()
	got := map[string]string{}
	for _, e := range u.episodes(out) {
		got[e.Task] = fmt.Sprint(*e.ExactMatch, " ", figure(e.Score), " ", figure(e.Strict))
	}
	if !reflect.DeepEqual(got, want) {
		u.t.Errorf("%s has the marks %v; want %v", out, got, want)
	}
}

func TestATrainSplitWithHugeAndBrokenGoldRuns(t *testing.T) {
	u := newUser(t)
	huge := `"` + strings.Repeat("x", 17<<20) + `"`
	u.addTrainSplit(
		tableRecord{"huge", huge, openPens + countPens, ""},
		tableRecord{"long-response", "3", openPens + countPens, huge},
		tableRecord{"broken", "[]", openPens + `{"name": "retrieve_data", "arguments": {"data": "$T$", "key_name": "depth"}}`, ""},
	)
	p := u.run(0, "run", "--suite", "up", "--agent", "gold", "--out", "out")
	mustContain(t, &p.stderr, "leaving out 1 task, 1/zoo/huge")
	mustContain(t, &p.stdout, "1/zoo/huge", "1/zoo/broken")
	u.wantMarks("out", map[string]string{"long-response": "true 1 1", "broken": "true 1 0"})
	var summary results.Summary
	u.readJSON(&summary, "out", "summary.json")
	if len(summary.LeftOut) != 1 || summary.LeftOut[0].Task != "huge" || len(summary.SuspectGold) != 1 || summary.SuspectGold[0].Task != "broken" {
		t.Errorf("left out %+v and suspects %+v", summary.LeftOut, summary.SuspectGold)
	}

	mustContain(t, &u.run(3, "suite", "check", "--suite", "up").stdout, "too_large (1)", "/zoo/huge", "gold_fails (1)")

	cluster := startStanding(newUser(t), "executor").address
	mustContain(t, &u.run(0, "suite", "push", "zoo", "--suite", "up", "--cluster", cluster).stderr, "1/zoo/huge")
	mustContain(t, &u.run(0, "run", "--suite", "cluster:zoo", "--cluster", cluster, "--agent", "gold", "--out", "pushed").stdout, "1/zoo/huge")

	writeFile(t, u.path("mine/zoo.json"), tableRecords(tableRecord{id: "long-response", answer: huge}, tableRecord{id: "broken", answer: `"?"`}))
	p = u.run(0, "score", "--suite", "up", "--predictions", "mine", "--out", "scored")
	mustContain(t, &p.stdout, "1/zoo/long-response", "1/zoo/broken")
	u.wantMarks("scored", map[string]string{"broken": "false 0 0"})
}

func TestTasksOfTheOtherSplitAreSaidToBeSo(t *testing.T) {
	u := newUser(t)
	u.addTrainSplit(tableRecord{"a", "3", openPens + countPens, ""})
	writeFile(t, u.path("up/data/test/capability_1_bi_apis/input/farm.json"), tableRecords(tableRecord{id: "b", answer: "1"}))
	for _, command := range [][]string{{"run", "--agent", "gold"}, {"suite", "check"}} {
		p := u.run(1, append(command, "--suite", "up", "--split", "train", "--domain", "farm")...)
		mustContain(t, &p.stderr, "domain farm", "use --split test")
	}
}

// laterCheckout has the marks of upstream's changes, in files of our own.
var laterCheckout = map[string]string{
	"environment/m3/python_tools/mcp/mcp_server.py": "reset_handles: bool\n",
	"evaluator/evaluator.py":                        "f(limit_last_n=20)\nif c != 'capability_bi_apis':\n    inject_mcp_responses(gt_raw)\n",
	"evaluator/mcp_tools.py":                        "is_gt = True\n",
	"evaluator/scorer.py":                           "pass_power_k = 0\n",
	"evaluator/evaluation_errors.py":                "why = 'exactmatch_token_limit'\n",
}

func TestACheckoutIsScoredByItsOwnEvaluator(t *testing.T) {
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if req.IsProbe() {
			return fakemodel.Say("Ready.")
		}
		return fakemodel.Fail(http.StatusBadRequest, "context_length_exceeded", "This model's maximum context length is 8 tokens.")
	})
	const (
		filter = `{"name": "filter_data", "arguments": {"data_label": "retrieved_data_1", "key_name": "area", "value": 20, "condition": "greater_than"}}, `
		count  = `{"name": "aggregate_data", "arguments": {"data_label": "filtered_data_1", "aggregation_operation": "count"}}`
		idle   = `{"name": "Calculator", "arguments": {"input_1": 50, "input_2": 50, "operation": "add"}}, `
		reset  = `{"name": "get_data", "arguments": {"reset_handles": true}}, `
	)
	u.addTrainSplit(
		tableRecord{"stored", "2", openPens + filter + count, "2"},
		tableRecord{"long", "2", openPens + filter + count, "2"},
		tableRecord{"reset", "2", openPens + filter + count, "2"},
	)
	writeFile(t, u.path("mine/zoo.json"), tableRecords(
		tableRecord{id: "stored", answer: "2", calls: `{"name": "Calculator", "arguments": {"input_1": 1, "input_2": 1, "operation": "add"}}`},
		tableRecord{id: "long", answer: "2", calls: filter + strings.Repeat(idle, 19) + count},
		tableRecord{id: "reset", answer: "2", calls: strings.Replace(filter, "20", "0", 1) + reset + filter + count},
	))
	score := func(code int, out string, more ...string) {
		u.run(code, append([]string{"score", "--suite", "up", "--predictions", "mine", "--out", out}, more...)...)
	}
	score(0, "old")
	u.wantMarks("old", map[string]string{"stored": "false 1 1", "long": "false 1 1", "reset": "false 1 1"})

	for path, content := range laterCheckout {
		writeFile(t, u.path("up", path), content)
	}
	score(0, "new")
	u.wantMarks("new", map[string]string{"stored": "true 1 1", "long": "false 0 0", "reset": "true 1 1"})
	var results struct {
		K       int `json:"groundedness_k"`
		Summary struct {
			Mean   float64 `json:"mean_dialogue_score"`
			PassAt float64 `json:"pass_at_k"`
		}
	}
	if u.readJSON(&results, "new/results/mine/capability_1_bi_apis/results.json"); results.K != 1 || results.Summary.PassAt != results.Summary.Mean {
		t.Errorf("results = %+v; want one trial, whose pass rate is the mean", results)
	}

	score(0, "unread", "--task", "stored", "--judge", "openai/judge")
	u.wantMarks("unread", map[string]string{"stored": "true 1 1"})
}
