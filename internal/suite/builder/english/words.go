// Package english turns a database's names into words, and finds values in
// sentences. It knows spelling and plurals, and nothing of meaning.
package english

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var symbols = strings.NewReplacer("%", " percent ", "#", " number ", "&", " and ", "'", "")

// Words spells an identifier in lower-case words: "CustomerID" is "customer id".
// One with no letter or digit stays as it is.
func Words(identifier string) string {
	var words []string
	for part := range strings.FieldsFuncSeq(symbols.Replace(identifier), func(r rune) bool { return !isAlnum(r) }) {
		runes, start := []rune(part), 0
		for i := 1; i <= len(runes); i++ {
			if i == len(runes) || startsWord(runes, i) {
				words, start = append(words, strings.ToLower(string(runes[start:i]))), i
			}
		}
	}
	if len(words) == 0 {
		return identifier
	}
	if len(words) > 1 && words[0] == "the" { // the templates bring their own
		words = words[1:]
	}
	return strings.Join(words, " ")
}

func startsWord(runes []rune, i int) bool {
	before, here := runes[i-1], runes[i]
	switch {
	case unicode.IsLower(before):
		return unicode.IsUpper(here) || unicode.IsDigit(here) && i > 1
	case unicode.IsUpper(before) && unicode.IsUpper(here): // the C of "CDSCode", and not the D of "IDs"
		rest := string(runes[i+1:])
		return rest != "" && rest != "s" && unicode.IsLower(runes[i+1])
	}
	return false
}

func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// Qualify puts an owner before a name without repeating a word: "eye colour" and
// "colour name" give "eye colour name".
func Qualify(owner, name string) string {
	if strings.Contains(" "+name+" ", " "+owner+" ") {
		return name
	}
	first, second := strings.Fields(owner), strings.Fields(name)
	for shared := min(len(first), len(second)); shared > 0; shared-- {
		if slices.Equal(first[len(first)-shared:], second[:shared]) {
			return strings.Join(append(first, second[shared:]...), " ")
		}
	}
	return owner + " " + name
}

// List joins items as "a, b and c".
func List(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

// Sentence gives text a capital and, unless it has an end mark, a full stop.
func Sentence(text string) string {
	runes := []rune(strings.TrimSpace(text))
	if len(runes) == 0 {
		return ""
	}
	runes[0] = unicode.ToUpper(runes[0])
	return Close(string(runes))
}

// Close gives text a full stop, unless it has an end mark.
func Close(text string) string {
	if end := strings.TrimSuffix(text, "”"); end == "" || strings.ContainsAny(end[len(end)-1:], ".?!") {
		return text
	}
	return text + "."
}

// Slug makes an ASCII identifier of at most limit bytes, cut between words. Words in
// other scripts are left out, and if that leaves nothing the slug is fallback.
func Slug(words, fallback string, limit int) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(strings.ReplaceAll(words, "ß", "ss")))
	parts := strings.FieldsFunc(unaccented, func(r rune) bool { return r > unicode.MaxASCII || !isAlnum(r) })
	if len(parts) == 0 || unicode.IsDigit(rune(parts[0][0])) {
		parts = append([]string{fallback}, parts...)
	}
	slug := strings.Join(parts, "_")
	for len(slug) > limit && len(parts) > 1 || len(parts) > 1 && slices.Contains(loose, parts[len(parts)-1]) && len(words) > limit {
		parts = parts[:len(parts)-1]
		slug = strings.Join(parts, "_")
	}
	return slug[:min(len(slug), limit)]
}

// loose words cannot end a name that was cut.
var loose = []string{"and", "by", "in", "of", "with", "per", "min", "max"}

// Names hands out identifiers, each once.
type Names map[string]bool

// Take returns the first of the choices that is free, or else the first with a number.
func (n Names) Take(choices ...string) string {
	for i := 0; ; i++ {
		name := choices[0] + "_" + strconv.Itoa(i-len(choices)+2)
		if i < len(choices) {
			name = choices[i]
		}
		if !n[name] {
			n[name] = true
			return name
		}
	}
}
