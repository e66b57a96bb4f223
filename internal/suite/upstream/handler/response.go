package handler

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// responseJSON writes what a handler returns: as a result template, or else as
// plain JSON.
func responseJSON(v value, template bool) (string, error) {
	out, err := writer{template: template}.write(v)
	if err != nil {
		return "", err
	}
	return pyjson.Dumps(out), nil
}

type writer struct {
	template bool
	// loop is the comprehension being written, whose row the template calls current.
	loop *loop
}

func (w writer) write(v value) (any, error) {
	switch v := v.(type) {
	case constant:
		if text, ok := v.v.(string); ok && w.template && strings.HasPrefix(text, "$") {
			return "$" + text, nil
		}
		return v.v, nil
	case list:
		return w.list(v)
	case dict:
		return w.object(v)
	}
	if !w.template {
		return nil, errors.New("the response for no rows must be constant")
	}
	switch v := v.(type) {
	case cell:
		return w.onRow(v.row, "$"+strconv.FormatInt(v.column, 10))
	case row:
		return w.onRow(v, "$row")
	case rowIndex:
		if v.start == 1 {
			return w.onRow(row{loop: v.loop}, "$rownum")
		}
	case rows:
		return eachRow(v, "$row"), nil
	case each:
		item, err := writer{template: true, loop: v.loop}.write(v.item)
		return eachRow(v.over, item), err
	case joined:
		parts, err := w.list(list(v))
		return pyjson.NewObject("$concat", parts), err
	case orElse:
		choices, err := w.list(list{v.cell, v.fallback})
		return pyjson.NewObject("$coalesce", choices), err
	case failure:
		return pyjson.NewObject("$fail", string(v)), nil
	}
	return nil, errors.New("a response may hold only constants, rows, cells and row numbers from 1")
}

func (w writer) list(l list) (any, error) {
	out := make([]any, len(l))
	for i, v := range l {
		var err error
		if out[i], err = w.write(v); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (w writer) object(d dict) (any, error) {
	out := pyjson.NewObject()
	for _, e := range d {
		if w.template && strings.HasPrefix(e.key, "$") {
			return nil, fmt.Errorf("the key %q is not supported, since it starts with $", e.key)
		}
		v, err := w.write(e.value)
		if err != nil {
			return nil, err
		}
		out.Set(e.key, v)
	}
	return out, nil
}

// onRow returns a template that reads r. Inside a loop, a template has no way
// to name an outer loop's row.
func (w writer) onRow(r row, template string) (any, error) {
	switch {
	case r.index < 0:
		return pyjson.NewObject("$last", template), nil
	case r == row{loop: w.loop}:
		return template, nil
	case r.loop == nil:
		return pyjson.NewObject("$nth", []any{r.index, template}), nil
	}
	return nil, errors.New("a comprehension may not read the row of one around it")
}

func eachRow(over rows, item any) *pyjson.Object {
	out := pyjson.NewObject("$each", item)
	if over.from != nil {
		out.Set("$from", over.from)
	}
	if over.to != nil {
		out.Set("$to", over.to)
	}
	return out
}
