package upstream

import (
	"reflect"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

const oneQuestion = `[{"uuid": "u", "dialogue": {"turns": [{"turn_id": 1, "query": "Où?"}]}}]`

func readOneTask(t *testing.T, data files) suite.Task {
	t.Helper()
	tasks, err := zooCheckout.with(data).open(t).Tasks("zoo", suite.Endpoints)
	if err != nil || len(tasks) != 1 {
		t.Fatalf("Tasks = %+v, %v; want one", tasks, err)
	}
	return tasks[0]
}

func TestQuestions(t *testing.T) {
	for name, tc := range map[string]struct {
		input, output string
		want          suite.Task
	}{
		"last turn is the question and the rest is history": {
			input: `[{"uuid": "u", "additional_instructions": "No retrievers.", "dialogue": {"turns": [
				{"query": "A?", "answer": [["é", 2.0, null]]}, {"query": "B?"}, {"query": "C?", "answer": "secret"}]}}]`,
			want: suite.Task{Query: "C?", TurnID: 2, Policy: "No retrievers.", History: []suite.Turn{{Query: "A?", Answer: "[['é', 2.0, None]]"}, {Query: "B?"}}},
		},
		"gold's policy stands in for a missing one": {
			input: oneQuestion, output: `[{"uuid": "u", "additional_instructions": "Only retrievers.", "output": []}]`,
			want: suite.Task{Query: "Où?", TurnID: 1, Policy: "Only retrievers."},
		},
		"gold for another question is left out": {
			input: oneQuestion, output: `[{"uuid": "v", "output": [{"answer": 1}]}]`,
			want: suite.Task{Query: "Où?", TurnID: 1},
		},
		"older export holds question and gold in one": {
			input: `[{"sample_id": "u", "ground_truth": [{"query": "A?", "answer": 1, "gold_sequence": []}]}]`,
			want:  suite.Task{Query: "A?", Gold: &suite.Gold{Answer: "1"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			data := files{zooInput: tc.input}
			if tc.output != "" {
				data[zooOutput] = tc.output
			}
			tc.want.ID, tc.want.Capability = "u", suite.Endpoints
			if got := readOneTask(t, data); !reflect.DeepEqual(got, tc.want) {
				t.Errorf("task = %+v\nwant %+v", got, tc.want)
			}
		})
	}
}

func TestGold(t *testing.T) {
	gold := func(answer string, names ...string) *suite.Gold {
		g := &suite.Gold{Answer: answer}
		for _, name := range names {
			g.Calls = append(g.Calls, suite.GoldCall{Name: name, Arguments: "{}"})
		}
		return g
	}
	for name, tc := range map[string]struct {
		fields string
		want   *suite.Gold
	}{
		"last turn counts whatever its id": {`"output": [{"turn_id": 1, "answer": 1}, {"turn_id": 0, "answer": 2}]`, gold("2")},
		"numbers keep their kind":          {`"output": [{"answer": [[2, 2.0, NaN]]}]`, gold("[[2, 2.0, NaN]]")},
		"sequence is an object":            {`"output": [{"answer": null, "sequence": {"tool_call": [{"name": "a"}]}}]`, gold("null", "a")},
		"sequence is a list":               {`"output": [{"answer": 1, "sequence": [{"tool_call": [{"name": "a"}]}, {"tool_call": [{"name": "b"}]}]}]`, gold("1", "a", "b")},
		"calls are nested":                 {`"output": [{"answer": 1, "sequence": {"tool_call": [[{"name": "a"}], [{"name": "b"}]]}}]`, gold("1", "a", "b")},
		"older field names":                {`"ground_truth": [{"answer": 1, "gold_sequence": [{"tool_call": [{"name": "a"}]}]}]`, gold("1", "a")},
		"placeholder is no gold":           {`"output": [{"query": "Où?", "answer": null}]`, nil},
		"names become those of live tools": {
			`"output": [{"answer": 1, "sequence": {"tool_call": [{"name": "pens_fn_v1_zoo_pens_get"}, {"name": "count_fn"},
				{"name": "genus_fn_v1_zoology_genus_get"}, {"name": "retriever_clapnq_zoo"}, {"name": "wrong_v1_zoo_wrong_get"}]}}]`,
			gold("1", "pens", "count", "genus", "query_zoo", "wrong_v1_zoo_wrong_get"),
		},
		"arguments keep their order and kind": {
			`"output": [{"answer": 1, "sequence": {"tool_call": [{"name": "a", "arguments": {"z": "1", "y": 1.0}}]}}]`,
			&suite.Gold{Answer: "1", Calls: []suite.GoldCall{{Name: "a", Arguments: `{"z": "1", "y": 1.0}`}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			task := readOneTask(t, files{zooInput: oneQuestion, zooOutput: `[{"uuid": "u", ` + tc.fields + `}]`})
			if !reflect.DeepEqual(task.Gold, tc.want) || task.TurnID != 1 {
				t.Errorf("turn %d has gold %+v; want turn 1 and %+v", task.TurnID, task.Gold, tc.want)
			}
		})
	}
}

func TestFilesFromWindowsAreRead(t *testing.T) {
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, mark).NewEncoder().String(oneQuestion)
		check(t, err)
		return text
	}
	for name, content := range map[string]string{
		"UTF-8 with a mark":     "\ufeff" + oneQuestion + "\r\n",
		"UTF-16, little-endian": utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16, big-endian":    utf16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			if got := readOneTask(t, files{zooInput: content}).Query; got != "Où?" {
				t.Errorf("query = %q", got)
			}
		})
	}
}

