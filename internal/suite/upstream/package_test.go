package upstream

import (
	"fmt"
	"strings"
	"testing"
)

const validSubmitted = `[{"uuid": "a1", "domain": "zoo", "status": "success", "error": "", "duration_s": 2.5, "output": [
	{"turn_id": 0, "query": "Pens?", "answer": "Two.", "sequence": {"tool_call": [{"name": "count", "arguments": {}}]}}]}]`

func TestSubmissionSchema(t *testing.T) {
	for name, tc := range map[string]struct{ old, new, want string }{
		"a whole duration is a number":  {"2.5", "2", "<nil>"},
		"further keys are allowed":      {`"error"`, `"model": 1, "error"`, "<nil>"},
		"every key is needed":           {`"error": "",`, "", `records[0] lacks "error"`},
		"a status is one of two":        {`"success"`, `["ok"]`, "records[0].status must be"},
		"an answer is text":             {`"Two."`, "2", "records[0].output[0].answer must be a string"},
		"a turn's id is an integer":     {`"turn_id": 0`, `"turn_id": 0.5`, "turn_id must be an integer"},
		"arguments are an object":       {"{}", `"{}"`, "sequence.tool_call[0].arguments must be an object"},
		"a record is in its own file":   {`"zoo"`, `"farm"`, `domain is "farm"`},
		"a file is a list":              {validSubmitted, "{}", "records must be a list"},
		"a file has records":            {validSubmitted, "[]", "no records"},
		"a byte order mark is not read": {"[", "\uFEFF[", "byte order mark"},
	} {
		t.Run(name, func(t *testing.T) {
			file := SubmittedFile{Domain: "zoo", Content: []byte(strings.Replace(validSubmitted, tc.old, tc.new, 1))}
			if got := fmt.Sprint(file.validate()); !strings.Contains(got, tc.want) {
				t.Errorf("got %s; want %s", got, tc.want)
			}
		})
	}
}

func FuzzSubmissionSchema(f *testing.F) {
	f.Add([]byte(validSubmitted))
	f.Fuzz(func(t *testing.T, content []byte) {
		if file := (SubmittedFile{Domain: "zoo", Content: content}); file.validate() == nil && len(file.Tasks) == 0 {
			t.Errorf("%q is valid with no task", content)
		}
	})
}

func TestSubmissionGaps(t *testing.T) {
	for name, tc := range map[string]struct {
		split string
		tasks [4]int
		want  string
	}{
		"the whole test split has none": {"test", [4]int{2077, 1597, 869, 644}, ""},
		"a short capability is named":   {"test", [4]int{2077, 1597, 860, 644}, "capability 3 has 860 of the 869"},
		"absent ones are listed":        {"test", [4]int{0, 1597, 869, 0}, "it lacks 1, 4"},
		"train has other sizes":         {"train", [4]int{1, 1, 1, 1}, "the train split"},
	} {
		t.Run(name, func(t *testing.T) {
			var files []SubmittedFile
			for i, n := range tc.tasks {
				files = append(files, SubmittedFile{Capability: i + 1, Tasks: make([]string, n)})
			}
			if got := SubmissionGaps(tc.split, files); len(got) != min(1, len(tc.want)) || !strings.Contains(fmt.Sprint(got), tc.want) {
				t.Errorf("got %q; want %q", got, tc.want)
			}
		})
	}
}
