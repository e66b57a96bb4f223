package main

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

func (u *user) summary(out string) (summary struct {
	Manifest struct{ Retriever string }
}) {
	u.t.Helper()
	data, err := os.ReadFile(u.path(out, "summary.json"))
	if err == nil {
		err = json.Unmarshal(data, &summary)
	}
	if err != nil {
		u.t.Fatal(err)
	}
	return summary
}

// addDomain writes a domain with one table and one tool into the suite "mine".
func (u *user) addDomain(name string, files map[string]string) {
	u.t.Helper()
	writeFile(u.t, u.path("mine", "suite.yaml"), "format: 1\n")
	writeFile(u.t, u.path("mine", name, "database.sql"), "CREATE TABLE pet(name, age); INSERT INTO pet VALUES ('Rex', 3), ('Tom', 5), ('Bo', 7), ('Al', 9);")
	writeFile(u.t, u.path("mine", name, "tools.yaml"),
		"- {name: get_age, description: A pet's age., parameters: [{name: name, description: Its name}], sql: 'SELECT age FROM pet WHERE name = :name'}\n")
	for file, content := range files {
		writeFile(u.t, u.path("mine", name, file), content)
	}
}

const ageTask = "- {id: age, query: 'How old is Rex?', calls: [{name: get_age, arguments: {name: Rex}}], answer: 3}\n"

func TestAModelIsToldTheTableTheHistoryAndThePolicy(t *testing.T) {
	u, server := withModels(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("I can not answer.") })
	u.run(0, "run", "--model", "openai/any", "--domain", "ferry_line", "--capability", "1,4", "--out", "out")
	requests := map[string]*fakemodel.Request{}
	for _, req := range server.Take() {
		requests[req.Question()+req.Messages[0].Content] = req
	}
	tables, policies, dialogs := 0, 0, 0
	for _, req := range requests {
		switch first := req.Messages[0]; {
		case strings.Contains(first.Content, `"handle"`):
			tables++
		case strings.Contains(first.Content, "retrievers"):
			policies++
		}
		if strings.Contains(string(req.Body), `"role":"assistant"`) {
			dialogs++
		}
	}
	if tables == 0 || policies == 0 || dialogs == 0 {
		t.Errorf("the model saw %d tables, %d policies and %d dialogs; want some of each", tables, policies, dialogs)
	}
	if counts := tally(u.episodes("out")); counts["openai/any answered 1"] == 0 || counts["openai/any answered 0"] == 0 {
		t.Errorf("always declining gave %v; want only the unanswerable tasks to pass", counts)
	}
}

func TestAHugeHistoryArrivesWhole(t *testing.T) {
	history := strings.Repeat("0123456789", 1_000_000)
	u, server := withModels(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("Three.") })
	u.addDomain("pets", map[string]string{
		"tasks.json": `[{"id": "long", "query": "And now?", "history": [{"query": "Count.", "answer": "` + history + `"}]}]`,
	})
	u.run(0, "run", "--suite", "mine", "--model", "openai/any", "--out", "out")
	requests := server.Take()
	if got := requests[len(requests)-1].Messages[1].Content; got != history {
		t.Errorf("the model got %d characters of history; want %d", len(got), len(history))
	}
	if got := u.episodes("out")[0].Messages[1].Content; got != history {
		t.Errorf("the transcript has %d characters of history; want %d", len(got), len(history))
	}
}

func TestVectorsAreComputedOnce(t *testing.T) {
	u, server := withModels(t, newOracle(t, source.Location{}).respond)
	args := []string{"run", "--agent", "gold", "--domain", "ferry_line", "--capability", "4"}
	u.run(0, append(args, "--out", "bm25")...)
	args = append(args, "--embedder", "openai/embed")
	u.run(0, append(args, "--out", "first")...)
	first := len(server.TakeEmbedded())
	u.run(0, append(args, "--out", "second")...)
	if second := len(server.TakeEmbedded()); first < 20 || second > 3 {
		t.Errorf("the runs embedded %d and %d texts; want the passages once, and then only a check of the model", first, second)
	}
	wantSameOutcomes(t, u.episodes("second"), u.episodes("first"))
	if plain, ranked := u.summary("bm25").Manifest.Retriever, u.summary("first").Manifest.Retriever; plain != "bm25" || ranked != "openai/embed" {
		t.Errorf("the manifests name the retrievers %q and %q", plain, ranked)
	}
	mustContain(t, &u.run(exitFailed, append(args, "--out", "bm25")...).stderr, "embedder was unset")
}

