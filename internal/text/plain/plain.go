// Package plain makes text from a provider or a user fit to print.
package plain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line puts text on one line, with single spaces. A control character could move a
// terminal's cursor and overwrite a score, so it counts as a space.
func Line(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Width takes every character but a combining accent as one column, which East
// Asian ones are not.
func Width(text string) (columns int) {
	for _, r := range text {
		if !unicode.Is(unicode.Mn, r) {
			columns++
		}
	}
	return columns
}

// Brief is [Line], cut to limit columns with "...".
func Brief(text string, limit int) string {
	if text = Line(text); Width(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-3]) + "..."
}

// Count is n of a noun whose plural adds an s. The digits are not grouped.
func Count[N int | int32 | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Head returns at most n bytes of text, and never half a character.
func Head(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// Excerpt is [Head] for people: it shows that something is missing.
func Excerpt(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return Head(text, n) + "…"
}

// Some lists the first few names, and says how many more there are.
func Some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
