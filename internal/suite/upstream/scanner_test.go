package upstream

import (
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

func readItems(text io.Reader, limits keepLimits) (items []any, err error) {
	items = []any{}
	r := listReader{scanner: newScanner(text, limits), visit: func(_ int, item any) error { items = append(items, item); return nil }}
	return items, r.read()
}

// endless repeats a text without holding more than one copy.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestMemoryDoesNotGrowWithAValue(t *testing.T) {
	limits := keepLimits{record: 1 << 20, value: 1 << 18, text: 1 << 18, response: 1 << 16, exact: 1 << 10}
	for name, tc := range map[string]struct{ before, repeated, after string }{
		"rows":            {`"output": [{"answer": [`, `["a]", 1], `, `[]]}]`},
		"text":            {`"output": [{"answer": "`, `\"}]\\`, `"}]`},
		"a flat response": {`"output": [{"sequence": {"tool_response": [`, `1, `, `1]}}]`},
		"turns":           {`"output": [`, `{"answer": 1}, `, `{}]`},
		"blank space":     {`"output": `, " \n", `[]`},
	} {
		t.Run(name, func(t *testing.T) {
			block := strings.Repeat(tc.repeated, 1000)
			size := int64(32 << 20 / len(block) * len(block))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			items, err := readItems(io.MultiReader(
				strings.NewReader("[{"+tc.before), io.LimitReader(&endless{text: block}, size), strings.NewReader(tc.after+`, "uuid": "u"}, 7]`)), limits)
			runtime.ReadMemStats(&after)
			check(t, err)
			if len(items) != 2 || uuidOf(items[0].(*pyjson.Object)) != "u" {
				t.Errorf("read %.200s; want the uuid, and the next item", pyjson.Dumps(items))
			}
			if allocated := int64(after.TotalAlloc - before.TotalAlloc); allocated > size/2 {
				t.Errorf("allocated %d bytes for a value of %d", allocated, size)
			}
		})
	}
}

// withSmallLimits makes 4 KiB too large for a value.
func withSmallLimits(t *testing.T) (huge string) {
	was := defaultLimits
	t.Cleanup(func() { defaultLimits = was })
	defaultLimits = keepLimits{record: 16 << 10, value: 4 << 10, text: 4 << 10, response: 1 << 10, exact: 256}
	return `"` + strings.Repeat("x", 5<<10) + `"`
}

func TestOnlyATaskThatNeedsAHugeValueIsLeftOut(t *testing.T) {
	huge := withSmallLimits(t)
	const question, solution = `"dialogue": {"turns": [{"query": "Q"}]}`, `"output": [{"answer": 1}]`
	sequence := func(calls, responses string) string {
		return `"output": [{"sequence": {"tool_call": [` + calls + `], "tool_response": [` + responses + `]}, "answer": 1}]`
	}
	rows := strings.Repeat("[1], ", 2000) + "[1]"
	for name, tc := range map[string]struct{ input, gold, leftOut string }{
		"gold's answer as text":      {question, `"output": [{"answer": HUGE}]`, "gold answer"},
		"gold's answer as rows":      {question, `"output": [{"answer": [` + rows + `]}]`, "gold answer"},
		"gold's arguments":           {question, sequence(`{"name": "pens", "arguments": {"a": HUGE}}`, ""), "gold"},
		"gold's passages":            {question, sequence(`{"name": "query_zoo"}`, `[{"text": HUGE}]`), "gold"},
		"all of gold's responses":    {question, sequence(`{"name": "pens"}, {"name": "query_zoo"}`, rows), "gold"},
		"gold's turns":               {question, `"output": [` + strings.Repeat(`{"answer": 1}, `, 2000) + `{}]`, "gold"},
		"the question":               {`"dialogue": {"turns": [{"query": HUGE}]}`, solution, "question"},
		"the history":                {`"dialogue": {"turns": [{"query": "A", "answer": HUGE}, {"query": "B"}]}`, solution, "history"},
		"a SQL tool's response":      {question, sequence(`{"name": "pens"}`, rows), ""},
		"one beside passages":        {question, sequence(`{"name": "pens"}, {"name": "query_zoo"}`, `HUGE, [{"text": "a"}]`), ""},
		"an earlier turn of gold":    {question, `"output": [{"answer": HUGE}, {"answer": 1}]`, ""},
		"a field that nothing reads": {question + `, "tools": HUGE`, solution + `, "notes": HUGE`, ""},
		"indentation":                {question, `"output": [{"answer": [` + strings.Repeat("\n"+strings.Repeat(" ", 99)+"1,", 200) + `1]}]`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			two := func(first, second string) string {
				return `[{` + strings.ReplaceAll(first, "HUGE", huge) + `, "uuid": "a"}, {"uuid": "b", ` + second + `}]`
			}
			tasks, err := zooCheckout.with(files{zooInput: two(tc.input, question), zooOutput: two(tc.gold, solution)}).open(t).Tasks("zoo", suite.Endpoints)
			check(t, err)
			want := ""
			if tc.leftOut != "" {
				want = tooLarge(tc.leftOut)
			}
			if len(tasks) != 2 || tasks[0].ID != "a" || tasks[0].LeftOut != want || (tasks[0].Gold == nil) != (want != "") || tasks[1].Gold == nil {
				t.Errorf("tasks = %+v; want the first left out for %q", tasks, want)
			}
		})
	}
}