// startLab serves one tool over MCP, as a lab's own API would.
func startLab(t *testing.T) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "lab"}, nil)
	server.AddTool(&mcp.Tool{Name: "get_stock", InputSchema: json.RawMessage(`{"type": "object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: `{"stock": 42}`}}}, nil
		})
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	return listener.URL
}

func (u *user) addLabSuite() {
	u.addDomain("pets", map[string]string{"tasks.yaml": ageTask})
	writeFile(u.t, u.path("mine", "shop", "domain.yaml"), "servers: [lab]\n")
	writeFile(u.t, u.path("mine", "shop", "tasks.yaml"), "- {id: stock, query: 'How many are left?', calls: [{name: get_stock}], answer: 42}\n")
}

func TestADomainWithoutItsServerIsANamedHole(t *testing.T) {
	u := newUser(t)
	u.addLabSuite()
	args := []string{"run", "--suite", "mine", "--agent", "gold", "--out", "out"}
	p := u.run(exitHoles, args...)
	mustContain(t, &p.stderr, "--mcp lab=")
	mustContain(t, &p.stdout, "lab")
	wantTally(t, u.episodes("out"), map[string]int{"gold answered 1": 1, "gold infra_error -": 1})

	mustContain(t, &u.run(exitFailed, append(args, "--mcp", "lab="+filepath.Join(u.dir, "no-such-program"))...).stderr, "no-such-program")
	u.run(0, append(args, "--mcp", "lab="+startLab(t))...)
	wantTally(t, u.episodes("out"), map[string]int{"gold answered 1": 2})
}

func TestAShardGoesToTheExecutorThatAllowsItsServer(t *testing.T) {
	u := newUser(t)
	u.addLabSuite()
	c := startStanding(u, "executor-1", "executor-2")
	c.start("executor-3", "--mcp", "lab="+startLab(t)).await("joined the cluster")
	u.run(0, "run", "--suite", "mine", "--agent", "gold", "--epochs", "20", "--cluster", c.address, "--out", "out")
	for _, e := range u.episodes("out") {
		if len(e.Faults) > 0 {
			t.Fatalf("%s lost an attempt: %v", e.Task, e.Faults)
		}
	}
}

func TestSuiteCheckNamesWhatIsWrong(t *testing.T) {
	u := newUser(t)
	mustContain(t, &u.run(0, "suite", "check").stdout, "Nothing is wrong")

	u.addLabSuite()
	u.addDomain("pets", map[string]string{"tasks.yaml": ageTask + `
- {id: wrong, query: 'How old is Tom?', calls: [{name: get_age, arguments: {name: Tom}}], answer: 6}
- {id: empty, query: 'How old is Bo?', calls: [{name: get_age, arguments: {name: Bo}}], answer: []}
- {id: hidden, query: 'Name them.', table: pet, calls: [{name: retrieve_data, arguments: {key_name: name}}], answer: [Rex, Tom, Bo, Al]}
- {id: fails, query: 'Add them.', table: pet, calls: [{name: aggregate_data, arguments: {key_name: name, aggregation_operation: sum}}], answer: 1}
`})
	u.addDomain("lost", map[string]string{"tasks.yaml": ageTask})
	u.addDomain("typo", map[string]string{"tasks.yaml": "- idd: 1\n"})
	if err := os.Remove(u.path("mine", "lost", "database.sql")); err != nil {
		t.Fatal(err)
	}
	mustContain(t, &u.run(exitHoles, "suite", "check", "--suite", "mine").stdout, "SOUND", "gold_disagrees (2)", "/pets/wrong")
	got := map[string]string{}
	for _, f := range checkFindings(u, "--suite", "mine") {
		got[strings.TrimSpace(f.Domain+" "+f.Task)] = f.Kind
	}
	want := map[string]string{
		"typo": "malformed_file", "lost": "missing_database", "shop": "missing_tools", "pets wrong": "gold_disagrees", "pets empty": "gold_disagrees",
		"pets hidden": "answer_not_shown", "pets fails": "gold_fails",
	}
	if !maps.Equal(got, want) {
		t.Errorf("findings = %v; want %v", got, want)
	}
}

type finding struct{ Kind, Domain, Task, Tool, Detail string }

func checkFindings(u *user, args ...string) []finding {
	u.t.Helper()
	var report struct{ Findings []finding }
	if err := json.Unmarshal([]byte(u.run(exitHoles, append([]string{"suite", "check", "--json"}, args...)...).stdout.String()), &report); err != nil {
		u.t.Fatal(err)
	}
	return report.Findings
}
