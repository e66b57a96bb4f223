// Package rules judges an answer with no model. It finds what the answer claims, and
// compares that with gold as a table. docs/reference/scoring.md has its rules and limits.
// It does no I/O, and takes time about linear in the size of a case.
//
// An answer goes through these steps, each with its own files:
//
//  1. Words: normalize, token, figure, number, date and symbol.
//  2. The values that it names: lexicon, codes and mention; stranger for those that no response holds.
//  3. How it says them: outline for its clauses and lines, stance for what is denied or an aside.
//  4. Its claim: claim, and list for what stands on a level with gold.
//  5. Which calls led to it: path.
//  6. The findings: right, with table and rows; and grounded.
//
// It knows English cue words and no grammar. Which question is put to it, and what
// follows from a finding, is package score's.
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
	// ToolNotes is what the descriptions of gold's tools say.
	ToolNotes string
	// Gold is gold's answer as pyjson reads it, and GoldSource its text.
	Gold         any
	GoldSource   string
	GoldDeclines bool
	// Verbatim says that the answer is gold's own, to the letter.
	Verbatim bool
	// Desk lets the findings on one answer share their work. It may be nil.
	Desk *Desk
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
