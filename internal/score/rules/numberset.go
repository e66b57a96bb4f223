package rules

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// numberSet finds the values that a stated number stands for. Call add for
// each, then sort once.
type numberSet struct {
	exact map[string]*value
	// rounded holds the values that may be stated with fewer digits.
	rounded []*value
}

func (s *numberSet) add(v *value, mayRound bool) {
	if s.exact == nil {
		s.exact = map[string]*value{}
	}
	s.exact[v.number.key] = v
	if mayRound && !math.IsInf(v.number.value, 0) {
		s.rounded = append(s.rounded, v)
	}
}

func (s *numberSet) sort() {
	slices.SortStableFunc(s.rounded, func(a, b *value) int { return cmp.Compare(a.number.value, b.number.value) })
}

// span returns the part of rounded that rounds to r.
func (s *numberSet) span(r reading) (from, to int) {
	from = sort.Search(len(s.rounded), func(i int) bool { return s.rounded[i].number.value >= r.value-r.slack })
	to = sort.Search(len(s.rounded), func(i int) bool { return s.rounded[i].number.value > r.value+r.slack })
	return from, max(from, to)
}

// find returns a value that one of the readings stands for, or nil.
func (s *numberSet) find(readings []reading) *value {
	for _, r := range readings {
		if v := s.exact[r.key]; v != nil {
			return v
		}
		if from, to := s.span(r); from < to {
			return s.rounded[from]
		}
	}
	return nil
}

// tally gathers every value that some readings stand for. Spans can be long and
// overlap, so it marks only their ends and sweeps once.
type tally struct {
	set    *numberSet
	opened []int32
	found  []*value
}

func (s *numberSet) tally() *tally {
	return &tally{set: s, opened: make([]int32, len(s.rounded)+1)}
}

func (t *tally) add(readings []reading) {
	for _, r := range readings {
		if v := t.set.exact[r.key]; v != nil {
			t.found = append(t.found, v)
		}
		from, to := t.set.span(r)
		t.opened[from]++
		t.opened[to]--
	}
}

// finish returns the values, some of them more than once.
func (t *tally) finish() []*value {
	var open int32
	for i, v := range t.set.rounded {
		if open += t.opened[i]; open > 0 {
			t.found = append(t.found, v)
		}
	}
	return t.found
}
