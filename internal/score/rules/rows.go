package rules

import (
	"fmt"
	"slices"
	"strings"
)

// keyColumn is the wanted column that best tells gold's rows apart.
func (c *claim) keyColumn() column {
	return slices.MaxFunc(c.columns, func(a, b column) int {
		if a.numeric() != b.numeric() && a.varies() && b.varies() {
			if a.numeric() {
				return -1
			}
			return 1
		}
		return len(a.values) - len(b.values)
	})
}

// inRows returns the mentions that may be cells of the given columns.
func (c *claim) inRows(places uint32) (found []mention) {
	for _, m := range c.mentions {
		t := c.tokens[m.from]
		numbering := t.number != nil && (m.echo || t.role == loose && digits(t.text) > 0)
		if !m.isGold() || m.value.places&places == 0 || m.stance > secondary || numbering {
			continue
		}
		// "carbon (c)" is one cell.
		if n := len(found); n == 0 || found[n-1].value != m.value || m.from-found[n-1].to > 1 || !c.clauseOf(m).bracketed {
			found = append(found, m)
		}
	}
	return found
}

// mispaired says how the answer puts together values that no row of gold has, or returns "".
func (c *claim) mispaired() string {
	key := c.keyColumn()
	for _, other := range c.table.columns {
		if other.index == key.index || !other.varies() || !key.varies() || max(key.index, other.index) >= maxColumns {
			continue
		}
		p := newPairing(c, key, other)
		cells := c.inRows(key.bit() | other.bit())
		why := p.check(cells)
		// A count may introduce the rows: "The 5 games are A (3), …".
		if why != "" && c.tokens[cells[0].from].number != nil && p.side(cells[0]) == p.side(cells[len(cells)-1]) && p.check(cells[1:]) == "" {
			continue
		}
		if why != "" {
			return why
		}
	}
	return ""
}

// pairing checks two of gold's columns against the order in which an answer names their values.
type pairing struct {
	*claim
	key, other column
	// whole says that the question asks for both, so each key needs all of its partners.
	whole    bool
	isRow    map[[2]*value]bool
	partners map[*value][]*value
	// byPlace says that two lists of the same length pair up in their order.
	byPlace bool
}

func newPairing(c *claim, key, other column) pairing {
	p := pairing{claim: c, key: key, other: other, isRow: map[[2]*value]bool{}, partners: map[*value][]*value{}}
	p.whole = slices.ContainsFunc(c.columns, func(wanted column) bool { return wanted.index == other.index })
	p.byPlace = slices.ContainsFunc(c.tokens, func(t token) bool { return t.key == "respectively" })
	for _, row := range c.table.rows {
		if k, v := key.cell(row), other.cell(row); k != nil && v != nil && !p.isRow[[2]*value{k, v}] {
			p.isRow[[2]*value{k, v}], p.partners[k] = true, append(p.partners[k], v)
		}
	}
	return p
}

// side is 0 for a key and 1 for its partner.
func (p pairing) side(m mention) int {
	if m.value.places&p.key.bit() != 0 {
		return 0
	}
	return 1
}

// group is some keys and the partners that the answer gives them.
type group struct {
	sides [2][]*value
	// unsure marks one with a value that could be of either column, or of two rows.
	unsure bool
}

// groups cuts cells into a run of one column and the run of the other that follows it:
// "Ann 5", "Ann: x, y" or "Visa: Ann, Bob". A sentence that has both columns stands alone.
func (p pairing) groups(cells []mention) []group {
	has := map[int32]int{}
	for _, m := range cells {
		has[p.clauseOf(m).sentence] |= 1 << p.side(m)
	}
	const both = 3
	var groups []group
	opening, inRun := 0, map[*value]int{}
	for i, m := range cells {
		side, clause := p.side(m), p.clauseOf(m)
		cut := i == 0
		if i > 0 {
			before, g := p.clauseOf(cells[i-1]).sentence, groups[len(groups)-1]
			complete := len(g.sides[1-opening]) > 0
			cut = before != clause.sentence && (has[before] == both || has[clause.sentence] == both) ||
				side == opening && (complete || inRun[m.value] == len(groups) && !p.byPlace) ||
				complete && clause.opener != 0 && i+1 < len(cells) && p.side(cells[i+1]) != side && p.tokens[cells[i+1].from].clause == p.tokens[m.from].clause && p.tokens[cells[i-1].from].clause != p.tokens[m.from].clause
		}
		if cut {
			groups, opening = append(groups, group{}), side
		}
		g := &groups[len(groups)-1]
		g.sides[side], inRun[m.value] = append(g.sides[side], m.value), len(groups)
		g.unsure = g.unsure || m.value.places&p.key.bit() != 0 && m.value.places&p.other.bit() != 0 || m.rounded && p.isVague(m)
	}
	return groups
}

