package rules

import (
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/memo"
)

// Most of the rules judge's work is to index gold and the responses, which are the same
// for every agent that took the same path. That work is remembered; no answer's is.
const (
	// studyBytes is about what the least of cases takes, with its question.
	studyBytes = 6 << 10
	// valueBytes is about what a value takes in a lexicon, and a number among the sources.
	valueBytes = 400
)

var (
	lexicons   = memo.New[studyKey, *lexicon](96 << 20)
	allSources = memo.New[studyKey, *sources](96 << 20)
)

// studyKey has the last response apart from the calls, so that a long one is not copied.
type studyKey struct{ gold, question, notes, calls, last string }

// study returns what work makes of a case's gold, question and responses.
func study[T any](known *memo.Memo[studyKey, T], c Case, work func() (T, int)) T {
	size := len(c.GoldSource) + len(c.Question)
	for _, call := range c.Calls {
		size += len(call.GetArguments()) + len(call.GetResponse())
	}
	var calls strings.Builder
	var last string
	for _, call := range c.Calls {
		calls.WriteString(last)
		fmt.Fprintf(&calls, "%d %t %d %d:", call.GetOutcome(), call.GetRetriever(), len(call.GetArguments()), len(call.GetResponse()))
		calls.WriteString(call.GetArguments())
		last = call.GetResponse()
	}
	return known.Value(studyKey{c.GoldSource, c.Question, c.ToolNotes, calls.String(), last}, func() (T, int) {
		made, values := work()
		return made, studyBytes + size + values*valueBytes
	})
}
