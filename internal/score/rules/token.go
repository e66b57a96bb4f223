package rules

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
)

// token is a whole word or number. Values and answers are cut up by the same
// rules and compared token by token, so "1" is never found in "1986".
type token struct {
	// key is the folded word, or the number without its formatting.
	key string
	// gap is the punctuation and space before the token, and text the token as written.
	gap, text string
	// number is set for figures, and for words that name one.
	number *number
	role   role
	// In an answer: whether it is part of a mention, and how and where it is said.
	mentioned bool
	stance    stance
	weight    weight
	clause    int32
}

// role is what a token does in its sentence.
type role uint8

const (
	// stated may be a value.
	stated role = iota
	// filler is grammar or a list's numbering: part of a longer value, or nothing.
	filler
	// loose may be a value, but claims nothing that needs a source: a number word, or
	// a table's row number.
	loose
	// datePart is a date's month or day.
	datePart
	// symbol is a value without letters or digits.
	symbol
)

var (
	// functionWords are also codes, grades and symbols of elements.
	functionWords = wordSet("a i am an as at be by do he if in is it me no of on or so to up us we all and any are can for not the was none other")
	// synonyms let "yes" answer a column of "true".
	synonyms = map[string]string{"true": "yes", "yep": "yes", "yeah": "yes", "false": "no", "nope": "no"}
	fold     = cases.Fold()
)

// tokenize cuts up a normalized text.
func tokenize(text string) []token {
	tokens := make([]token, 0, countRuns(text))
	end := 0 // of the last token
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		var t token
		switch {
		case opensFigure(text, at):
			if t = scanFigure(text, at, end); t.text == "" && r != '.' {
				t = scanWord(text[at:])
			}
		case isAlnum(r):
			t = scanWord(text[at:])
		}
		if t.text == "" {
			at += size
			continue
		}
		t.gap = text[end:at]
		at += len(t.text)
		end = at
		// An ampersand is "and" between words, and a value is found with or without it.
		if strings.Contains(t.gap, "&") && len(tokens) > 0 && !separates(t.gap) {
			tokens = append(tokens, token{key: "and", gap: " ", text: "&", role: filler})
		}
		tokens = append(tokens, t)
	}
	tokens = foldDates(tokens)
	readNumberWords(tokens)
	markFillers(tokens)
	markNumbering(tokens)
	return tokens
}

// countRuns is about how many tokens a text has. Growing a long list of them would
// take five times its size.
func countRuns(text string) (n int) {
	within := false
	for _, r := range text {
		if alnum := isAlnum(r); alnum && (!within || unspaced(r)) {
			n, within = n+1, true
		} else {
			within = alnum || within && r == '.'
		}
	}
	return n
}

// scanWord reads letters and digits with the apostrophes among them, and the sign that
// ends "C++" or "A-". An underscore parts "air_force", but not "TR001_1".
func scanWord(s string) token {
	if r, size := utf8.DecodeRuneInString(s); unspaced(r) {
		return token{key: s[:size], text: s[:size]}
	}
	n := 0
	for i, r := range s {
		if isAlnum(r) && !unspaced(r) {
			n = i + utf8.RuneLen(r)
		} else if r == '_' && unicode.IsLetter(lastRune(s[:i])) && unicode.IsLetter(firstRune(s[i+1:])) || r != '_' && (r != '\'' || i > n) {
			break
		}
	}
	if signs := len(s) - len(strings.TrimLeft(s[n:], "+#-")) - n; signs > 0 && n <= 2 &&
		unicode.IsLetter(lastRune(s[:n])) && !isAlnum(firstRune(s[n+signs:])) {
		n += signs
	}
	key := strings.ToLower(s[:n])
	if len(key) != utf8.RuneCountInString(key) {
		key = fold.String(key)
	}
	key = strings.ReplaceAll(strings.TrimSuffix(key, "'s"), "'", "")
	if synonym, ok := synonyms[key]; ok {
		key = synonym
	}
	return token{key: key, text: s[:n]}
}

// unspaced reports whether r belongs to a script without spaces between words,
// where each character has to count as one.
func unspaced(r rune) bool {
	return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// separates reports whether a gap parts the items of a list.
func separates(gap string) bool {
	return strings.ContainsAny(gap, ",;|\n")
}

// markFillers tells "a game" and "I found" from the values "a" and "I", which
// stand apart or in capitals.
func markFillers(tokens []token) {
	for i := 0; i+1 < len(tokens); i++ {
		t, next := &tokens[i], tokens[i+1]
		if !functionWords[t.key] || !functionWords[strings.ToLower(t.text)] {
			continue
		}
		runsOn := strings.HasPrefix(next.gap, " ") && !separates(next.gap) && !strings.Contains(next.gap, "(") &&
			next.key != "and" && next.key != "or"
		if runsOn && !capitalized(*t, i == 0) {
			t.role = filler
		}
	}
}

// capitalized reports whether a word has capitals that grammar does not explain.
func capitalized(t token, first bool) bool {
	if t.text == "I" || t.text == strings.ToLower(t.text) {
		return false
	}
	opensSentence := first || strings.ContainsAny(t.gap, ".!?\n")
	marked := strings.ContainsAny(t.gap, "*-•") // as an item, or in bold
	return !opensSentence || len(t.text) > 1 && (marked || t.text == strings.ToUpper(t.text))
}

// markNumbering finds the "1." and "2)" of lists and the row numbers of tables.
// They count up from 1, so the answer "42. That is all" keeps its number.
func markNumbering(tokens []token) {
	next := map[string]bool{"1": true}
	for i := 0; i+1 < len(tokens); i++ {
		t, after := &tokens[i], strings.TrimLeft(tokens[i+1].gap, "*")
		if t.number == nil || !next[t.text] {
			continue
		}
		lead := margin(t.gap)
		switch opens := i == 0 || lead != t.gap; {
		case strings.HasSuffix(lead, "#"), !opens && strings.HasPrefix(after, ") ") && tokens[i-1].number == nil && strings.ContainsAny(lead, ":,;"):
			t.role = loose
		case !opens:
			continue
		case (strings.HasPrefix(after, ".") || strings.HasPrefix(after, ")")) && !strings.ContainsAny(after, ";|\n"):
			t.role = filler
		case strings.Contains(lead, "|") && strings.Contains(after, "|"), strings.HasPrefix(after, ": "), strings.HasPrefix(after, " - "), tokens[i+1].gap == "" && units[tokens[i+1].key]:
			t.role = loose
		default:
			continue
		}
		next[strconv.Itoa(int(t.number.value)+1)] = true
	}
}
