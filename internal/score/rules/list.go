package rules

import (
	"cmp"
	"slices"
	"strings"
)

// An answer may give context, such as an earlier hop's result or an id beside each name.
// Where it singles nothing out, these limits part that from naming everything in sight.
const (
	spareOthers   = 8 // other values of any kind,
	othersPerGold = 3 // and this many more for each of gold's
	spareRivals   = 2
)

// item is an entry of a list: a line, or what stands between two commas.
type item struct {
	head mention
	// gold counts the gold values in it, of which last is the latest.
	gold int
	last *value
	// gives says that the claim gives a wanted value here.
	gives bool
}

func (c *claim) addTo(it *item, m mention) {
	if m.isGold() && m.value != it.last {
		it.gold, it.last = it.gold+1, m.value
	}
	it.gives = it.gives || c.isWanted[m.value] && cmp.Or(c.gives[m.value], &mention{}).from == m.from
}

// extras returns what the answer puts on a level with the gold that it gives.
func (c *claim) extras() []mention {
	return slices.Concat(c.extraLines(), c.extraInline(false), c.extraInline(true), c.additions(), c.runOn())
}

// extraItems returns the rivals that head an item with less gold than gold's own items have.
func (c *claim) extraItems(items []item) (extras []mention) {
	var giver *item
	least := 0
	for i, it := range items {
		if it.gives && (giver == nil || it.head.stance > giver.head.stance) {
			giver = &items[i]
		}
		if it.head.isGold() && (least == 0 || it.gold < least) {
			least = it.gold
		}
	}
	for _, it := range items {
		if giver != nil && !it.head.isGold() && it.gold < max(least, 1) && it.head.stance <= giver.head.stance {
			extras = append(extras, it.head)
		}
	}
	return extras
}

// extraLines checks the lists that have an item on each line. Lines are of one list if
// no prose parts them, and they lead up to their value in the same way.
func (c *claim) extraLines() (extras []mention) {
	type form struct {
		list, cell int
		indent     int16
		word       string
		// For one row: its attributes may be listed by label, and its runners-up without stress.
		labelled bool
		weight   weight
	}
	var forms []form
	lists, mentions, list := map[form][]item{}, c.mentions, 0
	for n, ln := range c.lines {
		var it item
		headed := false
		for ; len(mentions) > 0 && int(c.clauseOf(mentions[0]).line) == n; mentions = mentions[1:] {
			m := mentions[0]
			rowNumber := c.tokens[m.from].role == loose && m.from == int(ln.from)
			if !headed && !rowNumber && (m.isGold() || c.isRival(m)) {
				it.head, headed = m, true
			}
			c.addTo(&it, m)
		}
		if !ln.item && !ln.row && !ln.pasted && c.clauses[c.tokens[ln.from].clause].wordy {
			list++
			continue
		}
		if !headed || c.isHeaderRow(int32(n)) || !it.head.isGold() && c.headsSublist(n) {
			continue
		}
		f := form{list: list, indent: ln.indent}
		for _, t := range slices.Backward(c.tokens[ln.from : it.head.from+1]) {
			f.cell += strings.Count(margin(t.gap), "|")
		}
		if at := slices.IndexFunc(c.tokens[ln.from:it.head.from], func(t token) bool { return !grammar[t.key] && digits(t.key) == 0 }); at >= 0 && (!ln.row || !c.many) {
			f.word = c.tokens[int(ln.from)+at].key
		}
		if !c.many {
			f.labelled, f.weight = c.isLabel(it.head), it.head.weight
		}
		if lists[f] == nil {
			forms = append(forms, f)
		}
		lists[f] = append(lists[f], it)
	}
	for _, f := range forms {
		extras = append(extras, c.extraItems(lists[f])...)
	}
	return extras
}

// headsSublist reports whether the next line is indented under line n.
func (p *passage) headsSublist(n int) bool {
	return n+1 < len(p.lines) && (p.lines[n+1].indent > p.lines[n].indent || !p.lines[n].item && !p.lines[n].row && p.lines[n+1].item)
}

func (p *passage) isHeaderRow(n int32) bool {
	return p.lines[n].row && int(n)+1 < len(p.lines) && strings.Contains(p.tokens[p.lines[n+1].from].gap, "--")
}

func (p *passage) isLabel(m mention) bool {
	return strings.HasPrefix(strings.TrimLeft(p.gapAfter(m.to-1), "*`"), ":")
}

