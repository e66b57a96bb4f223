package rules

import (
	"slices"
	"sort"
	"strings"
)

// A mention's prominence says how likely it is to be the answer. Stress counts most, then
// that it is no aside, then how well its clause fits the question and where that stands.
const (
	perWeight  = 200
	notAnAside = 100
	maxFit     = 50
	firstBonus = 2
	// bareBonus is for a value that opens the answer as a sentence of its own.
	bareBonus       = 6
	conclusionBonus = 3
	// longestTitle is how many words before gold may describe it, as in "it is Head Gardener Ann".
	longestTitle = 8
)

// want is some columns of gold, which an answer is held against.
type want struct {
	columns []column
	// wanted is their values, in order. many says that they make more than one row.
	wanted    []*value
	isWanted  map[*value]bool
	many      bool
	ownKinds  [kinds]bool
	perFamily [kinds]int
}

func wantOf(columns []column) *want {
	most := 0
	for _, column := range columns {
		most += len(column.values)
	}
	w := &want{columns: columns, wanted: make([]*value, 0, most), isWanted: make(map[*value]bool, most)}
	for _, column := range columns {
		w.many = w.many || column.varies()
		for _, v := range column.values {
			if !w.isWanted[v] {
				w.isWanted[v], w.wanted = true, append(w.wanted, v)
				w.ownKinds[v.kind] = v.kind != aNumber
				w.perFamily[v.kind.family()]++
			}
		}
	}
	return w
}

// claim is what an answer puts forward for the wanted columns of gold.
type claim struct {
	*lexicon
	*passage
	*want
	// kinds are those in which the answer writes the wanted values.
	kinds [kinds]bool
	// numberInPassing says that it has gold's number only in an aside, so that any other may be the answer.
	numberInPassing bool
	// leads has the most prominent mention of each family of kinds, gold or rival.
	leads []lead
	// gives has the mention by which the claim gives each wanted value.
	gives map[*value]*mention
}

type lead struct {
	mention
	prominence int
}

// claimOf finds what an answer claims. If exact, a rounded number is another number.
func (l *lexicon) claimOf(answer string, w *want, exact bool) *claim {
	c := &claim{lexicon: l, passage: l.read(answer, exact), want: w, kinds: w.ownKinds}
	c.gives = make(map[*value]*mention, min(len(c.mentions), len(l.gold)))
	c.findKinds(w.perFamily[aNumber] > 0)
	for family, n := range w.perFamily {
		if n > 0 {
			c.retract(kind(family))
			c.findLead(kind(family))
			c.collect(kind(family), n > 1, exact)
		}
	}
	return c
}

// findKinds settles what can be a rival. Beside a percentage, a count or a year is none.
func (c *claim) findKinds(numeric bool) {
	stated := false
	for _, m := range c.mentions {
		if c.isWanted[m.value] {
			c.kinds[m.kind] = true
			stated = stated || m.kind.family() == aNumber && m.stance == claimed
		}
	}
	c.numberInPassing = numeric && !stated
	c.kinds[aNumber] = c.kinds[aNumber] || c.numberInPassing
	c.kinds[aPercentage] = c.kinds[aPercentage] || c.numberInPassing || numeric && c.question.percentage
}

// isRival reports whether a mention could be taken for a wanted value and is none of gold's.
// What the question names is none, unless it offers a choice that includes gold.
func (c *claim) isRival(m mention) bool {
	choice := len(c.wanted) == 1 && c.given[c.wanted[0]] > 0 && c.question.options[c.tokens[m.from].key]
	switch {
	case m.isGold(), m.given && !choice && m.kind != aYesOrNo:
		return false
	case m.value == nil, c.numberInPassing && m.value.number != nil:
		return c.kinds[m.kind]
	}
	return (m.value.rival || choice && m.given) && (c.kinds[m.kind] || m.kind.family() == aName) || m.value.stray && c.kinds[m.kind]
}

// competes reports whether a mention may be the answer in a family of kinds.
func (c *claim) competes(m mention, family kind) bool {
	return m.kind.family() == family && m.stance <= aside && (c.isWanted[m.value] || c.isRival(m) && (m.value == nil || !m.value.passedOn || m.given || m.kind == aYesOrNo))
}

// retract takes back what comes before the last withdrawal, or before the last correction
// that puts something in its place.
func (c *claim) retract(family kind) {
	end := c.withdrawn
	for _, m := range slices.Backward(c.mentions) {
		// "It's 9" corrects a count, even where the question has a 9 too.
		replaces := c.competes(m, family) || m.kind == family && family == aNumber && (copulas[c.previous(m.from)] || c.previous(m.from) == "it")
		if !replaces || m.stance != claimed {
			continue
		}
		if n := sort.SearchInts(c.corrections, m.from); n > 0 {
			end = max(end, c.corrections[n-1])
		}
		break
	}
	for i, m := range c.mentions {
		if m.from < end && m.kind.family() == family {
			c.mentions[i].stance = retracted
		}
	}
}

