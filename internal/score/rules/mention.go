package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// passage is an answer, read against a lexicon.
type passage struct {
	tokens []token
	// tail is what follows the last token.
	tail string
	// mentions are in order.
	mentions []mention
	clauses  []clause
	lines    []line
	// corrections are the tokens at which the answer takes back what it said.
	corrections []int
	// withdrawn is the token before which all is taken back, even if nothing takes its place.
	withdrawn int
	refusals  []refusalAt
}

// mention is a value at tokens[from:to].
type mention struct {
	// value is nil for a stranger: one that neither gold nor a response holds.
	value    *value
	from, to int
	kind     kind
	stance   stance
	weight   weight
	// rounded marks a number that has fewer digits than its value.
	rounded bool
	// given marks what the question names, and echo what it names beside the same word.
	given, echo bool
}

func (m mention) isGold() bool { return m.value != nil && m.value.gold }

// read finds the values that an answer names, and how it says each.
func (l *lexicon) read(answer string, exact bool) *passage {
	p := l.find(answer, exact)
	l.findStrangers(p)
	p.outline(l.question)
	p.readStances(l.question)
	for i := range p.mentions {
		m := &p.mentions[i]
		m.stance, m.weight = p.tokens[m.from].stance, p.tokens[m.from].weight
		if last := p.tokens[m.to-1]; p.clauseOf(*m).bracketed && !p.clauses[last.clause].bracketed { // "(916) 555-0100"
			m.stance = last.stance
		}
		m.given = l.given[m.value] > 0 || !slices.ContainsFunc(p.tokens[m.from:m.to], func(t token) bool { return !l.question.says(t) })
		if m.echo = m.given && p.echoes(*m, l.question); m.echo {
			m.stance, m.weight = max(m.stance, aside), ordinary
		}
	}
	if l.yes != nil {
		l.readYesAndNo(p)
	}
	return p
}

// echoes reports whether a mention has the neighbour that it has in the question: "genre 3".
func (p *passage) echoes(m mention, q *question) bool {
	joined := func(i int) bool {
		if i <= 0 || i >= len(p.tokens) || separates(p.tokens[i].gap) {
			return false
		}
		a, b := p.tokens[i-1].key, p.tokens[i].key
		return q.pairs[[2]string{a, b}] && !copulas[a] && !copulas[b] && a != "the"
	}
	return joined(m.from) || joined(m.to)
}

// find finds the lexicon's values in a text, and every other number. Where one stands
// inside another, only the longer counts: "Mario Kart 7" names neither "Mario Kart" nor 7.
func (l *lexicon) find(text string, exact bool) *passage {
	text = normalize(text)
	p := &passage{tokens: l.respell(l.tokenize(text)), tail: text[len(strings.TrimRightFunc(text, func(r rune) bool { return !isAlnum(r) })):]}
	p.mentions = make([]mention, 0, len(p.tokens)/2) // as in a table, where growing would cost most

	// A comma or a line's end may be part of a value, or have been put into one.
	var inItem, anywhere int32
	for i, t := range p.tokens {
		if t.role == symbol {
			p.mentions = append(p.mentions, mention{value: l.byKey[t.key], from: i, to: i + 1, kind: l.byKey[t.key].kind})
			continue
		}
		if separates(t.gap) {
			inItem = 0
		}
		inItem, anywhere = l.phrases.step(inItem, t.key), l.phrases.step(anywhere, t.key)
		n := l.phrases.nodes[l.phrases.longestAt(inItem)]
		if long := l.phrases.nodes[l.phrases.longestAt(anywhere)]; long.value != nil && (long.value.hasItems || long.value.gold && n.value == nil) {
			n = long
		}
		if n.value == nil || n.depth == 1 && t.role == filler {
			continue
		}
		v := cmp.Or(n.value.means, n.value)
		m := mention{value: v, from: i + 1 - int(n.depth), to: i + 1, kind: v.kind}
		if m.kind == aName && !hasCapital(p.tokens[m.from].text) && digits(p.tokens[m.from].text) == 0 {
			m.kind = aWord
		}
		for len(p.mentions) > 0 && p.mentions[len(p.mentions)-1].from >= m.from {
			p.mentions = p.mentions[:len(p.mentions)-1]
		}
		p.mentions = append(p.mentions, m)
	}
	l.findNumbers(p, exact)
	return p
}

var yearLeads = wordSet("in since from year of to until through between and by")

