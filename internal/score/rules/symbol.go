package rules

import (
	"strings"
	"unicode"
)

const (
	quotes  = "\"'`"
	openers = quotes + "*([{:|"
	closers = quotes + "*)]}:|.!?"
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

// symbols returns the keys of the symbols that a normalized text gives as
// values: quoted, or standing free. Bullets, headings, hyphens, signs and the
// dashes and operators between words are punctuation.
func symbols(text string) map[string]bool {
	found := map[string]bool{}
	quotedSymbols(text, found)
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		for i, field := range fields {
			if !isPunctuation(fields, i) {
				freeSymbols(field, found)
			}
		}
	}
	delete(found, "")
	return found
}

func quotedSymbols(text string, found map[string]bool) {
	open := -1
	for i, r := range text {
		switch {
		case isAlnum(r):
			open = -1
		case strings.ContainsRune(quotes, r):
			if open >= 0 && text[open] == text[i] && !isAlnum(lastRune(text[:open])) && !isAlnum(firstRune(text[i+1:])) {
				found[symbolKey(text[open:i])] = true
			}
			open = i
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

// freeSymbols reads a field such as `(+),` or `label:-`.
func freeSymbols(field string, found map[string]bool) {
	for part := range strings.FieldsFuncSeq(field, func(r rune) bool { return r == ',' || r == ';' }) {
		tail := part[len(strings.TrimRightFunc(part, func(r rune) bool { return !isAlnum(r) })):]
		opened := strings.TrimLeft(tail, openers)
		if len(tail) == len(part) || len(opened) < len(tail) {
			found[symbolKey(strings.TrimRight(opened, closers))] = true
		}
	}
}
