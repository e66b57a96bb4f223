package rules

import (
	"math"
	"strconv"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// maxNameTokens is the longest text in a response that counts as a value. A
// longer one is prose, and an answer may quote it for the value inside.
const maxNameTokens = 12

// lexicon is all that an answer is read against: the question, gold, and the other
// values that the responses hold. Nothing changes it once it is made.
type lexicon struct {
	question *question
	table    table
	// asked are the table's columns that the question asks for.
	asked *want

	byKey map[string]*value
	// gold is in gold's order, without duplicates, and goldWords has its words.
	gold      []*value
	goldWords map[string]bool
	// headings has the stems of the responses' keys.
	headings map[string]bool
	// given has the values that the question names, each with its place there, from 1.
	given map[*value]int
	// yes and no are gold's codes for them, where the question asks for one.
	yes, no    *value
	hasSymbols bool
	// strayResponses are those that did not lead to gold, squeezed.
	strayResponses []string

	phrases                   *phrases
	goldNumbers, otherNumbers numberSet
}

func newLexicon(c Case) *lexicon {
	l := &lexicon{
		question: readQuestion(c.Question), phrases: newPhrases(),
		byKey: map[string]*value{}, goldWords: map[string]bool{}, headings: map[string]bool{}, given: map[*value]int{},
	}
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
	if !c.GoldDeclines {
		l.table = newTable(c.Gold, func(cell any) *value { return l.addGold(read(cell)) })
	}
	l.addResponses(c, read)
	l.addCodes(c)
	l.phrases.link()
	l.goldNumbers.sort()
	l.otherNumbers.sort()
	for i, m := range l.find(c.Question, false).mentions {
		// The "5" of "5 stars" does not give 4.9.
		if m.value != nil && !m.rounded {
			l.given[m.value] = i + 1
		}
	}
	l.asked = wantOf(l.findAsked())
	return l
}

func (l *lexicon) addGold(v *value) *value {
	if v == nil {
		return nil
	}
	if l.byKey[v.key] == nil {
		v.gold = true
		l.gold = append(l.gold, v)
		for word := range v.words() {
			l.goldWords[word] = true
		}
	}
	return l.add(v)
}

func (l *lexicon) addResponses(c Case, read func(any) *value) {
	columns, holdsGold := map[string][]*value{}, map[string]bool{}
	steps := make([]step, len(c.Calls))
	for i, response := range responses(c.Calls) {
		var values []*value
		for name, cell := range cells(response) {
			v := read(cell)
			if v == nil || l.byKey[v.key] == nil && (v.length > maxNameTokens || l.madeOfGold(v)) {
				continue
			}
			v = l.add(v)
			v.heading, columns[name] = name, append(columns[name], v)
			holdsGold[name], values = holdsGold[name] || v.gold, append(values, v)
		}
		if steps[i].got = values; hasGold(values) {
			for _, v := range values {
				v.besideGold = true
			}
		}
	}
	for name, column := range columns {
		for _, v := range column {
			if gold := l.roundedInGold(v); gold != nil {
				v.means = gold
			}
		}
		for _, word := range headingWords(name) {
			l.headings[stem(word)] = true
		}
		for _, v := range column {
			v.rival = v.rival || holdsGold[name] && !v.gold
		}
	}
	for i, call := range c.Calls {
		arguments, _ := pyjson.Parse(call.GetArguments()) // what is not JSON passes nothing on
		for cell := range pyjson.Leaves(arguments) {
			if v := read(cell); v != nil && l.byKey[v.key] != nil {
				l.byKey[v.key].passedOn, steps[i].passed = true, append(steps[i].passed, l.byKey[v.key])
			}
		}
	}
	l.findStrays(c.Calls, steps)
}

// roundedInGold returns the gold number that is v rounded, if no response holds that one itself.
func (l *lexicon) roundedInGold(v *value) *value {
	const mostDecimals = 6
	for decimals := 1; decimals <= mostDecimals && v.fraction && !v.gold; decimals++ {
		scale := math.Pow10(decimals)
		key := strconv.FormatFloat(math.Round(v.number.value*scale)/scale, 'f', -1, 64)
		if gold := l.goldNumbers.exact[key]; gold != nil && gold.fraction && !gold.besideGold {
			return gold
		}
	}
	return nil
}

// madeOfGold says that "John Smith" is no other value than gold's "John" and "Smith".
func (l *lexicon) madeOfGold(v *value) bool {
	for word := range v.words() {
		if !l.goldWords[word] && l.goldNumbers.exact[word] == nil {
			return false
		}
	}
	return v.length > 1
}

// add returns the lexicon's value with v's key, which is v if it had none.
func (l *lexicon) add(v *value) *value {
	if known := l.byKey[v.key]; known != nil {
		return known
	}
	l.byKey[v.key] = v
	switch {
	case v.number != nil && v.gold:
		l.goldNumbers.add(v, v.fraction)
	case v.number != nil:
		l.otherNumbers.add(v, v.fraction)
	case v.length > 0:
		l.phrases.add(v)
	default:
		l.hasSymbols = true
	}
	return v
}
