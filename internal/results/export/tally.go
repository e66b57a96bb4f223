package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// tally counts by name. The zero value is ready for use.
type tally map[string]int

func (t *tally) count(name string) {
	if *t == nil {
		*t = tally{}
	}
	(*t)[name]++
}

func (t tally) commonestFirst() []string {
	return slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a, b)) })
}

func (t tally) String() string {
	var parts []string
	for _, name := range t.commonestFirst() {
		parts = append(parts, fmt.Sprintf("%d %s", t[name], name))
	}
	return strings.Join(parts, "; ")
}
