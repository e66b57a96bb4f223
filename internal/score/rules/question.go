package rules

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// question is what the rules make of a question's words.
type question struct {
	// text is its folded words, with "." and "," for its punctuation.
	text string
	// words has its words, stems those of all but its names, and pairs each two that follow each other.
	words, stems map[string]bool
	pairs        map[[2]string]bool
	// topics weighs the stems that say what it asks. The thing asked for weighs most.
	topics map[string]int
	// options has the words around an "or" or after a "between", which may be what it offers to choose from.
	options map[string]bool
	// predicate is the stem that a yes-or-no question asks about, or "".
	predicate string
	// label is the stem that comes before "label" or "flag", or "".
	label string

	negative, percentage, ratio, difference, year bool
}

const (
	askWords    = `what|which|who|whose|how|when|where|list|give|name|state|show|provide|indicate|identify|calculate|compute|find|tell|rank`
	focusWeight = 3
)

// These match a question's text.
var (
	asksYesOrNo = regexp.MustCompile(`(?:(?:^|[.,] )(?:is|are|was|were|do|does|did|has|have)|and (?:is|are|was|were|do|does|did|has|have) (?:it|the|he|she|they|this|that)|whether|(?:me|state|indicate|check|determine|identify|say|and) if) (.*?)(?: or not| or non| than | and (?:` + askWords + `) | [.,]|$)`)
	negates     = regexp.MustCompile(`\b(?:not|no [a-z]\w*|non|never|without|neither|cannot|(?:do|does|did|is|are|was|were|has|have|ca)nt)\b`)
	asksLabel   = regexp.MustCompile(`(\w+) (?:label|flag)s?\b`)
	asksPercent = regexp.MustCompile(`\bper ?cent`)
	asksRatio   = regexp.MustCompile(`\b(?:ratio|fraction|proportion|probability)\b`)
	asksGap     = regexp.MustCompile(`\b(?:difference|how (?:many|much) (?:\w+ ){0,3}(?:more|fewer|less|higher|lower))\b`)
	asksYear    = regexp.MustCompile(`\b(?:when|years?)\b`)
	asksOrder   = regexp.MustCompile(`\b(?:rank(?:ed|ing)?|sort(?:ed)? .*by|sorted|ordered by|order (?:them|by)|in (?:the )?order of|ascending|descending|increasing order|decreasing order|alphabetical(?:ly)?|chronological(?:ly)?|from (?:the )?(?:most|least|\w+est) (?:\w+ )?to|(?:starting|beginning) (?:with|from) the (?:most|least|\w+est)|\w+est first)\b`)
	asksTop     = regexp.MustCompile(`\btop\b|\b(?:\d+|two|three|four|five|six|seven|eight|nine|ten) (?:\w+ ){0,4}(?:most|least|\w+est)\b`)

	// offers has how many words before and after one may be a choice.
	offers      = map[string][2]int{"or": {3, 3}, "between": {0, 7}}
	askingWords = wordSet(strings.ReplaceAll(askWords, "|", " ") + " please down out many much names id ids full")
)

func readQuestion(text string) *question {
	q := &question{words: map[string]bool{}, stems: map[string]bool{}, pairs: map[[2]string]bool{}, topics: map[string]int{}, options: map[string]bool{}}
	tokens := tokenize(normalize(text))
	var folded []string
	focus := false // the next topic is the thing asked for
	for i, t := range tokens {
		opens := i == 0 || endsSentence(tokens[i-1], t.gap)
		switch {
		case i > 0 && opens:
			folded = append(folded, ".")
		case strings.Contains(t.gap, ","):
			folded = append(folded, ",")
		}
		folded = append(folded, t.key)
		isName := !opens && hasCapital(t.text)
		q.words[t.key], q.stems[stem(t.key)] = true, !isName || q.stems[stem(t.key)]
		if t.number != nil && t.role == loose {
			q.words[t.number.whole] = true
		}
		if i > 0 {
			q.pairs[[2]string{tokens[i-1].key, t.key}] = true
		}
		if around, ok := offers[t.key]; ok {
			for _, near := range tokens[max(0, i-around[0]):min(len(tokens), i+around[1]+1)] {
				q.options[near.key] = true
			}
		}
		switch {
		case askingWords[t.key]:
			focus = focus || opens || strings.HasPrefix(t.key, "wh") && t.key != "who" && len(q.topics) == 0 || t.key == "many"
		case grammar[t.key], t.number != nil, isName:
		case focus:
			q.topics[stem(t.key)], focus = focusWeight, false
		default:
			q.topics[stem(t.key)] = max(1, q.topics[stem(t.key)])
		}
	}
	q.text = strings.Join(folded, " ")
	q.negative, q.year = negates.MatchString(q.text), asksYear.MatchString(q.text)
	q.percentage = asksPercent.MatchString(q.text) || strings.Contains(text, " %")
	q.ratio = !q.percentage && asksRatio.MatchString(q.text)
	q.difference = asksGap.MatchString(q.text)
	if m := asksYesOrNo.FindStringSubmatch(q.text); m != nil && !strings.HasPrefix(m[1], "you ") {
		for _, word := range slices.Backward(strings.Fields(m[1])) {
			if q.predicate = stem(word); q.topics[q.predicate] > 0 {
				break
			}
		}
	}
	if m := asksLabel.FindStringSubmatch(q.text); m != nil && q.topics[stem(m[1])] > 0 {
		q.label = stem(m[1])
	}
	return q
}

// says reports whether the question has a word, or a number however it is written.
func (q *question) says(t token) bool {
	return q.words[t.key] || t.number != nil && t.role == loose && q.words[t.number.whole]
}

// has reports whether the question has a word, in any of its forms.
func (q *question) has(t token) bool {
	return q.words[t.key] || q.words[t.key+"s"] || q.words[strings.TrimSuffix(t.key, "s")] || q.stems[stem(t.key)]
}

// stem is enough of a word to match "publisher" with "published". What has a digit stays whole.
func stem(word string) string {
	const letters = 6
	if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= 3 {
			word = rest
			break
		}
	}
	return word[:min(letters, len(word))]
}

func hasCapital(text string) bool { return strings.ContainsFunc(text, unicode.IsUpper) }

var headingWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// headingWords cuts up a key such as "first_name" or "BrandID".
func headingWords(key string) []string {
	return strings.Fields(strings.ToLower(strings.Join(headingWord.FindAllString(key, -1), " ")))
}
