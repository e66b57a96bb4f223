package export

import (
	"regexp"
	"strings"
	"unicode"
)

// Outside text goes in code spans, and is not escaped with backslashes: on GitHub
// those do not stop @name from notifying someone, or #1 from linking.

var (
	// plainWord has nothing that Markdown or GitHub would act on.
	plainWord = regexp.MustCompile(`^[("]?\$?[\pL\pN%?'-]+([,./][\pL\pN%'-]+)*[)"]?[.,;:]?$`)
	// listMark would start a list or a rule at the head of a line.
	listMark = regexp.MustCompile(`^(-+|\d+[.)])$`)

	// inTable keeps a cell in one piece. Parsers differ on a backslash before an
	// escaped bar, so the two are parted.
	inTable = strings.NewReplacer(`\|`, `\ \|`, `|`, `\|`)
)

// words drops line breaks, and the characters that hide or reorder text.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
}

// code shows text as it is, on one line.
func code(text string) string {
	text = strings.Join(words(text), " ")
	if text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// prose shows a sentence of ours that may quote a name or a provider's error.
func prose(text string) string {
	parts := words(text)
	for i, word := range parts {
		if !plainWord.MatchString(word) || strings.Contains(strings.ToLower(word), "www.") || i == 0 && len(parts) > 1 && listMark.MatchString(word) {
			parts[i] = code(word)
		} else {
			parts[i] = strings.ReplaceAll(word, "$", `\$`) // two would enclose a formula
		}
	}
	return strings.Join(parts, " ")
}
