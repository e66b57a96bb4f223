package rules

import (
	"math"
	"slices"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// maxOperands is how many of an answer's numbers a further one may be worked out from.
const maxOperands = 8

// Grounded finds whether an answer's claim and numbers have a source. A refusal has one
// only if the responses lack the answer.
func Grounded(c Case) *vakrav1.Finding {
	if why := c.Unread(); why != "" {
		return fail(why)
	}
	s, claim := c.read()
	if why := s.invention(claim); why != "" {
		return fail(why)
	}
	if s.holdsGold && !c.GoldDeclines && !c.Verbatim {
		silent := !slices.ContainsFunc(claim.leads, func(l lead) bool { return !l.echo })
		switch empty := len(claim.wanted) == 0 || claim.wanted[0].key == "number 0"; {
		case silent && Declines(c.Answer) && (!empty || !findsNothing(c.Answer)), claim.refuses():
			return fail("The answer declines, although the responses hold what was asked.")
		case silent && !empty && s.yes == nil && !s.question.negative && claim.saysNone(c.Answer):
			return fail("The answer says that there are none, although the responses hold some.")
		}
	}
	return pass("What the answer claims, and its numbers, are in the responses or the question.")
}

// Invented says what an answer states that has no source, or returns "".
func Invented(c Case) string {
	if c.Unread() != "" {
		return ""
	}
	s, claim := c.read()
	return s.invention(claim)
}

// states opens the explanation of an invention, and no other.
const states = "The answer states "

// InventedBy returns what [Invented] says of a case, given what [Grounded] found of it.
func InventedBy(grounded *vakrav1.Finding) string {
	if why := grounded.GetExplanation(); strings.HasPrefix(why, states) {
		return why
	}
	return ""
}

func (s *sources) invention(c *claim) string {
	m, found := s.inventedValue(c)
	if !found {
		m, found = s.inventedNumber(c)
	}
	if !found {
		return ""
	}
	return states + c.show(m) + ", which is in neither the responses nor the question."
}

// inventedValue finds gold that no source holds, or a stranger that is claimed in gold's place.
func (s *sources) inventedValue(c *claim) (mention, bool) {
	for _, m := range c.mentions {
		if m.isGold() && m.value.number == nil && m.stance < denied && !s.holds[m.value] && (m.kind != aYesOrNo || c.tokens[m.from].mentioned) {
			return m, true
		}
	}
	isStranger := func(m mention) bool {
		return m.value == nil && m.kind.family() == aName && slices.ContainsFunc(c.tokens[m.from:m.to], func(t token) bool { return !s.words[stem(t.key)] })
	}
	if !slices.ContainsFunc(c.mentions, isStranger) {
		return mention{}, false
	}
	claimed := c.extras()
	for _, l := range c.leads {
		if clause := c.clauseOf(l.mention); l.prominence >= notAnAside && (c.isName(l.mention) || !clause.wordy || clause.fit > 0) {
			claimed = append(claimed, l.mention)
		}
	}
	for _, m := range claimed {
		if isStranger(m) {
			return m, true
		}
	}
	return mention{}, false
}

// inventedNumber finds a number that no source holds and that does not follow from those which
// the answer has from one. What the answer denies or takes back needs no source.
func (s *sources) inventedNumber(c *claim) (mention, bool) {
	var operands []float64
	var unsourced []mention
	total := 0.0
	for _, m := range c.mentions {
		t := c.tokens[m.from]
		isNumber := t.number != nil && (m.value == nil || m.value.number != nil)
		if !isNumber || m.stance == denied || m.stance == retracted || t.role == loose && (digits(t.text) > 0 || !m.isGold()) {
			continue
		}
		if t.number.value == 0 && c.question.negative && !m.isGold() && len(c.gives) > 0 { // "never" is 0 times
			continue
		}
		source := s.numbers.find(t.number.readings())
		switch {
		case source == nil && m.isGold() && s.worksOut(t.number):
		case source == nil:
			unsourced = append(unsourced, mention{from: m.from, to: m.to, kind: m.kind, stance: m.stance})
		case !m.given:
			total += source.number.value
			fallthrough
		default:
			if len(operands) < maxOperands && !slices.Contains(operands, source.number.value) {
				operands = append(operands, source.number.value)
			}
		}
	}
	var derived numberSet
	add := func(x float64) {
		if !math.IsNaN(x) {
			derived.add(&value{number: &reading{key: "derived", value: math.Abs(x)}}, true)
		}
	}
	add(total)
	for i, a := range operands {
		if a > 0 && a < 100 && c.question.percentage {
			add(100 - a)
		}
		for _, b := range operands[:i] {
			for _, x := range []float64{a + b, a - b, a / b, b / a} {
				add(x)
			}
		}
	}
	// A ratio may be put as "3.4 to 1", or as "34 for every 10".
	perScale := false
	for _, a := range operands {
		if c.question.percentage {
			a /= 100
		} else if a == math.Trunc(a) {
			continue
		}
		perScale = true
		add(a - 1) // "3% larger"
		for _, m := range unsourced {
			if scale := c.tokens[m.from].number.value; isPowerOfTen(scale) {
				add(math.Round(a * scale))
			}
		}
	}
	derived.sort()
	for _, m := range unsourced {
		n := *c.tokens[m.from].number
		n.negative = false
		readings := n.readings()
		if n.fraction == "" && !n.percent { // a count is not a rounded quotient
			readings[0].slack = 0
		} else if n.fraction == "" { // but a percentage may be
			readings[len(readings)-1].slack = 0.005
		}
		isScale := isPowerOfTen(n.value) && (perScale || m.stance == aside && n.value >= 10) // "× 100"
		if len(operands) == 0 || !isScale && (derived.find(readings) == nil || len(operands) == 1 && n.value == math.Abs(total)) {
			return m, true
		}
	}
	return mention{}, false
}

func isPowerOfTen(x float64) bool { return x >= 1 && x == math.Pow10(int(math.Round(math.Log10(x)))) }
