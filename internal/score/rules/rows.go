package rules

import (
	"fmt"
	"math"
	"math/bits"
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

var ordinals = wordSet("st nd rd th")

// inRows returns the mentions that may be cells of the given columns.
func (c *claim) inRows(places uint32) (found []mention) {
	for _, m := range c.mentions {
		t := c.tokens[m.from]
		numbering := t.number != nil && (m.echo || t.role == loose && digits(t.text) > 0 || c.gapAfter(m.from) == "" && m.to < len(c.tokens) && ordinals[c.tokens[m.to].key])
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
	if why := c.mixedRow(); why != "" {
		return why
	}
	key := c.keyColumn()
	for _, other := range c.table.columns {
		if other.index == key.index || !other.varies() || !key.varies() || max(key.index, other.index) >= maxColumns {
			continue
		}
		p := newPairing(c, key, other)
		cells := c.inRows(key.bit() | other.bit())
		if why := p.outOfTurn(cells); why != "" {
			return why
		}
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

// mixedRow checks columns that share values, such as the two ends of a route, where a value does
// not show its column. It needs each line, sentence or clause to have one whole row.
func (c *claim) mixedRow() string {
	width := len(c.table.columns)
	if !c.many || width > maxColumns || !slices.ContainsFunc(c.gold, func(v *value) bool { return bits.OnesCount32(v.places) > 1 }) {
		return ""
	}
	keyOf := func(row []*value) string {
		var keys []string
		for _, v := range row {
			if v != nil {
				keys = append(keys, v.key)
			}
		}
		slices.Sort(keys)
		return strings.Join(keys, "\n")
	}
	isRow := map[string]bool{}
	for _, row := range c.table.rows {
		isRow[keyOf(row)] = true
	}
	cells := c.inRows(math.MaxUint32)
	for _, unitOf := range []func(mention) int32{
		func(m mention) int32 { return c.clauseOf(m).line },
		func(m mention) int32 { return c.clauseOf(m).sentence },
		func(m mention) int32 { return c.tokens[m.from].clause },
	} {
		var rows [][]*value
		for i, m := range cells {
			if i == 0 || unitOf(m) != unitOf(cells[i-1]) {
				rows = append(rows, nil)
			}
			rows[len(rows)-1] = append(rows[len(rows)-1], m.value)
		}
		if len(rows) < 2 || slices.ContainsFunc(rows, func(row []*value) bool { return len(row) != width }) {
			continue
		}
		if i := slices.IndexFunc(rows, func(row []*value) bool { return !isRow[keyOf(row)] }); i >= 0 {
			return fmt.Sprintf("The answer has a row of %s, and gold has none.", list(rows[i]))
		}
		break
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

// outOfTurn checks an answer that gives only a value for each row that the question names.
func (p pairing) outOfTurn(cells []mention) string {
	if len(cells) != len(p.table.rows) || !p.isGiven(p.other) || slices.ContainsFunc(cells, func(m mention) bool { return p.side(m) == 1 }) {
		return ""
	}
	named := slices.SortedFunc(slices.Values(p.other.values), func(a, b *value) int { return p.given[a] - p.given[b] })
	for i, v := range named[:min(len(named), len(cells))] {
		if len(named) == len(cells) && !p.isRow[[2]*value{cells[i].value, v}] {
			return noSuchRow(v, cells[i].value)
		}
	}
	return ""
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
