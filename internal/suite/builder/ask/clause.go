package ask

import (
	"math/rand/v2"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

// clause is a filter in words: after a noun, and as what is said of several rows and of one.
type clause struct{ after, several, one string }

func having(what string) clause { return clause{"with " + what, "have " + what, "has " + what} }
func being(what string) clause  { return clause{what, "are " + what, "is " + what} }

// prepositions go with the commonest roles and categories: a book is "by the author".
var prepositions = map[string]string{
	"author": "by", "artist": "by", "customer": "for", "client": "for", "patient": "for", "supplier": "from", "vendor": "from", "publisher": "from",
	"category": "in", "genre": "in", "department": "in", "division": "in", "city": "in", "town": "in", "state": "in", "country": "in", "region": "in",
	"district": "in", "album": "on", "platform": "on", "team": "in", "type": "of",
}

func choose(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// of makes a clause about a row's parent one about the row.
func (c clause) of(owner string) clause {
	if owner == "" {
		return c
	}
	verb := either(prepositions[owner] == "", "have ", "are "+prepositions[owner]+" ")
	return clause{after: "whose " + owner + " " + c.one, several: verb + indefinite(owner) + " " + c.after}
}

// both joins two things that are said of the same rows, and says "have" once where that is clear.
func both(first, second string) string {
	for _, verb := range []string{"have ", "has "} {
		if strings.HasPrefix(first, verb) && !strings.Contains(first, " whose ") && !strings.Contains(first, " with ") {
			second = strings.TrimPrefix(second, verb)
		}
	}
	return first + " and " + second
}

// contrast words a field's two values, and says what they have in common once.
func (f filter) contrast(first, second []any) (ratio, difference string) {
	label, a, b := f.label(), quote(first), quote(second)
	if by := prepositions[label]; by != "" && f.owner == "" {
		one, other := by+" the "+label+" "+a, by+" "+b
		return one + " to those " + other, "are " + one + " than " + other
	}
	if f.owner != "" {
		label = f.owner + either(strings.HasSuffix(f.owner, "s"), "' ", "'s ") + strings.TrimPrefix(label, f.owner+" ")
	}
	return "whose " + label + " is " + a + " to those where it is " + b, "have " + a + " than " + b + " as their " + label
}

func (f filter) say(values []any, random *rand.Rand) clause {
	label, value := f.label(), quote(values)
	switch {
	case f.kind.dated():
		return f.sayDates(values, random)
	case f.kind.number():
		return having(f.sayNumbers(values, random))
	case f.kind == flag:
		return clause{"whose " + label + " is " + value, "have their " + label + " set to " + value, "has the " + label + " set to " + value}
	case f.kind == numbered:
		return having("the " + f.given() + " " + value)
	case prepositions[label] != "":
		return being(prepositions[label] + " the " + label + " " + value)
	}
	return clause{"whose " + label + " is " + value, "have " + value + " as their " + label, "has the " + label + " " + value}
}

func quote(values []any) string {
	if len(values) == 2 {
		return english.Quote(english.Text(values[0]) + " " + english.Text(values[1]))
	}
	return english.Quote(values[0])
}

// fill puts a filter's values in place of the first * and the second.
func fill(pattern string, values []any, unit string) string {
	for i, value := range values {
		text := english.Text(value)
		if i == len(values)-1 && text == "1" {
			text += english.Singular(unit)
		} else if i == len(values)-1 {
			text += unit
		}
		pattern = strings.Replace(pattern, "*", text, 1)
	}
	return pattern
}

// Every range says whether it has its ends, and mostly not in its tool's words.
var (
	counts = map[relation][]string{
		is: {"exactly *"}, above: {"more than *", "over *"}, atLeast: {"at least *", "no fewer than *"}, below: {"fewer than *", "under *"},
		atMost: {"at most *", "no more than *"}, between: {"between * and * (inclusive)"},
	}
	sizes = map[relation][]string{
		is: {"of exactly *"}, above: {"over *", "of more than *"}, atLeast: {"of no less than *", "of * or more"}, below: {"under *", "of less than *"},
		atMost: {"of no more than *", "of * or less"}, between: {"between * and * (inclusive)"},
	}
	days = map[relation][]string{
		is: {"on *"}, above: {"after *", "later than *"}, atLeast: {"on or after *", "no earlier than *"}, below: {"before *", "earlier than *"},
		atMost: {"on or before *", "no later than *"}, between: {"between * and * (inclusive)"}, inYear: {"in *"},
	}
	years = map[relation]string{is: "in *", above: "after *", atLeast: "in * or later", below: "before *", atMost: "in * or earlier", between: "between * and * (inclusive)"}
)

func (f filter) sayNumbers(values []any, random *rand.Rand) string {
	if things := f.things(); things != "" {
		return fill(choose(random, counts[f.relation]...), values, " "+things)
	}
	quantity, unit := measure(f.words)
	if unit == "" {
		quantity = f.label()
	}
	return indefinite(quantity) + " " + fill(choose(random, sizes[f.relation]...), values, strings.TrimSuffix(" "+unit, " "))
}

func (f filter) sayDates(values []any, random *rand.Rand) clause {
	when, verb := fill(either(f.kind == year, years[f.relation], choose(random, days[f.relation]...)), values, ""), f.verb()
	switch {
	case intransitive.MatchString(verb):
		return clause{"that " + verb + " " + when, verb + " " + when, verb + " " + when}
	case verb != "":
		return clause{verb + " " + when, "were " + verb + " " + when, "was " + verb + " " + when}
	case f.ownDate():
		return being("dated " + when)
	case f.kind == year && strings.HasPrefix(when, "in "):
		when = "of " + when[len("in "):]
	}
	return having(indefinite(f.words) + " " + when)
}