// isVague reports whether a rounded number stands for more than one of gold's.
func (c *claim) isVague(m mention) bool {
	from, to := c.goldNumbers.span(c.tokens[m.from].number.scaled(0))
	return to-from > 1
}

func (p pairing) check(cells []mention) string {
	given, paired, unsure := map[[2]*value]bool{}, map[*value]bool{}, false
	for _, g := range p.groups(cells) {
		keys, others := g.sides[0], g.sides[1]
		if unsure = unsure || g.unsure; g.unsure || len(keys) == 0 || len(others) == 0 {
			continue
		}
		if p.byPlace && len(keys) == len(others) {
			for i, k := range keys {
				if !p.isRow[[2]*value{k, others[i]}] {
					return noSuchRow(k, others[i])
				}
			}
		}
		matched := map[*value]bool{}
		for _, v := range others {
			matched[v] = false
		}
		for _, k := range keys {
			// The shorter list is walked, or many keys with many partners would take their product.
			candidates, found := p.partners[k], false
			if len(others) < len(candidates) {
				candidates = others
			}
			for _, v := range candidates {
				if _, ok := matched[v]; ok && p.isRow[[2]*value{k, v}] {
					matched[v], given[[2]*value{k, v}], paired[k], found = true, true, true, true
				}
			}
			if !found && p.whole && len(candidates) > 0 {
				return noSuchRow(k, others[0])
			}
		}
		if i := slices.IndexFunc(others, func(v *value) bool { return !matched[v] }); i >= 0 {
			return noSuchRow(keys[0], others[i])
		}
	}
	for _, k := range p.key.values {
		for _, v := range p.partners[k] {
			if p.whole && !unsure && paired[k] && !given[[2]*value{k, v}] {
				return fmt.Sprintf("The answer does not pair %s with %s, as a row of gold does.", k, v)
			}
		}
	}
	return ""
}

func noSuchRow(a, b *value) string {
	return fmt.Sprintf("The answer pairs %s with %s, and no row of gold does.", a, b)
}

// swapped says which two values of gold's first row the answer gives under each other's
// heading, or returns "". Two bare numbers must come in gold's order.
func (c *claim) swapped() string {
	columns := c.table.columns[:min(len(c.table.columns), maxColumns)]
	for i, left := range columns {
		for _, right := range columns[i+1:] {
			a, hasA := c.gives[left.values[0]]
			b, hasB := c.gives[right.values[0]]
			if !hasA || !hasB || a.from == b.from || a.value.kind != b.value.kind || a.value.places&b.value.places != 0 {
				continue
			}
			labels := [2]map[string]bool{labelsOf(left, right, "latitude"), labelsOf(right, left, "longitude")}
			inOrder := a.from < b.from
			if !inOrder {
				a, b = b, a
			}
			first, known := c.firstLabel(a, b, labels)
			bare := a.kind.family() == aNumber && a.to == b.from && len(columns) == 2 && c.clauseOf(a).line == c.clauseOf(b).line && strings.Contains(c.tokens[b.from].gap, ",")
			if known && inOrder != (first == 0) || !known && bare && !inOrder {
				return fmt.Sprintf("The answer has %s and %s in each other's place.", a.value, b.value)
			}
		}
	}
	return ""
}

