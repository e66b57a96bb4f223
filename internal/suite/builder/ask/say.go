package ask

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

const twoPlaces = "two decimal places"

// say words a question. It always says what to give, and how to round.
func (p *plan) say(values [][]any, random *rand.Rand) string {
	var clauses []clause
	for i, f := range slices.Concat(p.filters, p.tests) {
		clauses = append(clauses, f.say(values[i], random))
	}
	filters, tests := clauses[:len(p.filters)], clauses[len(p.filters):]
	// "Have a customer with" twice could be read as two customers.
	if len(filters) == 2 && p.filters[0].owner != "" && p.filters[0].owner == p.filters[1].owner {
		one := both(filters[0].one, filters[1].one)
		filters = []clause{{after: "that " + one, one: one}}
	}
	for i := range filters {
		filters[i] = filters[i].of(p.filters[i].owner)
	}
	for i := range tests {
		tests[i] = tests[i].of(p.tests[i].owner)
	}
	nouns := plural(p.subject.Noun())
	// rows is "orders with a total above 5", and they is "orders have a total above 5".
	rows, they := nouns, ""
	switch len(filters) {
	case 1:
		rows, they = nouns+" "+filters[0].after, nouns+" "+filters[0].several
	case 2:
		rows, they = nouns+" that "+both(filters[0].several, filters[1].several), nouns+" "+filters[0].after+" "+filters[1].several
		// "Have a size under 5 and an album by" joins things that are not alike.
		if strings.HasPrefix(filters[1].after, "whose ") {
			rows = nouns + " " + filters[0].after + " and " + filters[1].after
		} else if strings.HasPrefix(filters[0].after, "whose ") {
			rows = nouns + " " + filters[1].after + " and " + filters[0].after
		}
	}
	among := "Among the " + rows + ", "
	switch p.shape {
	case lookup:
		return p.target.askOf(p.one(values, filters), random)
	case list:
		known := plural(p.target.known())
		return choose(random, "Which "+they+"? Give their "+plural(p.target.given())+".", "List the "+known+" of the "+rows+".", "What are the "+known+" of the "+rows+"?")
	case variety:
		what := plural(p.target.owned(p.subject))
		return choose(random, "Which "+what+" appear in the "+rows+"?", "List the different "+what+" of the "+rows+".") + p.target.give(" Give their ", plural)
	case count:
		return choose(random, "How many "+they+"?", "How many "+they+"?", "Count the "+rows+".")
	case distinct:
		what := "different " + plural(p.target.owned(p.subject))
		return choose(random, among+"how many "+what+" are there?", "How many "+what+" are there among the "+rows+"?") + either(p.target.gaps, " Do not count a missing one.", "")
	case top:
		given := either(p.target == p.subject.self, p.target.given(), p.target.known()+" of its "+p.target.words)
		return choose(random, among, "Of the "+rows+", ") + "which one " + p.measure.leads(p.highest, random) + "? Give the " + given + "."
	case extreme:
		return "What is the " + p.measure.end(p.highest, random) + " " + p.measure.label() + " among the " + rows + "?"
	case commonest:
		what := p.target.owned(p.subject)
		if p.target.kind == named && p.target.owner == "" && len(filters) == 1 && !strings.HasPrefix(filters[0].after, "whose ") {
			return "Which " + what + " has the most " + rows + "?" + p.target.give(" Give the ", strings.Clone)
		}
		return choose(random, among+"which "+what+" comes up most often?", "What is the most common "+what+" among the "+rows+"?") + p.target.give(" Give the ", strings.Clone)
	case total:
		return p.measure.askTotal(rows, random)
	case average:
		return "What is the " + choose(random, "average ", "mean ") + p.measure.label() + " of the " + rows + "?" + either(p.measure.gaps, " Leave out any where it is missing, and round", " Round") + " to " + twoPlaces + "."
	case percentage:
		return either(len(filters) == 0, "What percentage of "+nouns, among+"what percentage") + " " + tests[0].several + "? Round to " + twoPlaces + "."
	}
	to, than := p.tests[0].contrast(values[len(p.filters)], values[len(p.filters)+1])
	if p.shape == ratio {
		return either(len(filters) == 0, "What is the ratio of "+nouns, among+"what is the ratio of those") + " " + to + "? Give it as a single number, to " + twoPlaces + "."
	}
	return either(len(filters) == 0, "How many more "+nouns, among+"how many more") + " " + than + "?"
}

