package upstream

import (
	"fmt"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const onePrediction = `[{"uuid": "u", "output": [{"answer": "7"}]}]`

func TestPredictionFolders(t *testing.T) {
	for name, tc := range map[string]struct {
		files     files
		dir, want string
	}{
		"capability folders":            {files{"capability_2_dashboard_apis/zoo.json": onePrediction, "capability_3/zoo.json": onePrediction}, "", "[2/zoo/u 3/zoo/u]"},
		"one run of upstream's runner":  {files{"capability_4_mar_22/zoo.json": onePrediction}, "capability_4_mar_22", "[4/zoo/u]"},
		"folder that does not say":      {files{"capability_23/zoo.json": onePrediction}, "capability_23", "[0/zoo/u]"},
		"other files are no prediction": {files{"zoo.json": onePrediction, "zoo_tools.json": "?", "results.json": "?", "log.jsonl": `{"uuid": "u", "status": "done"}`, "._zoo.json": "?", "old/zoo.json": "?"}, "", "[0/zoo/u]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(filepath.Join(tc.files.write(t), tc.dir))
			predictions, err := ReadPredictions(".")
			check(t, err)
			var got []string
			for _, p := range predictions {
				got = append(got, fmt.Sprintf("%d/%s/%s", p.Capability, p.Domain, p.Task))
			}
			if fmt.Sprint(got) != tc.want {
				t.Errorf("predictions = %v; want %s", got, tc.want)
			}
		})
	}
}

func TestPredictionScripts(t *testing.T) {
	calls := func(arguments ...string) (list []*vakrav1.ToolCall) {
		for _, text := range arguments {
			list = append(list, &vakrav1.ToolCall{Name: "a", Arguments: text})
		}
		return list
	}
	for name, tc := range map[string]struct {
		fields string
		want   *vakrav1.Script
	}{
		"last turn counts":                 {`"output": [{"answer": "1"}, {"answer": "2"}]`, &vakrav1.Script{Answer: "2"}},
		"rows are read by first column":    {`"output": [{"answer": [["x", 1], [], 2.0]}]`, &vakrav1.Script{Answer: "x, 2.0"}},
		"error with a blank answer":        {`"status": "error", "error": "crashed", "output": [{"answer": " "}]`, &vakrav1.Script{Error: "crashed"}},
		"error needs no reason or output":  {`"status": "error"`, &vakrav1.Script{Error: "the prediction has status error"}},
		"error with an answer is answered": {`"status": "error", "error": "late", "output": [{"answer": "7"}]`, &vakrav1.Script{Answer: "7"}},
		"blank success is an answer":       {`"status": "success", "output": [{"answer": ""}]`, &vakrav1.Script{}},
		"no turn is an error":              {`"output": []`, &vakrav1.Script{Error: "the prediction has no turn"}},
		"arguments are an object or any text": {
			`"output": [{"sequence": {"tool_call": [{"name": "a", "arguments": {"n": 2.0}}, {"name": "a", "arguments": "{\"n\":2}"},
				{"name": "a", "arguments": "{cut"}, {"name": "a", "arguments": ""}, {"name": "a"}]}}]`,
			&vakrav1.Script{Calls: calls(`{"n": 2.0}`, `{"n":2}`, "{cut", "{}", "{}")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := ReadPredictions(files{"zoo.json": `[{"uuid": "u", ` + tc.fields + `}]`}.write(t))
			check(t, err)
			if !proto.Equal(got[0].Script, tc.want) {
				t.Errorf("script = %v; want %v", got[0].Script, tc.want)
			}
		})
	}
}

func TestBadSubmissionIsRefused(t *testing.T) {
	for name, tc := range map[string]struct {
		files files
		want  []string
	}{
		"nothing to score":     {files{"zoo.json": "[]"}, []string{"no predictions in", "--predictions"}},
		"uuid twice in a file": {files{"zoo.json": `[{"uuid": "twin", "output": []}, {"uuid": "twin"}]`}, []string{"zoo.json", "twin"}},
		"uuid in two runs":     {files{"capability_2_a/zoo.json": onePrediction, "capability_2_b/zoo.json": onePrediction}, []string{"uuid u", "2_a/zoo.json", "2_b/zoo.json"}},
		"questions instead":    {files{"zoo.json": oneQuestion}, []string{"record 1 (uuid u)", `no "output"`}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := ReadPredictions(tc.files.write(t))
			wantError(t, err, tc.want...)
		})
	}
}
