package agent

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/internal/text/bm25"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// mention is something in a question that could be an argument.
type mention struct {
	text    string
	numeric bool
	nearby  []string // terms of the words around it
}

const properName = `\p{Lu}[\pL\pN_-]*(?:['’]\p{Lu}\pL*)?`

// The groups are: quoted text (three kinds), a date or time, a number, and
// capitalised words or a code. Go's \b knows only ASCII, hence the first class.
var mentionPattern = regexp.MustCompile(`(?:^|[^\pL\pN_])(?:"([^"]+)"|“([^”]+)”|'([^']+)'\B` +
	`|(\d+(?:[-/:]\d+)+)|(-?\d+(?:,\d{3})*(?:\.\d+)?)\b` +
	`|(` + properName + `(?:(?: of| the| and| &)* ` + properName + `)*))`)

const (
	numberGroup = 5
	nameGroup   = 6
)

func mentions(question string) []mention {
	var found []mention
	for _, at := range mentionPattern.FindAllStringSubmatchIndex(question, -1) {
		group := 1
		for at[2*group] < 0 {
			group++
		}
		start, end := at[2*group], at[2*group+1]
		before := strings.TrimSpace(question[:start])
		m := mention{text: question[start:end], numeric: group == numberGroup}
		switch {
		case m.numeric:
			m.text = strings.ReplaceAll(m.text, ",", "")
		case group == nameGroup && (before == "" || strings.ContainsAny(before[len(before)-1:], ".?!")):
			// A sentence's first word has its capital anyway, so the name starts at the next one.
			_, m.text, _ = strings.Cut(m.text, " ")
			m.text = strings.TrimLeftFunc(m.text, func(r rune) bool { return !unicode.IsUpper(r) })
		}
		if m.text == "" || group == nameGroup && slices.Contains([]string{"I", "ID", "IDs"}, m.text) {
			continue
		}
		words, after := strings.Fields(before), strings.Fields(question[end:])
		m.nearby = bm25.Terms(strings.Join(slices.Concat(words[max(0, len(words)-3):], after[:min(1, len(after))]), " "))
		found = append(found, m)
	}
	return found
}

// fill gives each required parameter the mention that suits it best, the earlier
// among equals. It reports false if one gets none.
func fill(wanted []parameter, values []mention) (*pyjson.Object, bool) {
	args, left := &pyjson.Object{}, slices.Clone(values)
	for _, p := range wanted {
		if !p.required {
			continue
		}
		best, bestFit := -1, 0
		for i, m := range left {
			if fit := m.fit(p); fit > bestFit {
				best, bestFit = i, fit
			}
		}
		if best < 0 {
			return nil, false
		}
		args.Set(p.name, left[best].text) // the tools turn text into numbers
		left = slices.Delete(left, best, best+1)
	}
	return args, true
}

var yearPattern = regexp.MustCompile(`^(18|19|20)\d\d$`)

// fit is 0 if the mention cannot be the parameter's value.
func (m mention) fit(p parameter) int {
	wantsNumber, wantsYear := p.kind == "integer" || p.kind == "number", strings.Contains(p.name, "year")
	if wantsNumber && !m.numeric {
		return 0
	}
	fit := 1
	if (wantsNumber || wantsYear) == m.numeric {
		fit += 2
	}
	if wantsYear == yearPattern.MatchString(m.text) {
		fit += 2
	}
	for _, term := range bm25.Terms(p.name) {
		if slices.Contains(m.nearby, term) {
			fit++
		}
	}
	return fit
}
