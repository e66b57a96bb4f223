package rules

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

var (
	// jsonEscapes are what an answer shows when it copies from a response's text.
	jsonEscapes  = regexp.MustCompile(`(?:\\u[0-9a-fA-F]{4})+`)
	superscripts = regexp.MustCompile(`10[⁻⁰¹²³⁴-⁹]+`)
	// groupSpace is a space that keeps a number's groups together, Unicode's or LaTeX's.
	groupSpace = regexp.MustCompile(`(?:[\x{a0}\x{2007}-\x{200a}\x{202f}]|\\[,;: ]|\{\\?,\}|,\\!)(\d{3})\b`)
	latex      = strings.NewReplacer(`\boxed`, " boxed ", `\fbox`, " boxed ", `\textbf`, "", `\text`, "", `\mathrm`, "", `\mathbf`, "",
		`\approx`, "=", `\cdot`, "×", `\dfrac`, " frac", `\frac`, " frac", `\,`, " ", `\;`, " ", `\(`, " ", `\)`, " ", `{.}`, ".", `\`, "")
)

// normalize gives each character one spelling: no accents, escapes, typographic
// quotes and dashes, or wide and joined forms. It keeps case, which tells the
// grade "A" from the article.
func normalize(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf || r == '\\' || r == '{' }) {
		return s
	}
	s = jsonEscapes.ReplaceAllStringFunc(s, func(escapes string) string {
		decoded, _ := pyjson.Parse(`"` + escapes + `"`) // the pattern admits only valid JSON
		return pyjson.Str(decoded)
	})
	s = latex.Replace(groupDigits(s))
	s = superscripts.ReplaceAllStringFunc(s, func(power string) string { return "10^" + power[len("10"):] })
	return strings.Map(plainRune, norm.NFKD.String(strings.Map(plainRune, s)))
}

// groupDigits turns the spaces that group digits into commas.
func groupDigits(s string) string {
	var out strings.Builder
	done := 0
	for _, m := range groupSpace.FindAllStringSubmatchIndex(s, -1) {
		if unicode.IsDigit(lastRune(s[:m[0]])) {
			out.WriteString(s[done:m[0]] + ",")
			done = m[2]
		}
	}
	return out.String() + s[done:]
}

func plainRune(r rune) rune {
	switch {
	case r == '\\': // from a wide form, after the escapes have gone
		return -1
	case r < utf8.RuneSelf:
		return r
	// Only the accents of European scripts go. In others, marks are letters.
	case '\u0300' <= r && r <= '\u036f', unicode.Is(unicode.Cf, r), strings.ContainsRune("™®©", r):
		return -1
	case strings.ContainsRune("‐‑‒–−", r):
		return '-'
	case strings.ContainsRune("‘’´ʼ", r):
		return '\''
	case strings.ContainsRune("“”„", r):
		return '"'
	}
	return r
}

func isAlnum(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}

// wordSet splits a list of words at its spaces.
func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
