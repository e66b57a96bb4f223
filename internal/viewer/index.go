package viewer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// maxListedQuery is how much of a question the list shows and searches, in bytes.
const maxListedQuery = 400

// Index is a table with a row for every episode, small enough for a page to load
// whole and filter by itself. Every column stores each distinct value once, so a row
// costs some tens of bytes. A row's number is its episode's place in episodes.jsonl.
//
// The zero value is empty. assets/lib/table.js reads its JSON.
type Index struct {
	rows    int
	columns map[string]*column
	// names are the members of all lists, which are mostly tools.
	names dictionary
}

// column has a code for each row, as JSON's text. Code 0 is null, and code n is the
// nth value.
type column struct {
	values dictionary
	// packed has the earlier codes in zstd, which leaves little of them.
	packed, codes []byte
	rows          int
}

// packBytes is how much of a column's codes waits to be packed.
const packBytes = 32 << 10

type dictionary struct {
	values []any
	places map[any]int
}

// list is the places in [Index.names] of a list's members, as JSON's text.
type list string

func (l list) MarshalJSON() ([]byte, error) { return []byte("[" + l + "]"), nil }

func (d *dictionary) place(value any) int {
	place, ok := d.places[value]
	if !ok {
		if d.places == nil {
			d.places = map[any]int{}
		}
		place = len(d.values)
		d.places[value], d.values = place, append(d.values, value)
	}
	return place
}

// Add appends an episode's row.
func (x *Index) Add(e *Episode) {
	var called, erred, injected, needed []string
	for _, c := range e.Calls {
		called = append(called, c.Name)
		if c.Fault != "" {
			injected = append(injected, c.Fault)
		} else if !c.OK {
			erred = append(erred, c.Name)
		}
	}
	for _, c := range e.GoldCalls {
		needed = append(needed, c.Name)
	}
	x.set("agent", e.Agent)
	x.set("capability", e.Capability)
	x.set("domain", e.Domain)
	x.set("task", e.Task)
	x.set("epoch", e.Epoch)
	x.set("outcome", string(e.Outcome))
	x.set("query", plain.Excerpt(e.Query, maxListedQuery))
	x.set("failure", e.Failure)
	x.set("calls", len(e.Calls))
	x.set("tokens", roughly(float64(e.Tokens)))
	x.set("seconds", roughly(e.Seconds))
	x.set("called", called)
	x.set("erred", erred)
	x.set("injected", injected)
	x.set("needed", needed)
	if e.StandsFor > 0 {
		x.set("stands_for", e.StandsFor)
	}
	// In a fixed order, so that the same episodes give the same bytes.
	for _, name := range slices.Sorted(maps.Keys(e.Facets)) {
		x.set(name, e.Facets[name])
	}
	x.rows++
}

// set takes a string, a number, a bool or a list of strings. An empty string or list is null.
func (x *Index) set(name string, value any) {
	if members, ok := value.([]string); ok {
		if len(members) == 0 {
			return
		}
		var places []byte
		for _, member := range members {
			places = strconv.AppendInt(append(places, ','), int64(x.names.place(cut(member, maxName))), 10)
		}
		value = list(places[1:])
	}
	if value == nil || value == "" {
		return
	}
	c := x.columns[name]
	if c == nil {
		if x.columns == nil {
			x.columns = map[string]*column{}
		}
		c = &column{}
		x.columns[name] = c
	}
	c.fillTo(x.rows)
	c.add(c.values.place(value) + 1)
}

func (c *column) add(code int) {
	if c.rows++; c.rows > 1 {
		c.codes = append(c.codes, ',')
	}
	if c.codes = strconv.AppendInt(c.codes, int64(code), 10); len(c.codes) >= packBytes {
		c.packed, c.codes = zstd.EncodeTo(c.packed, c.codes), c.codes[:0]
	}
}

func (c *column) fillTo(rows int) {
	for c.rows < rows {
		c.add(0)
	}
}

// roughly keeps two digits, which is enough to sort by and leaves few distinct values.
func roughly(n float64) any {
	if !(n > 0) || math.IsInf(n, 0) {
		return nil
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'e', 1, 64), 64)
	return rounded
}

// Compress returns the index's JSON in gzip. It is written in pieces, since encoding/json
// would hold several copies of the whole.
func (x *Index) Compress() ([]byte, error) {
	var packed bytes.Buffer
	out := gzip.NewWriter(&packed) // which keeps any error for Close
	values := json.NewEncoder(out)
	fmt.Fprintf(out, `{"rows":%d,"names":`, x.rows)
	err := values.Encode(x.names.values)
	fmt.Fprint(out, `,"columns":{`)
	for i, name := range slices.Sorted(maps.Keys(x.columns)) {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		c := x.columns[name]
		c.fillTo(x.rows)
		earlier, unpackErr := zstd.DecodeTo(nil, c.packed)
		err = errors.Join(err, unpackErr, values.Encode(name))
		fmt.Fprintf(out, `:{"codes":[%s%s],"values":`, earlier, c.codes)
		err = errors.Join(err, values.Encode(c.values.values))
		fmt.Fprint(out, "}")
	}
	fmt.Fprint(out, "}}")
	err = errors.Join(err, out.Close())
	return packed.Bytes(), err
}
