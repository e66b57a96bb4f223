// Package pyjson reads and writes JSON the way Python does.
//
// VAKRA scores by comparing response texts byte for byte, and those texts come
// from Python. So objects keep their key order, 2 and 2.0 stay different
// values, integers have any size, and NaN and Infinity are values.
//
// A value is nil, bool, int64, *big.Int (only beyond 64 bits), float64, string,
// []any or *[Object]. The functions that write panic on any other type.
//
// Strings are always valid UTF-8: where Python would keep a lone surrogate,
// this package has U+FFFD.
package pyjson

import (
	"cmp"
	"iter"
)

// Object is a JSON object that keeps its keys in order. The zero value is empty
// and ready to use, and a nil *Object reads as empty.
type Object struct {
	keys   []string
	values []any
	index  map[string]int // built once the object is too large to search
}

const maxUnindexed = 16

// NewObject builds an object from alternating keys and values.
func NewObject(pairs ...any) *Object {
	o := &Object{}
	for i := 0; i < len(pairs); i += 2 {
		o.Set(pairs[i].(string), pairs[i+1])
	}
	return o
}

// Len returns the number of keys.
func (o *Object) Len() int {
	if o == nil {
		return 0
	}
	return len(o.keys)
}

// Get returns a key's value, and whether the key is there.
func (o *Object) Get(key string) (any, bool) {
	if i := o.find(key); i >= 0 {
		return o.values[i], true
	}
	return nil, false
}

// Value returns a key's value, or nil if the key is not there.
func (o *Object) Value(key string) any {
	v, _ := o.Get(key)
	return v
}

// Set stores a value. A key that is already there keeps its place, as in a dict.
func (o *Object) Set(key string, value any) {
	if i := o.find(key); i >= 0 {
		o.values[i] = value
		return
	}
	o.keys, o.values = append(o.keys, key), append(o.values, value)
	switch {
	case o.index != nil:
		o.index[key] = len(o.keys) - 1
	case len(o.keys) > maxUnindexed:
		o.index = make(map[string]int, 2*len(o.keys))
		for i, k := range o.keys {
			o.index[k] = i
		}
	}
}

// All yields the keys and values in order.
func (o *Object) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for i := range o.Len() {
			if !yield(o.keys[i], o.values[i]) {
				return
			}
		}
	}
}

func (o *Object) find(key string) int {
	if o == nil {
		return -1
	}
	if o.index != nil {
		if i, ok := o.index[key]; ok {
			return i
		}
		return -1
	}
	for i, k := range o.keys {
		if k == key {
			return i
		}
	}
	return -1
}

// MapLeaves replaces every scalar inside v by f of it, in place, and returns the result.
func MapLeaves(v any, f func(leaf any) any) any {
	var items []any
	switch v := v.(type) {
	case []any:
		items = v
	case *Object:
		items = cmp.Or(v, &Object{}).values
	default:
		return f(v)
	}
	for i, item := range items {
		items[i] = MapLeaves(item, f)
	}
	return v
}

// Leaves yields every scalar inside v in order, nulls included, keys not.
func Leaves(v any) iter.Seq[any] {
	return func(yield func(any) bool) { walk(v, yield) }
}

func walk(v any, yield func(any) bool) bool {
	var items []any
	switch v := v.(type) {
	case []any:
		items = v
	case *Object:
		if v != nil {
			items = v.values
		}
	default:
		return yield(v)
	}
	for _, item := range items {
		if !walk(item, yield) {
			return false
		}
	}
	return true
}
