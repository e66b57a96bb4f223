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
			fields := strings.Fields(line)
			for i, field := range fields {
				at += strings.Index(text[at:], field)
				if !isPunctuation(fields, i) {
					start := at
					for part := range strings.SplitSeq(strings.ReplaceAll(field, ";", ","), ",") {
						if from, to := symbolIn(part); from < to && !yield(start+from, start+to) {
							return
						}
						start += len(part) + 1
					}
				}
				at += len(field)
			}
		}
	}
}

// isPunctuation reports whether a line's field i opens or joins its neighbours.
func isPunctuation(fields []string, i int) bool {
	if i+1 == len(fields) || strings.Trim(fields[i], "-+=#>/&—•") != "" {
		return false
	}
	next := fields[i+1]
	if i == 0 {
		return next[0] != '('
	}
	previous := strings.ToLower(strings.TrimRight(fields[i-1], "*"))
	return !symbolLeads[previous] && !strings.ContainsRune(":|,", lastRune(previous)) &&
		next != "and" && next != "or" && next != "|" && next[0] != '('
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
