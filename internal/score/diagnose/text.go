package diagnose

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/vakra-cluster/vakra/internal/score/rules"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func partsWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func words(text string) []string { return strings.FieldsFunc(text, partsWords) }

// fold keeps a text's words in lower case, with a space on both sides of each.
func fold(text string) string {
	var folded strings.Builder
	folded.Grow(len(text) + 2)
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), partsWords) {
		folded.WriteString(" ")
		folded.WriteString(word)
	}
	return cmp.Or(folded.String(), " ") + " "
}

// mentions reports whether folded text has a value's words, whole and in a row.
// A list is mentioned if all of its items are.
func mentions(folded string, value any) (found bool) {
	for leaf := range pyjson.Leaves(value) {
		if _, isBool := leaf.(bool); isBool || leaf == nil {
			return false
		}
		phrase := fold(pyjson.Str(leaf))
		if strings.TrimSpace(phrase) == "" || !strings.Contains(folded, phrase) {
			return false
		}
		found = true
	}
	return found
}

// decoded returns a response's keys and values without JSON's escapes.
func decoded(call *vakrav1.Call) string {
	parsed, err := pyjson.Parse(call.GetResponse())
	if err != nil {
		return call.GetResponse()
	}
	return call.GetResponse() + " " + leavesOf(parsed)
}

// content returns the values in a response. Of a retrieval they are the passages,
// since an id or a distance is no fact.
func content(call *vakrav1.Call) string {
	parsed, err := pyjson.Parse(call.GetResponse())
	if err != nil {
		return call.GetResponse()
	}
	if call.GetRetriever() {
		parsed = rules.Passages(call)
	}
	return leavesOf(parsed)
}

func leavesOf(value any) string {
	var text strings.Builder
	for leaf := range pyjson.Leaves(value) {
		if leaf != nil {
			text.WriteString(pyjson.Str(leaf) + " ")
		}
	}
	return text.String()
}

// nearMiss reports whether two texts seem to be one name: the same but for case and
// punctuation, one within the other, or a slip of spelling apart. Numbers are no
// names, and codes with other digits name other things.
func nearMiss(want, got any) bool {
	const maxLength = 200 // keeps the quadratic distance cheap
	a, isText := want.(string)
	b, isTextToo := got.(string)
	if !isText || !isTextToo || max(len(a), len(b)) > maxLength || !strings.ContainsFunc(a, unicode.IsLetter) || !strings.ContainsFunc(b, unicode.IsLetter) {
		return false
	}
	if mentions(fold(a), b) || mentions(fold(b), a) {
		return true
	}
	a, b = strings.ReplaceAll(fold(a), " ", ""), strings.ReplaceAll(fold(b), " ", "")
	return digitsOf(a) == digitsOf(b) && levenshtein.ComputeDistance(a, b) <= min(len(a), len(b))/5
}

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}
