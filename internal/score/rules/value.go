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

// maxHeading is how many bytes of a key name a column.
const maxHeading = 100

// value is a cell of gold or of a response. It is a symbol, a number or a phrase.
type value struct {
	// key is the same for cells that an answer cannot tell apart.
	key  string
	text string

	number *reading
	// length is a phrase's, in tokens. Its key is their keys, each after a space.
	length int32
	// fraction marks a number that may be rounded: a float, even a whole one.
	fraction bool
	// hasItems marks a phrase with a comma or a line's end of its own.
	hasItems bool
	gold     bool
	// rival marks a value that could be taken for gold: one from a response's column
	// that holds gold, or another code of gold's family.
	rival bool
	// besideGold marks a value of a response that holds gold.
	besideGold bool
	// stray marks one that only calls which have nothing to do with gold returned, where another returned gold.
	stray bool
	// passedOn marks an argument of a call: a step on the way to the answer.
	passedOn bool
	kind     kind
	// places has a bit for each of gold's first columns that holds the value.
	places uint32
	// heading is the name of the last column of the responses that holds it.
	heading string
	// means is the stored code that this phrase spells out, or the gold that is this number rounded.
	means *value
}

// kind sorts values by what they look like. Only one of gold's kind can be taken for gold.
type kind uint8

const (
	aName kind = iota
	// aWord is a name that the answer writes without capitals.
	aWord
	anID
	aDate
	aSymbol
	aYesOrNo
	aNumber
	aYear
	aPercentage
	kinds
)

// family joins the kinds that compete to answer the same part of a question.
func (k kind) family() kind {
	if k < aYesOrNo {
		return aName
	}
	return min(k, aNumber)
}

// kindOf sorts a phrase by its tokens.
func kindOf(tokens []token) kind {
	const leastID = 5 // "PS2" and "X360" are names
	switch key := tokens[0].key; {
	case len(tokens) > 2 && tokens[1].role == datePart, strings.Contains(key, ":"):
		return aDate
	case len(tokens) == 1 && len(key) >= leastID && strings.ContainsAny(key, "0123456789"):
		return anID
	}
	return aName
}

// newValue returns nil for a cell that is absent.
func newValue(leaf any) *value {
	if Absent(leaf) {
		return nil
	}
	v := &value{text: pyjson.Str(leaf)}
	text := normalize(v.text)
	if signs := symbolKey(text); signs != "" {
		v.key, v.kind = "symbol "+signs, aSymbol
		return v
	}
	tokens := tokenize(text)
	if t := tokens[0]; len(tokens) == 1 && t.number != nil && t.role == stated {
		r := t.number.scaled(0)
		v.key, v.number, v.kind = "number "+r.key, &r, aNumber
		v.fraction = t.number.fraction != "" || t.number.power != 0
		return v
	}
	var key strings.Builder
	key.Grow(1 + len(text))
	for _, t := range tokens {
		key.WriteByte(' ')
		key.WriteString(t.key)
	}
	v.key, v.length, v.kind = key.String(), int32(len(tokens)), kindOf(tokens)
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
func responses(calls []*vakrav1.Call) iter.Seq2[int, any] {
	return func(yield func(int, any) bool) {
		for i, call := range calls {
			if outcome := call.GetOutcome(); outcome != vakrav1.CallOutcome_CALL_OUTCOME_OK && outcome != vakrav1.CallOutcome_CALL_OUTCOME_UNSPECIFIED {
				continue
			}
			decoded, err := pyjson.Parse(call.GetResponse())
			if call.GetRetriever() {
				decoded = Passages(call)
			} else if err != nil {
				decoded = call.GetResponse()
			}
			if !yield(i, decoded) {
				return
			}
		}
	}
}

// cells yields each cell of a decoded response with the name of its column: the
// key above it, and its place if the row is a list.
func cells(response any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		var walk func(v any, name string, isRow bool) bool
		walk = func(v any, name string, isRow bool) bool {
			switch v := v.(type) {
			case []any:
				for i, item := range v {
					below := name
					if _, nested := item.([]any); isRow && !nested {
						below += " " + strconv.Itoa(i)
					}
					if !walk(item, below, true) {
						return false
					}
				}
			case *pyjson.Object:
				for key, item := range v.All() {
					if !walk(item, plain.Head(key, maxHeading), false) {
						return false
					}
				}
			default:
				return yield(name, v)
			}
			return true
		}
		walk(response, "", false)
	}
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
