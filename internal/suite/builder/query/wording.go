package query

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// about describes a parameter.
func (q *Query) about(p *Param) string {
	switch p.Relation {
	case Limit:
		return "The most rows to return."
	case Offset:
		return "How many rows to skip."
	case Operand:
		return "The " + q.ParamLabel(p) + " to compute with."
	}
	text := strings.Replace(map[Relation]string{
		Equal: "The * to look for.", NotEqual: "The * to leave out.",
		Above: "The * must be above this.", AtLeast: "The lowest * to include.", Below: "The * must be below this.", AtMost: "The highest * to include.",
		Contains: "Text to look for in the *, in any letter case.", StartsWith: "The start of the *, in any letter case.",
		EndsWith: "The end of the *, in any letter case.", Matches: "The *, or a pattern for it.",
	}[p.Relation], "*", q.Label(p.Subject), 1)
	if p.isDay() {
		text += " Write it as YYYY-MM-DD."
	}
	if c := p.Column(); c != nil {
		text = strings.Join(append([]string{text}, notes(c)...), " ")
	}
	return text
}

var isoDay = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

func (p *Param) isDay() bool { return p != nil && isoDay.MatchString(english.Text(p.Value)) }

// notes are the user's words on a column, unless they only repeat its name.
func notes(c *schema.Column) (sentences []string) {
	known := strings.Fields("the a an of for this s is unique identifier identification number id " + c.Words + " " + c.Table.Words + " " + c.Table.Noun())
	if slices.ContainsFunc(strings.Fields(english.Words(c.About)), func(word string) bool { return !slices.Contains(known, word) }) {
		sentences = append(sentences, english.Sentence(c.About))
	}
	if c.Notes != "" {
		sentences = append(sentences, english.Close(c.Notes))
	}
	return sentences
}

// maxNotes is how many of the result's columns a description explains.
const maxNotes = 3

func (t *teller) columnNotes(open []*Param) (sentences []string) {
	var told []*schema.Column
	for _, p := range open {
		told = append(told, p.Column())
	}
	for _, o := range t.Outputs {
		ref := o.Ref
		if call := Aggregate(o.Expr); call != nil && Function(call) != "count" {
			ref = t.Ref(t.Tally(call).Of)
		}
		if ref == nil || ref.Column == nil || slices.Contains(told, ref.Column) || len(sentences) == maxNotes {
			continue
		}
		if told = append(told, ref.Column); len(notes(ref.Column)) > 0 {
			sentences = append(sentences, strings.TrimSuffix(english.Sentence(t.RefLabel(ref)), ".")+": "+strings.Join(notes(ref.Column), " "))
		}
	}
	return sentences
}

// toolNames gives the plain name first, and then some that tell the tool from others of that name.
func (t *teller) toolNames(open []*Param) []string {
	var outputs, by, tables []string
	for _, o := range t.Outputs {
		outputs = append(outputs, t.outputLabel(o))
	}
	if outputs = slices.Compact(outputs); len(outputs) > 3 {
		outputs = []string{outputs[0], "more"}
	}
	head := strings.Replace("get "+strings.Join(outputs, " and "), "get number of ", "count ", 1)
	if core := t.main(t.stmt); core != nil && t.takesTop(core) {
		top := " with " + extreme(core.OrderBy[0]) + " " + t.Label(core.OrderBy[0].Expr)
		head += strings.NewReplacer("highest number of", "most", "lowest number of", "fewest", "distinct ", "").Replace(top)
	} else if core != nil && len(core.GroupBy) > 0 && !slices.Contains(outputs, t.Label(core.GroupBy[0])) {
		head += " per " + t.Label(core.GroupBy[0])
	}
	for _, p := range open {
		if p.Subject != nil && !slices.Contains(by, t.Label(p.Subject)) {
			by = append(by, t.Label(p.Subject))
		}
	}
	tail := ""
	if len(by) > 0 {
		tail = " by " + strings.Join(by, " and ")
	}
	for _, s := range t.sources {
		// A table that the name does not hint at, and whose rows are about another's.
		if s.Table != nil && s.Table.Noun() != english.Singular(s.Table.Words) && !slices.Contains(tables, s.Table.Words) &&
			!strings.Contains(head+tail, english.Singular(s.Table.Words)) && !slices.ContainsFunc(open, func(p *Param) bool { return p.Ref != nil && p.Ref.Source == s }) {
			tables = append(tables, s.Table.Words)
		}
	}
	names := []string{english.Slug(head+tail, "get", maxName)}
	if len(tables) > 0 {
		names = append(names, english.Slug(head+" in "+strings.Join(tables, " and ")+tail, "get", maxName))
	}
	if len(by) == 0 {
		slices.Reverse(names) // without parameters, the tables are most of the meaning
	}
	if core := t.main(t.stmt); core != nil && core.Distinct == ast.DistinctDistinct {
		names = append(names, english.Slug(strings.Replace(head, "get ", "get distinct ", 1)+tail, "get", maxName))
	}
	return names
}
