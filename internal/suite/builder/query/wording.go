package query

import (
	"regexp"
	"slices"
	"strings"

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
