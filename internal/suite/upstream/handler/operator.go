package handler

import (
	"errors"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
)

// An operator is given as many operands as its syntax has.
type operator func(operands []value) (value, error)

var binary = map[string]operator{
	"+":      add,
	"*":      repeat,
	"is":     func(v []value) (value, error) { return testNone(v, false) },
	"is not": func(v []value) (value, error) { return testNone(v, true) },
}

func add(v []value) (value, error) {
	if x, ok := spread(v[0]); ok {
		if y, ok := spread(v[1]); ok {
			return slices.Concat(x, y), nil
		}
	}
	if i, ok := v[0].(rowIndex); ok {
		if n, ok := known[int64](v[1]); ok {
			return rowIndex{i.loop, i.start + n}, nil
		}
	}
	x, y := stringParts(v[0]), stringParts(v[1])
	// Two cells may both be numbers, so one side must be text for certain.
	if x == nil || y == nil || is[cell](v[0]) && is[cell](v[1]) {
		return nil, errors.New("+ is supported between lists, between strings that cannot be None, and on a row's index")
	}
	return slices.Concat(x, y), nil
}

// stringParts returns the parts of a value that is a string, or nil. A cell
// counts as one, because joining fails on any other cell, as + does in Python.
func stringParts(v value) joined {
	switch v := v.(type) {
	case joined:
		return v
	case cell, marks:
		return joined{v}
	case constant:
		if _, ok := v.v.(string); ok {
			return joined{v}
		}
	case argument:
		if v.Type == suite.String && v.Default != "null" {
			return joined{v}
		}
	}
	return nil
}

// format joins an f-string's parts. Unlike +, it takes an argument of any type.
func format(parts []value) (value, error) {
	out := joined{}
	for _, part := range parts {
		text := stringParts(part)
		if is[argument](part) {
			text = joined{part}
		}
		if text == nil || is[cell](part) {
			return nil, errors.New("only parameters and strings can be formatted")
		}
		out = append(out, text...)
	}
	return out, nil
}

// repeat knows only ["?"] * len(items).
func repeat(v []value) (value, error) {
	l, _ := v[0].(list)
	if n, ok := v[1].(count); ok && len(l) == 1 {
		if mark, _ := known[string](l[0]); mark == "?" {
			return markList(n), nil
		}
	}
	return nil, errors.New(`* is supported only in ["?"] * len(PIECES)`)
}

func index(v []value) (value, error) {
	at, ok := known[int64](v[1])
	if !ok {
		return nil, errors.New("an index must be an integer constant")
	}
	switch x := v[0].(type) {
	case row:
		if at >= 0 {
			return cell{x, at}, nil
		}
	case rows:
		if x == (rows{}) && at >= -1 {
			return row{index: at}, nil
		}
	case constant, list:
		if holds, err := truth(x); err == nil && !holds {
			return nil, errors.New("it indexes the rows where there may be none")
		}
	}
	return nil, errors.New("an index must count rows or cells from the start, or be -1 for the last row")
}

func slice(v []value) (value, error) {
	if l, ok := v[0].(list); ok && len(l) == 0 {
		return l, nil
	}
	all, ok := v[0].(rows)
	for _, bound := range v[1:] {
		_, isInt := known[int64](bound)
		ok = ok && (isInt || isNone(bound))
	}
	if !ok || all != (rows{}) {
		return nil, errors.New("only the rows can be sliced, once, and by integer constants")
	}
	return rows{from: v[1].(constant).v, to: v[2].(constant).v}, nil
}

func not(v []value) (value, error) {
	holds, err := truth(v[0])
	return constant{!holds}, err
}

// truth is Python's bool(v), where that is the same for every call that takes
// this path.
func truth(v value) (bool, error) {
	switch v := v.(type) {
	case constant:
		return !slices.Contains([]any{nil, false, int64(0), 0.0, ""}, v.v), nil
	case list:
		return len(v) > 0, nil // a split gives at least one piece
	case row:
		return true, nil
	case rows:
		if v == (rows{}) {
			return true, nil
		}
	}
	return false, errors.New("a condition may only test whether there are rows")
}

func testNone(v []value, negated bool) (value, error) {
	if isNone(v[1]) {
		switch x := v[0].(type) {
		case cell:
			return nullTest{x, negated}, nil
		case constant, list, row, rows:
			return constant{isNone(x) != negated}, nil
		}
	}
	return nil, errors.New("`is` may only compare a row or a cell with None")
}

// choose is the conditional expression on this test, given both its sides.
func (t nullTest) choose(sides []value) (value, error) {
	ifNull, otherwise := sides[0], sides[1]
	if t.negated {
		ifNull, otherwise = otherwise, ifNull
	}
	if c, ok := otherwise.(cell); !ok || c != t.of {
		return nil, errors.New("a test for None must keep the same cell where it is not None")
	}
	return orElse{t.of, ifNull}, nil
}
