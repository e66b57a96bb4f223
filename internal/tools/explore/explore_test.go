package explore

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/tools/mcp"
)

// harbour writes a suite of one domain, less the files named.
func harbour(t *testing.T, without ...string) Options {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "harbour"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"suite.yaml": "format: 1",
		"harbour/database.sql": `CREATE TABLE ship (name TEXT, tons INTEGER); INSERT INTO ship VALUES ('Tern', 40), ('Skua', 90);
			CREATE TABLE pier (berth TEXT); INSERT INTO pier VALUES ('North');`,
		"harbour/tools.yaml": `
- {name: weigh, description: "Weighs a ship.\nIn tons.", parameters: [{name: name}], sql: "SELECT tons FROM ship WHERE name = :name", result: {tons: $0}}
- {name: count, description: Counts ships., sql: SELECT count(*) FROM ship}`,
		"harbour/tasks.yaml": `
- {id: ships, table: ship, query: Which ships are there}
- {id: piers, table: pier, tools: selection, query: Which berths are there}`,
	} {
		if !slices.Contains(without, filepath.Base(name)) {
			save(t, filepath.Join(dir, name), content)
		}
	}
	return Options{Location: source.Location{Suite: dir}, Stderr: t.Output()}
}

func save(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func listed(t *testing.T, o Options) []string {
	t.Helper()
	var out strings.Builder
	var tools []struct{ Name string }
	if err := errors.Join(List(t.Context(), o, true, &out), json.Unmarshal([]byte(out.String()), &tools)); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestListForAPerson(t *testing.T) {
	var out strings.Builder
	err := List(t.Context(), harbour(t, "database.sql"), false, &out)
	if want := "weigh(name: string)\n    Weighs a ship.\n    In tons.\ncount()\n    Counts ships.\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestGettersAreListedIfTheDatabaseIsThere(t *testing.T) {
	for getters, o := range map[bool]Options{true: harbour(t), false: harbour(t, "database.sql")} {
		var stderr strings.Builder
		o.Task, o.Stderr = "piers", &stderr
		names := listed(t, o)
		if slices.Contains(names, "get_berths") != getters || !slices.Contains(names, "select_data_equal_to") {
			t.Errorf("with a database: %t; tools: %v", getters, names)
		}
		if strings.Contains(stderr.String(), "getters") == getters {
			t.Errorf("with a database: %t; warnings: %q", getters, stderr.String())
		}
	}
}

// documents is a source whose every collection is the same.
type documents struct {
	suite.Source
	passages []suite.Passage
	err      error
}

func (d documents) Documents(string) ([]suite.Passage, error) { return d.passages, d.err }

func TestRetrieversWithoutDocumentsAreWarnedOf(t *testing.T) {
	for want, src := range map[string]documents{
		"": {passages: []suite.Passage{{ID: "1", Text: "Terns dive."}}},
		"warning: the retriever over birds will find nothing: it has no documents\n": {},
		"warning: the retriever over birds will find nothing: fetch them\n":          {err: suite.Unavailable("fetch them")},
	} {
		var stderr strings.Builder
		if _, err := (warningSource{src, &stderr}).Documents("birds"); stderr.String() != want || !errors.Is(err, src.err) {
			t.Errorf("got %q, %v; want %q", stderr.String(), err, want)
		}
	}
}

// withTides gives the suite's domain a server, and returns where it is.
func withTides(t *testing.T, o Options, handle sdk.ToolHandler) []mcp.Server {
	save(t, filepath.Join(o.Suite, "harbour", "domain.yaml"), "servers: [tides]")
	server := sdk.NewServer(&sdk.Implementation{Name: "tides"}, nil)
	server.AddTool(&sdk.Tool{Name: "high_water", InputSchema: json.RawMessage(`{"type": "object"}`)}, handle)
	listener := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	t.Cleanup(listener.Close)
	return []mcp.Server{{Name: "tides", URL: listener.URL}}
}

func TestADomainsServerIsUsedOnlyIfAllowed(t *testing.T) {
	o := harbour(t)
	servers := withTides(t, o, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "06:12"}}}, nil
	})
	if err := List(t.Context(), o, false, t.Output()); !errors.Is(err, mcp.ErrNotAllowed) {
		t.Errorf("without --mcp: %v", err)
	}
	o.MCP = servers
	if got, want := listed(t, o), []string{"weigh", "count", "high_water"}; !slices.Equal(got, want) {
		t.Errorf("tools = %v, want %v", got, want)
	}
	if got := connect(t, o, "").call("high_water", nil); got != "06:12" {
		t.Errorf("got %q", got)
	}
}