func TestAHugePredictionIsLeftOutAndAHugePassageRefused(t *testing.T) {
	huge := withSmallLimits(t)
	dir := zooCheckout.with(files{zooDocuments: `[{"id": 1, "text": ` + huge + `}]`, zooPredictions: strings.ReplaceAll(`
		{"uuid": "answer", "output": [{"answer": HUGE}]}
		{"uuid": "arguments", "output": [{"answer": "1", "sequence": {"tool_call": [{"name": "a", "arguments": HUGE}]}}]}
		{"uuid": "played", "output": [{"answer": "1", "sequence": {"tool_call": [{"name": "a"}], "tool_response": [HUGE]}}]}`, "HUGE", huge),
	}).write(t)
	predictions, err := ReadPredictions(filepath.Join(dir, "submitted"))
	check(t, err)
	for _, p := range predictions {
		if played := p.Task == "played"; (p.LeftOut == "") != played || (p.Script != nil) != played {
			t.Errorf("prediction = %+v", p)
		}
	}
	_, err = readPassages(filepath.Join(dir, zooDocuments))
	wantError(t, err, "zoo_docs.json: record 1: its text is over")
}

func TestAFileCutInsideAHugeValueIsRefused(t *testing.T) {
	huge := withSmallLimits(t)
	_, err := zooCheckout.with(files{zooInput: oneQuestion, zooOutput: "[\n" + `{"uuid": "u", "output": [{"answer": ` + huge[:len(huge)-1]}).open(t).Tasks("zoo", suite.Endpoints)
	wantError(t, err, "zoo.json:2:1", "cut short")
}

// A list read an item at a time must be what the parser makes of it whole, with
// or without its indentation, and omitting values must leave it sound.
func FuzzReadList(f *testing.F) {
	for _, records := range zooRecords {
		f.Add(asList(records)[1:])
	}
	f.Add(`1 , "a,]" ,[{}], null ]`)
	f.Add(`{"output": [{"answer": [1, "` + strings.Repeat(`\"`, 200) + `"], "tool_response": [[1 ], "\\"]}]}]`)
	f.Fuzz(func(t *testing.T, rest string) {
		if strings.Contains(rest, "\ufeff") || strings.Contains(rest, omitted) || strings.Count(rest, "[")+strings.Count(rest, "{") > 400 || strings.ToValidUTF8(rest, "") != rest {
			t.Skip()
		}
		want, wantErr := pyjson.Parse("[" + rest)
		squeezed := defaultLimits
		squeezed.exact = 0
		for _, limits := range []keepLimits{defaultLimits, squeezed} {
			items, err := readItems(strings.NewReader("["+rest), limits)
			if (err == nil) != (wantErr == nil) || err == nil && pyjson.Dumps(items) != pyjson.Dumps(want) {
				t.Errorf("read %v, %v; want %v, %v", items, err, want, wantErr)
			}
		}
		items, err := readItems(strings.NewReader("["+rest), keepLimits{record: 200, value: 20, text: 10, response: 5})
		if wantErr == nil && (err == nil && len(items) != len(want.([]any)) || err != nil && !strings.Contains(err.Error(), "in small values")) {
			t.Errorf("with small limits, read %v, %v; want as many as %v", items, err, want)
		}
	})
}
