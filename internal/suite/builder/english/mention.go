package english

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// Span is a part of a text, in bytes.
type Span struct{ Start, End int }

// Overlaps reports whether two spans share a byte.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Text writes a cell as a sentence would, with no quotes.
func Text(value any) string {
	if f, ok := value.(float64); ok {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return pyjson.Str(value)
}

// Quote writes a cell so that a reader sees where it ends.
func Quote(value any) string {
	if text, ok := value.(string); ok {
		return `"` + text + `"`
	}
	return Text(value)
}

// Mentions finds where a text states a value: whole, and in any letter case. One or
// two letters or a symbol could be a word or punctuation, and count only in quotes.
func Mentions(text string, value any) []Span {
	wanted := Text(value)
	if strings.TrimSpace(wanted) == "" || !utf8.ValidString(wanted) {
		return nil
	}
	short := utf8.RuneCountInString(wanted) <= 2 && strings.ContainsFunc(wanted, func(r rune) bool { return !unicode.IsDigit(r) && r < 0x2E80 })
	var spans []Span
	for _, match := range regexp.MustCompile("(?i)"+regexp.QuoteMeta(wanted)).FindAllStringIndex(text, -1) {
		if span := (Span{match[0], match[1]}); Whole(text, span) && (!short || Quoted(text, span) != span) {
			spans = append(spans, span)
		}
	}
	return spans
}

// Whole reports whether a span is no part of a longer word or number.
func Whole(text string, s Span) bool {
	first, _ := utf8.DecodeRuneInString(text[s.Start:])
	last, _ := utf8.DecodeLastRuneInString(text[:s.End])
	before, size := utf8.DecodeLastRuneInString(text[:s.Start])
	earlier, _ := utf8.DecodeLastRuneInString(text[:s.Start-size])
	after, size := utf8.DecodeRuneInString(text[s.End:])
	later, _ := utf8.DecodeRuneInString(text[s.End+size:])
	return !continues(first, before, earlier) && !continues(last, after, later)
}

// continues reports whether a word or number goes on from edge, through next, to beyond.
func continues(edge, next, beyond rune) bool {
	inWord := func(r rune) bool { return (isAlnum(r) || r == '_') && r < 0x2E80 } // East Asian scripts have no spaces
	return inWord(edge) && inWord(next) || unicode.IsDigit(edge) && strings.ContainsRune(".,/-:", next) && unicode.IsDigit(beyond)
}

// Quoted widens a span to the quotes around it, if there are any.
func Quoted(text string, s Span) Span {
	const quotes = "\"'`“”‘’"
	before, left := utf8.DecodeLastRuneInString(text[:s.Start])
	after, right := utf8.DecodeRuneInString(text[s.End:])
	if strings.ContainsRune(quotes, before) && strings.ContainsRune(quotes, after) {
		return Span{s.Start - left, s.End + right}
	}
	return s
}

// States reports whether a text mentions a value. A small number may be a word.
func States(text string, value any) bool {
	words := strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
	if n, ok := value.(int64); ok && n >= 0 && n < int64(len(words)) && len(Mentions(text, words[n])) > 0 {
		return true
	}
	return len(Mentions(text, value)) > 0
}

// Betrays reports whether a value could be read off a text, even from inside a longer
// word, as a molecule's id can from its atom's.
func Betrays(text string, value any) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(Text(value)))
}

// MaxValue is the length of the longest text that is a value and not prose.
const MaxValue = 80

// Tellable reports whether a value can stand in a question, and is not a stand-in for none.
func Tellable(value any) bool {
	text, ok := value.(string)
	if !ok {
		return value != nil && Text(value) != "0"
	}
	return text == strings.TrimSpace(text) && len(text) <= MaxValue && !strings.HasPrefix(strings.ToLower(text), "no ") &&
		strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r == '"' || !unicode.IsPrint(r) }) &&
		!slices.Contains([]string{"n/a", "na", "none", "null", "nan", "unknown", "other", "0"}, strings.ToLower(text))
}
