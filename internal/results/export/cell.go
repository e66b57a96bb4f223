package export

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// maxCell is Excel's limit, in UTF-16 units. The rest of a longer cell spills into new rows.
	maxCell = 32767
	cutMark = " [cut]"

	// The full-width forms start a formula too in some East Asian locales.
	equalSigns   = "=＝"
	formulaSigns = equalSigns + "+-@＋－＠"
	// breaks end a cell in a spreadsheet that is set to semicolons or tabs. It then
	// overlooks our quotes, so it also ends a row at a line break within them.
	breaks = ";\t\n"
)

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// cell makes text from a model or a database inert in a spreadsheet, and reports
// whether it had to be cut.
func cell(text string) (_ string, cut bool) {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return utf8.RuneError
		}
		return r
	}, lineBreaks.Replace(text))
	return fit(defuse(text))
}

// defuse puts an apostrophe before what could be taken for a formula.
func defuse(text string) string {
	var out strings.Builder
	if strings.HasPrefix(text, "\t") || startsWith(text, formulaSigns) {
		out.WriteByte('\'')
	}
	for {
		i := strings.IndexAny(text, breaks)
		if i < 0 {
			return out.String() + text
		}
		out.WriteString(text[:i+1])
		text = text[i+1:]
		part := text
		if end := strings.IndexAny(text, breaks); end >= 0 {
			part = text[:end]
		}
		// An answer's list items are spared: without a function, a DDE call or a
		// link to another sheet, a formula can do nothing.
		if startsWith(part, equalSigns) || startsWith(part, formulaSigns) && strings.ContainsAny(part, "(|!") {
			out.WriteByte('\'')
		}
	}
}

// startsWith looks past what a spreadsheet may trim.
func startsWith(text, signs string) bool {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return r == '"' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune(signs, first)
}

func fit(text string) (_ string, cut bool) {
	units, end := 0, 0
	for i, r := range text {
		if units <= maxCell-len(cutMark) {
			end = i
		}
		if units += utf16.RuneLen(r); r == '\n' {
			units++ // it is written as CR LF
		}
		if units > maxCell {
			return text[:end] + cutMark, true
		}
	}
	return text, false
}
