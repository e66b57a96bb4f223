package bi

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
)

const (
	digits = `\d(_?\d)*`

	errHugeNumber = tools.Failure("a number is too large; use smaller ones")
)

var (
	intText   = regexp.MustCompile(`^[-+]?` + digits + `$`)
	floatText = regexp.MustCompile(`^[-+]?((` + digits + `(\.(` + digits + `)?)?|\.` + digits + `)(e[-+]?` + digits + `)?|inf|infinity|nan)$`)
)

// parseInt is Python's int(text).
func parseInt(text string) (any, bool) {
	if text = asciiNumber(text); !intText.MatchString(text) {
		return nil, false
	}
	return pyjson.ParseInt(strings.ReplaceAll(text, "_", ""))
}

// parseFloat is Python's float(text).
func parseFloat(text string) (float64, bool) {
	if text = asciiNumber(text); !floatText.MatchString(text) {
		return 0, false
	}
	if strings.HasSuffix(text, "nan") {
		return math.NaN(), true
	}
	f, _ := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64) // out of range gives ±Inf, as in Python
	return f, true
}

// asciiNumber trims text, and puts its digits in ASCII and its letters in lower case.
func asciiNumber(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToLower(r)
		}
		if !unicode.IsDigit(r) {
			return r
		}
		// Every script's digits are a run of ten, from zero.
		first := r
		for unicode.IsDigit(first - 1) {
			first--
		}
		return '0' + (r-first)%10
	}, strings.TrimSpace(text))
}

// toFloat is Python's float(number).
func toFloat(number any) (float64, error) {
	if f, ok := number.(float64); ok {
		return f, nil
	}
	f, _ := new(big.Float).SetInt(toBig(number)).Float64()
	if math.IsInf(f, 0) {
		return 0, errHugeNumber
	}
	return f, nil
}

// toBig returns an int64 or a *big.Int as the latter, and nil for anything else.
func toBig(value any) *big.Int {
	if n, ok := value.(int64); ok {
		return big.NewInt(n)
	}
	n, _ := value.(*big.Int)
	return n
}

// toIndex returns an int64 or a *big.Int as a count or position. No table or text
// has 2^31 items, so those beyond mean the same as the last before.
func toIndex(value any) (int, bool) {
	n := toBig(value)
	switch {
	case n == nil:
		return 0, false
	case n.BitLen() > 31:
		return n.Sign() * math.MaxInt32, true
	}
	return int(n.Int64()), true
}

// limitOf returns the argument limit, which is negative for none.
func limitOf(args *pyjson.Object) int {
	if n, ok := toIndex(args.Value("limit")); ok {
		return n
	}
	return -1
}
