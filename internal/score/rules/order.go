package rules

import (
	"fmt"
	"slices"
)

// misordered says where the answer leaves gold's order, if the question or the answer ranks the rows.
func (c *claim) misordered() string {
	key := c.keyColumn()
	cells := c.inRows(key.bit())
	if !key.varies() || len(cells) == 0 || !asksOrder.MatchString(c.question.text) && (!asksTop.MatchString(c.question.text) || !c.ranks(cells)) {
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
