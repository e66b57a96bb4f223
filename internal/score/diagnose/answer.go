package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// wrongAnswer explains an episode that missed no step.
func (t *trace) wrongAnswer(verdict *vakrav1.Verdict) cause {
	if strings.TrimSpace(t.result.GetEnding().GetAnswer()) == "" {
		return because(ExtractionError, "the answer is blank")
	}
	// The rules come first, so that the kind depends on the judge as little as it can.
	if invented := score.Invented(t.result, verdict); invented != "" {
		return because(HallucinatedAnswer, "%s", brief(invented))
	}
	if reading := cmp.Or(verdict.GetComplete(), verdict.GetCorrect()); reading != nil && !reading.GetPass() {
		if name := t.inventedName(); name != "" {
			return because(HallucinatedAnswer, "the answer names %s, which is in neither the responses nor the question", show(name))
		}
		return because(ExtractionError, "%s", cmp.Or(brief(reading.GetExplanation()), "the judge found the answer wrong"))
	}
	if len(t.result.GetEvidence().GetReplayedCalls()) > 0 {
		return because(ExtractionError, "it had gold's results, but the checkout's evaluator replays only its last %d calls, without the handles made before", score.Window)
	}
	if !t.result.GetEvidence().GetExactMatch() && len(t.calls) >= score.Window {
		return because(ExtractionError, "it had gold's results, but not among its last %d responses, which are all that count", score.Window)
	}
	return because(HallucinatedAnswer, "%s", cmp.Or(brief(verdict.GetGrounded().GetExplanation()), "the judge found the answer ungrounded"))
}

// inventedName returns a name in the answer that nothing the agent was shown holds, or "".
func (t *trace) inventedName() string {
	candidates := names(t.result.GetEnding().GetAnswer())
	if len(candidates) == 0 {
		return ""
	}
	shown := []string{t.result.GetQuery(), t.result.GetEvidence().GetHistory(), decoded(t.result.GetOpening())}
	for _, call := range t.calls {
		if !call.failed() {
			shown = append(shown, call.GetName(), decoded(call.Call))
		}
	}
	// Part of a word is enough, as a column's name is often run together.
	known := fold(strings.Join(shown, " "))
	for _, name := range candidates {
		if !strings.Contains(known, strings.TrimSuffix(strings.TrimSpace(fold(name)), "s")) {
			return name
		}
	}
	return ""
}

// proseWords show that a short answer is a sentence, and not a bare value.
var proseWords = strings.Fields("a an the and or of is are was were it i there no not none nothing yes true false null unknown empty found zero sorry")

// names returns words of an answer that look like part of a name: those with a
// capital within a sentence, or all of an answer that is a bare value. A long
// answer gives none, since its headings and asides have capitals too.
func names(answer string) (found []string) {
	const bareWords, maxWords, maxBytes, minLetters = 3, 40, 64 << 10, 3
	if len(answer) > maxBytes {
		return nil
	}
	all := words(answer)
	if len(all) > maxWords {
		return nil
	}
	bare := len(all) <= bareWords && !slices.ContainsFunc(all, func(word string) bool { return slices.Contains(proseWords, strings.ToLower(word)) })
	for sentence := range strings.FieldsFuncSeq(answer, func(r rune) bool { return strings.ContainsRune(".!?\n", r) }) {
		for i, word := range words(sentence) {
			first, _ := utf8.DecodeRuneInString(word)
			nameLike := bare && unicode.IsLetter(first) || i > 0 && unicode.IsUpper(first)
			if nameLike && utf8.RuneCountInString(word) >= minLetters && !slices.Contains(proseWords, strings.ToLower(word)) {
				found = append(found, word)
			}
		}
	}
	return found
}
