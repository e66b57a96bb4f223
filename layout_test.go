// Package vakra holds the tests of the repository as a whole.
package vakra

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/vakra-cluster/vakra/"

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

// forbidden says why a package may not import another, or "" if it may.
func forbidden(pkg, imported string) string {
	roles := []string{"coordinator", "executor", "agentgw"}
	top, _, _ := strings.Cut(pkg, "/")
	own, ours := strings.CutPrefix(imported, module)
	switch {
	case ours && under(pkg, roles...) && under(own, roles...) && !under(own, top):
		return "the roles meet only in proto"
	case ours && under(pkg, roles...) && under(own, "internal/suite/upstream", "internal/suite/native"):
		return "a role sees a suite only as a bundle"
	case ours && under(own, "agentgw/model/openai", "agentgw/model/anthropic") && !under(pkg, "agentgw/endpoints", "agentgw/model"):
		return "only package endpoints knows providers"
	case under(pkg, "internal/score", "internal/score/diagnose", "internal/results/stats", "internal/results/aggregate", "coordinator/schedule", "internal/runspec") &&
		(under(imported, "os", "net", "syscall", "google.golang.org/grpc") || ours && under(own, "internal/cluster", "internal/rpc", "storage/index", "storage/archive")):
		return "this package does no I/O"
	}
	return ""
}

func TestImportRules(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if why := forbidden(filepath.ToSlash(filepath.Dir(path)), imported); why != "" {
				t.Errorf("%s imports %s, but %s", path, imported, why)
			}
			checked++
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
