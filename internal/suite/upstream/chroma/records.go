package chroma

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// Chroma keeps a record's text among its metadata, under a reserved key.
const (
	reservedPrefix = "chroma:"
	documentKey    = reservedPrefix + "document"
)

// The queue's operations.
const (
	opAdd = iota
	opUpdate
	opUpsert
	opDelete
	opBackfill // changes no record
)

type record struct {
	id     string
	place  int64
	fields map[string]any
}

// set removes a field that is given null, as Chroma does.
func (r *record) set(key string, value any) {
	switch value.(type) {
	case string, bool, int64, float64:
		r.fields[key] = value
	default:
		delete(r.fields, key)
	}
}

// records is a collection.
type records struct {
	byID map[string]*record
	last int64 // the highest place
}

func newRecords() *records { return &records{byID: map[string]*record{}} }

// at returns a record, which it adds at a place if it is new.
func (rs *records) at(id string, place int64) *record {
	if rs.byID[id] == nil {
		rs.byID[id], rs.last = &record{id, place, map[string]any{}}, max(rs.last, place)
	}
	return rs.byID[id]
}

// apply makes a queued change. Chroma ignores the adding of a record that it
// has, and the updating of one that it lacks.
func (rs *records) apply(operation int, id, metadata string) error {
	switch exists := rs.byID[id] != nil; {
	case operation < opAdd || operation > opBackfill:
		return fmt.Errorf("unknown operation %d", operation)
	case operation == opDelete:
		delete(rs.byID, id)
		return nil
	case operation == opAdd && exists, operation == opUpdate && !exists, operation == opBackfill:
		return nil
	}
	parsed, err := pyjson.Parse(cmp.Or(metadata, "null"))
	if err != nil {
		return fmt.Errorf("its metadata is not JSON: %w", err)
	}
	fields, _ := parsed.(*pyjson.Object)
	r := rs.at(id, rs.last+1)
	for key, value := range fields.All() {
		r.set(key, value)
	}
	return nil
}

// passages leaves out records without text. Metadata is sorted by key, since
// Chroma gives it in no fixed order.
func (rs *records) passages() []suite.Passage {
	var passages []suite.Passage
	for _, r := range slices.SortedFunc(maps.Values(rs.byID), func(a, b *record) int { return cmp.Compare(a.place, b.place) }) {
		text, ok := r.fields[documentKey].(string)
		if !ok {
			continue
		}
		metadata := pyjson.NewObject()
		for _, key := range slices.Sorted(maps.Keys(r.fields)) {
			if !strings.HasPrefix(key, reservedPrefix) {
				metadata.Set(key, r.fields[key])
			}
		}
		passages = append(passages, suite.Passage{ID: r.id, Text: text, Metadata: pyjson.Dumps(metadata)})
	}
	return passages
}
