package bi_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// domain is one of the reference data's.
type domain struct {
	def  *suite.Tables
	db   *sqlite.DB
	kind *bi.Kind
}

func openDomain(t testing.TB, name string, cache *bi.Cache) domain {
	t.Helper()
	src, err := upstream.Open(testkit.Shared(t, "vakra-mini"), "", "")
	check(t, err)
	toolset, err := src.Tools(name, suite.TableTools)
	check(t, err)
	database, err := src.Database(toolset.Tables.Database)
	check(t, err)
	file, err := sqlite.OpenLocal(t.Context(), database)
	check(t, err)
	db := sqlite.Open(file)
	t.Cleanup(func() { _, _ = db.Close(), file.Close() })
	return domain{toolset.Tables, db, bi.NewKind(toolset.Tables, db, cache)}
}

// open starts an episode on a universe, or a session outside any if the id is "".
func (d domain) open(t testing.TB, id string) *tools.Session {
	t.Helper()
	scope := tools.Scope{Capability: suite.TableTools}
	if i := slices.IndexFunc(d.def.Universes, func(u suite.Universe) bool { return u.ID == id }); i >= 0 {
		scope.Task = &suite.Task{ID: id, Universe: &d.def.Universes[i]}
	}
	session, err := tools.Open(t.Context(), []tools.Kind{d.kind}, scope)
	check(t, err)
	return session
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type chain struct {
	Domain, Universe string
	Calls            []struct {
		Tool, Response string
		Arguments      json.RawMessage
		OK             bool
		UpstreamError  string `json:"upstream_error"`
	}
}

// switches reports whether the chain goes on to another universe, which no episode can.
func (c chain) switches() bool {
	for _, call := range c.Calls {
		if call.Tool == "get_data" && call.OK && strings.Contains(string(call.Arguments), `"tool_universe_id":"`) &&
			!strings.Contains(string(call.Arguments), `"`+c.Universe+`"`) {
			return true
		}
	}
	return false
}

func TestEveryRecordedCallAgrees(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testkit.Shared(t, "vectors"), "bi-*.jsonl"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found no vectors: %v", err)
	}
	cache, domains := bi.NewCache(bi.DefaultBudget), map[string]domain{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		check(t, err)
		for i, line := range slices.Collect(strings.Lines(string(data))) {
			var c chain
			check(t, json.Unmarshal([]byte(line), &c))
			if _, ok := domains[c.Domain]; !ok {
				domains[c.Domain] = openDomain(t, c.Domain, cache)
			}
			// Chains take turns at being played in an episode and outside one.
			task := c.Universe
			if i%2 == 1 || c.switches() {
				task = ""
			}
			session := domains[c.Domain].open(t, task)
			for _, want := range c.Calls {
				got, err := session.Call(t.Context(), want.Tool, string(want.Arguments))
				check(t, err)
				if ok := got.GetOutcome() == vakrav1.CallOutcome_CALL_OUTCOME_OK; ok != want.OK || ok && got.GetResponse() != want.Response {
					t.Errorf("%s:%d: %s %.300s\n got %.900s\nwant %.900s", filepath.Base(file), i+1,
						want.Tool, want.Arguments, got.GetResponse(), want.Response+want.UpstreamError)
					break
				}
			}
			session.Close()
		}
	}
}

type listed struct {
	Name        string
	InputSchema map[string]any
}

func TestToolListsAgree(t *testing.T) {
	edge := openDomain(t, "edge", bi.NewCache(0))
	for _, mode := range []string{"slot_filling", "selection"} {
		data, err := os.ReadFile(testkit.Shared(t, "vectors", "bi-tools-"+mode+".json"))
		check(t, err)
		var want []listed
		check(t, json.Unmarshal(data, &want))
		// Upstream's list has the getters of several universes piled up. Ours has its own.
		if getters := slices.IndexFunc(want, func(l listed) bool { return !strings.HasPrefix(l.Name, "get_") }); getters > 0 {
			schema := want[0].InputSchema
			want = slices.Replace(want, 0, getters,
				listed{"get_ids", schema}, listed{"get_labels", schema}, listed{"get_tax_rate_pcts", schema}, listed{"get_parent_ids", schema})
		}
		session := edge.open(t, "edge-"+mode+"-kind")
		defer session.Close()
		specs := session.Specs()
		if len(specs) != len(want) {
			t.Fatalf("%s lists %d tools, want %d", mode, len(specs), len(want))
		}
		for i, spec := range specs {
			got := listed{Name: spec.GetName()}
			check(t, json.Unmarshal([]byte(spec.GetInputSchema()), &got.InputSchema))
			for _, property := range got.InputSchema["properties"].(map[string]any) {
				delete(property.(map[string]any), "description")
			}
			if !reflect.DeepEqual(got, want[i]) {
				t.Errorf("%s lists\n%v, want\n%v", mode, got, want[i])
			}
		}
	}
}
