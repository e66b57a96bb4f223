package upstream

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sql"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// These tests compare a real checkout's tools with what upstream's own servers answer.

func openCheckout(t testing.TB) *Source {
	t.Helper()
	src, err := Open(testkit.Checkout(t), testkit.Shared(t, "vakra-mini", "data"), "")
	check(t, err)
	return src
}

func readLines(t *testing.T, path string) (lines []*pyjson.Object) {
	t.Helper()
	text, err := yamlfile.ReadText(path)
	check(t, err)
	for line := range strings.Lines(text) {
		v, err := pyjson.Parse(line)
		check(t, err)
		lines = append(lines, v.(*pyjson.Object))
	}
	return lines
}

func openSession(t *testing.T, box *toolbox.Box) *tools.Session {
	t.Helper()
	t.Cleanup(func() { check(t, box.Close()) })
	session, err := box.Open(t.Context(), tools.Scope{Capability: suite.Endpoints})
	check(t, err)
	return session
}

func hexDigest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// namedCells is the table that the handler vectors were recorded on.
func namedCells() (columns []string, rows [][]any) {
	rows = make([][]any, 3)
	for c := range 24 {
		columns = append(columns, fmt.Sprint("c", c))
		for r := range rows {
			rows[r] = append(rows[r], fmt.Sprintf("r%dc%d", r, c))
		}
	}
	return columns, rows
}

func TestEveryHandlerAgreesWithUpstream(t *testing.T) {
	src := openCheckout(t)
	unchecked := map[string]*suite.SQLTool{}
	for _, domain := range src.server.mounted {
		toolset, err := src.Tools(domain, suite.Endpoints)
		check(t, err)
		for _, def := range toolset.SQL {
			unchecked[def.Database+"."+def.Name] = &def
		}
	}
	columns, rows := namedCells()
	vectors := readLines(t, testkit.Shared(t, "vectors", "handlers.jsonl"))
	for _, vector := range vectors {
		name := fmt.Sprint(vector.Value("domain"), ".", vector.Value("tool"))
		if unchecked[name] == nil {
			t.Fatalf("%s is not listed", name)
		}
		tool, err := sql.Compile(unchecked[name])
		check(t, err)
		delete(unchecked, name)

		text, values, err := tool.Statement(vector.Value("arguments").(*pyjson.Object))
		if want := pyjson.Dumps(vector.Value("bound")); err != nil || pyjson.Dumps(values) != want {
			t.Errorf("%s binds %s, %v; want %s", name, pyjson.Dumps(values), err, want)
		}
		if hexDigest(text)[:16] != vector.Value("sql_sha256_16") {
			t.Errorf("%s runs other SQL than upstream: %s", name, text)
		}
		for key, rows := range map[string][][]any{"empty": nil, "rows": rows} {
			got, err := tool.Respond(columns, rows)
			_, raises := vector.Get(key + "_raises")
			if want := pyjson.DumpsIndented(vector.Value(key)); (err != nil) != raises || !raises && got != want {
				t.Errorf("%s, %s: %s, %v; want %s", name, key, got, err, want)
			}
		}
	}
	if len(unchecked) > 0 {
		t.Errorf("%d tools have no vector", len(unchecked))
	}
	t.Logf("%d handlers", len(vectors))
}

func TestEveryCallAgreesWithUpstream(t *testing.T) {
	src := openCheckout(t)
	paths, err := filepath.Glob(filepath.Join(testkit.Shared(t, "vectors"), "sql-*.jsonl"))
	if len(paths) == 0 {
		t.Fatalf("no vectors: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			vectors := readLines(t, path)
			box, err := toolbox.FromSource(src, vectors[0].Value("domain").(string), suite.Endpoints, toolbox.Host{})
			check(t, err)
			session := openSession(t, box)
			for i, vector := range vectors {
				call, err := session.Call(t.Context(), vector.Value("tool").(string), pyjson.Dumps(vector.Value("arguments")))
				check(t, err)
				ok := call.GetOutcome() == vakrav1.CallOutcome_CALL_OUTCOME_OK
				if ok != vector.Value("ok") || ok && call.GetResponse() != vector.Value("response") {
					t.Errorf("line %d: %s(%s) = %.300s\nwant %.300v", i+1, call.GetName(), call.GetArguments(),
						call.GetResponse(), firstOf(vector, "response", "upstream_error"))
				}
			}
			t.Logf("%d calls", len(vectors))
		})
	}
}

