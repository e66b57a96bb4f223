package convert

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
)

// pile is a table as a sample is drawn from it. Its slices are by rowid.
type pile struct {
	*staged
	order   []int32
	parents []parentRows
	// refused rows would take some table over its limit.
	refused  []bool
	taken    int
	referred bool
}

type parentRows struct {
	of   *pile
	rows []int32 // 0 for NULL, and for a value that refers to nothing
}

type pick struct {
	of  *pile
	row int32
}

// sample keeps at most limit rows of each table, and with each row all that it refers to.
//
// Tables that nothing refers to choose first, a row each in turn, so that none uses up a
// parent which they share. At first they may fill only half of a parent. They then find
// more rows of the same parents, without which every customer would have one order.
func (s *stage) sample(limit int, seed int64) {
	if limit == 0 || !slices.ContainsFunc(s.tables, func(t *staged) bool { return t.rows > limit }) {
		return
	}
	var piles []*pile
	of := map[*source.Table]*pile{}
	for i, t := range s.tables {
		p := &pile{staged: t, order: make([]int32, t.rows), refused: make([]bool, t.rows+1)}
		for row := range p.order {
			p.order[row] = int32(row + 1)
		}
		rand.New(rand.NewPCG(uint64(seed), uint64(i))).Shuffle(t.rows, func(a, b int) { p.order[a], p.order[b] = p.order[b], p.order[a] })
		t.kept, piles, of[t.Table] = make([]bool, t.rows+1), append(piles, p), p
	}
	for _, p := range piles {
		for _, link := range p.Links {
			parent := of[link.Parent]
			p.parents, parent.referred = append(p.parents, parentRows{parent, s.parentRows(p.staged, link)}), parent.referred || parent != p
		}
	}
	leaves := slices.DeleteFunc(slices.Clone(piles), func(p *pile) bool { return p.referred })
	children := slices.DeleteFunc(slices.Clone(piles), func(p *pile) bool { return len(p.parents) == 0 })
	draw(leaves, limit, (limit+1)/2)
	draw(children, limit, (limit+1)/2)
	draw(leaves, limit, limit)
	draw(children, limit, limit)
	draw(piles, limit, limit)
}

func (s *stage) parentRows(t *staged, link source.Link) []int32 {
	rows, parent, on := make([]int32, t.rows+1), s.of[link.Parent], "1"
	for i, c := range link.From {
		on += fmt.Sprintf(" AND p.%s = +c.%s", s.columns[link.To[i]].name, s.columns[c].name) // by the parent's affinity, as a foreign key is
	}
	if s.unique(parent, link.To...); s.err != nil { // for its index; without one, SQLite makes its own
		return rows
	}
	stmt, _, err := s.conn.Prepare(fmt.Sprintf("SELECT c.rowid, p.rowid FROM %s AS c CROSS JOIN %s AS p ON %s", t.name, parent.name, on))
	if s.err = err; err != nil {
		return rows
	}
	for stmt.Step() {
		rows[stmt.ColumnInt(0)] = int32(stmt.ColumnInt(1))
	}
	s.err = errors.Join(stmt.Err(), stmt.Close())
	return rows
}

func draw(piles []*pile, limit, parentLimit int) {
	left := map[*pile][]int32{}
	for _, p := range piles {
		left[p] = p.order
	}
	for active := slices.Clone(piles); len(active) > 0; {
		active = slices.DeleteFunc(active, func(p *pile) (done bool) {
			for i, row := range left[p] {
				if p.taken == limit {
					break
				}
				if !p.kept[row] && p.take(row, limit, parentLimit) {
					left[p] = left[p][i+1:]
					return false
				}
			}
			return true
		})
	}
	for _, p := range piles {
		clear(p.refused)
	}
}

// take keeps a row with all that it refers to, or if they do not fit, none of them.
func (p *pile) take(row int32, limit, parentLimit int) bool {
	var room [8]pick
	picks, fits := append(room[:0], pick{p, row}), true
	p.kept[row], p.taken = true, p.taken+1
	for i := 0; i < len(picks) && fits; i++ {
		for _, parent := range picks[i].of.parents {
			q, to := parent.of, parent.rows[picks[i].row]
			if to == 0 || q.kept[to] {
				continue
			}
			if q.refused[to] || q.taken >= limit || q != p && q.rows > limit && q.taken >= parentLimit {
				fits = false
				break
			}
			q.kept[to], q.taken, picks = true, q.taken+1, append(picks, pick{q, to})
		}
	}
	if !fits {
		for _, undone := range picks {
			undone.of.kept[undone.row] = false
			undone.of.taken--
		}
		p.refused[row] = true
	}
	return fits
}
