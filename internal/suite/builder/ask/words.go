package ask

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

var (
	// units are spelt out, where they end a column's name.
	units = map[string]string{
		"mm": "mm", "cm": "cm", "m": "m", "km": "km", "nm": "nm", "m2": "m2", "ha": "ha", "kg": "kg", "g": "g", "lb": "lb", "lbs": "lbs", "ml": "ml", "kwh": "kWh",
		"ms": "ms", "seconds": "seconds", "minutes": "minutes", "hours": "hours", "days": "days", "months": "months", "years": "years", "usd": "USD", "eur": "EUR", "gbp": "GBP",
	}
	countPrefix  = regexp.MustCompile(`^(number|num|no|count|n)( of)? `)
	modifier     = regexp.MustCompile(`(^| )(est|total|actual|average|minimum|maximum|min|max|[a-z]+ly|[a-z]+[^e]ed)$`)
	preposition  = regexp.MustCompile(` (in|on|of|per|to|by|at|from|via|with|for)( |$)`)
	participle   = regexp.MustCompile(`^(?:(?:date|year) )?((?:first |last )?(?:[a-z]{2,}[^e ]ed|built|born|sold|paid|sent|made|held|seen))(?: (?:date|year|on|at|time))?$`)
	intransitive = anyWord("joined started ended arrived departed died expired qualified graduated retired occurred happened")
)

// measure splits "delay minutes" into a quantity and its unit, if it has one.
func measure(words string) (quantity, unit string) {
	if quantity := english.Measured(words); quantity != "" {
		return quantity, words
	}
	at := strings.LastIndexByte(words, ' ')
	if at < 0 || units[words[at+1:]] == "" || countPrefix.MatchString(words) || modifier.MatchString(words[:at]) {
		return words, ""
	}
	return strings.TrimSuffix(words[:at], " in"), units[words[at+1:]]
}

// counted returns the things that a column counts, such as "units in stock", or "".
func counted(words string) string {
	things := countPrefix.ReplaceAllString(words, "")
	head := preposition.Split(things, 2)[0]
	if _, unit := measure(words); unit != "" || english.Singular(head) == head || strings.HasPrefix(things, "total ") || rateWords.MatchString(things) {
		return ""
	}
	return things
}

// things is what the field counts, or "".
func (f *field) things() string {
	if !f.kind.number() || f.fractions && units[f.words] == "" { // hours need not be whole, and sales that are not are money
		return ""
	}
	return counted(f.words)
}

// verb returns "shipped" for the date "shipped on", or "".
func (f *field) verb() string {
	if match := participle.FindStringSubmatch(f.words); match != nil && f.kind.dated() {
		return match[1]
	}
	return ""
}

// label is a noun for the field, with no article.
func (f *field) label() string {
	quantity, unit := measure(f.words)
	switch {
	case f.things() != "":
		return "number of " + f.things()
	case f.kind.number() && countPrefix.MatchString(f.words):
		return countPrefix.ReplaceAllString(f.words, "number of ")
	case f.kind.number() && unit != "":
		return quantity + " in " + unit
	case f.verb() != "":
		return f.verb() + either(f.kind == year, " year", " date")
	case f.kind == flag:
		return strings.TrimSuffix(strings.TrimPrefix(f.words, "is "), " flag") + " flag"
	}
	return f.words
}

// ownDate reports whether the field is the date of its row, as an invoice's "invoice date" is.
func (f *field) ownDate() bool {
	t := f.columns[0].Table
	plain := func(c *schema.Column) bool { return c.Words == "date" || c.Words == "year" }
	return plain(f.columns[0]) || f.words == t.Noun()+" date" && !slices.ContainsFunc(t.Columns, plain)
}

// nameOf is a column's words without its table's: "name" for a product's product name.
func nameOf(c *schema.Column) string {
	table := append(strings.Fields(c.Table.Words+" "+c.Table.Noun()), "the")
	words := strings.Fields(c.Words)
	for len(words) > 1 && slices.Contains(table, words[0]) {
		words = words[1:]
	}
	if name := strings.Join(words, " "); name != "nm" && strings.ReplaceAll(name, " ", "") != table[0][:1]+"name" {
		return name
	}
	return "name"
}

// known says what a row is given by: "name", "ID", "first and last name".
func (f *field) known() string {
	if len(f.columns) > 1 {
		return "first and last name"
	}
	c := f.columns[0]
	if len(f.joins) == 0 || f.kind == numbered {
		c = c.Root()
	}
	name := nameOf(c)
	if f.kind == numbered {
		return strings.TrimSpace(strings.Replace(" "+name+" ", " id ", " ID ", 1))
	}
	// Beside a full name, "name" would have two readings.
	if slices.ContainsFunc(c.Table.Columns, func(other *schema.Column) bool {
		return other != c && ownName.MatchString(other.Words) && strings.HasSuffix(other.Words, name)
	}) {
		return c.Words
	}
	return name
}

// given is [field.known] where no noun stands beside it.
func (f *field) given() string {
	if f.kind == numbered {
		return english.Qualify(strings.TrimSuffix(f.words, " record"), f.known())
	}
	return f.known()
}

func plural(noun string) string {
	if strings.HasSuffix(noun, "ID") {
		return noun + "s"
	}
	return english.Plural(noun)
}

var (
	// Letters with no vowel are read one by one: "an msrp".
	vowelSound     = regexp.MustCompile(`^([aeiou]|hour|[fhlmnrsx][^aeiouy ]*( |$))`)
	consonantSound = regexp.MustCompile(`^(u[nst][ie]|usa|eu|one)`)
)

// indefinite puts "a" or "an" before a noun that takes one.
func indefinite(noun string) string {
	switch head := preposition.Split(noun, 2)[0]; {
	case english.Singular(head) != head:
		return noun
	case vowelSound.MatchString(noun) && !consonantSound.MatchString(noun):
		return "an " + noun
	}
	return "a " + noun
}
