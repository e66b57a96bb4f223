package csvfile

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
)

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

func isUnit(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) }

// parseNumber reads a number with the given decimal mark, and gives the currency or percent
// sign beside it. A whole number is an int64 however it is written, as a spreadsheet would
// save it, or text if it is too large. One with a leading zero is a code, and no number.
func parseNumber(cell string, mark byte) (value any, unit rune, ok bool) {
	if isDigits(cell) {
		return source.Decimal(cell), 0, cell[0] != '0' || len(cell) == 1
	}
	cell, sign, unit := undress(cell)
	exponent := ""
	if i := strings.IndexAny(cell, "eE"); i >= 0 {
		if cell, exponent = cell[:i], cell[i:]; !isDigits(strings.TrimPrefix(strings.TrimPrefix(exponent[1:], "+"), "-")) || strings.Contains(exponent, "+-") {
			return nil, 0, false
		}
	}
	whole, fraction, marked := strings.Cut(cell, string(rune(mark)))
	if marked && whole == "" {
		whole = "0"
	}
	whole = ungroup(whole)
	phone := sign == "+" && !marked && len(whole) >= 7
	if !isDigits(whole) || marked && !isDigits(fraction) || whole[0] == '0' && len(whole) > 1 || phone {
		return nil, 0, false
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		whole += "." + fraction
	}
	value = source.Decimal(strings.TrimPrefix(sign, "+") + whole + exponent)
	if f, isFloat := value.(float64); isFloat && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		value = int64(f)
	}
	return value, unit, value != nil
}

// undress takes off one sign and one unit, wherever accountants put them.
func undress(cell string) (bare, sign string, unit rune) {
	if utf8.RuneCountInString(cell) != len(cell) {
		cell = strings.ReplaceAll(width.Fold.String(cell), "−", "-")
	}
	for {
		first, head := utf8.DecodeRuneInString(cell)
		last, tail := utf8.DecodeLastRuneInString(cell)
		switch {
		case unit == 0 && isUnit(first):
			unit, cell = first, cell[head:]
		case unit == 0 && isUnit(last):
			unit, cell = last, cell[:len(cell)-tail]
		case sign == "" && (first == '-' || first == '+'):
			sign, cell = cell[:1], cell[1:]
		case sign == "" && last == '-':
			sign, cell = "-", cell[:len(cell)-1]
		case sign == "" && first == '(' && last == ')':
			sign, cell = "-", cell[1:len(cell)-1]
		default:
			return cell, sign, unit
		}
		cell = strings.TrimSpace(cell)
	}
}

// ungroup takes out the marks between thousands, or India's between lakhs, if they are in
// their places.
func ungroup(whole string) string {
	i := strings.IndexAny(whole, ",.'’ \u00a0\u202f")
	if i < 1 || i > 3 {
		return whole
	}
	mark, _ := utf8.DecodeRuneInString(whole[i:])
	groups := strings.Split(whole, string(mark))
	for n, group := range groups[1:] {
		if lakh := mark == ',' && len(group) == 2 && n+2 < len(groups); len(group) != 3 && !lakh {
			return whole
		}
	}
	return strings.Join(groups, "")
}
