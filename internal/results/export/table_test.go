package export

import (
	"encoding/csv"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func parseCSV(t *testing.T, text string) (rows []map[string]string) {
	t.Helper()
	text, marked := strings.CutPrefix(text, byteOrderMark)
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || !marked {
		t.Fatalf("byte order mark: %t, error: %v", marked, err)
	}
	for _, record := range records[1:] {
		named := map[string]string{}
		for i, name := range records[0] {
			named[name] = record[i]
		}
		rows = append(rows, named)
	}
	return rows
}

func detailed(e *results.Episode) {
	e.Answer, e.Gold = "=1+1, \"Zoë\"\nnext", &results.Gold{Answer: json.RawMessage(`[[21]]`), Steps: []results.GoldStep{{Call: e.Calls[0], AchievedBy: new(int32(0))}}}
	e.Usage = results.Spend{Agent: results.Usage{InputTokens: 7, CostNanos: 250}, Judge: results.Usage{UnpricedCalls: 1}}
	e.Analysis = &diagnose.Facets{Hops: 1, FirstWrongCall: new(0), Recovered: new(false), Substitution: &diagnose.Substitution{Expected: "a", Called: "b"}}
	e.Experiment, e.Calls[0].ToolFault = new(results.FaultExperiment), "cut"
}

func TestCSV(t *testing.T) {
	dir, _ := folder(t, played("@m", "t1", failed, detailed), played("@m", "t2", lost),
		played("@m", "t3", func(e *results.Episode) { e.Answer = strings.Repeat("x", maxCell+1) }))
	out, messages := export(t, Options{Dir: dir, Format: CSV})
	rows := parseCSV(t, out)
	for i, want := range []map[string]string{
		{
			"agent": "'@m", "score": "0", "exact_match": "false", "answer": "'=1+1, \"Zoë\"\nnext", "gold_answer": "[[21]]",
			"trajectory": `count_teams {"year":1990,"scale":2.0}`, "cost_usd": "0.00000025", "judge_cost_usd": "", "input_tokens": "7",
			"analysis_first_wrong_call": "0", "analysis_gave_up": "", "analysis_substitution_called": "b", "experiment": "tool_faults", "tool_faults": "1",
		},
		{"status": "infra_error", "score": "", "strict": "", "exact_match": "", "error": "503", "analysis_hops": ""},
	} {
		for name, value := range want {
			if got, ok := rows[i][name]; got != value || !ok {
				t.Errorf("row %d has %s = %q; want %q", i+1, name, got, value)
			}
		}
	}
	mustContain(t, messages, "Cut 1 cell")
}

func TestRowsSayWhichRunTheyAreOf(t *testing.T) {
	dir, summary := folder(t, played("m", "t1", func(e *results.Episode) { e.Weight = 2.5 }), played("gold", "t1"))
	summary.Agents[1].Against = &results.Against{Saved: 3}
	summary.Manifest.Tags = map[string]string{"step": "1000", "note": "a<b;=A1"}
	summary.Manifest.Settings.Agents = []results.AgentSettings{{AgentSpec: &vakrav1.AgentSpec{
		Name: "m", Kind: &vakrav1.AgentSpec_React{React: &vakrav1.ReactAgent{Revision: "=A1"}},
	}}}
	summary.Manifest.Settings.Sample = &results.Sample{Tasks: 2, Of: 5}
	writeSummary(t, dir, summary)
	out, _ := export(t, Options{Dir: dir, Format: CSV})
	mustContain(t, out, ",holes_reported,judge_version,run,revision,tags,weight,part\r\n",
		`,night,'=A1,"{""note"":""a<b;'=A1"",""step"":""1000""}",2.5,a sample of 2 of 5 tasks`, `,night,,"{`)

	mustContain(t, parseCSV(t, out)[1]["part"], "3 episodes left unplayed by --against")

	out, _ = export(t, Options{Dir: dir, Format: Parquet})
	rows, err := parquet.Read[row](strings.NewReader(out), int64(len(out)))
	check(t, err)
	if r := rows[0]; r.Run != "night" || *r.Revision != "=A1" || r.Tags != `{"note":"a<b;=A1","step":"1000"}` || r.Weight != 2.5 || rows[1].Revision != nil {
		t.Errorf("got %+v", rows)
	}
}

var cells = map[string]struct{ text, want string }{
	"plain text stays":          {"a = b; c - d (e)", "a = b; c - d (e)"},
	"equals":                    {"=A1", "'=A1"},
	"plus":                      {"+A1", "'+A1"},
	"minus, even in a number":   {"-5", "'-5"},
	"at":                        {"@SUM(A1)", "'@SUM(A1)"},
	"full width":                {"＝A1", "'＝A1"},
	"tab":                       {"\tx", "'\tx"},
	"behind what is not seen":   {" \u200b=A1", "' \u200b=A1"},
	"behind a return":           {"\r=A1", "'\n'=A1"},
	"after a semicolon":         {`x;=A1;"+SUM(A1)`, `x;'=A1;'"+SUM(A1)`},
	"list items stay":           {"Two:\r\n- a\n- b", "Two:\n- a\n- b"},
	"unless they call":          {"x\n-SUM(A1)", "x\n'-SUM(A1)"},
	"controls and bad encoding": {"\x00\x1b[2J\xff", "\uFFFD\uFFFD[2J\uFFFD"},
	"the longest is whole":      {strings.Repeat("é", maxCell), strings.Repeat("é", maxCell)},
	"an emoji counts twice":     {strings.Repeat("😀", maxCell/2+1), strings.Repeat("😀", (maxCell-len(cutMark))/2) + cutMark},
}

func TestCell(t *testing.T) {
	for name, tc := range cells {
		if got, cut := cell(tc.text); got != tc.want || cut != strings.HasSuffix(tc.want, cutMark) {
			t.Errorf("%s: got %.40q (%d bytes), cut %t; want %.40q (%d)", name, got, len(got), cut, tc.want, len(tc.want))
		}
	}
}

func FuzzCell(f *testing.F) {
	for _, tc := range cells {
		f.Add(tc.text[:min(len(tc.text), 40)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := cell(text)
		if !utf8.ValidString(got) || len(utf16.Encode([]rune(got))) > maxCell || strings.IndexAny(strings.TrimSpace(got), "=+-@") == 0 {
			t.Fatalf("%q gave %q", text, got)
		}
		for part := range strings.FieldsFuncSeq(got, func(r rune) bool { return strings.ContainsRune(";\t\r\n", r) }) {
			if strings.HasPrefix(strings.TrimLeft(part, ` "`), "=") {
				t.Fatalf("%q gave %q, with the part %q", text, got, part)
			}
		}
	})
}

func TestParquetTellsZeroFromNull(t *testing.T) {
	episodes := []*results.Episode{played("m", "t1", failed, detailed), played("m", "t2", lost)}
	dir, summary := folder(t, episodes...)
	out, _ := export(t, Options{Dir: dir, Format: Parquet})
	rows, err := parquet.Read[row](strings.NewReader(out), int64(len(out)))
	check(t, err)
	if len(rows) != 2 || !reflect.DeepEqual(rows[0], newRunColumns(summary).row(episodes[0])) || *rows[0].Score != 0 || rows[0].Calls[0].Response != `{"teams": 21}` {
		t.Fatalf("got %+v", rows)
	}
	if r := rows[1]; r.Score != nil || r.ExactMatch != nil || r.Answer != nil || r.Hops != nil || len(r.Calls) != 0 {
		t.Errorf("a hole is %+v", r)
	}
	file, err := parquet.OpenFile(strings.NewReader(out), int64(len(out)))
	check(t, err)
	for name, kind := range map[string]parquet.Kind{"score": parquet.Int64, "exact_match": parquet.Boolean, "cost_usd": parquet.Double, "failure": parquet.ByteArray} {
		if column := file.Root().Column(name); column.Type().Kind() != kind || !column.Optional() {
			t.Errorf("%s is %v; want an optional %v", name, column.Type(), kind)
		}
	}
	manifest, _ := file.Lookup("vakra.manifest")
	mustContain(t, manifest, `"run":"night"`)
}

func TestParquetWritesLargeEpisodesOutAsItGoes(t *testing.T) {
	var out strings.Builder
	p := newParquet(&out, &results.Summary{})
	large := played("m", "t", func(e *results.Episode) { e.Calls[0].Response = strings.Repeat("x", rowGroupBytes/2) })
	for range 3 {
		_, err := p.add(large)
		check(t, err)
	}
	_, err := p.finish()
	check(t, err)
	file, err := parquet.OpenFile(strings.NewReader(out.String()), int64(out.Len()))
	check(t, err)
	if len(file.RowGroups()) != 2 || file.NumRows() != 3 || out.Len() > 1<<20 {
		t.Errorf("got %d rows in %d groups and %d bytes; want 3 in 2, and no value in the statistics", file.NumRows(), len(file.RowGroups()), out.Len())
	}
}

func TestEveryFacetIsAColumn(t *testing.T) {
	header := newCSV(nil, &results.Summary{}).header
	for field := range reflect.TypeFor[diagnose.Facets]().Fields() {
		name := "analysis_" + field.Tag.Get("json")
		if !slices.Contains(header, name) && !slices.Contains(header, name+"_called") {
			t.Errorf("row has no %s", name)
		}
	}
}
