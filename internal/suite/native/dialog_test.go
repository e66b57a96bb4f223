package native

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/score/policy"
	"github.com/vakra-cluster/vakra/internal/suite"
)

// withDocuments is a suite in which d and e have topics and documents.
func withDocuments(changes files) files {
	all := files{
		"d/domain.yaml": "topic: Books\nretrievers: [d, e]", "d/documents.yaml": soundDocuments,
		"e/domain.yaml":    "topic: Boats\ndocuments: They are about ferries.",
		"e/documents.json": `[{"id": 1000, "text": "Ferries float.", "from_clapnq": false}]`,
	}
	maps.Copy(all, changes)
	return all
}

func TestDialogTask(t *testing.T) {
	src := must(withDocuments(files{"d/tasks.yaml": `
- id: a
  history: [{query: "When?", answer: 2016}]
  policy: Only use retrievers for Books
  query: q
  calls:
    - {name: query_d, arguments: {question: 12, n_results: "2"}, passages: [b, 007]}
    - {name: query_e, arguments: {question: x}, passages: [1000]}
  answer: at sea
`}).open())
	want := suite.Task{
		ID: "a", Capability: suite.MultiTurn, Query: "q", TurnID: 1, History: []suite.Turn{{Query: "When?", Answer: "2016"}},
		Policy: "Only use retrievers for Books", Rule: suite.OnlyRetrievers,
		Gold: &suite.Gold{Answer: `"at sea"`, Calls: []suite.GoldCall{
			{Name: "query_d", Arguments: `{"question": "12", "n_results": 2}`, Passages: []string{"Salt Roads won a prize.", "Tides was written at sea."}},
			{Name: "query_e", Arguments: `{"question": "x"}`, Passages: []string{"Ferries float."}},
		}},
	}
	if got := must(src.Tasks("d", suite.MultiTurn))[0]; !reflect.DeepEqual(got, want) {
		t.Errorf("task is\n%+v with %+v; want\n%+v with %+v", got, got.Gold, want, want.Gold)
	}
	if got := src.Topics(); !maps.Equal(got, policy.Topics{"d": "Books", "e": "Boats"}) {
		t.Errorf("topics are %v", got)
	}
}

func TestRetrieversOffered(t *testing.T) {
	for name, tc := range map[string]struct {
		settings   string
		capability int
		want       string
	}{
		"its own by default":       {absent, suite.MultiTurn, "query_d"},
		"those listed, in order":   {"retrievers: [e, d]", suite.MultiTurn, "query_e query_d"},
		"none if the list is so":   {"retrievers: []", suite.MultiTurn, ""},
		"none before capability 4": {absent, suite.MultiHop, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var names []string
			for _, r := range must(must(withDocuments(files{"d/domain.yaml": tc.settings}).open()).Tools("d", tc.capability)).Retrievers {
				names = append(names, r.Name)
				if strings.HasSuffix(r.Description, "They are about ferries.") != (r.Collection == "e") {
					t.Errorf("the retriever on %s says %q", r.Collection, r.Description)
				}
			}
			if got := strings.Join(names, " "); got != tc.want {
				t.Errorf("retrievers are %q; want %q", got, tc.want)
			}
		})
	}
}

func TestServersStandInForToolsAndDatabase(t *testing.T) {
	src := must(files{
		"d/tools.yaml": absent, "d/database.sql": absent, "d/domain.yaml": "servers: [crm]",
		"d/tasks.yaml": "- {id: a, query: q, calls: [{name: anything, arguments: {n: 1, s: 007}}], answer: 1}",
	}.open())
	if got := must(src.Tools("d", suite.Endpoints)); !reflect.DeepEqual(got, &suite.Toolset{Servers: []string{"crm"}}) {
		t.Errorf("tools are %+v; want only the server", got)
	}
	if got := must(src.Tasks("d", suite.Endpoints))[0].Gold.Calls[0].Arguments; got != `{"n": 1, "s": "007"}` {
		t.Errorf("arguments are %s", got)
	}
}