func TestMalformedFileIsNamedWithThePlaceAndTheFix(t *testing.T) {
	for name, tc := range map[string]struct {
		path, content string
		want          []string
	}{
		"cut short":       {zooInput, "[\n{\"uuid\":", []string{"input/zoo.json:2:", "download the file again"}},
		"not a list":      {zooInput, "{}", []string{"input/zoo.json", "list of records"}},
		"Latin-1":         {zooInput, "[\n\"O\xf9\"]", []string{"input/zoo.json:2", "save the file as UTF-8"}},
		"unmarked UTF-16": {zooInput, "[\x00{\x00}\x00]\x00", []string{"input/zoo.json:1", "save the file as UTF-8"}},
		"the same, BE":    {zooInput, "\x00[\x00{\x00}\x00]", []string{"input/zoo.json:1", "save the file as UTF-8"}},
		"LFS pointer":     {zooInput, yamlfile.LFSPointer + "v1", []string{"git lfs pull"}},
		"no uuid":         {zooInput, "[7]", []string{"record 1", `"uuid"`}},
		"no turns":        {zooInput, `[{"uuid": "u"}]`, []string{"record 1 (uuid u)", `"dialogue"`}},
		"no query":        {zooInput, `[{"uuid": "u", "dialogue": {"turns": [{}]}}]`, []string{`turn 1 has no "query"`}},
		"odd turn id":     {zooInput, `[{"uuid": "u", "dialogue": {"turns": [{"query": "", "turn_id": "x"}]}}]`, []string{`"turn_id"`}},
		"repeated uuid":   {zooOutput, `[{"uuid": "twin"}, {"uuid": "twin"}]`, []string{"output/zoo.json", "records 1 and 2", "twin"}},
		"input as gold":   {zooOutput, oneQuestion, []string{"not its gold"}},
		"nameless call":   {zooOutput, `[{"uuid": "u", "output": [{"sequence": {"tool_call": [{}]}}]}]`, []string{`call 1 has no "name"`}},
		"no answer":       {zooOutput, `[{"uuid": "u", "output": [{"sequence": {"tool_call": [{"name": "a"}]}}]}]`, []string{`no "answer"`}},
		"calls unwrapped": {zooOutput, `[{"uuid": "u", "output": [{"sequence": [{"name": "a"}]}]}]`, []string{`under "tool_call"`}},
	} {
		t.Run(name, func(t *testing.T) {
			src := zooCheckout.with(files{zooInput: oneQuestion}).with(files{tc.path: tc.content}).open(t)
			_, err := src.Tasks("zoo", suite.Endpoints)
			wantError(t, err, tc.want...)
		})
	}
}

func TestHavingNoTasksIsAnErrorOnlyWithoutADataset(t *testing.T) {
	_, err := zooCheckout.open(t).Tasks("zoo", suite.Endpoints)
	wantError(t, err, "/data,", "--data")
	if tasks, err := zooCheckout.with(files{zooInput: oneQuestion}).open(t).Tasks("zoo", suite.MultiHop); tasks != nil || err != nil {
		t.Errorf("Tasks = %v, %v; want none", tasks, err)
	}
}