// one names the row of a lookup.
func (p *plan) one(values [][]any, filters []clause) string {
	the, self := "the "+p.subject.Noun()+" ", p.subject.self
	switch {
	case self == nil && len(filters) == 2:
		return the + "that " + both(filters[0].one, filters[1].one)
	case self == nil:
		return the + filters[0].after
	case self.kind == numbered || self.known() == "common name" || self.known() == "display name":
		return the + "with " + either(self.kind == numbered, "", "the ") + self.known() + " " + quote(values[0])
	}
	return the + quote(values[0])
}

// askOf asks for the field of one row.
func (f *field) askOf(row string, random *rand.Rand) string {
	if f.owner != "" {
		row = "the " + f.owner + " of " + row
	}
	switch verb := f.verb(); {
	case f.kind == named && (strings.HasSuffix(f.known(), "name") || f.known() == "title"):
		return "What is the " + f.known() + " of the " + f.words + " of " + row + "?"
	case f.things() != "":
		return "How many " + f.things() + " does " + row + " have?"
	case f.kind == day && f.ownDate():
		return "What is the date of " + row + "?"
	case verb != "" && !intransitive.MatchString(verb):
		return either(f.kind == year, "In what year was ", "On what date was ") + row + " " + verb + "?"
	}
	what := either(indefinite(f.label()) == f.label(), "What are the ", "What is the ") + f.label() + " of " + row + "?"
	return choose(random, what, what, "Tell me the "+f.label()+" of "+row+".")
}

// owned is "customer country" for the country of a row's customer. The customer of a line's
// order is just its customer, if it has no other.
func (f *field) owned(s *subject) string {
	if f.owner == "" || f.kind == named && !slices.ContainsFunc(s.fields, func(other *field) bool { return other != f && other.words == f.words }) {
		return f.label()
	}
	return english.Qualify(f.owner, f.label())
}

// give says how to name a row of another table, which also has a key.
func (f *field) give(lead string, inflect func(string) string) string {
	if f.kind != named || f.known() == f.words || len(f.joins) == 0 {
		return ""
	}
	return lead + inflect(f.known()) + "."
}

func (f *field) end(highest bool, random *rand.Rand) string {
	if f.kind.dated() {
		return either(highest, "latest", "earliest")
	}
	if strings.HasPrefix(f.label(), "duration") {
		return either(highest, "longest", "shortest")
	}
	return either(highest, choose(random, "highest", "greatest", "largest"), choose(random, "lowest", "smallest"))
}

// leads is what is said of the row that is first by the field.
func (f *field) leads(highest bool, random *rand.Rand) string {
	switch verb := f.verb(); {
	case f.things() != "":
		return either(highest, "has the most ", "has the fewest ") + f.things()
	case verb != "" && !strings.Contains(verb, " "):
		return either(intransitive.MatchString(verb), "", "was ") + verb + either(highest, " last", " first")
	}
	return "has the " + f.end(highest, random) + " " + f.label()
}

func (f *field) askTotal(rows string, random *rand.Rand) string {
	text := "What is the " + either(strings.Contains(f.words, "total"), "combined ", choose(random, "total ", "combined ")) + f.label() + either(f.things() == "", " of the ", " across the ") + rows + "?"
	return text + either(every(f.values, hasDecimals(2)), "", " Round to "+twoPlaces+".")
}
