package rules

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// months has each month's number under its name and its abbreviation.
var months = func() map[string]int {
	byName := map[string]int{"sept": 9}
	for m := time.January; m <= time.December; m++ {
		name := strings.ToLower(m.String())
		byName[name], byName[name[:3]] = int(m), int(m)
	}
	return byName
}()

// foldDates rewrites "2014-07-12", "July 12th, 2014", "12 July 2014" and "7/12/2014" as
// the same three tokens, of which only the year is a number. A time of midnight is
// dropped, since databases store plain dates with one. It reuses the slice.
func foldDates(tokens []token) []token {
	out := tokens[:0]
	for i := 0; i < len(tokens); {
		year, month, day, n := readDate(tokens[i:])
		if n == 0 {
			out = append(out, tokens[i])
			i++
			continue
		}
		year.gap = tokens[i].gap
		if i += n; i < len(tokens) && tokens[i].key == "00:00" && tokens[i].gap == " " {
			i++
		}
		mm, dd := fmt.Sprintf("%02d", month), fmt.Sprintf("%02d", day)
		out = append(out, year, token{key: mm, gap: "-", text: mm, role: datePart}, token{key: dd, gap: "-", text: dd, role: datePart})
	}
	return out
}

// readDate reads the date that tokens begin with. n is how many it takes, or 0.
func readDate(tokens []token) (year token, month, day, n int) {
	if len(tokens) < 3 {
		return token{}, 0, 0, 0
	}
	if gap := tokens[1].gap; isYear(tokens[0]) && (gap == "-" || gap == "/") && tokens[2].gap == gap {
		if month, day = upTo(12, tokens[1]), upTo(31, tokens[2]); month > 0 && day > 0 {
			return tokens[0], month, day, 3
		}
	}
	if isYear(tokens[2]) && tokens[1].gap == "/" && tokens[2].gap == "/" {
		if month, day = upTo(31, tokens[0]), upTo(31, tokens[1]); month > 12 {
			month, day = day, month
		}
		if 0 < month && month <= 12 && day > 0 {
			return tokens[2], month, day, 3
		}
	}
	month, day = 0, 0
	for n, t := range tokens[:min(len(tokens), 5)] {
		switch {
		case n > 0 && t.gap != " " && t.gap != ". " && t.gap != "" && (t.gap != ", " || month == 0 || day == 0):
			return token{}, 0, 0, 0
		case month > 0 && day > 0 && isYear(t):
			return t, month, day, n + 1
		case month == 0 && months[t.key] > 0:
			month = months[t.key]
		case day == 0 && upTo(31, t) > 0:
			day = upTo(31, t)
		case day > 0 && (t.gap == "" || t.key == "of"): // "th", "of"
		default:
			return token{}, 0, 0, 0
		}
	}
	return token{}, 0, 0, 0
}

func isYear(t token) bool {
	return len(t.text) == 4 && digits(t.text) == 4 && t.number != nil && !t.number.negative
}

// upTo returns the token's value if it is one or two digits from 1 to limit, or else 0.
func upTo(limit int, t token) int {
	if len(t.text) > 2 || digits(t.text) != len(t.text) {
		return 0
	}
	if n, _ := strconv.Atoi(t.text); n <= limit {
		return n
	}
	return 0
}
