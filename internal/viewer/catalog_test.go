package viewer

import (
	"reflect"
	"testing"
)

func TestCatalog(t *testing.T) {
	lists := map[string][]Tool{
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
		{Domain: "older", Calls: []Call{{Name: "count", OK: true}}},
	} {
		c.Add(&e)
	}
	got, err := c.Tools(func(digest string) ([]Tool, error) { return lists[digest], nil })
	want := []Tool{
		{Name: "count", Description: "Counts ships.", Domains: []string{"dock", "ferry"}},
		{Name: "count", Description: "Counts books.", Domains: []string{"library"}},
		{Name: "sort", Description: "Sorts.", Domains: []string{"library"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Tools = %+v, %v; want %+v", got, err, want)
	}
}
