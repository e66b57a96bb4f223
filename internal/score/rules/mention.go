package rules

import (
	"cmp"
	"slices"
	"strings"
)

// passage is an answer or a question, read against a lexicon.
type passage struct {
	tokens []token
	// mentions are in order. They leave out symbols, and values that reach over a comma.
	mentions []mention
	// names holds every value that the passage gives.
	names map[*value]bool
}

// mention is a value at tokens[from:to].
type mention struct {
	value    *value
	from, to int
}

// read finds the values that a text names. Where one stands inside another,
// only the longer counts: "Mario Kart 7" names neither "Mario Kart" nor 7.
func (l *lexicon) read(text string) passage {
	text = normalize(text)
	p := passage{tokens: l.splitLists(tokenize(text)), names: map[*value]bool{}}

	anywhere, inItems := map[*value]bool{}, map[*value]bool{}
	for i, n := range l.phrases.longest(p.tokens, true) {
		l.phrases.note(n, inItems)
		m := mention{n.value, i + 1 - int(n.depth), i + 1}
		if n.depth == 1 && p.tokens[i].role == filler {
			continue
		}
		for len(p.mentions) > 0 && p.mentions[len(p.mentions)-1].from >= m.from {
			p.mentions = p.mentions[:len(p.mentions)-1]
		}
		p.mentions = append(p.mentions, m)
	}
	l.readNumbers(&p)
	slices.SortStableFunc(p.mentions, func(a, b mention) int { return cmp.Compare(a.from, b.from) })
	for _, m := range p.mentions {
		p.names[m.value] = true
	}

	// A comma or a line's end may be part of a value, or have been put into one.
	l.phrases.collect(p.tokens, anywhere)
	for v := range anywhere {
		if v.hasItems || v.gold && !inItems[v] {
			p.names[v] = true
		}
	}

	for symbol := range symbols(text) {
		if v := l.byKey["symbol "+symbol]; v != nil {
			p.names[v] = true
		}
	}
	return p
}

// readNumbers adds the numbers that are not part of a name. One that opens a
// phrase still counts, since "180 cm" and "2014-07-12" do give 180 and 2014.
func (l *lexicon) readNumbers(p *passage) {
	inName := make([]bool, len(p.tokens))
	covered := 0
	for _, m := range p.mentions {
		for i := max(m.from+1, covered); i < m.to; i++ {
			inName[i] = true
		}
		covered = m.to
	}

	given := l.goldNumbers.tally(p.names)
	for i, t := range p.tokens {
		if t.number == nil || t.role == filler || inName[i] {
			continue
		}
		readings := t.number.readings()
		given.add(readings)
		if v := cmp.Or(l.goldNumbers.find(readings), l.otherNumbers.find(readings)); v != nil {
			p.mentions = append(p.mentions, mention{v, i, i + 1})
		}
	}
	given.finish()
}

// splitLists reads "100,200" as two numbers if gold has those and not 100200.
func (l *lexicon) splitLists(tokens []token) []token {
	maySplit := func(t token) bool {
		return t.number != nil && strings.Contains(t.text, ",") && l.goldNumbers.exact[t.key] == nil
	}
	if !slices.ContainsFunc(tokens, maySplit) {
		return tokens
	}
	out := make([]token, 0, len(tokens))
	for _, t := range tokens {
		if !maySplit(t) {
			out = append(out, t)
			continue
		}
		parts := tokenize(strings.ReplaceAll(t.text, ",", ", "))
		if parts[0].key == parts[1].key || slices.ContainsFunc(parts, func(part token) bool { return l.goldNumbers.exact[part.key] == nil }) {
			out = append(out, t)
			continue
		}
		parts[0].gap = t.gap
		out = append(out, parts...)
	}
	return out
}