// labelsOf returns the stems that name a column and not the other. Two numbers whose
// headings do not differ may be coordinates.
func labelsOf(own, other column, coordinate string) map[string]bool {
	labels := map[string]bool{}
	for _, word := range own.heading() {
		if !slices.Contains(other.heading(), word) && !grammar[word] && !commonplaces[word] {
			labels[stem(word)] = true
		}
	}
	if len(labels) == 0 && own.numeric() || labels[stem(coordinate)] {
		labels[stem(coordinate)], labels[coordinate[:3]], labels[coordinate[:4]] = true, true, true
	}
	return labels
}

// firstLabel says under which of two labels the answer gives a, which comes before b.
func (c *claim) firstLabel(a, b mention, labels [2]map[string]bool) (label int, known bool) {
	const near = 24
	// seen has where each label last stands before a, first between the two, and first after b.
	var before, between, after [2]int
	parted := 0 // where the words between them go over from a to b
	for i := max(0, a.from-near); i < min(len(c.tokens), b.to+near, a.to+2*near); i++ {
		t := c.tokens[i]
		if i >= a.to && i <= b.from && parted == 0 && t.clause != c.tokens[a.from].clause && !c.clauses[t.clause].bracketed {
			parted = i + 1
		}
		for n := range labels {
			switch {
			case t.mentioned || !labels[n][stem(t.key)]:
			case i < a.from:
				before[n] = i + 1
			case i < b.from && between[n] == 0:
				between[n] = i + 1
			case i > b.from && after[n] == 0:
				after[n] = i + 1
			}
		}
	}
	earlier := func(at [2]int) (int, bool) {
		if at[1] < at[0] {
			return 1, at[1] > 0
		}
		return 0, at[0] > 0
	}
	for n, at := range between {
		if parted == 0 && at == a.to+1 && after[1-n] == b.to+1 {
			parted = at + 1
		}
		switch {
		case at == 0 || between[1-n] > 0:
		case at < parted && after[1-n] > 0: // "6 apples and 9 pears"
			return n, true
		case at >= parted && before[1-n] > 0: // "apples: 6, pears: 9"
			return 1 - n, true
		}
	}
	if between != [2]int{} {
		n, both := earlier(between)
		return n, both && between[n] < parted && parted <= between[1-n]
	}
	if n, both := earlier(before); both {
		return n, true
	}
	return earlier(after)
}

// misordered says where the answer leaves gold's order, if the question or the answer ranks the rows.
func (c *claim) misordered() string {
	key := c.keyColumn()
	cells := c.inRows(key.bit())
	if !key.varies() || len(cells) == 0 || !asksOrder.MatchString(c.question.text) && !(asksTop.MatchString(c.question.text) && c.ranks(cells)) {
		return ""
	}
	named := map[*value]bool{}
	for _, m := range cells {
		named[m.value] = true
	}
	for _, tier := range c.tiers(key) {
		left := map[*value]bool{}
		for _, v := range tier {
			if named[v] {
				left[v] = true
			}
		}
		for ; len(left) > 0 && len(cells) > 0; cells = cells[1:] {
			delete(left, cells[0].value)
		}
		if i := slices.IndexFunc(tier, func(v *value) bool { return left[v] }); i >= 0 {
			return fmt.Sprintf("The answer ranks %s higher than gold does.", tier[i])
		}
	}
	return ""
}

var rankingWords = wordSet("followed then second ranked ranking descending")

// ranks reports whether the answer numbers its rows, or says that they are in order.
func (c *claim) ranks(cells []mention) bool {
	first := c.tokens[c.lines[c.clauseOf(cells[len(cells)-1]).line].from]
	return first.number != nil && first.role != stated || slices.ContainsFunc(c.tokens, func(t token) bool { return !t.mentioned && rankingWords[t.key] })
}

// tiers returns a column's values in gold's order. Neighbours that share a number are tied.
func (c *claim) tiers(key column) (tiers [][]*value) {
	seen := map[*value]bool{}
	var above []*value
	for _, row := range c.table.rows {
		v := key.cell(row)
		if v == nil || seen[v] {
			continue
		}
		tied := false
		for i, cell := range row[:min(len(row), len(above))] {
			tied = tied || cell != nil && cell.number != nil && cell == above[i]
		}
		if !tied {
			tiers = append(tiers, nil)
		}
		seen[v], above, tiers[len(tiers)-1] = true, row, append(tiers[len(tiers)-1], v)
	}
	return tiers
}
