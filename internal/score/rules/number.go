package rules

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// number is a number as it was written, which also says how precise it is.
type number struct {
	whole, fraction string
	power           int16 // of ten, in scientific notation
	scale           int16 // the power of ten of a following "million"
	negative        bool
	percent         bool
	unit            uint8   // an index of conversions
	value           float64 // without scale
}

// reading is one thing that a number may mean.
type reading struct {
	// key is its exact decimal text, which integers are compared by.
	key   string
	value float64
	// slack is how far from value a fraction may be and still round to it.
	slack float64
}

const (
	// noise is the relative error that adding up floats in another order leaves.
	noise = 1e-12
	// exactDigits is how many a float holds exactly.
	exactDigits = 15
	// coarsest is the most that rounding to a whole number may change a value: 3
	// can stand for 3.14, but 1 cannot for 1.4.
	coarsest = 0.05
)

var (
	smallNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tens         = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	scales       = map[string]int16{"hundred": 2, "thousand": 3, "k": 3, "million": 6, "m": 6, "billion": 9, "bn": 9, "trillion": 12}
	// conversions are the factors from a unit to those that a database may store it in.
	conversions = [][]float64{nil, {100, 0.001}, {0.01}, {1000}, {1000, 2.20462}, {0.453592}, {60}, {12}, {-1}}
	unitsByWord = func() map[string]uint8 {
		byWord := map[string]uint8{}
		for i, words := range []string{
			"m meter meters metre metres", "cm centimeters centimetres", "km kilometers kilometres tonne tonnes tons", "kg kilograms",
			"lb lbs pounds", "hour hours minutes", "year years", "w west s south",
		} {
			for word := range strings.FieldsSeq(words) {
				byWord[word] = uint8(i + 1)
			}
		}
		return byWord
	}()
	// precisionWords follow a number that says how another is written.
	precisionWords = wordSet("decimal decimals dp significant")
	// pronounLeads make "one" a pronoun.
	pronounLeads = wordSet("the this that which no each any every")
)

// scaled reads the number times a power of ten.
func (n *number) scaled(power int) reading {
	power += int(n.power)
	if power == 0 && n.fraction == "" && !n.negative && len(n.whole) <= exactDigits && n.whole != "" { // most numbers, and much quicker
		whole, _ := strconv.Atoi(n.whole)
		value := float64(whole)
		return reading{key: n.whole, value: value, slack: value*noise + min(0.5, value*coarsest)}
	}
	text := "0" + n.whole + "." + n.fraction + "e" + strconv.Itoa(power)
	value, _ := strconv.ParseFloat(text, 64) // too large is infinite, which matches nothing

	r := reading{value: value, slack: value * noise}
	if value != 0 {
		half := 0.5 * math.Pow10(power-len(n.fraction))
		if n.fraction == "" {
			half = min(half, value*coarsest)
		}
		r.slack += half
	}
	if power != 0 && !math.IsInf(value, 0) {
		r.key = strconv.FormatFloat(value, 'f', -1, 64)
	} else {
		r.key = strings.TrimSuffix("0"+n.whole+"."+strings.TrimRight(n.fraction, "0"), ".")
		if n.whole != "" {
			r.key = r.key[1:]
		}
	}
	if n.negative && value != 0 {
		r.key, r.value = "-"+r.key, -value
	}
	return r
}

// readings lists what the number may mean: "1.5 million" is 1,500,000, or 1.5 in a
// column of millions, "36%" is 36 or the ratio 0.36, and "1.88 m" is also 188.
func (n *number) readings() []reading {
	plain := n.scaled(0)
	all := []reading{plain}
	if n.scale != 0 {
		all = append(all, n.scaled(int(n.scale)))
	}
	if n.percent {
		ratio := n.scaled(-2)
		ratio.key = "" // 100% is not a count of 1
		all = append(all, ratio)
	}
	for _, factor := range conversions[n.unit] {
		value := plain.value * factor
		all = append(all, reading{strconv.FormatFloat(value, 'f', -1, 32), value, plain.slack * math.Abs(factor)})
	}
	return all
}

// readNumberWords reads "seven" and "twenty-one" as numbers, and applies the
// words around a number: "minus", "million", "percent", "metres".
func readNumberWords(tokens []token) {
	touches := func(i int) bool {
		return 0 < i && i < len(tokens) && len(tokens[i].gap) <= 3 && strings.Trim(tokens[i].gap, " *-") == ""
	}
	for i := range tokens {
		t := &tokens[i]
		if t.number == nil && t.role == stated {
			value := slices.Index(smallNumbers, t.key)
			if ten := slices.Index(tens, t.key); ten >= 0 {
				value = 20 + 10*ten
				if touches(i + 1) {
					if unit := slices.Index(smallNumbers[:10], tokens[i+1].key); unit > 0 {
						value += unit
						tokens[i+1].role = filler
					}
				}
			}
			if value < 0 || value == 1 && isPronoun(tokens, i) {
				continue
			}
			t.number, t.role = &number{whole: strconv.Itoa(value), value: float64(value)}, loose
		}
		if t.number == nil {
			continue
		}
		if touches(i) && (tokens[i-1].key == "minus" || tokens[i-1].key == "negative") && (i == 1 || tokens[i-2].number == nil) {
			t.number.negative = true
		}
		if touches(i+1) && precisionWords[tokens[i+1].key] {
			t.role = filler
		}
		if touches(i + 1) {
			t.number.scale = scales[tokens[i+1].key]
			t.number.percent = t.number.percent || tokens[i+1].key == "percent" || tokens[i+1].key == "per" && touches(i+2) && tokens[i+2].key == "cent"
		}
		if touches(i+1) || i+1 < len(tokens) && strings.TrimSpace(tokens[i+1].gap) == "°" {
			t.number.unit = unitsByWord[tokens[i+1].key]
		}
	}
}

// isPronoun tells "the one with" and "one of them" from the count "only one of them".
func isPronoun(tokens []token, i int) bool {
	previous := ""
	if i > 0 && tokens[i].gap == " " {
		previous = tokens[i-1].key
	}
	if previous == "only" || previous == "just" || previous == "exactly" {
		return i > 1 && tokens[i-2].key == "the"
	}
	return pronounLeads[previous] || i+1 < len(tokens) && tokens[i+1].gap == " " && (tokens[i+1].key == "of" || tokens[i+1].key == "such")
}