func TestToolListsHaveUpstreamsChecksums(t *testing.T) {
	src := openCheckout(t)
	lists := at(readJSON(t, testkit.Shared(t, "vectors", "tool-lists.json")), "sql").(*pyjson.Object)
	if lists.Len() != len(src.server.mounted) {
		t.Errorf("%d domains are mounted; want %d", len(src.server.mounted), lists.Len())
	}
	for domain, want := range lists.All() {
		box, err := toolbox.FromSource(src, domain, suite.Endpoints, toolbox.Host{})
		check(t, err)
		specs := openSession(t, box).Specs()
		if domain == "movie" {
			// Upstream lists four names twice, so its list is rebuilt from the modules.
			if len(specs) != 702 {
				t.Errorf("movie has %d tools; want 702", len(specs))
			}
			specs = specsWithRepeats(t, src, domain)
		}
		if got := Checksum(specs); got != at(want, "sha256") || int64(len(specs)) != at(want, "tools") {
			t.Errorf("%s has %d tools with checksum %s; want %s", domain, len(specs), got, pyjson.Dumps(want))
		}
	}
}

func specsWithRepeats(t *testing.T, src *Source, prefix string) (specs []*vakrav1.Tool) {
	t.Helper()
	for _, domain := range src.server.mounted {
		if !strings.HasPrefix(domain, prefix) {
			continue
		}
		toolset, err := src.Tools(domain, suite.Endpoints)
		check(t, err)
		toolset.SQL = slices.DeleteFunc(toolset.SQL, func(def suite.SQLTool) bool { return def.Database != domain })
		specs = append(specs, openSession(t, toolbox.New(toolset, toolbox.Content{}, toolbox.Host{})).Specs()...)
	}
	return specs
}

func TestCapability4ListsHaveUpstreamsChecksums(t *testing.T) {
	src := openCheckout(t)
	for domain, want := range at(readJSON(t, testkit.Shared(t, "vectors", "tool-lists.json")), "capability_4").(*pyjson.Object).All() {
		specs := servedSpecs(t, src, domain, suite.MultiTurn)
		if domain == "movie" {
			retrievers := slices.DeleteFunc(specs, func(spec *vakrav1.Tool) bool { return !spec.GetRetriever() })
			specs = append(specsWithRepeats(t, src, domain), retrievers...)
		}
		if got := Checksum(specs); got != at(want, "sha256") {
			t.Errorf("%s has %d tools with checksum %s; want %s", domain, len(specs), got, pyjson.Dumps(want))
		}
	}
}

func TestEveryRecordedChecksumAgreesOrIsExplained(t *testing.T) {
	src := openCheckout(t)
	recorded, err := src.Checksums()
	check(t, err)
	explained := map[string]bool{}
	for capability, domains := range recorded {
		for domain, want := range domains {
			got := Checksum(servedSpecs(t, src, domain, capability))
			if KnownDifference(want, got) != "" {
				explained[want] = true
			} else if got != want {
				t.Errorf("capability %d, %s: checksum %s; the checkout has %s", capability, domain, got, want)
			}
		}
	}
	if len(explained) != len(knownDifferences) {
		t.Errorf("%d differences are explained; want %d", len(explained), len(knownDifferences))
	}
}

func servedSpecs(t *testing.T, src *Source, domain string, capability int) []*vakrav1.Tool {
	t.Helper()
	toolset, err := src.Tools(domain, capability)
	check(t, err)
	box := toolbox.New(toolset, toolbox.Content{}, toolbox.Host{})
	defer box.Close()
	session, err := box.Open(t.Context(), tools.Scope{Capability: capability})
	check(t, err)
	defer session.Close()
	return session.Specs()
}

// BenchmarkTools opens a checkout and translates a usual domain, and the largest.
func BenchmarkTools(b *testing.B) {
	for _, domain := range []string{"superhero", "movie"} {
		b.Run(domain, func(b *testing.B) {
			checkout := testkit.Checkout(b)
			for b.Loop() {
				src, err := Open(checkout, "", "")
				check(b, err)
				_, err = src.Tools(domain, suite.Endpoints)
				check(b, err)
			}
		})
	}
}
