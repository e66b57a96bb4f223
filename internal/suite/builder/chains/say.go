package chains

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

func (l *lookup) say(x phrase) phrase {
	t := l.in.of
	if l.in == t.identity {
		return l.out.asked(x.field(l.out))
	}
	if x = x.settle(); t.pairs {
		return l.sayPaired(x)
	}
	which, predicate := l.selection(x)
	rows := "the " + english.Plural(t.Noun()) + " " + which
	switch l.form {
	case count:
		return x.asking("How many " + english.Plural(t.Noun()) + " " + predicate + "?")
	case average:
		return x.asking("What is the average " + l.by.words + " of " + rows + "?")
	case total:
		if strings.Contains(l.by.words, "total") {
			return x.asking("What is the sum of the " + english.Plural(l.by.words) + " of " + rows + "?")
		}
		return x.asking("What is the total " + l.by.words + " of " + rows + "?")
	case peak:
		return x.asking("What is the " + l.by.extremes[l.end] + " " + l.by.words + " among " + rows + "?")
	case list:
		return x.asking("List the " + l.out.listed() + " of each " + t.Noun() + " " + which + ".")
	case extreme:
		return l.sayExtreme(x, rows)
	case commonest:
		p := x.then("among "+rows+", find the "+l.out.words+" that appears most often", l.out.words)
		p.lead, p.question = x.before, "Among "+rows+", which "+l.out.words+" appears most often?"+l.out.target.give()
		return p
	}
	p := phrase{before: x.before, noun: "the only " + t.Noun() + " " + which, that: t.Noun(), depth: 1}
	if l.in.distinct || l.first != nil {
		p.noun = "the " + t.Noun() + " " + which
	}
	if l.out != t.identity {
		p = p.field(l.out)
	} else if l.in.handle || l.first != nil { // as good as a name, so it needs no sentence of its own
		p.depth = 0
	}
	return l.out.asked(p)
}

// sayPaired speaks of the rows at the other end of a table that only pairs.
func (l *lookup) sayPaired(x phrase) phrase {
	other := l.in.of.fields[0]
	if other == l.in {
		other = l.in.of.fields[1]
	}
	switch l.form {
	case count:
		return x.asking("How many " + english.Plural(other.words) + " does " + x.noun + " have?")
	case list:
		return x.asking("List the " + english.Plural(other.label()) + " for " + x.noun + ".")
	}
	return other.asked(phrase{before: x.before, noun: "the only " + other.words + " of " + x.noun, that: other.words, depth: 1})
}

// brief is the field's words without its table's, if no other column could then be meant: an invoice's "date".
func (f *field) brief() string {
	rest, repeats := strings.CutPrefix(f.words, f.of.Noun()+" ")
	if !repeats || slices.ContainsFunc(f.of.Columns, func(c *schema.Column) bool { return c != f.column && strings.HasSuffix(" "+c.Words, " "+rest) }) {
		return f.words
	}
	return rest
}

func (l *lookup) sayExtreme(x phrase, rows string) phrase {
	t, top := l.in.of, "the "+l.by.extremes[l.end]+" "+l.by.brief()
	p := x.then("among "+rows+", take the one with "+top, t.Noun())
	question := "which has " + top + "?" + l.out.target.give()
	if l.out != t.identity {
		p = p.field(l.out)
		if p.its = true; l.out.label() != l.out.words {
			return l.out.asked(p)
		}
		question = "what is the " + l.out.words + " of the one with " + top + "?"
	}
	p.lead, p.question = x.before, "Among "+rows+", "+question
	return p
}

// give says in which form a row is wanted, after a question that asks "which". t may be nil.
func (t *thing) give() string {
	if t == nil || t.called() == "" {
		return ""
	}
	return " Give the " + t.called() + "."
}

// asked gives a phrase for one of the field's values its question.
func (f *field) asked(p phrase) phrase {
	p.lead, p.question = p.before, "What is "+p.noun+"?"
	if f.target != nil && f.target.called() != "" {
		p.question = "What is the " + f.target.called() + " of " + p.noun + "?"
	}
	return p
}

// containers are what things are in.
var containers = strings.Fields("city town county district state province region country continent category department")

