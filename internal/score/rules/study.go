package rules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/memo"
)

// Most of the rules judge's work is to index gold and the responses, which are the same
// for every agent that took the same path. That work is remembered. An answer's lasts only as long as its [Desk].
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

func keyOf(c Case) studyKey {
	var calls strings.Builder
	var last string
	for _, call := range c.Calls {
		calls.WriteString(last)
		fmt.Fprintf(&calls, "%d %t %d %d:", call.GetOutcome(), call.GetRetriever(), len(call.GetArguments()), len(call.GetResponse()))
		calls.WriteString(call.GetArguments())
		last = call.GetResponse()
	}
	return studyKey{c.GoldSource, c.Question, c.ToolNotes, calls.String(), last}
}

// bytes is about what a study with so many values takes.
func (k studyKey) bytes(values int) int {
	return studyBytes + len(k.gold) + len(k.question) + len(k.calls) + len(k.last) + values*valueBytes
}

// Desk holds the work on the latest case, however large, for the next finding on it. The
// zero value is empty. It is not safe for concurrent use.
type Desk struct {
	key     studyKey
	lexicon *lexicon
	answer  string
	claim   *claim
}

// open returns a desk with the case's lexicon on it.
func (c Case) open() *Desk {
	d, key := cmp.Or(c.Desk, new(Desk)), keyOf(c)
	if d.lexicon == nil || d.key != key {
		*d = Desk{key: key}
		d.lexicon = lexicons.Value(key, func() (*lexicon, int) {
			l := newLexicon(c)
			return l, key.bytes(len(l.byKey))
		})
	}
	return d
}

// asked returns what an answer claims of the columns that the question asks for.
func (d *Desk) asked(l *lexicon, answer string) *claim {
	if d.claim == nil || d.claim.lexicon != l || d.answer != answer {
		d.answer, d.claim = answer, l.claimOf(answer, l.asked, false)
	}
	return d.claim
}
