package rules

import (
	"iter"
	"strings"
	"unicode"
)

const (
	quotes  = "\"'`"
	openers = quotes + "*([{:|$"
	closers = quotes + "*)]}:|.!?$"
)

// symbolLeads are words after which a bare "-" is a value and not a dash.
var symbolLeads = wordSet("is are was were as and or label labeled labelled type symbol sign")

// symbolKey is how a value without letters or digits, such as "+", is looked
// up. It is empty for any other value. The text must be normalized.
func symbolKey(text string) string {
	if strings.ContainsFunc(text, isAlnum) {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(quotes, r) {
			return -1
		}
		return r
	}, text)
}

// symbols yields the places of the symbols that a normalized text gives as values:
// quoted, or standing free. Bullets, headings, hyphens, signs and the dashes and
// operators between words are punctuation. They come in order.
func symbols(text string) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		at := 0
		for line := range strings.Lines(text) {
			previous := ""
			for field := range strings.FieldsSeq(line) {
				at += strings.Index(text[at:], field)
				if _, line, _ = strings.Cut(line, field); !isPunctuation(previous, field, line) {
					start := at
					for part := range strings.SplitSeq(strings.ReplaceAll(field, ";", ","), ",") {
						if from, to := symbolIn(part); from < to && !yield(start+from, start+to) {
							return
						}
						start += len(part) + 1
					}
				}
				at, previous = at+len(field), field
			}
		}
	}
}

// isPunctuation reports whether a field opens the rest of its line, or joins that to the previous field.
func isPunctuation(previous, field, rest string) bool {
	if strings.Trim(field, "-+=#>/&—•") != "" {
		return false
	}
	var next string
	for next = range strings.FieldsSeq(rest) {
		break
	}
	if next == "" || next[0] == '(' {
		return false
	}
	lead := strings.ToLower(strings.TrimRight(previous, "*"))
	return previous == "" || !symbolLeads[lead] && !strings.ContainsRune(":|,", lastRune(lead)) && next != "and" && next != "or" && next != "|"
}

// symbolIn finds the symbol in a field such as `(+)`, `"*".` or `label:-`.
func symbolIn(field string) (from, to int) {
	tail := field[len(strings.TrimRightFunc(field, func(r rune) bool { return !isAlnum(r) })):]
	if open := strings.IndexAny(tail, quotes); open >= 0 {
		if n := strings.IndexByte(tail[open+1:], tail[open]); n > 0 {
			from = len(field) - len(tail) + open + 1
			return from, from + n
		}
	}
	opened := strings.TrimLeft(tail, openers)
	if len(tail) < len(field) && len(opened) == len(tail) {
		return 0, 0
	}
	from = len(field) - len(opened)
	return from, from + len(strings.TrimRight(opened, closers))
}