// selection says which rows have the value x: as words to follow "the orders", and to follow "how many orders".
func (l *lookup) selection(x phrase) (which, predicate string) {
	in, object := l.in, x.noun
	plain := in.target == nil || in.target.byName() && len(in.target.fields) == 0
	if plain && x.value != "" {
		object = "the " + in.words + " " + x.value
	}
	// The object can stand for the field only if no other of the table's could be meant.
	own := plain && x.value != "" || x.that == in.words
	sole := in.target != nil && in.words == in.target.Noun() && (x.that == "" || x.that == in.words) &&
		!slices.ContainsFunc(in.of.fields, func(f *field) bool { return f != in && f.target == in.target })
	switch {
	case l.first != nil:
		return `named "` + english.Text(l.firstName) + " " + x.value[1:], ""
	case in.rivalled():
	case (own || sole) && slices.Contains(containers, in.words) && in.of.identity != nil:
		return "in " + object, "are in " + object
	case sole && (in.of.identity == nil || l.form == only && !plain):
		return "for " + object, "are there for " + object
	case sole && !plain:
		return "of " + object, "are there for " + object
	case own && (x.value == "" || x.value[0] == '"') && !strings.HasSuffix(object, " found"):
		return "with " + object, "have " + object
	}
	if plain && x.value != "" {
		object = x.value
	}
	return "whose " + in.words + " is " + object, "have " + object + " as their " + in.words
}

// rivalled reports whether the table has a field such as "billing city" beside this "city".
func (f *field) rivalled() bool {
	return slices.ContainsFunc(f.of.fields, func(other *field) bool { return strings.HasSuffix(other.words, " "+f.words) })
}

// label says in which form a field's values are wanted.
func (f *field) label() string {
	if f.target == nil || f == f.of.identity || f.target.called() == "" {
		return f.words
	}
	return english.Qualify(f.words, f.target.called())
}

// listed is [field.label] beside its table's noun: not "the product name of each product".
func (f *field) listed() string {
	if f == f.of.identity {
		return cmp.Or(f.of.called(), f.words)
	}
	if f.target == nil {
		return f.brief()
	}
	return f.label()
}

// called is what a thing's identity is to it: "name" or "id". It is "" where the thing
// is its own name, as a colour is.
func (t *thing) called() string {
	words := t.identity.column.Words
	if words == t.Noun() {
		return ""
	}
	for _, kind := range []string{"name", "title", "id", "code"} {
		if owner, ok := strings.CutSuffix(words, " "+kind); ok && (strings.HasSuffix(t.Noun(), owner) || owner == english.Singular(t.Words)) { // a superpower's "power name"
			return kind
		}
	}
	return words
}

// byName reports whether a row's identity can follow its noun, as in: the port "Aldhaven".
func (t *thing) byName() bool {
	return slices.Contains([]string{"", "name", "title", "full name", "label"}, t.called())
}

var (
	measured = regexp.MustCompile(`(duration|time|length|age|size|term|height|width|depth|distance|period) (m|ms|(milli)?seconds|minutes|hours|days|weeks|months|years|bytes|meters|metres|miles)$`)
	// sums are plurals that are money, and no number of things.
	sums = regexp.MustCompile(`(sales|ings|wages|taxes|fees|costs|expenses|revenues|proceeds|assets|dues|charges|damages|funds|profits)\b`)
)

// counted makes "number of copies" of a quantity's name, so that it can be "that" and "the highest".
func counted(name string) string {
	if english.Singular(name) == name || sums.MatchString(name) || strings.Contains(name, "number") {
		return name
	}
	return "number of " + name
}

// spoken makes a noun of a name such as "height cm" or "picked on".
func spoken(name string) string {
	if quantity := english.Measured(name); quantity != "" {
		return quantity + " in " + name
	}
	words := strings.Fields(name)
	if len(words) < 2 {
		return name
	}
	head, last := words[:len(words)-1], words[len(words)-1]
	switch {
	case last == "on":
		return strings.Join(words, "-") + " date"
	case last == "at":
		return strings.Join(words, "-") + " time"
	case (english.Unit(last) || measured.MatchString(name)) && !slices.Contains(head, "in") && !slices.Contains(head, "per"):
		return strings.Join(head, " ") + " in " + last
	}
	return name
}
