package rules

import "github.com/vakra-cluster/vakra/internal/text/pyjson"

// maxNameTokens is the longest text in a response that counts as a value. A
// longer one is prose, and an answer may quote it for the value inside.
const maxNameTokens = 12

// lexicon is the values that an answer may name: gold's, and the others that the
// responses hold.
type lexicon struct {
	byKey map[string]*value
	// gold is in gold's order, without duplicates.
	gold []*value
	// columns are the responses' values, without duplicates in a column.
	columns [][]*value

	phrases                   *phrases
	goldNumbers, otherNumbers numberSet
}

// newLexicon indexes gold and the given columns of the responses.
func newLexicon(gold any, columns [][]any) *lexicon {
	cells := 0
	for range pyjson.Leaves(gold) {
		cells++
	}
	l := &lexicon{byKey: make(map[string]*value, cells), phrases: newPhrases()}
	goldWords := map[string]bool{}
	// Cells repeat, and those of the responses are mostly gold's.
	byText := map[string]*value{}
	read := func(cell any) *value {
		text, isText := cell.(string)
		if !isText {
			return newValue(cell)
		}
		v, known := byText[text]
		if !known {
			v = newValue(cell)
			byText[text] = v
		}
		return v
	}
	for leaf := range pyjson.Leaves(gold) {
		if v := read(leaf); v != nil && l.byKey[v.key] == nil {
			v.gold = true
			l.add(v, &l.goldNumbers)
			l.gold = append(l.gold, v)
			for word := range v.words() {
				goldWords[word] = true
			}
		}
	}
	// "John Smith" is no other value than gold's "John" and "Smith".
	madeOfGold := func(v *value) bool {
		for word := range v.words() {
			if !goldWords[word] && l.goldNumbers.exact[word] == nil {
				return false
			}
		}
		return v.length > 1
	}

	for _, cells := range columns {
		var column []*value
		seen := map[*value]bool{}
		for _, cell := range cells {
			v := read(cell)
			switch {
			case v == nil:
				continue
			case l.byKey[v.key] != nil:
				v = l.byKey[v.key]
			case v.length > maxNameTokens || madeOfGold(v):
				continue
			default:
				l.add(v, &l.otherNumbers)
			}
			if !seen[v] {
				seen[v] = true
				column = append(column, v)
			}
		}
		l.columns = append(l.columns, column)
	}
	l.phrases.link()
	l.goldNumbers.sort()
	l.otherNumbers.sort()
	return l
}

func (l *lexicon) add(v *value, numbers *numberSet) {
	l.byKey[v.key] = v
	switch {
	case v.number != nil:
		numbers.add(v, v.fraction)
	case v.length > 0:
		l.phrases.add(v)
	}
}
