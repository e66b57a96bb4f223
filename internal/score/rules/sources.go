package rules

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// maxRange is the longest range in a question whose every number counts as given.
const maxRange = 1000

// sources is what the question and the responses hold.
type sources struct {
	*lexicon
	// holds has those of the lexicon's phrases and symbols that occur.
	holds   map[*value]bool
	numbers numberSet
	words   map[string]bool
	// figures are the numbers that whole responses come to.
	figures []float64
	// holdsGold says that the responses alone have all that the question asks for.
	holdsGold bool
	// added has the texts so far, while the sources are gathered. Keys and cells repeat.
	added map[string]bool
}

func newSources(l *lexicon) *sources {
	return &sources{lexicon: l, holds: map[*value]bool{}, words: map[string]bool{}, added: map[string]bool{}}
}

// read returns a case's sources, and what its answer claims.
func (c Case) read() (*sources, *claim) {
	d := c.open()
	s := allSources.Value(d.key, func() (*sources, int) {
		s := newSources(d.lexicon)
		responded := false
		for _, response := range responses(c.Calls) {
			s.addResponse(response)
			s.addFigure(response)
			responded = true
		}
		s.numbers.sort()
		s.holdsGold = responded && !slices.ContainsFunc(s.asked.columns, func(c column) bool {
			return slices.ContainsFunc(c.values, func(v *value) bool { return !s.has(v) })
		})
		s.addRanges(s.addText(c.Question))
		s.numbers.sort()
		s.added = nil
		return s, d.key.bytes(len(s.byKey) + len(s.numbers.exact) + len(s.words)/4)
	})
	return s, d.asked(s.lexicon, c.Answer) // not the desk's lexicon, which may be a later copy
}

func (s *sources) has(v *value) bool {
	if v.number != nil {
		return s.numbers.find([]reading{{key: v.number.key, value: v.number.value, slack: math.Abs(v.number.value) * noise}}) != nil
	}
	return s.holds[v]
}

func (s *sources) addResponse(v any) {
	switch v := v.(type) {
	case []any:
		// Counting rows, or different rows, invents nothing.
		distinct := map[any]bool{}
		for _, item := range v {
			s.addResponse(item)
			distinct[rowKey(item)] = true
		}
		s.addInteger(len(v))
		s.addInteger(len(distinct))
	case *pyjson.Object:
		for key, item := range v.All() {
			s.addOnce(key)
			s.addResponse(item)
		}
	case nil:
		s.addInteger(0)
	default:
		s.addOnce(pyjson.Str(v))
	}
}

// rowKey tells rows apart. It stops at the first level below a row, or deep
// nesting would be written out once for each level.
func rowKey(row any) any {
	var cells []any
	switch row := row.(type) {
	case []any:
		cells = row
	case *pyjson.Object:
		for _, cell := range row.All() {
			cells = append(cells, cell)
		}
	default:
		return row
	}
	var key strings.Builder
	for _, cell := range cells {
		switch cell.(type) {
		case []any, *pyjson.Object:
		default:
			key.WriteString(pyjson.Str(cell) + "\x00")
		}
	}
	return key.String()
}

func (s *sources) addOnce(text string) {
	if !s.added[text] {
		s.added[text] = true
		s.addText(text)
	}
}

func (s *sources) addText(text string) []token {
	text = normalize(text)
	tokens := tokenize(text)
	s.phrases.collect(tokens, s.holds)
	if v := s.byKey["symbol "+symbolKey(text)]; v != nil {
		s.holds[v] = true
	} else if s.hasSymbols {
		for from, to := range symbols(text) {
			s.holds[s.byKey["symbol "+symbolKey(text[from:to])]] = true
		}
	}
	for _, t := range tokens {
		s.words[stem(t.key)] = true
		if t.number != nil {
			for _, r := range t.number.readings() {
				s.addNumber(r)
			}
			continue
		}
		// The parts of a date, a time or a padded code may be given as numbers.
		for part := range strings.SplitSeq(t.key, ":") {
			if part != "" && digits(part) == len(part) {
				if n, err := strconv.Atoi(part); err == nil {
					s.addInteger(n)
				}
			}
		}
	}
	return tokens
}

// addRanges lets an answer go through "ids 1 to 10" one by one.
func (s *sources) addRanges(question []token) {
	budget := maxRange
	for i := 0; i+2 < len(question); i++ {
		from, word, to := question[i].number, question[i+1].key, question[i+2].number
		between := word == "and" && i > 0 && question[i-1].key == "between"
		if from == nil || to == nil || word != "to" && word != "through" && !between {
			continue
		}
		if span := to.value - from.value; span > 0 && span <= float64(budget) {
			budget -= int(span)
			for n := range int(span) {
				s.addInteger(int(math.Ceil(from.value)) + n)
			}
		}
	}
}

func (s *sources) addInteger(n int) {
	s.addNumber(reading{key: strconv.Itoa(n), value: float64(n)})
}

// addNumber adds a number and its size, since a difference of -39 is "39 fewer".
func (s *sources) addNumber(r reading) {
	if r.key == "" {
		r.key = strconv.FormatFloat(r.value, 'f', -1, 64)
	}
	if s.numbers.exact[r.key] == nil {
		v := s.goldNumbers.exact[r.key] // most are gold's
		if v == nil {
			v = &value{number: new(r)}
		}
		s.numbers.add(v, true)
	}
	if r.value < 0 {
		s.addNumber(reading{key: r.key[1:], value: -r.value})
	}
}