// joint is how a mention follows another in a sentence.
type joint uint8

const (
	apart joint = iota
	// touching mentions are parts of one item: "Lady Fern: 84".
	touching
	comma
	and
	or
)

var (
	jointWords = wordSet("the a an also then as well along together with followed by finally lastly")
	// itemEnds may follow a list's last item. Any other word makes it the subject of a new clause.
	itemEnds = wordSet("and or plus in for on at from as too with respectively")
)

// jointOf reads what stands between two mentions, other than brackets.
func (p *passage) jointOf(a, b mention) joint {
	j, words := touching, 0
	for i := a.to; i <= b.from; i++ {
		t := p.tokens[i]
		inBrackets := p.clauses[t.clause].bracketed != p.clauseOf(a).bracketed
		switch {
		case inBrackets && p.clauseOf(a).bracketed, strings.Contains(t.gap, "\n"), endsSentence(p.tokens[i-1], t.gap) && !strings.Contains(t.gap, ";"):
			return apart
		case inBrackets:
			continue
		case strings.ContainsAny(t.gap, ",;/"):
			j = max(j, comma)
		}
		switch {
		case i == b.from, t.role == filler && t.number != nil, p.isKey(i):
		case t.key == "or":
			j = or
		case conjunctions[t.key], t.key == "well", t.key == "along", t.key == "followed", t.key == "then":
			j = max(j, and)
		case jointWords[t.key], t.key == p.previous(a.from) && !grammar[t.key], t.key == p.next(b.to-1) && i == a.to: // "id 1, id 2", "5 kg and 7 kg"
			words++
		default:
			return apart
		}
	}
	if j == touching && words > 0 {
		return apart
	}
	return j
}

// extraInline checks the lists within a sentence, either those in brackets or the others.
func (c *claim) extraInline(bracketed bool) (extras []mention) {
	// followers are the words that come after gold, such as the verb of each row.
	followers := map[string]bool{}
	for _, m := range c.mentions {
		if m.isGold() && c.many {
			followers[c.next(m.to-1)] = true
		}
	}
	var items []item
	var last mention
	strongest := apart
	flush := func() {
		for _, m := range c.extraItems(items) {
			after := c.next(m.to - 1)
			subject := strongest >= and && c.previous(items[0].head.from) == ""
			isItem := after == "" || itemEnds[after] || followers[after] || subject || c.tokens[m.to].mentioned || c.next(m.to) == "" && c.question.has(c.tokens[m.to])
			// One comma may just set off a name: "Sacramento, California".
			isList := strongest >= and || len(items) > 2 || m.value != nil || c.many
			if (c.isRival(m) || strongest == or && m.value != nil && !m.given) && isItem && isList {
				extras = append(extras, m)
			}
		}
		items, strongest = items[:0], apart
	}
	previous := apart
	for _, m := range c.mentions {
		if c.clauseOf(m).bracketed != bracketed {
			if len(items) > 0 && !bracketed && c.clauseOf(m).sentence == c.clauseOf(last).sentence {
				c.addTo(&items[len(items)-1], m)
			}
			continue
		}
		j := apart
		if len(items) > 0 {
			j = c.jointOf(last, m)
		}
		// A list ends with the item after its "and".
		if j == apart || j == comma && previous >= and && !m.isGold() {
			flush()
			j = apart
		}
		if j != touching {
			items, previous, strongest = append(items, item{head: m}), j, max(strongest, j)
		}
		c.addTo(&items[len(items)-1], m)
		last = m
	}
	flush()
	return extras
}

// runOn returns the rivals that stand next to gold with no word to tell them from it: "Ann Bo",
// "4 / 7", "Ann. Bo." A stranger may be a title or a gloss, and a table has its headings.
func (c *claim) runOn() (extras []mention) {
	for i := 1; i < len(c.mentions); i++ {
		a, b := c.mentions[i-1], c.mentions[i]
		gold, other := a, b
		if !c.isWanted[gold.value] {
			gold, other = b, a
		}
		if a.to != b.from || !c.isWanted[gold.value] || other.isGold() || other.given || other.kind.family() != gold.kind.family() || other.stance > gold.stance {
			continue
		}
		apart := c.clauseOf(a).sentence != c.clauseOf(b).sentence
		if apart && (c.clauseOf(a).wordy || c.clauseOf(b).wordy || c.clauseOf(b).fit > 0 || c.lines[c.clauseOf(b).line].item) || c.lines[c.clauseOf(a).line].row && len(c.lines) > 1 {
			continue
		}
		bareNumber := other == b && other.kind == aNumber && gold.kind == aNumber && c.next(b.to-1) == ""
		if v := other.value; v == nil && bareNumber || v != nil && !v.passedOn && (v.rival || v.stray || bareNumber && !v.besideGold) {
			extras = append(extras, other)
		}
	}
	return extras
}

