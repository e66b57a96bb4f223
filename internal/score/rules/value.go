package rules

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// value is a cell of gold or of a response. It is a symbol, a number or a phrase.
type value struct {
	// key is the same for cells that an answer cannot tell apart.
	key  string
	text string

	number *reading
	// fraction marks a number that may be rounded: a float, even a whole one.
	fraction bool
	// hasItems marks a phrase with a comma or a line's end of its own.
	hasItems bool
	gold     bool
	// length is a phrase's, in tokens. Its key is their keys, each after a space.
	length int32
}

// newValue returns nil for a cell that is absent.
func newValue(leaf any) *value {
	if Absent(leaf) {
		return nil
	}
	v := &value{text: pyjson.Str(leaf)}
	text := normalize(v.text)
	if symbol := symbolKey(text); symbol != "" {
		v.key = "symbol " + symbol
		return v
	}
	tokens := tokenize(text)
	if t := tokens[0]; len(tokens) == 1 && t.number != nil && t.role == stated {
		r := t.number.scaled(0)
		v.key, v.number = "number "+r.key, &r
		v.fraction = t.number.fraction != "" || t.number.power != 0
		return v
	}
	var key strings.Builder
	for _, t := range tokens {
		key.WriteString(" " + t.key)
	}
	v.key, v.length = key.String(), int32(len(tokens))
	v.hasItems = slices.ContainsFunc(tokens[1:], func(t token) bool { return separates(t.gap) })
	return v
}

// words yields the keys of a phrase's tokens.
func (v *value) words() iter.Seq[string] {
	return func(yield func(string) bool) {
		if v.length > 0 {
			strings.SplitSeq(v.key[1:], " ")(yield)
		}
	}
}

// String shows the value in an explanation.
func (v *value) String() string {
	if v.number != nil {
		return plain.Excerpt(v.text, 80)
	}
	return strconv.Quote(plain.Excerpt(v.text, 80))
}

// responses yields what each call returned, decoded if it is JSON. A complaint
// is left out: it can repeat whatever the agent passed in.
func responses(calls []*vakrav1.Call) iter.Seq[any] {
	return func(yield func(any) bool) {
		for _, call := range calls {
			if outcome := call.GetOutcome(); outcome != vakrav1.CallOutcome_CALL_OUTCOME_OK && outcome != vakrav1.CallOutcome_CALL_OUTCOME_UNSPECIFIED {
				continue
			}
			decoded, err := pyjson.Parse(call.GetResponse())
			if call.GetRetriever() {
				decoded = Passages(call)
			} else if err != nil {
				decoded = call.GetResponse()
			}
			if !yield(decoded) {
				return
			}
		}
	}
}

// column is the cells that have the same place in the rows of a response.
type column struct {
	cells []any
	below map[string]*column
}

// columnsOf returns the cells of a decoded response by column.
func columnsOf(response any) [][]any {
	var all []*column
	child := func(c *column, name string) *column {
		if c.below[name] == nil {
			c.below[name] = &column{below: map[string]*column{}}
			all = append(all, c.below[name])
		}
		return c.below[name]
	}
	var walk func(v any, c *column, isRow bool)
	walk = func(v any, c *column, isRow bool) {
		switch v := v.(type) {
		case []any:
			for i, item := range v {
				if isRow {
					walk(item, child(c, strconv.Itoa(i)), false)
				} else {
					walk(item, c, true)
				}
			}
		case *pyjson.Object:
			for key, item := range v.All() {
				walk(item, child(c, key), false)
			}
		default:
			c.cells = append(c.cells, v)
		}
	}
	walk(response, child(&column{below: map[string]*column{}}, ""), false)

	columns := make([][]any, len(all))
	for i, c := range all {
		columns[i] = c.cells
	}
	return columns
}

// Absent reports whether a cell gives an answer nothing to state.
func Absent(leaf any) bool {
	switch leaf := leaf.(type) {
	case nil:
		return true
	case float64:
		return math.IsNaN(leaf)
	case string:
		text := normalize(leaf)
		return !strings.ContainsFunc(text, isAlnum) && symbolKey(text) == ""
	}
	return false
}

// CellText writes a cell so that the rules find it again. It quotes a value such as "-",
// which would otherwise read as punctuation.
func CellText(leaf any) string {
	text := strings.TrimSpace(pyjson.Str(leaf))
	if key := symbolKey(normalize(text)); key != "" {
		return `"` + key + `"`
	}
	return text
}

// Passages returns the texts in a retriever's response. Ids and distances belong
// to one index, so nothing is scored by them. A failed call has none.
func Passages(call *vakrav1.Call) []any {
	results, _ := pyjson.ParseObject(call.GetResponse()).Value("results").([]any)
	texts := []any{}
	for _, result := range results {
		passage, _ := result.(*pyjson.Object)
		if text, ok := passage.Value("text").(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
