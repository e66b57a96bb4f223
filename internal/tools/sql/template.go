package sql

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
)

// template is a compiled result template; the package comment has the syntax.
type template struct {
	render shape
	// allRows is false if only the first row is used, so the query can stop there.
	allRows bool
	// cells lists the cells used, by position or name.
	cells []string
	// alwaysFails is the reason given to a $fail, if there is one.
	alwaysFails string
}

// shape makes one value of the response.
type shape func(cursor) (any, error)

func compileTemplate(text string) (*template, error) {
	parsed, err := pyjson.Parse(text)
	if err != nil {
		return nil, err
	}
	t := &template{}
	t.render, err = t.compile(parsed)
	return t, err
}

func (t *template) compile(v any) (shape, error) {
	switch v := v.(type) {
	case string:
		return t.reference(v), nil
	case []any:
		return t.list(v)
	case *pyjson.Object:
		for key := range v.All() {
			if strings.HasPrefix(key, "$") {
				return t.operator(v)
			}
		}
		return t.object(v)
	}
	return constant(v), nil
}

func constant(v any) shape {
	size := len(pyjson.Dumps(v))
	return func(c cursor) (any, error) { return v, c.spend(size) }
}

func (t *template) reference(text string) shape {
	name, isReference := strings.CutPrefix(text, "$")
	switch {
	case !isReference || strings.HasPrefix(name, "$"):
		return constant(name)
	case name == "row":
		return cursor.list
	case name == "record":
		return cursor.record
	case name == "rownum":
		return func(c cursor) (any, error) { return int64(c.at + 1), nil }
	}
	t.cells = append(t.cells, name)
	if position, err := strconv.Atoi(name); err == nil {
		return func(c cursor) (any, error) { return c.cell(position) }
	}
	return func(c cursor) (any, error) { return c.namedCell(name) }
}

func (t *template) compileAll(items []any) ([]shape, error) {
	shapes := make([]shape, len(items))
	for i, item := range items {
		var err error
		if shapes[i], err = t.compile(item); err != nil {
			return nil, err
		}
	}
	return shapes, nil
}

func (t *template) list(items []any) (shape, error) {
	shapes, err := t.compileAll(items)
	return func(c cursor) (any, error) {
		return c.collect(len(shapes), func(c cursor, i int) (any, error) { return shapes[i](c) })
	}, err
}

func (t *template) object(fields *pyjson.Object) (shape, error) {
	var keys []string
	var items []any
	for key, item := range fields.All() {
		keys, items = append(keys, key), append(items, item)
	}
	return t.combine(items, func(c cursor, values []any) (any, error) { return c.zip(keys, values) })
}

// combine makes one value from those of several templates.
func (t *template) combine(items []any, reduce func(cursor, []any) (any, error)) (shape, error) {
	list, err := t.list(items)
	return func(c cursor) (any, error) {
		values, err := list(c)
		if err != nil {
			return nil, err
		}
		return reduce(c, values.([]any))
	}, err
}

var operatorKeys = []string{"$each", "$last", "$nth", "$concat", "$coalesce", "$fail", "$from", "$to"}

func (t *template) operator(o *pyjson.Object) (shape, error) {
	var name string
	for key := range o.All() {
		_, each := o.Get("$each")
		switch {
		case each && (key == "$from" || key == "$to"):
		case strings.HasPrefix(key, "$") && !slices.Contains(operatorKeys, key):
			return nil, fmt.Errorf("unknown operator %s; %s", key, nearest.Hint(key, operatorKeys))
		case name != "" || !strings.HasPrefix(key, "$"):
			return nil, fmt.Errorf("%s shares an object with other keys; give the operator an object of its own", key)
		default:
			name = key
		}
	}
	operand := o.Value(name)
	switch name {
	case "$each":
		return t.each(o)
	case "$last":
		t.allRows = true
		inner, err := t.compile(operand)
		return func(c cursor) (any, error) { return inner(c.move(len(c.rows) - 1)) }, err
	case "$nth":
		return t.nth(operand)
	case "$fail":
		t.alwaysFails = pyjson.Str(operand)
		return func(cursor) (any, error) { return nil, tools.Failure(pyjson.Str(operand)) }, nil
	case "$concat", "$coalesce":
		items, ok := operand.([]any)
		if !ok {
			return nil, fmt.Errorf("%s takes a list", name)
		}
		if name == "$concat" {
			return t.combine(items, concat)
		}
		return t.coalesce(items)
	}
	return nil, fmt.Errorf("%s only goes beside $each", name)
}

func (t *template) each(o *pyjson.Object) (shape, error) {
	t.allRows = true
	bounds := [2]int64{0, math.MaxInt64}
	for i, key := range []string{"$from", "$to"} {
		if v := o.Value(key); v != nil {
			var ok bool
			if bounds[i], ok = v.(int64); !ok {
				return nil, errors.New(key + " takes an integer")
			}
		}
	}
	inner, err := t.compile(o.Value("$each"))
	return func(c cursor) (any, error) {
		from, to := sliceIndex(bounds[0], len(c.rows)), sliceIndex(bounds[1], len(c.rows))
		return c.collect(max(0, to-from), func(c cursor, i int) (any, error) { return inner(c.move(from + i)) })
	}, err
}

// nth compiles the operand [index, template].
func (t *template) nth(operand any) (shape, error) {
	t.allRows = true
	if pair, _ := operand.([]any); len(pair) == 2 {
		if index, ok := pair[0].(int64); ok && index >= 0 {
			inner, err := t.compile(pair[1])
			return func(c cursor) (any, error) {
				if index >= int64(len(c.rows)) {
					return nil, tools.Failf("the response needs row %d, and the query gave only %d", index+1, len(c.rows))
				}
				return inner(c.move(int(index)))
			}, err
		}
	}
	return nil, errors.New("$nth takes a list of a row's index, from 0, and a template")
}

// sliceIndex resolves one end of a Python slice.
func sliceIndex(index int64, length int) int {
	if index < 0 {
		index += int64(length)
	}
	return int(min(max(index, 0), int64(length)))
}

func concat(_ cursor, values []any) (any, error) {
	var joined strings.Builder
	for _, v := range values {
		text, ok := v.(string)
		if !ok {
			return nil, tools.Failf("%s is not text, so it cannot be joined", pyjson.Dumps(v))
		}
		joined.WriteString(text)
	}
	return joined.String(), nil
}

// coalesce stops at the first value, so that a later $fail is only a fallback.
func (t *template) coalesce(items []any) (shape, error) {
	shapes, err := t.compileAll(items)
	return func(c cursor) (any, error) {
		if err := c.spend(len(shapes)); err != nil {
			return nil, err
		}
		for _, shape := range shapes {
			if v, err := shape(c); v != nil || err != nil {
				return v, err
			}
		}
		return nil, nil
	}, err
}
