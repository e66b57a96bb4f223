// Package rules judges an answer with no model. It looks for values and does not
// understand sentences; docs/reference/scoring.md has its rules and limits. It does
// no I/O, and takes time about linear in the size of a case.
//
// Which question is put to it, and what follows from a finding, is package score's.
package rules

import (
	"fmt"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The rules read an answer of up to spareAnswerBytes, and answerPerGold more for each
// byte of gold. Reading one takes up to a hundred times its size in memory.
const (
	spareAnswerBytes = 512 << 10
	answerPerGold    = 4
)

// Blank is the explanation for an answer with nothing in it.
const Blank = "The answer is blank."

// Case is an answer, and what it is held against.
type Case struct {
	Question, Answer string
	Calls            []*vakrav1.Call
	// Gold is gold's answer as pyjson reads it, and GoldSource its text.
	Gold         any
	GoldSource   string
	GoldDeclines bool
}

// Unread says why an answer fails without being read, or returns "".
func (c Case) Unread() string {
	if strings.TrimSpace(c.Answer) == "" {
		return Blank
	}
	if most := spareAnswerBytes + answerPerGold*len(c.GoldSource); len(c.Answer) > most {
		return fmt.Sprintf("The answer takes %d bytes, and the limit is %d: %d KiB, and %d times gold's size.", len(c.Answer), most, spareAnswerBytes>>10, answerPerGold)
	}
	return ""
}

func pass(explanation string) *vakrav1.Finding {
	return &vakrav1.Finding{Pass: true, Explanation: explanation}
}

func fail(explanation string) *vakrav1.Finding { return &vakrav1.Finding{Explanation: explanation} }
