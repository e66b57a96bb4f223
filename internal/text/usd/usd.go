// Package usd reads and writes amounts of money, which are kept in billionths of
// a US dollar so that sums are exact.
package usd

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const nanosPerDollar = 1e9

// amount has no comma, which marks decimals for some and thousands for others.
var amount = regexp.MustCompile(`^([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$`)

// Parse reads a positive amount, such as 25, 0.50 or $3.
func Parse(text string) (nanos int64, err error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "$")
	dollars, err := strconv.ParseFloat(text, 64)
	if err != nil || !amount.MatchString(text) || dollars < 1/nanosPerDollar || dollars > 1e9 {
		return 0, errors.New("want US dollars above 0, such as 25 or 0.50")
	}
	return Nanos(dollars), nil
}

// Nanos converts an amount from JSON.
func Nanos(dollars float64) int64 { return int64(math.Round(dollars * nanosPerDollar)) }

// Dollars converts an amount for JSON.
func Dollars(nanos int64) float64 { return float64(nanos) / nanosPerDollar }

// Format writes cents, or two digits of an amount below ten cents, so that only
// nothing at all prints as $0.00.
func Format(dollars float64) string {
	if dollars <= 0 || dollars >= 0.1 {
		return fmt.Sprintf("$%.2f", dollars)
	}
	text := strconv.FormatFloat(dollars, 'f', 1-int(math.Floor(math.Log10(dollars))), 64)
	return "$" + strings.TrimSuffix(text, "0")
}

// FormatNanos is [Format] for an amount as it is kept.
func FormatNanos(nanos int64) string { return Format(Dollars(nanos)) }