// findNumbers adds the numbers that are not part of a name. Gold's may open another
// value, since "180 cm" and "2014-07-12" do give 180 and 2014.
func (l *lexicon) findNumbers(p *passage, exact bool) {
	opensOther := map[int]bool{}
	covered := 0
	for _, m := range p.mentions {
		for i := max(m.from, covered); i < m.to; i++ {
			p.tokens[i].mentioned = true
		}
		if covered = m.to; !m.isGold() && p.tokens[m.from].number != nil {
			opensOther[m.from] = true
		}
	}
	for i := range p.tokens {
		t := &p.tokens[i]
		if t.number == nil || t.role == filler || t.mentioned && !opensOther[i] {
			continue
		}
		m := mention{from: i, to: i + 1, kind: aNumber}
		readings := l.readings(t.number, exact)
		switch m.value = l.goldNumbers.find(readings); {
		case m.value != nil:
			m.rounded = m.value.number.key != readings[0].key
		case t.mentioned, t.role == loose && digits(t.text) > 0, t.key == "one":
			continue
		case i+1 < len(p.tokens) && p.tokens[i+1].role == datePart:
			m.to, m.kind = i+3, aDate
		default:
			if m.value = l.otherNumbers.find(readings); m.value != nil && m.value.means != nil && !exact {
				m.value = m.value.means
			}
		}
		switch {
		case m.kind == aDate:
		case m.value != nil && m.value.kind == aYesOrNo:
			m.kind = aYesOrNo
		case t.number.percent:
			m.kind = aPercentage
		case isYear(*t) && (l.question.year || i > 0 && yearLeads[p.tokens[i-1].key]) && 1000 < t.number.value && t.number.value < 2200:
			m.kind = aYear
		}
		t.mentioned, p.mentions = true, append(p.mentions, m)
	}
	p.sortMentions()
}

// readings is what a number may mean as an answer to the question. If exact, it stands
// for no number that merely rounds to it.
func (l *lexicon) readings(n *number, exact bool) []reading {
	all := n.readings()
	switch q := l.question; {
	// "71 million" is no count of 71, and "0.36%" no ratio of 0.36.
	case n.scale != 0 && n.unit == 0 && n.fraction == "" && !q.has(token{key: "million"}) && !q.has(token{key: "thousand"}), n.percent && q.ratio && math.Abs(n.value) < 1:
		all = all[1:]
	// Where a percentage is asked for, gold may have it as a share of 1. A small gold is more likely a small percentage.
	case n.percent && q.percentage && (n.value < 10 || n.value > 100):
		all = all[:1]
	}
	if r := all[0]; !exact && r.value > 0 && l.question.words["difference"] { // "39 fewer" gives -39
		all = append(all, reading{"-" + r.key, -r.value, r.slack})
	}
	for i := range all {
		if exact {
			all[i].slack = math.Abs(all[i].value) * noise
		}
	}
	return all
}

func (p *passage) sortMentions() {
	slices.SortStableFunc(p.mentions, func(a, b mention) int { return cmp.Compare(a.from, b.from) })
}

// next returns the word after token i, or "" if punctuation or the end comes first.
func (p *passage) next(i int) string {
	if i+1 >= len(p.tokens) || strings.Trim(p.tokens[i+1].gap, " *_`\"'%") != "" && p.tokens[i+1].gap != "-" {
		return ""
	}
	return p.tokens[i+1].key
}

// previous returns the word before token i, or "" if punctuation or the start comes first.
func (p *passage) previous(i int) string {
	if i <= 0 || p.next(i-1) == "" {
		return ""
	}
	return p.tokens[i-1].key
}

// gapAfter returns what follows token i.
func (p *passage) gapAfter(i int) string {
	if i+1 < len(p.tokens) {
		return p.tokens[i+1].gap
	}
	return p.tail
}

// show quotes a mention in an explanation.
func (p *passage) show(m mention) string {
	if m.value != nil {
		return m.value.String()
	}
	text := p.tokens[m.from].text
	for _, t := range p.tokens[m.from+1 : min(m.to, m.from+maxNameTokens)] {
		text += t.gap + t.text
	}
	if n := p.tokens[m.from].number; n != nil && m.kind != aDate {
		if n.negative {
			text = "-" + text
		}
		return (&value{text: text, number: &reading{}}).String()
	}
	return (&value{text: text}).String()
}