func (c *claim) findLead(family kind) {
	best, first := lead{prominence: -1}, int32(-1)
	for i, m := range c.mentions {
		if !c.competes(m, family) || c.isHeading(m) || c.isGlossed(i) {
			continue
		}
		if i > 0 && m.isGold() && c.isGlossed(i-1) {
			m.stance, m.weight = c.mentions[i-1].stance, max(m.weight, c.mentions[i-1].weight)
		}
		at := c.tokens[m.from].clause
		clause := c.clauses[at]
		prominence := int(m.weight)*perWeight + int(clause.fit)
		if m.stance == claimed {
			prominence += notAnAside
			if first < 0 && (c.isName(m) || clause.fit > 0 || !clause.wordy) {
				first = at
			}
		}
		if following := c.clauses[min(int(at)+1, len(c.clauses)-1)]; at == first && following.opener != contrasts {
			if prominence += firstBonus; !clause.wordy && clause.fit == 0 && at == 0 && !c.lines[0].item {
				prominence += bareBonus
			}
		}
		if clause.opener == concludes || at > 0 && c.clauses[at-1].opener == concludes && !c.clauses[at-1].wordy {
			prominence += conclusionBonus
		}
		// Rows are not weighed against what introduces them.
		if c.many {
			prominence = notAnAside * int(aside-m.stance)
		}
		tied := prominence == best.prominence && m.isGold() && !best.isGold() && (c.many || c.tokens[best.from].clause == at)
		// What completes an "is" keeps its place, or "it is X, as in Y" would be right for either.
		tied = tied && (c.many || best.value == nil && m.from-best.from <= longestTitle || !copulas[c.previous(best.from)])
		if prominence > best.prominence || tied {
			best = lead{m, prominence}
		}
	}
	if best.prominence >= 0 {
		c.leads = append(c.leads, best)
	}
}

// reportingVerbs follow a word that is no name: "Analysis shows".
var reportingVerbs = wordSet("shows showed indicates suggests confirms reveals revealed returns returned says gives points lists puts goes belongs is was")

// isName reports whether a mention is more than a word with the capital of its sentence.
// Such a word must be the subject of a verb.
func (p *passage) isName(m mention) bool {
	if m.value != nil || m.kind != aName || m.from > 0 && p.clauseOf(m).sentence == p.clauses[p.tokens[m.from-1].clause].sentence {
		return true
	}
	verb := p.next(m.to - 1)
	return !reportingVerbs[verb] && !grammar[verb] && (strings.HasSuffix(verb, "s") || strings.HasSuffix(verb, "ed") || verb == "won" || verb == "took")
}

// isHeading reports whether a stranger only heads or labels what follows.
func (c *claim) isHeading(m mention) bool {
	if m.value != nil || m.kind != aName {
		return false
	}
	line := c.lines[c.clauseOf(m).line]
	return c.isLabel(m) && !line.item || !c.many && c.labelsGold(m) || c.isHeaderRow(c.clauseOf(m).line) || slices.Contains([]byte(margin(c.tokens[line.from].gap)), '#')
}

// labelsGold reports whether m is part of a label that gold follows: "- Busiest port: Aldhaven".
func (c *claim) labelsGold(m mention) bool {
	const mostWords = 12
	for i := m.to; i < min(len(c.tokens), m.to+mostWords) && c.clauses[c.tokens[i].clause].line == c.clauseOf(m).line; i++ {
		if strings.Contains(c.tokens[i].gap, ":") {
			at, found := slices.BinarySearchFunc(c.mentions, i, func(m mention, i int) int { return m.from - i })
			return found && c.isWanted[c.mentions[at].value] && c.previous(m.from) == ""
		}
	}
	return false
}

// isGlossed reports whether mention i is a stranger that gold follows in brackets, as another
// name for it: "Xbox 360 (X360)".
func (c *claim) isGlossed(i int) bool {
	m := c.mentions[i]
	if m.value != nil || i+1 == len(c.mentions) {
		return false
	}
	next := c.mentions[i+1]
	if next.value == nil && next.from == m.to && next.kind == aNumber && i+2 < len(c.mentions) {
		next = c.mentions[i+2]
	}
	inner := c.clauseOf(next)
	return next.isGold() && next.kind.family() == m.kind.family() && next.stance == aside && inner.bracketed && !c.clauseOf(m).bracketed && next.from-m.to <= 4 &&
		(c.next(next.to-1) == "" || c.next(next.to) == "") && !slices.ContainsFunc(c.tokens[next.from:min(next.to+2, len(c.tokens))], func(t token) bool { return verbs[t.key] && t.clause == c.tokens[next.from].clause })
}

// collect finds the wanted values that the claim gives. Among several, one may be a runner-up.
func (c *claim) collect(family kind, several, exact bool) {
	weakest := aside
	if several {
		weakest = secondary
	}
	// A rounded number may give more values than the one that it was read as.
	tally := c.goldNumbers.tally()
	last := new(mention)
	for i := range c.mentions {
		m := &c.mentions[i]
		if !m.isGold() || m.kind.family() != family || m.stance > weakest {
			continue
		}
		if known, ok := c.gives[m.value]; !ok || m.stance < known.stance {
			c.gives[m.value] = m
		}
		if n := c.tokens[m.from].number; n != nil && family == aNumber {
			tally.add(c.readings(n, exact))
			last = m
		}
	}
	for _, v := range tally.finish() {
		if _, ok := c.gives[v]; !ok {
			c.gives[v] = last
		}
	}
	for _, l := range c.leads {
		if l.isGold() && !c.many {
			c.gives[l.value] = new(l.mention)
		}
	}
}

// refuses reports whether the answer declines the question, and not just a side issue.
func (c *claim) refuses() bool {
	for _, l := range c.leads {
		for _, r := range c.refusals {
			fit := c.clauses[c.tokens[r.token].clause].fit
			stressed := l.weight > ordinary && l.from > r.token
			if !stressed && (r.outright && (fit > 0 || c.isPlainRefusal(r)) || r.token < l.from && !c.many && notAnAside+int(fit) > l.prominence) {
				return true
			}
		}
	}
	return false
}

// isPlainRefusal tells "I cannot answer that" from "I cannot answer for later years".
func (c *claim) isPlainRefusal(r refusalAt) bool {
	const ahead = 8
	for i := r.token; i < r.token+ahead && c.next(i) != ""; i++ {
		if c.tokens[i].key == "answer" && (c.next(i) == "for" || c.next(i) == "about" || c.next(i) == "beyond") {
			return false
		}
	}
	return true
}
