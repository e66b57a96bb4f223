package rules

import (
	"slices"
	"strings"
)

// symbolMark stands in for a symbol while a text is cut up. normalize leaves none of it in a text.
const symbolMark = "ª"

// tokenize cuts up a normalized text, with a token for each of the lexicon's symbols.
func (l *lexicon) tokenize(text string) []token {
	if !l.hasSymbols {
		return tokenize(text)
	}
	var marked strings.Builder
	var found []*value
	done := 0
	for from, to := range symbols(text) {
		if v := l.byKey["symbol "+symbolKey(text[from:to])]; v != nil {
			marked.WriteString(text[done:from] + " " + symbolMark + " ")
			found, done = append(found, v), to
		}
	}
	tokens := tokenize(marked.String() + text[done:])
	for i, t := range tokens {
		if t.text == symbolMark && len(found) > 0 {
			tokens[i].key, tokens[i].text, tokens[i].role, found = found[0].key, found[0].text, symbol, found[1:]
		}
	}
	return tokens
}

// respell settles by gold what can be cut up in two ways: "9 500", "100,200",
// "student 11", and the plural "bottles".
func (l *lexicon) respell(tokens []token) []token {
	tokens = l.splitLists(tokens)
	out := tokens[:0]
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		if joined, n := l.joinGroups(tokens[i:]); n > 0 {
			t, i = joined, i+n-1
		} else if t.number == nil && !l.goldWords[t.key] && !grammar[t.key] {
			if next := tokens[min(i+1, len(tokens)-1)]; i+1 < len(tokens) && len(next.gap) <= 2 && strings.Trim(next.gap, " #-") == "" && !l.goldWords[next.key] && l.goldWords[t.key+next.key] {
				t.key, t.text, i = t.key+next.key, t.text+next.gap+next.text, i+1
			} else if one := strings.TrimSuffix(t.key, "s"); len(one) > 2 && l.goldWords[one] && l.byKey[" "+t.key] == nil {
				t.key = one
			}
		}
		out = append(out, t)
	}
	return out
}

// joinGroups reads the "9 500" that tokens begin with, if the lexicon has 9500. n is how many it takes, or 0.
func (l *lexicon) joinGroups(tokens []token) (joined token, n int) {
	const mostGroups = 6
	text := tokens[0].text
	if tokens[0].number == nil || len(text) > 3 {
		return token{}, 0
	}
	for n = 1; n < min(len(tokens), mostGroups) && (tokens[n].gap == " " || tokens[n].gap == "'") && digits(tokens[n].text) == 3; n++ {
		text += "," + tokens[n].text
	}
	if n == 1 {
		return token{}, 0
	}
	if joined = scanFigure(text, 0, 0); joined.text != text || joined.number == nil {
		return token{}, 0
	}
	joined.gap, joined.number.negative = tokens[0].gap, tokens[0].number.negative
	if readings := joined.number.readings(); l.goldNumbers.find(readings) == nil && l.otherNumbers.find(readings) == nil {
		return token{}, 0
	}
	return joined, n
}

// splitLists reads "100,200" as two numbers if gold has those and not 100200.
func (l *lexicon) splitLists(tokens []token) []token {
	maySplit := func(t token) bool {
		return t.number != nil && strings.Contains(t.text, ",") && l.goldNumbers.exact[t.key] == nil
	}
	if !slices.ContainsFunc(tokens, maySplit) {
		return tokens
	}
	out := make([]token, 0, len(tokens))
	for _, t := range tokens {
		if !maySplit(t) {
			out = append(out, t)
			continue
		}
		parts := tokenize(strings.ReplaceAll(t.text, ",", ", "))
		if parts[0].key == parts[1].key || slices.ContainsFunc(parts, func(part token) bool { return l.goldNumbers.exact[part.key] == nil }) {
			out = append(out, t)
			continue
		}
		parts[0].gap = t.gap
		out = append(out, parts...)
	}
	return out
}
