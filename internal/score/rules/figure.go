package rules

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var (
	// units may touch a number, as in "180cm". Other letters make a word, as in "3DS".
	units = wordSet("st nd rd th mm cm m km ft mi mg g kg lb lbs oz ml k bn ms h am pm kb mb gb usd eur")

	clockTime = regexp.MustCompile(`^\d\d?(?::\d\d){1,2}(?:\.\d+)?`)
	exponent  = regexp.MustCompile(`^(?:[eE]([-+]?\d{1,3})\b| ?(?:[x×*]|times) ?10\^\{?([-+]?\d{1,3})\b)`)
)

// opensFigure reports whether a number may begin at text[at]: ".5" does, and the
// 5 of "v1.5" does not.
func opensFigure(text string, at int) bool {
	if text[at] == '.' {
		before := lastRune(text[:at])
		return at == 0 || unicode.IsSpace(before) || strings.ContainsRune("(*$-", before)
	}
	return unicode.IsDigit(rune(text[at])) && (at < 2 || text[at-1] != '.' || !unicode.IsDigit(rune(text[at-2])))
}

// scanFigure reads the number or time at text[at], whose gap begins at text[gap].
// It returns the zero token if the digits there begin a word.
func scanFigure(text string, at, gap int) token {
	s := text[at:]
	n := digits(s)
	if n <= 2 && strings.HasPrefix(s[n:], ":") {
		if clock := clockTime.FindString(s); clock != "" && digits(s[len(clock):]) == 0 {
			return token{key: clockKey(clock), text: clock}
		}
	}
	// In "53,70,109,114" no comma groups thousands.
	inList := at >= 2 && text[at-1] == ',' && digits(text[at-2:]) > 0
	if 1 <= n && n <= 3 && s[0] != '0' && !inList {
		n += thousands(s[n:])
	}
	whole, fraction := strings.ReplaceAll(s[:n], ",", ""), ""
	points := 0
	for ; strings.HasPrefix(s[n:], ".") && digits(s[n+1:]) > 0; points++ {
		fraction = s[n+1 : n+1+digits(s[n+1:])]
		n += 1 + len(fraction)
	}
	switch {
	case n == 0:
		return token{}
	case points > 1: // a version or an address
		return token{key: s[:n], text: s[:n]}
	}

	power := 0
	if rest := strings.TrimPrefix(s[n:], " "); rest != "" && strings.ContainsRune("eEx×*t", firstRune(rest)) {
		if m := exponent.FindStringSubmatch(s[n:]); m != nil {
			power, _ = strconv.Atoi(m[1] + m[2]) // the pattern admits only small integers
			n += len(m[0])
		}
	}
	if after := strings.TrimLeft(s[n:], "_"); points == 0 && isAlnum(firstRune(after)) && !unspaced(firstRune(after)) {
		if len(after) < len(s[n:]) || !units[scanWord(after).key] {
			return token{}
		}
	}
	if len(whole) > 1 && whole[0] == '0' && points == 0 { // a code, such as "007"
		return token{key: s[:n], text: s[:n]}
	}

	num := &number{whole: whole, fraction: fraction, power: int16(power), negative: signed(text, gap, at), percent: strings.HasPrefix(strings.TrimLeft(s[n:], " *"), "%")}
	reading := num.scaled(0)
	num.value = reading.value
	return token{key: reading.key, text: s[:n], number: num}
}

func digits(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}

// thousands returns the length of the groups ",000" that s begins with, or 0 if
// they turn out to be items of a list.
func thousands(s string) int {
	n := 0
	for strings.HasPrefix(s[n:], ",") {
		switch digits(s[n+1:]) {
		case 0:
			return n
		case 3:
			n += 4
		default:
			return 0
		}
	}
	return n
}

// signed reports whether the gap text[gap:at] ends in a minus sign, and not in
// the hyphen of "2000-2003" or "F-16".
func signed(text string, gap, at int) bool {
	before, ok := strings.CutSuffix(strings.TrimRightFunc(text[gap:at], func(r rune) bool { return unicode.Is(unicode.Sc, r) }), "-")
	if !ok {
		return false
	}
	return before == "" && gap == 0 || before != "" && !strings.ContainsRune("-%)", lastRune(before))
}

// clockKey makes "9:05", "09:05:00" and "09:05:00.0" the same.
func clockKey(clock string) string {
	if strings.Contains(clock, ".") {
		clock = strings.TrimSuffix(strings.TrimRight(clock, "0"), ".")
	}
	if strings.Count(clock, ":") == 2 {
		clock = strings.TrimSuffix(clock, ":00")
	}
	if clock[1] == ':' {
		return "0" + clock
	}
	return clock
}
