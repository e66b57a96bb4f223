package ask

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// kind says what can be asked of a field.
type kind int

const (
	unusable kind = iota
	named         // a row, by its name
	numbered      // a row, by its key
	category      // a value that rows share
	flag          // yes or no
	detail        // a value that can only be looked up
	grade         // a number that has an order
	rate          // and a mean
	amount        // and a sum
	year
	day
	moment // a day with a time
)

func (k kind) number() bool  { return k >= grade && k <= amount }
func (k kind) dated() bool   { return k >= year }
func (k kind) ordered() bool { return k >= grade }
func (k kind) groups() bool  { return k == named || k == category }

func anyWord(words string) *regexp.Regexp {
	return regexp.MustCompile(`(^| )(` + strings.ReplaceAll(words, " ", "|") + `)( |$)`)
}

var (
	proseWords = anyWord("description desc notes? comments? remarks? text html url uri link path photo picture image logo json uuid guid rowguid hash update modified")
	// These tell rows apart. That a few rows share one is chance.
	markWords = regexp.MustCompile(`(zip|postal|postcode|phone|fax|number|first name|last name|address|mail)( code)?$`)
	codeWords = regexp.MustCompile(`^(id|code) |(id|key|code|zip|postal|phone|fax|isbn|ssn|sku)$|(^| )(no|nr|num|number|ref|extension|ext|type|status|category|class|group|kind|version|month|day|weekday|week|wk|quarter|hour|by|to|via)$`)
	// These numbers are places or times, in a form that a person would not ask in.
	rawWords    = anyWord("lat latitude lon long lng longitude date timestamp epoch at")
	rateWords   = anyWord("price rate rating ratio percent percentage pct score age height length width depth size speed temperature average avg mean median min max minimum maximum limit per discount margin msrp gpa stars unit")
	amountWords = anyWord("amount amt total subtotal quantity qty count cost fee fine freight tax tip revenue sales profit income salary wage pay bonus budget balance spend " +
		"weight volume area distance duration capacity attendance population stock rainfall delay fare")
	// The highest of these may be 1.
	rankWords  = anyWord("rank ranking priority prio position place tier grade severity seed")
	yearWords  = anyWord("year yr")
	placeWords = anyWord("city town county district state province region territory country nation continent zip postal postcode")
	isoDay     = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	isoMoment  = regexp.MustCompile(`^\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?$`)
	flagValues = []string{"0", "1", "-1", "y", "n", "yes", "no", "t", "f", "true", "false"}
)

// fewest is how many values an order or an answer must have to choose among.
const fewest = 5

func kindOf(c *schema.Column, p *schema.Profile) kind {
	filled := p.Rows - p.Missing
	shared := len(p.Values)*2 <= filled && !markWords.MatchString(c.Words)
	switch {
	case len(p.Values) < 2 || filled*4 < p.Rows || proseWords.MatchString(c.Words) || p.Structured():
		return unusable
	case len(p.Values) == 2 && every(p.Values, func(v any) bool { return slices.Contains(flagValues, strings.ToLower(english.Text(v))) }):
		return flag
	case every(p.Values, matches(isoDay)):
		return day
	case every(p.Values, matches(isoMoment)):
		return moment
	case every(p.Values, isText) && shared && !p.HoldsLists():
		return category
	case every(p.Values, isText):
		return detail
	case slices.ContainsFunc(p.Values, isText) || rawWords.MatchString(c.Words):
		return unusable
	}
	return numberKind(c.Words, p.Values, shared)
}

// numberKind takes sorted values.
func numberKind(words string, values []any, shared bool) kind {
	whole := every(values, hasDecimals(0))
	measured := rateWords.MatchString(words) || amountWords.MatchString(words) || counted(words) != "" || english.Measured(words) != ""
	years := whole && asFloat(values[0]) >= 1000 && asFloat(values[len(values)-1]) <= 2200
	switch {
	case years && (yearWords.MatchString(words) || asFloat(values[0]) >= 1800 && asFloat(values[len(values)-1]) <= 2100 && !measured && !codeWords.MatchString(words)):
		return year
	case whole && (codeWords.MatchString(words) && !strings.HasSuffix(words, "paid") && !strings.Contains(words, " per ") || rankWords.MatchString(words) && !measured):
		if shared && len(values) <= 100 {
			return category
		}
		return detail
	case rateWords.MatchString(words):
		return rate
	case measured:
		return amount
	case !whole:
		return rate
	}
	return grade
}

func every(values []any, test func(any) bool) bool {
	return !slices.ContainsFunc(values, func(v any) bool { return !test(v) })
}

func isText(v any) bool { _, ok := v.(string); return ok }

func matches(pattern *regexp.Regexp) func(any) bool {
	return func(v any) bool { text, _ := v.(string); return pattern.MatchString(text) }
}

func hasDecimals(atMost int) func(any) bool {
	return func(v any) bool {
		scaled := asFloat(v) * math.Pow10(atMost)
		return math.Abs(scaled-math.Round(scaled)) < 1e-6
	}
}

func asFloat(v any) float64 {
	if n, ok := v.(int64); ok {
		return float64(n)
	}
	f, _ := v.(float64)
	return f
}
