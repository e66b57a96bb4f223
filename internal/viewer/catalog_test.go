package viewer

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestCatalog(t *testing.T) {
	lists := map[string][]*vakrav1.Tool{
		"a": {{Name: "count", Description: "Counts ships."}, {Name: "unused"}},
		"b": {{Name: "count", Description: "Counts ships."}},
		"c": {{Name: "count", Description: "Counts books."}},
		"d": {{Name: "count", Description: "Counts books, in another task."}, {Name: "sort", Description: "Sorts."}},
	}
	var c Catalog
	for _, e := range []Episode{
		{Domain: "ferry", ToolList: "a", Calls: []Call{{Name: "count", OK: true}, {Name: "invented"}}},
		{Domain: "dock", ToolList: "b", GoldCalls: []Call{{Name: "count", OK: true}}},
		{Domain: "library", ToolList: "c", Calls: []Call{{Name: "count", OK: true}, {Name: "sort"}}},
		{Domain: "library", ToolList: "d", Calls: []Call{{Name: "count", OK: true}, {Name: "sort", OK: true}}},
		{Domain: "mill", ToolList: "lost", Calls: []Call{{Name: "count", OK: true}}},
	} {
		c.Add(&e)
	}
	var file bytes.Buffer
	for digest, tools := range lists {
		if err := results.WriteToolList(&file, digest, &vakrav1.ToolList{Tools: tools}); err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, results.ToolsFile), file.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	got, err := c.Tools(dir)
	want := []Tool{
		{Name: "count", Description: "Counts ships.", Domains: []string{"dock", "ferry"}},
		{Name: "count", Description: "Counts books.", Domains: []string{"library"}},
		{Name: "sort", Description: "Sorts.", Domains: []string{"library"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Tools = %+v, %v; want %+v", got, err, want)
	}
}
