package builtin_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builtin"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// open builds each database once for all tests.
var open = sync.OnceValues(builtin.Open)

// The figures here are the ones in docs/reference/builtin-suite.md.
func TestSize(t *testing.T) {
	wantTools := map[string]int{"city_library": 44, "ferry_line": 45, "plant_nursery": 45, "youth_football": 46}
	wantTasks := map[int]int{suite.TableTools: 12, suite.Endpoints: 30, suite.MultiHop: 20, suite.MultiTurn: 15}

	src := must(open())(t)
	if src.Name() != "built-in" || len(src.Domains()) != len(wantTools) {
		t.Fatalf("suite %q has domains %v; want built-in with %d", src.Name(), src.Domains(), len(wantTools))
	}
	for domain, want := range wantTools {
		if got := len(must(src.Tools(domain, suite.Endpoints))(t).SQL); got != want {
			t.Errorf("%s has %d tools; want %d", domain, got, want)
		}
		passages, retrievers := must(src.Documents(domain))(t), must(src.Tools(domain, suite.MultiTurn))(t).Collections()
		if len(passages) != 30 || len(retrievers) != 2 || !slices.Contains(retrievers, domain) {
			t.Errorf("%s has %d passages and searches %v; want 30, and its own with one other's", domain, len(passages), retrievers)
		}
		for capability, want := range wantTasks {
			if got := len(must(src.Tasks(domain, capability))(t)); got != want {
				t.Errorf("%s has %d tasks of capability %d; want %d", domain, got, capability, want)
			}
		}
	}
}

func TestIDsAndQuestionsAreUnique(t *testing.T) {
	firstUse := map[string]string{}
	for _, e := range playAll(t, suite.Capabilities...) {
		for _, text := range []string{e.ID, strings.ToLower(e.Query)} {
			if other, ok := firstUse[text]; ok {
				t.Errorf("%s and %s share %q", other, e.ID, text)
			}
			firstUse[text] = e.ID
		}
	}
}

// Some tools are only there to confuse, so gold does not reach them all. Each
// is called with values that gold gives to parameters of the same names.
func TestEveryToolRuns(t *testing.T) {
	eachDomain(t, func(t *testing.T, d domain) {
		samples := map[string]any{}
		for _, task := range d.tasks {
			for _, call := range task.Gold.Calls {
				for name, value := range must(pyjson.Parse(call.Arguments))(t).(*pyjson.Object).All() {
					samples[name] = value
				}
			}
		}
		for _, tool := range d.tools {
			arguments := pyjson.NewObject()
			for _, p := range tool.Parameters {
				if value, ok := samples[p.Name]; ok {
					arguments.Set(p.Name, value)
				}
			}
			d.call(t, tool.Name, pyjson.Dumps(arguments))
		}
	})
}

// Without ORDER BY, a response could change with SQLite's query planner.
func TestListsAreOrdered(t *testing.T) {
	eachDomain(t, func(t *testing.T, d domain) {
		for _, tool := range d.tools {
			afterSubqueries := tool.SQL[strings.LastIndex(tool.SQL, ")")+1:]
			if strings.Contains(tool.Result, "$each") && !strings.Contains(afterSubqueries, "ORDER BY") {
				t.Errorf("%s returns a list and does not end in ORDER BY", tool.Name)
			}
		}
	})
}

// domain is one domain of the suite in capabilities 2 and 3, with its tools running.
type domain struct {
	tools   []suite.SQLTool
	tasks   []suite.Task
	session *tools.Session
}

func eachDomain(t *testing.T, test func(*testing.T, domain)) {
	t.Helper()
	src := must(open())(t)
	for _, name := range src.Domains() {
		t.Run(name, func(t *testing.T) {
			box := must(toolbox.FromSource(src, name, suite.Endpoints, toolbox.Host{}))(t)
			defer box.Close()
			d := domain{
				tools:   must(src.Tools(name, suite.Endpoints))(t).SQL,
				session: must(box.Open(t.Context(), tools.Scope{Capability: suite.Endpoints}))(t),
			}
			for _, capability := range []int{suite.Endpoints, suite.MultiHop} {
				d.tasks = append(d.tasks, must(src.Tasks(name, capability))(t)...)
			}
			test(t, d)
		})
	}
}

// call returns the response of a call that has to succeed.
func (d domain) call(t *testing.T, name, arguments string) string {
	t.Helper()
	call := must(d.session.Call(t.Context(), name, arguments))(t)
	if call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK {
		t.Fatalf("%s(%s) ended as %v: %s", name, arguments, call.GetOutcome(), call.GetResponse())
	}
	return call.GetResponse()
}

// must takes t last, since Go spreads a call's results only over a whole argument list.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
