package upstream

import (
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

const zooMapping = `u1:
  domain: zoo
  init_args:
    alias_to_table_dict:
      T2: {modified_table_name: p, original_table_name: pens}
      T1: {modified_table_name: a, original_table_name: animals}
    condition_sequence:
    - - T1.pen
      - T2.id
      - LEFT
  query: 'Which pen

    holds the otter?'
  server_type: selection
u2:
  domain: farm
  init_args: &barns
    alias_to_table_dict:
      ? ''
      : modified_table_name: barns
        original_table_name: barns
    condition_sequence: []
  server_type: slot_filling
`

var (
	joined = suite.Universe{
		ID: "u1", Selection: true, Joins: []suite.Join{{Left: "T1.pen", Right: "T2.id"}},
		Tables: []suite.UniverseTable{{Alias: "T2", Table: "pens", Prefix: "p"}, {Alias: "T1", Table: "animals", Prefix: "a"}},
	}
	barns = []suite.UniverseTable{{Table: "barns"}}
)

// taskData is the files of one capability of domain zoo.
func taskData(capability int, input, output string) files {
	folder, _ := capabilityFolder(capability)
	return files{"data/train/" + folder + "/input/zoo.json": input, "data/train/" + folder + "/output/zoo.json": output}
}

func TestMappingIsReadInAnyLayout(t *testing.T) {
	for name, tc := range map[string]struct {
		text string
		want []suite.Universe
	}{
		"aliases keep their order":          {zooMapping, []suite.Universe{joined}},
		"saved on Windows":                  {"\ufeff" + strings.ReplaceAll(zooMapping, "\n", "\r\n"), []suite.Universe{joined}},
		"with a header":                     {"# edited\n---\n" + zooMapping, []suite.Universe{joined}},
		"with a quoted domain":              {strings.Replace(zooMapping, "zoo", `"zoo" # ours`, 1), []suite.Universe{joined}},
		"an anchor is in another domain":    {zooMapping + "u3:\n  domain: zoo\n  init_args: *barns\n", []suite.Universe{joined, {ID: "u3", Tables: barns}}},
		"another domain's fault is its own": {strings.Replace(zooMapping, "slot_filling", "[", 1), []suite.Universe{joined}},
		"without joins the last table counts": {
			"7: {domain: zoo, init_args: {alias_to_table_dict: {A: {original_table_name: a}, B: {original_table_name: b}}}}",
			[]suite.Universe{{ID: "7", Tables: []suite.UniverseTable{{Alias: "B", Table: "b", Prefix: "b"}}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := files{mappingFile: tc.text}.open(t).Tools("zoo", suite.TableTools)
			if want := (&suite.Toolset{Tables: &suite.Tables{Database: "zoo", Universes: tc.want}}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("Tools = %+v, %v; want %+v", got, err, tc.want)
			}
		})
	}
}

func TestFaultyMappingIsNamedAndStopsOnlyCapability1(t *testing.T) {
	for name, tc := range map[string]struct{ text, why string }{
		"lines are the file's": {strings.Replace(zooMapping, "slot_filling", "other", 1), `line 15: universe u2: "server_type"`},
		"repeated uuid":        {zooMapping + "u2:\n  domain: farm\n", "lines 15 and 24 both define universe u2"},
		"no tables":            {"u:\n  domain: farm\n", "alias_to_table_dict"},
		"half a join":          {strings.Replace(zooMapping, "[]", "[[T1.a]]", 1), "condition 1 must be"},
		"no mapping":           {"- u", "want a universe under each"},
		"pointer":              {yamlfile.LFSPointer, "git lfs pull"},
	} {
		t.Run(name, func(t *testing.T) {
			src := zooCheckout.with(files{mappingFile: tc.text}).open(t)
			_, err := src.Tools("farm", suite.TableTools)
			wantError(t, err, mappingFile, tc.why)
			if _, err := src.Tools("zoo", suite.Endpoints); err != nil || !slices.Contains(src.Domains(), "zoo") {
				t.Errorf("SQL tools: %v, in %v", err, src.Domains())
			}
		})
	}
}

func TestDomainWithoutUniversesIsUnavailable(t *testing.T) {
	src := zooCheckout.with(files{mappingFile: zooMapping}).open(t)
	if _, err := src.Tools("zoology", suite.TableTools); !errors.Is(err, suite.ErrUnavailable) {
		t.Errorf("error = %v; want unavailable", err)
	}
	_, err := src.Tools("farn", suite.TableTools)
	wantError(t, err, `did you mean "farm"`)
}

func TestUniverseComesFromTheMappingThenGold(t *testing.T) {
	var questions, gold []string
	const opening = `{"name": "initialize_active_data", "arguments": {"alias_to_table_dict": {"": {"original_table_name": "barns"}}}}, `
	for _, task := range [][2]string{
		{"u1", opening + `{"name": "sort_data"}`},
		{"slot", opening + `{"name": "Calculator"}, {"name": "sort_data"}`},
		{"sel", opening + `{"name": "get_names"}`},
		{"neither", `{"name": "sort_data"}`},
		{"unreadable", `{"name": "initialize_active_data"}`},
	} {
		questions = append(questions, `{"uuid": "`+task[0]+`", "dialogue": {"turns": [{"query": "Q?"}]}}`)
		gold = append(gold, `{"uuid": "`+task[0]+`", "output": [{"answer": 1, "sequence": {"tool_call": [`+task[1]+`]}}]}`)
	}
	data := taskData(suite.TableTools, "["+strings.Join(questions, ",")+"]", "["+strings.Join(gold, ",")+"]")
	src := data.with(files{mappingFile: zooMapping}).open(t)
	want := []suite.Universe{joined, {ID: "slot", Tables: barns}, {ID: "sel", Selection: true, Tables: barns}}

	tasks, err := src.Tasks("zoo", suite.TableTools)
	check(t, err)
	for i, universe := range []*suite.Universe{&want[0], &want[1], &want[2], nil, nil} {
		if !reflect.DeepEqual(tasks[i].Universe, universe) {
			t.Errorf("%s has universe %+v; want %+v", tasks[i].ID, tasks[i].Universe, universe)
		}
	}
	if tools, err := src.Tools("zoo", suite.TableTools); err != nil || !reflect.DeepEqual(tools.Tables.Universes, want) {
		t.Errorf("Tools = %+v, %v; want %+v", tools, err, want)
	}
}

func FuzzMapping(f *testing.F) {
	f.Add(zooMapping)
	f.Add("a: &a {domain: zoo, init_args: *a}")
	f.Fuzz(func(t *testing.T, text string) {
		m, _ := openMapping("mapping.yaml", text)
		for _, read := range m {
			universes, _ := read()
			for _, universe := range universes {
				if len(universe.Tables) == 0 {
					t.Errorf("%+v has no table", universe)
				}
			}
		}
	})
}

func TestMiniHasUniversesWithoutACheckout(t *testing.T) {
	src, err := Open(testkit.Shared(t, "vakra-mini"), "", "")
	check(t, err)
	got := map[string]int{}
	for _, domain := range src.Domains() {
		if tools, err := src.Tools(domain, suite.TableTools); err == nil {
			got[domain] = len(tools.Tables.Universes)
		}
	}
	if want := (map[string]int{"beer_factory": 9, "edge": 22, "superhero": 94, "toxicology": 81, "video_games": 125}); !maps.Equal(got, want) {
		t.Errorf("universes = %v; want %v", got, want)
	}
}

func TestCheckoutsMappingIsTheSameInPartsAndWhole(t *testing.T) {
	path := filepath.Join(testkit.Checkout(t), mappingFile)
	text, err := yamlfile.ReadText(path)
	check(t, err)
	whole, err := parseMapping(text)
	check(t, err)
	m, err := openMapping(path, text)
	check(t, err)
	bySelection := map[bool]int{}
	for domain, read := range m {
		universes, err := read()
		if err != nil || !reflect.DeepEqual(universes, whole[domain]) {
			t.Errorf("%s differs: %v", domain, err)
		}
		for _, universe := range universes {
			bySelection[universe.Selection]++
		}
	}
	if _, cut := entriesByDomain(text); !cut || bySelection[false] != 1485 || bySelection[true] != 600 {
		t.Errorf("cut = %v, universes by selection = %v; want 1485 and 600", cut, bySelection)
	}
}

func BenchmarkMapping(b *testing.B) {
	checkout := testkit.Checkout(b)
	for name, use := range map[string]func(*Source){
		"open":    func(*Source) {},
		"domains": func(s *Source) { s.Domains() },
		"hockey":  func(s *Source) { _, err := s.Tools("hockey", suite.TableTools); check(b, err) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				src, err := Open(checkout, "", "")
				check(b, err)
				use(src)
			}
		})
	}
}
