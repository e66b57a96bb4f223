package rules

import (
	"fmt"
	"slices"
	"strings"
)

// swapped says which two values of gold's first row the answer gives under each other's
// heading, or returns "". Two bare numbers must come in gold's order.
func (c *claim) swapped() string {
	columns := c.table.columns[:min(len(c.table.columns), maxColumns)]
	for i, left := range columns {
		for _, right := range columns[i+1:] {
			a, hasA := c.gives[left.values[0]]
			b, hasB := c.gives[right.values[0]]
			if !hasA || !hasB || a.from == b.from || a.value.kind != b.value.kind || a.value.places&b.value.places != 0 {
				continue
			}
			labels := [2]map[string]bool{labelsOf(left, right, "latitude"), labelsOf(right, left, "longitude")}
			inOrder := a.from < b.from
			if !inOrder {
				a, b = b, a
			}
			first, known := c.firstLabel(*a, *b, labels)
			bare := a.kind.family() == aNumber && a.to == b.from && len(columns) == 2 && c.clauseOf(*a).line == c.clauseOf(*b).line && strings.Contains(c.tokens[b.from].gap, ",")
			if known && inOrder != (first == 0) || !known && bare && !inOrder {
				return fmt.Sprintf("The answer has %s and %s in each other's place.", a.value, b.value)
			}
		}
	}
	return ""
}

var sexes = [2][2]string{{"male", "men"}, {"female", "women"}}

// labelsOf returns the stems that name a column and not the other. Two numbers whose
// headings do not differ may be coordinates.
func labelsOf(own, other column, coordinate string) map[string]bool {
	labels := map[string]bool{}
	for _, word := range own.heading() {
		if !slices.Contains(other.heading(), word) && !grammar[word] && !commonplaces[word] {
			labels[stem(word)] = true
		}
	}
	// "male" and "not_male" share their words, and still name two things.
	for i, words := range sexes {
		if negated := slices.Contains(own.heading(), "not"); slices.Contains(own.heading(), words[0]) && (labels[stem(words[0])] || negated != slices.Contains(other.heading(), "not")) {
			if negated {
				words = sexes[1-i]
			}
			labels[stem(words[0])], labels[stem(words[1])] = true, true
		}
	}
	if len(labels) == 0 && own.numeric() || labels[stem(coordinate)] {
		labels[stem(coordinate)], labels[coordinate[:3]], labels[coordinate[:4]] = true, true, true
	}
	return labels
}

// firstLabel says under which of two labels the answer gives a, which comes before b.
func (c *claim) firstLabel(a, b mention, labels [2]map[string]bool) (label int, known bool) {
	const near = 24
	// seen has where each label last stands before a, first between the two, and first after b.
	var before, between, after [2]int
	parted := 0 // where the words between them go over from a to b
	for i := max(0, a.from-near); i < min(len(c.tokens), b.to+near, a.to+2*near); i++ {
		t := c.tokens[i]
		if i >= a.to && i <= b.from && parted == 0 && t.clause != c.tokens[a.from].clause && !c.clauses[t.clause].bracketed {
			parted = i + 1
		}
		for n := range labels {
			switch {
			case c.goldWords[t.key] || !labels[n][stem(t.key)]:
			case i < a.from:
				before[n] = i + 1
			case i < b.from && between[n] == 0:
				between[n] = i + 1
			case i > b.from && after[n] == 0:
				after[n] = i + 1
			}
		}
	}
	earlier := func(at [2]int) (int, bool) {
		if at[1] < at[0] {
			return 1, at[1] > 0
		}
		return 0, at[0] > 0
	}
	for n, at := range between {
		if parted == 0 && at == a.to+1 && after[1-n] == b.to+1 {
			parted = at + 1
		}
		switch {
		case at == 0 || between[1-n] > 0:
		case at < parted && after[1-n] > 0: // "6 apples and 9 pears"
			return n, true
		case at >= parted && before[1-n] > 0: // "apples: 6, pears: 9"
			return 1 - n, true
		}
	}
	if between != [2]int{} {
		n, both := earlier(between)
		return n, both && between[n] < parted && parted <= between[1-n]
	}
	if n, both := earlier(before); both {
		return n, true
	}
	// One label is enough if it stands right before a: "the alignment is X".
	for n, at := range before {
		if at > 0 && before[1-n] == 0 && (at == a.from && c.isLabel(mention{to: at}) || at == a.from-1 && copulas[c.tokens[at].key]) && !conjunctions[c.previous(at-1)] {
			return n, true
		}
	}
	return earlier(after)
}
