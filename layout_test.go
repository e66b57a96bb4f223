// Package vakra holds the tests of the repository as a whole.
package vakra

import (
	"cmp"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/vakra-cluster/vakra/"

// layers places every package, by the longest of these paths that it is under. A package
// may import from its own layer and those before it. One that is not placed may do neither.
var layers = []struct {
	name     string
	packages []string
}{
	{"the protos", []string{"proto"}},
	{"text and the machine", []string{"internal/text", "internal/machine", "internal/memo", "internal/version"}},
	{"the rules", []string{
		"internal/runspec", "internal/suite", "internal/suite/bundle", "internal/score", "internal/tools", "internal/results/stats", "storage/chunk",
	}},
	{"plumbing", []string{"storage", "internal/cluster", "internal/rpc", "internal/telemetry"}},
	{"the roles", roles},
	{"the user's side", []string{
		"internal/config", "internal/plan", "internal/sweep", "internal/runclient", "internal/embedded", "internal/results",
		"internal/viewer", "internal/console", "internal/tools/explore", "client",
		"internal/suite/*", // the formats: a role sees a suite only as a bundle
	}},
	{"programs", []string{"cmd/vakra", "examples", "bench"}},
	{"the tests' kit", []string{"internal/testkit"}},
}

var roles = []string{"coordinator", "executor", "agentgw"}

// pure are the packages that use no file, network or clock of their own.
var pure = []string{"internal/runspec", "internal/score", "internal/results/stats", "coordinator/schedule"}

// pureLibraries is all that those may import from outside the module.
var pureLibraries = []string{
	"bytes", "cmp", "container", "context", "crypto/sha256", "encoding", "errors", "fmt", "hash", "iter", "maps", "math", "reflect",
	"regexp", "slices", "sort", "strconv", "strings", "sync", "time", "unicode",
	"golang.org/x/sync", "golang.org/x/text", "gonum.org/v1/gonum", "google.golang.org/protobuf",
	"github.com/agnivade/levenshtein", "github.com/blevesearch/snowballstem",
}

func under(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		return pkg == root || strings.HasPrefix(pkg, strings.TrimSuffix(root, "/*")+"/")
	})
}

// layerOf returns -1 for a package that is not placed.
func layerOf(pkg string) int {
	found, longest := -1, 0
	for i, layer := range layers {
		for _, root := range layer.packages {
			if under(pkg, root) && len(root) > longest {
				found, longest = i, len(root)
			}
		}
	}
	return found
}

// objection says why a package may not import another, or "" if it may.
func objection(pkg, imported string) string {
	own, ours := strings.CutPrefix(imported, module)
	top, _, _ := strings.Cut(pkg, "/")
	from, to := layerOf(pkg), layerOf(own)
	switch {
	case from < 0 || ours && to < 0:
		return "one of them is in no layer; place it in layout_test.go"
	case !ours && under(pkg, pure...) && !under(imported, pureLibraries...):
		return "this package does no I/O, and the import is not among pureLibraries"
	case !ours:
		return ""
	case to > from:
		return layers[from].name + " may not import " + layers[to].name
	case under(pkg, roles...) && under(own, roles...) && !under(own, top):
		return "the roles meet only in proto"
	case own == "agentgw/model/serve" && pkg == "agentgw/remote": // the formats that agents speak, whatever the provider
	case under(own, "agentgw/model/*") && !under(pkg, "agentgw/endpoints", "agentgw/model"):
		return "only package endpoints knows providers"
	}
	return ""
}

func TestImportsFollowTheLayers(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		pkg := path.Dir(filepath.ToSlash(name))
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if why := objection(pkg, imported); why != "" {
				t.Errorf("%s imports %s, but %s", name, imported, why)
			}
			checked++
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func TestAWrongImportIsRefused(t *testing.T) {
	for _, tc := range [][3]string{
		{"internal/score", "internal/rpc", "the rules may not import plumbing"},
		{"executor", "internal/suite/native", "the roles may not import the user's side"},
		{"executor", "coordinator/schedule", "meet only in proto"},
		{"agentgw/broker", "agentgw/model/ollama", "knows providers"},
		{"internal/plan", "internal/testkit", "may not import the tests' kit"},
		{"internal/plan", "internal/new", "in no layer"},
		{"internal/new", "proto/vakra/v1", "in no layer"},
	} {
		if got := objection(tc[0], module+tc[1]); !strings.Contains(got, tc[2]) {
			t.Errorf("%s importing %s gives %q; want %q", tc[0], tc[1], cmp.Or(got, "no objection"), tc[2])
		}
	}
	if objection("internal/runspec", "os") == "" {
		t.Error("a pure package may import os")
	}
}
