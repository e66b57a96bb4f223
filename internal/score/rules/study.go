package rules

import (
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/memo"
)

// Most of the rules judge's work is to index gold and the responses, which are the same
// for every agent that took the same path. That work is remembered; no answer's is.
const (
	// leastStudied is the size in bytes below which a case is quicker to index again.
	leastStudied = 512
	// valueBytes is about what a value takes in a lexicon, and a number among the sources.
	valueBytes = 400
)

var (
	lexicons   = memo.New[studyKey, *lexicon](96 << 20)
	allSources = memo.New[studyKey, *sources](96 << 20)
)

type studyKey struct{ gold, question, notes, calls string }

// study returns what work makes of a case's gold, question and responses.
func study[T any](known *memo.Memo[studyKey, T], c Case, work func() (T, int)) T {
	size := len(c.GoldSource)
	for _, call := range c.Calls {
		size += len(call.GetResponse())
	}
	if size < leastStudied {
		made, _ := work()
		return made
	}
	var calls strings.Builder
	for _, call := range c.Calls {
		fmt.Fprintf(&calls, "%d %t %q %d:", call.GetOutcome(), call.GetRetriever(), call.GetArguments(), len(call.GetResponse()))
		calls.WriteString(call.GetResponse())
	}
	return known.Value(studyKey{c.GoldSource, c.Question, c.ToolNotes, calls.String()}, func() (T, int) {
		made, values := work()
		return made, size + values*valueBytes
	})
}