func TestWordingsThatErrorsShowCanBeRead(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(wordings)) {
		if rule, err := (policy.Topics{"d": "TOPIC"}).Read(line, "d"); err != nil || rule == suite.AnySource {
			t.Errorf("%q comes to %q, %v", line, rule, err)
		}
	}
}

func TestBadDialogsAndDocuments(t *testing.T) {
	const find, query = "calls: [{name: find, arguments: {title: x}", "calls: [{name: query_d, arguments: {question: x}"
	tasks := func(keys string) files { return files{"d/tasks.yaml": "- id: a\n  query: q\n  answer: 1\n  " + keys} }
	for name, tc := range map[string]struct {
		files files
		want  string
	}{
		"unknown setting":            {files{"d/domain.yaml": "topik: x"}, `domain.yaml:1: …"topic"?`},
		"address for a server":       {files{"d/domain.yaml": "servers: [http://localhost/mcp]"}, "domain.yaml:1: …executor's settings"},
		"server twice":               {files{"d/domain.yaml": "servers: [a, a]"}, `domain.yaml:1: server "a" is listed twice`},
		"retriever by its tool name": {files{"d/domain.yaml": "retrievers: [query_e]"}, `domain.yaml:1: retrievers lists domains`},
		"retriever with no passages": {files{"d/documents.yaml": absent}, "domain.yaml:2: domain d has no documents"},
		"description of nothing":     {files{"d/documents.yaml": absent, "d/domain.yaml": "documents: x"}, "domain.yaml:1: documents describes"},
		"tool named as a retriever":  {files{"d/tools.yaml": "- {name: query_e, description: x, sql: SELECT 1}"}, "tools.yaml:1: …rename the tool"},
		"no passages":                {files{"d/documents.yaml": "[]"}, "documents.yaml:1: the file lists no passages"},
		"passage without text":       {files{"d/documents.yaml": "- {id: 1}"}, `documents.yaml:1: key "text" is missing`},
		"passage id twice":           {files{"d/documents.yaml": "- {id: 1, text: a}\n- {id: '1', text: b}"}, "documents.yaml:2: …already used on line 1"},
		"unknown passage":            {tasks(query + ", passages: [7]}]"), `tasks.yaml:4: s/d/documents.yaml has no passage with the id "7"`},
		"passages from an endpoint":  {tasks(find + ", passages: [b]}]"), "tasks.yaml:4: find is not a retriever"},
		"label without a table":      {tasks(find + ", label: x}]"), "tasks.yaml:4: only the calls of a task with a table"},
		"table tool without a table": {tasks("calls: [{name: sort_data}]"), "tasks.yaml:4: …give the task a table"},
		"retrieval with no question": {tasks("calls: [{name: query_d}]"), `tasks.yaml:4: …required argument "question"`},
		"retriever in capability 2":  {tasks(query + "}]\n  capability: 2"), "tasks.yaml:4: a call to a retriever belongs to capability 4"},
		"turn without an answer":     {tasks("history: [{query: p}]"), `tasks.yaml:4: key "answer" is missing`},
		"unknown wording":            {tasks("policy: Prefer the documents."), "tasks.yaml:4: …none of the known wordings…Do not use retrievers."},
		"unknown topic":              {tasks("policy: Only use retrievers for Bokks"), "tasks.yaml:4: …which no domain has…domain.yaml"},
		"gold breaks a ban":          {tasks(query + "}]\n  policy: Do not use retrievers"), "tasks.yaml:4: gold calls query_d…forbids"},
		"gold breaks a demand":       {tasks(find + "}]\n  policy: Only use retrievers"), "tasks.yaml:4: gold calls find…allows only"},
	} {
		t.Run(name, func(t *testing.T) {
			src := must(withDocuments(tc.files).open())
			_, err := src.Tasks("d", suite.MultiTurn)
			if err == nil {
				_, err = src.Documents("d")
			}
			checkError(t, err, "s/d/"+tc.want)
		})
	}
}
