package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// comparison is an answer and its question, read against gold and the responses.
type comparison struct {
	*lexicon
	answer, question passage
}

// Right finds whether an answer gives all of gold, or only the cells in part unless
// that is nil. The rest of gold is never held against it.
func Right(c Case, part []any) *vakrav1.Finding {
	switch why := c.Unread(); {
	case why != "":
		return fail(why)
	case c.GoldDeclines && Declines(c.Answer):
		return pass("Gold declines, and so does the answer.")
	case c.GoldDeclines:
		return fail("Gold declines, and the answer does not.")
	}

	l := study(lexicons, c, func() (*lexicon, int) {
		var columns [][]any
		for response := range responses(c.Calls) {
			columns = append(columns, columnsOf(response)...)
		}
		l := newLexicon(c.Gold, columns)
		return l, len(l.byKey)
	})
	r := comparison{l, l.read(c.Answer), l.read(c.Question)}

	wanted := r.gold
	if part != nil {
		wanted = r.lookUp(part)
	}
	missing := slices.DeleteFunc(slices.Clone(wanted), func(v *value) bool { return r.answer.names[v] })
	none := func() bool { return saysNone(c.Answer) && r.newNumber() == "" }

	explanation := "The answer holds every gold value."
	switch {
	case len(wanted) == 0 && !none():
		return fail("Gold is empty, and the answer does not say that there are none.")
	case len(wanted) == 0:
		explanation = "Gold is empty, and the answer says so."
	case len(wanted) == 1 && len(missing) == 1 && missing[0].key == "number 0" && none():
		explanation = "Gold is 0, and the answer says that there are none."
	case len(missing) == 1:
		return fail(fmt.Sprintf("The answer lacks %s.", missing[0]))
	case len(missing) > 1:
		return fail(fmt.Sprintf("The answer lacks %d of gold's %d values: %s.", len(missing), len(wanted), list(missing)))
	default:
		if instead := r.onlyEchoes(wanted, c.Answer); instead != "" {
			return fail(fmt.Sprintf("The answer has %s only in repeating the question, and %s.", list(wanted), instead))
		}
	}
	if hedge := r.hedge(); hedge != "" {
		return fail(hedge)
	}
	return pass(explanation)
}

// lookUp returns gold's values for some of its cells.
func (l *lexicon) lookUp(cells any) []*value {
	var values []*value
	seen := map[string]bool{}
	for leaf := range pyjson.Leaves(cells) {
		if v := newValue(leaf); v != nil && !seen[v.key] {
			seen[v.key] = true
			values = append(values, l.byKey[v.key])
		}
	}
	return values
}

// newNumber returns a figure other than 0 that the answer states and that comes
// from neither the question nor a value in the responses.
func (r comparison) newNumber() string {
	known := map[string]bool{"0": true}
	for _, t := range r.question.tokens {
		known[t.key] = true
	}
	for _, m := range r.answer.mentions {
		if m.value.number == nil || len(r.gold) == 0 || m.value.gold {
			for _, t := range r.answer.tokens[m.from:m.to] {
				known[t.key] = true
			}
		}
	}
	for _, t := range r.answer.tokens {
		if t.number != nil && t.role == stated && !known[t.key] {
			return t.text
		}
	}
	return ""
}

// onlyEchoes catches an answer that holds gold by the accident of repeating the
// question: "Genre 3 has 7 games", where gold is 3. It says what the answer
// does instead, or nothing if the answer can stand.
func (r comparison) onlyEchoes(wanted []*value, answer string) string {
	if slices.ContainsFunc(wanted, func(v *value) bool { return !r.question.names[v] }) {
		return ""
	}
	type setting struct {
		before string
		value  *value
	}
	settingOf := func(p passage, m mention) setting {
		if m.from == 0 || separates(p.tokens[m.from].gap) {
			return setting{"", m.value}
		}
		return setting{p.tokens[m.from-1].key, m.value}
	}
	asked := map[setting]bool{}
	for _, m := range r.question.mentions {
		asked[settingOf(r.question, m)] = true
	}
	for _, m := range r.answer.mentions {
		if s := settingOf(r.answer, m); m.value.gold && (s.before == "" || !asked[s]) {
			return ""
		}
	}

	if wanted[0].number != nil {
		if n := r.newNumber(); n != "" {
			return "states " + n
		}
		if saysNone(answer) && !saysNone(joinKeys(r.question.tokens)) {
			return "says that there are none"
		}
	}
	if Declines(answer) {
		return "declines"
	}
	return ""
}

// list shows the first few values.
func list(values []*value) string {
	const shown = 3
	var texts []string
	for _, v := range values[:min(shown, len(values))] {
		texts = append(texts, v.String())
	}
	if len(values) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(texts, ", "), len(values)-shown)
	}
	return strings.Join(texts, ", ")
}
