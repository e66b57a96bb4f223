package upstream

import (
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

func TestRetrieversAreOfferedInCapability4(t *testing.T) {
	src := zooCheckout.with(files{
		negativesFile:    `{"zoo": ["farm", "zoo", "farm"], "zoo_shop": ["../x"]}`,
		descriptionsFile: `{"zoo": {"description": "Keepers' notes."}}`,
	}).open(t)
	offered := func(domain string, capability int) []suite.Retriever {
		tools, err := src.Tools(domain, capability)
		check(t, err)
		return tools.Retrievers
	}
	zoo := offered("zoo", suite.MultiTurn)
	if len(zoo) != 2 || zoo[0].Name != "query_farm" || !strings.Contains(zoo[0].Description, "farm") ||
		zoo[1] != (suite.Retriever{Name: "query_zoo", Description: "Keepers' notes.", Collection: "zoo"}) {
		t.Errorf("zoo has %+v", zoo)
	}
	if got := offered("zoology", suite.MultiTurn); len(got) != 1 || got[0].Collection != "zoology" {
		t.Errorf("a domain without an entry has %+v; want its own", got)
	}
	if got := offered("zoo", suite.MultiHop); got != nil {
		t.Errorf("capability 3 has %+v", got)
	}
	_, err := src.Tools("zoo_shop", suite.MultiTurn)
	wantError(t, err, negativesFile, `"../x"`)
}

func TestBPOIsAServerWithoutADatabase(t *testing.T) {
	got, err := zooCheckout.open(t).Tools("bpo", suite.MultiHop)
	if want := (&suite.Toolset{Servers: []string{"bpo"}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Tools = %+v, %v; want %+v", got, err, want)
	}
}

func dialogTask(t *testing.T, input, output string, more files) suite.Task {
	t.Helper()
	tasks, err := zooCheckout.with(taskData(suite.MultiTurn, input, output)).with(more).open(t).Tasks("zoo", suite.MultiTurn)
	check(t, err)
	return tasks[0]
}

func TestGoldKeepsARetrieversPassages(t *testing.T) {
	const (
		sql    = `{"name": "pens"}`
		search = `{"name": "retriever_clapnq_zoo", "arguments": {"query": "otters"}}`
		found  = `[{"text": "a"}, {"text": "b"}]`
	)
	both := []string{"a", "b"}
	for name, tc := range map[string]struct {
		calls, responses string
		want             []string
	}{
		"a response belongs to the call in its place": {"[" + sql + "," + search + "]", `[[["row"]], ` + found + "]", both},
		"lists in a list pair up":                     {"[[" + sql + "], [" + sql + "," + search + "]]", `[[1], [2, ` + found + "]]", both},
		"flat responses fit nested calls":             {"[[" + sql + "," + search + "]]", "[1, " + found + "]", both},
		"a lone call takes them all":                  {"[" + search + "]", found, both},
		"plain texts are passages":                    {"[" + search + "]", `[["a", "b"]]`, both},
		"so are the live tool's":                      {`[{"name": "query_zoo", "arguments": {"question": "otters"}}]`, `["{\"results\": [{\"text\": \"a\"}]}"]`, both[:1]},
		"too few responses leave none":                {"[" + sql + "," + search + "]", `[[["row"]]]`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			gold := `[{"uuid": "u", "output": [{"answer": 1, "sequence": {"tool_call": ` + tc.calls + `, "tool_response": ` + tc.responses + `}}]}]`
			calls := dialogTask(t, oneQuestion, gold, nil).Gold.Calls
			want := suite.GoldCall{Name: "query_zoo", Arguments: `{"question": "otters"}`, Passages: tc.want}
			if !reflect.DeepEqual(calls[len(calls)-1], want) || len(calls) > 1 && calls[0].Passages != nil {
				t.Errorf("calls = %+v; want only the last with passages, %+v", calls, want)
			}
		})
	}
}

func TestPolicyBecomesARule(t *testing.T) {
	topics := files{"data/" + topicsFile: `{"zoo": "Animals"}`}
	for name, tc := range map[string]struct {
		policy string
		more   files
		want   suite.Rule
	}{
		"none allows any source":         {"", nil, suite.AnySource},
		"the dataset gives a topic":      {"Only use retrievers for Animals", topics, suite.OnlyRetrievers},
		"a missing topic is unknown":     {"Only use retrievers for Animals", nil, suite.UnknownRule},
		"an unknown wording still loads": {"Be brief.", topics, suite.UnknownRule},
	} {
		t.Run(name, func(t *testing.T) {
			if got := dialogTask(t, oneQuestion, `[{"uuid": "u", "additional_instructions": "`+tc.policy+`"}]`, tc.more).Rule; got != tc.want {
				t.Errorf("rule = %q; want %q", got, tc.want)
			}
		})
	}
	if got := zooCheckout.with(topics).open(t).Topics(); got["zoo"] != "Animals" {
		t.Errorf("Topics = %v", got)
	}
	_, err := Open(zooCheckout.with(files{"data/" + topicsFile: `{"zoo": ["Animals"]}`}).write(t), "", "")
	wantError(t, err, topicsFile, `"zoo"`)
}

func TestHistoryIsWhatUpstreamsRunnerShows(t *testing.T) {
	long := strings.Repeat("otters é, ", 1_000_000)
	task := dialogTask(t,
		`[{"uuid": "u", "dialogue": {"turns": [{"query": "A?"}, {"query": "B?", "answer": []}, {"query": "C?", "answer": "0"}, {"query": "D?", "answer": "`+long+`"}, {"query": "E?"}]}}]`,
		`[{"uuid": "u", "output": [{"query": "A?", "answer": "only in gold"}, {"query": "E?", "answer": 1}]}]`, nil)
	want := []suite.Turn{{Query: "A?"}, {Query: "B?"}, {Query: "C?", Answer: "0"}, {Query: "D?", Answer: long}}
	if !reflect.DeepEqual(task.History, want) {
		t.Errorf("history = %.20q; want %.20q", task.History, want)
	}
}

const zooStore = "data/indexed_documents/chroma.sqlite3"

func TestDocumentsComeFromTheStoreThenTheFile(t *testing.T) {
	const docs = `[{"id": 7, "text": "a"}, {"id": 7, "text": "b", "from_clapnq": true}]`
	dir := zooCheckout.with(files{zooStore: "", "data/documents/zoo_docs.json": docs, "data/documents/farm_docs.json": docs}).write(t)
	script, err := yamlfile.ReadText(filepath.Join("chroma", "testdata", "store.sql"))
	check(t, err)
	conn, err := sqlite3.Open(filepath.Join(dir, zooStore))
	check(t, err)
	check(t, errors.Join(conn.Exec(script), conn.Close()))
	src, err := Open(dir, "", "")
	check(t, err)

	if got, err := src.Documents("zoo"); err != nil || got[0].Text != "Otters swim." {
		t.Errorf("Documents(zoo) = %+v, %v; want the store's", got, err)
	}
	want := []suite.Passage{
		{ID: "7_0", Text: "a", Metadata: `{"doc_id": "7", "from_clapnq": false}`},
		{ID: "7_1", Text: "b", Metadata: `{"doc_id": "7", "from_clapnq": true}`},
	}
	if got, err := src.Documents("farm"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Documents(farm) = %+v, %v; want %+v", got, err, want)
	}
}

func TestDocumentsSayWhyThereAreNone(t *testing.T) {
	const file = "data/documents/zoo_docs.json"
	for name, tc := range map[string]struct {
		files       files
		why         []string
		unavailable bool
	}{
		"both places are named":             {nil, []string{file, zooStore}, true},
		"the store is a pointer":            {files{zooStore: yamlfile.LFSPointer}, []string{"git lfs pull"}, true},
		"a broken store is not passed over": {files{zooStore: "oops", file: `[{"id": 1, "text": "a"}]`}, []string{zooStore, "not a SQLite"}, false},
		"a passage needs text":              {files{file: `[{"id": 1}]`}, []string{file, "record 1"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := zooCheckout.with(tc.files).open(t).Documents("zoo")
			wantError(t, err, tc.why...)
			if errors.Is(err, suite.ErrUnavailable) != tc.unavailable {
				t.Errorf("unavailable = %v", !tc.unavailable)
			}
		})
	}
}
