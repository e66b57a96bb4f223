package query

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

// toolNames gives the plain name first, and then some that tell the tool from others of that name.
func (t *teller) toolNames(open []*Param) []string {
	var outputs, tables []string
	for _, o := range t.Outputs {
		outputs = append(outputs, t.outputLabel(o))
	}
	if outputs = slices.Compact(outputs); len(outputs) > 3 {
		outputs = []string{outputs[0], "more"}
	}
	head := strings.Replace("get "+strings.Join(outputs, " and "), "get number of ", "count ", 1)
	if len(outputs) == 2 && strings.HasSuffix(outputs[0], "first name") && strings.HasSuffix(outputs[1], "last name") {
		head = "get " + strings.TrimSuffix(outputs[0], "first name") + "full name"
	}
	if core := t.main(t.stmt); core != nil && t.takesTop(core) {
		top := " with " + extreme(core.OrderBy[0]) + " " + t.Label(core.OrderBy[0].Expr)
		head += strings.NewReplacer("highest number of", "most", "lowest number of", "fewest", "distinct ", "").Replace(top)
	} else if core != nil && len(core.GroupBy) > 0 && !slices.Contains(outputs, t.Label(core.GroupBy[0])) {
		head += " per " + t.Label(core.GroupBy[0])
	}
	by, comparisons := t.filters(open)
	for _, s := range t.sources {
		// A table that the name does not hint at, and whose rows are about another's.
		if s.Table != nil && s.Table.Noun() != english.Singular(s.Table.Words) && !slices.Contains(tables, s.Table.Words) &&
			!strings.Contains(head+" "+strings.Join(by, " "), english.Singular(s.Table.Words)) && !slices.ContainsFunc(open, func(p *Param) bool { return p.Ref != nil && p.Ref.Source == s }) {
			tables = append(tables, s.Table.Words)
		}
	}
	names := []string{fit(head, by, comparisons)}
	if len(tables) > 0 {
		names = append(names, fit(head+" in "+strings.Join(tables, " and "), by, comparisons))
	}
	if len(by) == 0 {
		slices.Reverse(names) // without parameters, the tables are most of the meaning
	}
	if core := t.main(t.stmt); core != nil && core.Distinct == ast.DistinctDistinct {
		names = append(names, fit(strings.Replace(head, "get ", "get distinct ", 1), by, comparisons))
	}
	for _, s := range t.sources { // the table comes early, where it is not cut off
		if verb, rest, _ := strings.Cut(head, " "); s.Table != nil && !strings.Contains(head, english.Singular(s.Table.Words)) {
			names = append(names, fit(verb+" "+english.Singular(s.Table.Words)+" "+rest, by, comparisons))
		}
	}
	return names
}

// filters names what a tool is given, each with its comparison: "fee above", "visit date range".
func (t *teller) filters(open []*Param) (labels, comparisons []string) {
	for _, p := range open {
		if p.Subject == nil {
			continue
		}
		at := slices.Index(labels, t.Label(p.Subject))
		if at < 0 {
			labels, comparisons = append(labels, t.Label(p.Subject)), append(comparisons, t.comparison(p))
		} else if p.Relation >= Above && p.Relation <= AtMost && comparisons[at] != "" && comparisons[at] != t.comparison(p) {
			comparisons[at] = "range"
		}
	}
	return labels, comparisons
}

// fit makes a name of its parts. One that is too long loses its last words, but
// keeps its comparisons, in which siblings differ.
func fit(head string, labels, comparisons []string) string {
	if len(labels) == 0 {
		return english.Slug(head, "get", maxName)
	}
	var by []string
	for i, label := range labels {
		by = append(by, label+" "+comparisons[i])
	}
	for _, and := range []string{" and ", " "} {
		if name := english.Slug(head+" by "+strings.Join(by, and), "get", 2*maxName); len(name) <= maxName {
			return name
		}
	}
	end := strings.Join(strings.Fields(strings.Join(comparisons[:min(len(comparisons), 2)], " ")), "_")
	return strings.TrimSuffix(english.Slug(head+" by "+strings.Join(labels, " "), "get", maxName-len(end)-1)+"_"+end, "_")
}
