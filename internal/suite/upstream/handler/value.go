package handler

import (
	"github.com/vakra-cluster/vakra/internal/suite"
)

// A value is what an expression comes to: one of the types below, which stand
// for Python values that are known only when the tool is called.
type value any

// Values that are known now, or have a known shape.
type (
	// constant is nil, a bool, an int64, a float64 or a string.
	constant struct{ v any }
	// list is a list or a tuple.
	list []value
	dict []entry
	// joined is a string made of string constants, arguments, marks and cells.
	joined []value
	cursor struct{}
)

type entry struct {
	key   string
	value value
}

// Values that come from the arguments.
type (
	argument struct{ *suite.Parameter }
	// converted is int(of).
	converted struct {
		of value
		to string
	}
	// items are the pieces of text.split(separator), converted if to is set.
	items struct {
		text      string // as a binding's template
		separator string
		to        string
	}
	// spliced stands in a list for all the members of an items.
	spliced items
	// piece is a comprehension's variable over items.
	piece struct{ loop *loop }
	// count is len(of).
	count struct{ of items }
	// markList is ["?"] * count, and marks is that joined by commas.
	markList count
	marks    count
)

// Values that come from the statement's rows.
type (
	// rows is all of them, or with a bound (an int64) a slice.
	rows struct{ from, to any }
	// numbered is enumerate(rows, start).
	numbered struct{ start int64 }
	// row is a loop's current row; or else the one at an index, -1 for the last.
	row struct {
		loop  *loop
		index int64
	}
	cell struct {
		row    row
		column int64
	}
	// rowIndex counts a loop's rows from start.
	rowIndex struct {
		loop  *loop
		start int64
	}
	// each is a comprehension over rows.
	each struct {
		loop *loop
		over rows
		item value
	}
	// nullTest is "of is None", or if negated "of is not None".
	nullTest struct {
		of      cell
		negated bool
	}
	// orElse is a cell, or the fallback where that is NULL.
	orElse struct {
		cell     cell
		fallback value
	}
	// failure is an expression that always raises.
	failure string
)

// loop tells one comprehension from another by its address, so it has a size.
type loop struct{ _ byte }

// spread returns the members of a value that can be unpacked with *.
func spread(v value) (list, bool) {
	switch v := v.(type) {
	case list:
		return v, true
	case items:
		return list{spliced(v)}, true
	}
	return nil, false
}

func is[T any](v value) bool {
	_, ok := v.(T)
	return ok
}

// known returns the Go value of a constant of type T.
func known[T any](v value) (T, bool) {
	c, _ := v.(constant)
	t, ok := c.v.(T)
	return t, ok
}

func isNone(v value) bool {
	c, ok := v.(constant)
	return ok && c.v == nil
}
