package rules

import (
	"regexp"
	"slices"
	"strings"
)

const (
	unable = `(?:can ?not|cant|could not|couldnt|unable to|not able to|wasnt able to|not possible to|impossible to|not allowed to|not permitted to|no way to)`
	// stanceBytes is how much of each end of an answer is read for its stance.
	stanceBytes = 600
)

// These match folded words with single spaces between them.
var (
	refusal = regexp.MustCompile(`\b(?:` + strings.Join([]string{
		unable + ` (?:\w+ ){0,2}(?:answer|answered|determine|determined|tell|say|help|assist|fulfil+)`,
		unable + ` (?:\w+ )?(?:provide|give|find|retrieve|access|obtain) (?:\w+ ){0,2}(?:answer|information)`,
		`(?:do not|dont) know`,
		`(?:do not|dont) have (?:access|(?:\w+ ){0,2}(?:information|tools?))`,
		`(?:not enough|insufficient) (?:information|data)`,
		`unanswerable`,
	}, "|") + `)\b`)

	nothing = regexp.MustCompile(`^(?:no|0|n a)$|\b(?:` + strings.Join([]string{
		`none|nothing|nobody|null|empty|zero|0 \w+|(?:is|are|was|were|has|have) 0|no \w+`,
		`(?:not|cannot|never|\w+nt) (?:\w+ ){0,4}any\w*`,
		`(?:not|isnt|arent|wasnt|werent|doesnt|dont) (?:be )?(?:found|available|recorded|listed|specified|known|exist)`,
		`is (?:unknown|missing|unavailable)`,
	}, "|") + `)\b`)
)

// Declines reports whether an answer says, in English and near its start or
// end, that it cannot be given. Finding that nothing qualifies is not declining.
func Declines(answer string) bool {
	return refusal.MatchString(stanceWords(answer))
}

// findsNothing reports whether an answer says, near its start or end, that there are none.
func findsNothing(answer string) bool {
	switch strings.Trim(answer, " \n`*.") {
	case "[]", "{}", "[[]]":
		return true
	}
	return nothing.MatchString(stanceWords(answer))
}

func stanceWords(answer string) string { return joinKeys(tokenize(normalize(ends(answer)))) }

func ends(answer string) string {
	if len(answer) > 2*stanceBytes {
		return answer[:stanceBytes] + " " + answer[len(answer)-stanceBytes:]
	}
	return answer
}

// joinKeys writes folded words. An underscore stands for the points of "0.5", so
// that no pattern takes it for 0.
func joinKeys(tokens []token) string {
	keys := make([]string, len(tokens))
	for i, t := range tokens {
		keys[i] = strings.ReplaceAll(t.key, ".", "_")
	}
	return strings.Join(keys, " ")
}

// guess returns the value that an answer puts forward although it has words of refusal, or "".
// Without this, one disclaimer after every answer would pass every unanswerable task. What a
// response holds may be told in a sentence, since that can be the part that was allowed.
func (l *lexicon) guess(answer string) string {
	p := l.read(ends(answer), false)
	outright := slices.ContainsFunc(p.refusals, func(r refusalAt) bool { return r.outright })
	for _, m := range p.mentions {
		if m.given || m.stance != claimed || p.isLabel(m) {
			continue
		}
		clause := p.clauseOf(m)
		sentence := slices.DeleteFunc(slices.Clone(p.tokens), func(t token) bool { return p.clauses[t.clause].sentence != clause.sentence })
		if slices.ContainsFunc(sentence, func(t token) bool { return !t.mentioned && (negators[t.key] || t.key == "no") }) || refusal.MatchString(joinKeys(sentence)) {
			continue
		}
		bare := !p.lines[clause.line].item && !slices.ContainsFunc(sentence, func(t token) bool { return !t.mentioned })
		opens, closes := clause.sentence == 1, m.to == len(p.tokens)
		unsourced := m.value == nil && clause.fit > 0 && copulas[p.previous(m.from)]
		if m.weight == declared || closes && bare && m.weight == bolded || opens && !outright && (bare && m.weight == ordinary || unsourced) {
			return p.show(m)
		}
	}
	return ""
}
