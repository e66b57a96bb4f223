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
	noun := p.subject.Noun()
	plural := english.Plural(noun)
	// rows is "orders with a total above 5", and they is "orders have a total above 5".
	rows, they := plural, ""
	switch len(filters) {
	case 1:
		rows, they = plural+" "+filters[0].after, plural+" "+filters[0].several
	case 2:
		rows, they = plural+" that "+filters[0].several+" and "+filters[1].several, plural+" "+filters[0].after+" "+filters[1].several
	}
	among := either(len(filters) == 0, "Among all ", "Among the ") + rows + ", "
	switch p.shape {
	case lookup:
		return p.target.askOf(p.one(values, filters), random)
	case list:
		given := english.Plural(p.target.known())
		return choose(random, "Which "+they+"? Give their "+given+".", "List the "+given+" of the "+rows+".", "What are the "+given+" of the "+rows+"?")
	case variety:
		return choose(random, "Which "+p.target.plural()+" do the "+rows+" have?", "List the different "+p.target.plural()+" of the "+rows+".") + p.target.give("s")
	case count:
		return choose(random, "How many "+they+"?", "How many "+they+"?", "Count the "+rows+".")
	case distinct:
		return choose(random, among+"how many different "+p.target.plural()+" are there?", "How many different "+p.target.plural()+" do the "+rows+" have?")
	case top:
		if p.target != p.subject.self {
			return among + "take the one that " + p.measure.leads(p.highest) + ". " + p.target.askOf("that "+noun, random)
		}
		return choose(random, among, "Of the "+rows+", ") + "which one " + p.measure.leads(p.highest) + "? Give the " + p.target.known() + "."
	case extreme:
		return "What is the " + p.measure.end(p.highest) + " " + p.measure.label() + " among the " + rows + "?"
	case commonest:
		return among + "which " + p.target.owned() + " " + choose(random, "is the most common?", "comes up most often?") + p.target.give("")
	case total:
		return p.measure.askTotal(rows)
	case average:
		return "What is the average " + p.measure.label() + " of the " + rows + "?" + either(p.measure.gaps, " Leave out any where it is missing, and round", " Round") + " to " + twoPlaces + "."
	case percentage:
		return choose(random, among+"what percentage "+tests[0].several, "What percentage of "+either(len(filters) == 0, "all ", "the ")+rows+" "+tests[0].several) + "? Round to " + twoPlaces + "."
	case ratio:
		return among + "what is the ratio of those " + tests[0].after + " to those " + tests[1].after + "? Give it as a single number, to " + twoPlaces + "."
	}
	return among + "how many more " + tests[0].several + " than " + tests[1].several + "?"
}

// one names the row of a lookup.
func (p *plan) one(values [][]any, filters []clause) string {
	the, self := "the "+p.subject.Noun()+" ", p.subject.self
	switch {
	case self == nil && len(filters) == 2:
		return the + "that " + filters[0].one + " and " + filters[1].one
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
	case verb != "" && !intransitive.MatchString(verb):
		return either(f.kind == year, "In what year was ", "On what date was ") + row + " " + verb + "?"
	}
	return choose(random, "What is the "+f.label()+" of "+row+"?", "What is the "+f.label()+" of "+row+"?", "Tell me the "+f.label()+" of "+row+".")
}

// owned is "customer country" for the country of a row's customer.
func (f *field) owned() string {
	if f.owner == "" {
		return f.label()
	}
	return english.Qualify(f.owner, f.label())
}

func (f *field) plural() string { return english.Plural(f.owned()) }

// give says how to name a row of another table, which also has a key.
func (f *field) give(ending string) string {
	if f.kind != named || f.known() == f.words || len(f.joins) == 0 {
		return ""
	}
	if ending != "" {
		return " Give their " + english.Plural(f.known()) + "."
	}
	return " Give the " + f.known() + "."
}

func (f *field) end(highest bool) string {
	if f.kind.dated() {
		return either(highest, "latest", "earliest")
	}
	return either(highest, "highest", "lowest")
}

// leads is what is said of the row that is first by the field.
func (f *field) leads(highest bool) string {
	switch verb := f.verb(); {
	case f.things() != "":
		return either(highest, "has the most ", "has the fewest ") + f.things()
	case verb != "":
		return either(intransitive.MatchString(verb), "", "was ") + verb + either(highest, " latest", " earliest")
	}
	return "has the " + f.end(highest) + " " + f.label()
}

func (f *field) askTotal(rows string) string {
	if f.things() != "" {
		return "How many " + f.things() + " do the " + rows + " have in total?"
	}
	text := "What is the " + either(strings.Contains(f.words, "total"), "combined ", "total ") + f.label() + " of the " + rows + "?"
	return text + either(every(f.values, hasDecimals(2)), "", " Round to "+twoPlaces+".")
}