// addingWords put what follows on a level with a list.
var addingWords = wordSet("also too additionally addition plus besides top")

// additions returns the rivals that prose adds to a list of names, wherever they stand in it:
// "Cy leads, joined by Ann and Bo", or "Ann and Bo. Cy also qualifies."
func (c *claim) additions() (extras []mention) {
	if !c.many {
		return nil
	}
	adds, addsHere, hasGold := map[int32]bool{}, map[int32]bool{}, map[int32]int{}
	for i, t := range c.tokens {
		if !t.mentioned && addingWords[t.key] && (t.key != "top" || c.previous(i) == "on") {
			adds[c.clauses[t.clause].sentence], addsHere[t.clause] = true, true
		}
	}
	for v, m := range c.gives {
		if v.number == nil && c.isWanted[v] {
			hasGold[c.clauseOf(*m).sentence]++
		}
	}
	for _, m := range c.mentions {
		clause := c.clauseOf(m)
		added := adds[clause.sentence] && hasGold[clause.sentence] == 0
		// A name among the rows of a wider table may be another attribute.
		amid := hasGold[clause.sentence] > 1 && !c.lines[clause.line].row && !c.lines[clause.line].item && len(c.table.columns) == 1 && m.kind.family() == aName && m.kind != aWord && c.standsAsItem(m)
		if c.isRival(m) && (m.stance == claimed && (added || amid) || m.stance == aside && clause.bracketed && addsHere[c.tokens[m.from].clause]) {
			extras = append(extras, m)
		}
	}
	return extras
}

// standsAsItem tells a name from a heading, and from the adjective of "Nordic ports".
func (c *claim) standsAsItem(m mention) bool {
	after := c.next(m.to - 1)
	return c.isName(m) && !c.isLabel(m) && c.previous(m.from) != "a" && (c.previous(m.from) == "" || after == "" || grammar[after] || strings.HasSuffix(after, "ing"))
}

// peers counts the rivals that stand just as the lead does: stress on everything is none.
func (c *claim) peers(l lead) (n int) {
	for _, m := range c.mentions {
		sameClause := c.tokens[m.from].clause == c.tokens[l.from].clause
		if m.stance == l.stance && m.weight >= l.weight && (sameClause || l.weight > ordinary && !c.clauseOf(m).wordy) && c.isRival(m) && !c.isHeading(m) {
			n++
		}
	}
	return n
}

// crowd returns the other values that the answer claims, if it singles nothing out and they are too many.
func (c *claim) crowd() []mention {
	spare, others := spareRivals, spareOthers+othersPerGold*len(c.gold)
	weakest := claimed
	if len(c.gold) == 0 {
		others, weakest = spareRivals, secondary
	}
	for _, l := range c.leads {
		clause := c.clauseOf(l.mention)
		atAnEnd := clause.sentence == 1 || clause.sentence == c.clauses[len(c.clauses)-1].sentence
		switch {
		case c.lines[clause.line].pasted:
			spare = 0
		case !c.many && (l.weight > ordinary || atAnEnd && (clause.fit > 0 || clause.opener == concludes)) && c.peers(l) <= spareRivals:
			return nil
		}
	}
	var all, rivals []mention
	seen := map[*value]bool{}
	for _, m := range c.mentions {
		if m.isGold() || m.given || seen[m.value] || m.stance > weakest && !c.lines[c.clauseOf(m).line].pasted {
			continue
		}
		if all = append(all, m); m.value == nil {
			continue
		}
		stray := spare == 0 && !m.value.besideGold // pasted from a call that has nothing to do with gold
		if seen[m.value] = true; (stray || c.isRival(m)) && !m.value.passedOn {
			rivals = append(rivals, m)
		}
	}
	switch {
	case len(rivals) > spare:
		return rivals
	case len(all) > others:
		return all
	}
	return nil
}
