package ask

import (
	"math/rand/v2"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

// shape is what a question asks of the rows that its filters leave.
type shape int

const (
	lookup     shape = iota // the target of one row
	list                    // each row's name
	variety                 // the distinct values of the target
	count                   // how many rows
	distinct                // how many distinct values of the target
	top                     // the target of the row that is first by the measure
	extreme                 // the measure's highest or lowest value
	commonest               // the value of the target that most rows have
	total                   // the measure's sum
	average                 // the measure's mean
	percentage              // the share of the rows that pass one test
	ratio                   // the rows that pass one test, divided by those that pass another
	difference              // or less those
)

// relation is how a filter's field stands to its values.
type relation int

const (
	is relation = iota
	above
	atLeast
	below
	atMost
	between
	inYear
)

type filter struct {
	*field
	relation relation
}

// plan is a statement less its values.
type plan struct {
	shape   shape
	subject *subject
	// filters choose the rows, and tests split them.
	filters, tests  []filter
	target, measure *field
	highest         bool
}

// form is a plan with what has been asked in it.
type form struct {
	plan
	// first is drawn when the form is opened, and given out at its first turn.
	first   *Question
	asked   map[string]bool
	answers answers
}

// recipe is a kind of form to look for.
type recipe struct {
	shape shape
	// dated asks for a range of dates, and joined for another table.
	dated, joined bool
}

var recipes = []recipe{
	{shape: lookup}, {shape: count, joined: true}, {shape: top}, {shape: percentage}, {shape: count, dated: true}, {shape: list, joined: true},
	{shape: total}, {shape: ratio}, {shape: lookup, joined: true}, {shape: average, joined: true}, {shape: commonest}, {shape: list, dated: true},
	{shape: extreme}, {shape: distinct}, {shape: count}, {shape: variety, joined: true}, {shape: top, joined: true}, {shape: percentage, joined: true},
	{shape: total, dated: true}, {shape: difference},
}

// pick favours the subject's own fields, which its parents' would outnumber.
func (s *subject) pick(random *rand.Rand, fits func(*field) bool) *field {
	var near, far []*field
	for _, f := range s.fields {
		if fits(f) && f.owner == "" {
			near = append(near, f)
		} else if fits(f) {
			far = append(far, f)
		}
	}
	if len(near) == 0 || len(far) > 0 && random.IntN(3) == 0 {
		near = far
	}
	if len(near) == 0 {
		return nil
	}
	return near[random.IntN(len(near))]
}

func selects(f *field) bool { return f.kind != detail }

func (s *subject) pickFilter(random *rand.Rand, fits func(*field) bool) filter {
	f := s.pick(random, func(f *field) bool { return selects(f) && fits(f) })
	if f == nil {
		return filter{}
	}
	return filter{f, pickRelation(random, f)}
}

func pickRelation(random *rand.Rand, f *field) relation {
	choices := []relation{above, atLeast, below, atMost, between}
	switch {
	case !f.kind.ordered() || len(f.values) < fewest:
		return is
	case f.kind == year:
		choices = append(choices, is)
	case f.kind.dated():
		choices = append(choices, between, between, inYear)
	}
	return choices[random.IntN(len(choices))]
}

func anyField(*field) bool { return true }

// answers reports whether a field can be the target of a shape.
func (h shape) answers(f *field) bool {
	switch h {
	case distinct:
		return f.kind == numbered || f.kind.groups() && !f.anyUnclear() && every(f.values, english.Tellable)
	case variety, commonest: // a shared name matters only if it is in the answer
		return (f.kind == named || f.kind == category && !f.anyUnclear()) && len(f.values) >= fewest
	case top: // the join would pass over a row that has none
		return f.kind == named && f.owner == "" && !f.gaps
	}
	// An answer about a moment might leave out the time.
	return f.kind != numbered && f.kind != moment && len(f.values) >= fewest
}

// measures reports whether a shape can order or add by a field. A parent's would be
// counted once for each child, or once in all.
func (h shape) measures(f *field) bool {
	switch {
	case f.owner != "":
		return false
	case h == total:
		return f.kind == amount
	case h == average:
		return f.kind == amount || f.kind == rate
	}
	return f.kind.ordered() && len(f.values) >= fewest && (h == top || f.kind != moment)
}

func (f *field) anyUnclear() bool {
	for _, unclear := range f.unclear {
		if unclear {
			return true
		}
	}
	return false
}

// compose may return a form that is not sound.
func (r recipe) compose(s *subject, random *rand.Rand) *form {
	p := plan{shape: r.shape, subject: s, highest: random.IntN(3) > 0}
	joins := func(f *field) bool { return !r.joined || len(f.joins) > 0 }
	switch r.shape {
	case lookup:
		p.target, p.filters = s.pick(random, func(f *field) bool { return lookup.answers(f) && (joins(f) || s.self == nil) }), s.identity(random)
		return &form{plan: p}
	case list, top:
		if p.target = s.self; s.self == nil && r.shape == top {
			p.target = s.pick(random, top.answers)
		}
	case variety, distinct, commonest:
		p.target = s.pick(random, r.shape.answers)
	case percentage:
		p.tests = []filter{s.pickFilter(random, func(f *field) bool { return !f.gaps && f.kind != numbered })}
	case ratio, difference:
		test := filter{field: s.pick(random, func(f *field) bool { return f.kind.groups() })}
		p.tests = []filter{test, test}
	}
	if r.shape >= top && r.shape <= average && r.shape != commonest {
		p.measure = s.pick(random, r.shape.measures)
	}
	p.filters = []filter{s.pickFilter(random, func(f *field) bool { return joins(f) && (!r.dated || f.kind.dated()) })}
	if len(p.tests) > 0 && !r.joined && random.IntN(2) == 0 {
		p.filters = nil
	} else if len(p.tests) == 0 && random.IntN(3) == 0 {
		p.filters = append(p.filters, s.pickFilter(random, anyField))
	}
	return &form{plan: p}
}

// identity is the filters that may leave one row: its name, or those of the rows that it links.
func (s *subject) identity(random *rand.Rand) (filters []filter) {
	if s.self != nil {
		return []filter{{field: s.self}}
	}
	for range 2 {
		if f := (filter{field: s.pick(random, func(f *field) bool { return f.key != nil && f.owner == "" })}); !slices.Contains(filters, f) {
			filters = append(filters, f)
		}
	}
	return filters
}

// counterparts are the shapes that take the same fields, and are easily taken for each other.
var counterparts = map[shape]shape{
	list: count, count: list, variety: distinct, distinct: variety, commonest: variety, top: extreme, extreme: top,
	total: average, average: total, ratio: difference, difference: ratio,
}

// twins are the relations that differ only at the bound, and opposites only in their direction.
var (
	twins     = map[relation]relation{above: atLeast, atLeast: above, below: atMost, atMost: below, inYear: between, between: atLeast}
	opposites = map[relation]relation{above: below, below: above, atLeast: atMost, atMost: atLeast, inYear: below, between: atMost}
)

// sibling changes one detail, and in its first tries one that few words tell. It may return
// a form that is not sound, or the same.
func (f *form) sibling(try int, random *rand.Rand) *form {
	p, s := f.plan, f.subject
	p.filters = slices.Clone(p.filters)
	ranged := slices.IndexFunc(p.filters, func(f filter) bool { return f.relation != is })
	other, paired := counterparts[p.shape]
	switch change := random.IntN(6); {
	case p.shape == lookup:
		p.target = s.pick(random, lookup.answers)
	case try == 0 && ranged >= 0:
		p.filters[ranged].relation = twins[p.filters[ranged].relation]
	case try == 1 && ranged >= 0:
		p.filters[ranged].relation = opposites[p.filters[ranged].relation]
	case try <= 2 && len(p.tests) == 1 && p.tests[0].relation != is:
		p.tests = []filter{{p.tests[0].field, twins[p.tests[0].relation]}}
	case (try == 0 || change <= 2) && (p.shape == top || p.shape == extreme):
		p.highest = !p.highest
	case (try <= 1 || change <= 3) && paired:
		if p.shape = other; other == list || other == top {
			p.target = s.self
		} else if other == count || other == extreme {
			p.target = nil
		}
	case change == 4 && len(p.filters) > 0:
		p.filters[0] = s.pickFilter(random, func(other *field) bool { return other.kind == p.filters[0].kind })
	case len(p.filters)+min(len(p.tests), 1) < 2:
		p.filters = append(p.filters, s.pickFilter(random, anyField))
	case len(p.filters) > 0:
		p.filters = p.filters[:len(p.filters)-1]
	}
	return &form{plan: p}
}

// fields lists all that the plan reads, with nil for a filter's that was not found.
func (p *plan) fields() (fields []*field) {
	for _, f := range []*field{p.target, p.measure} {
		if f != nil {
			fields = append(fields, f)
		}
	}
	for _, f := range slices.Concat(p.filters, p.tests[:min(len(p.tests), 1)]) {
		fields = append(fields, f.field)
	}
	return fields
}

// sound reports whether a plan has all its parts, and none that settles another. It puts
// the filters in the one order in which they are asked.
func (p *plan) sound() bool {
	fields := p.fields()
	switch h := p.shape; {
	case slices.Contains(fields, nil), len(p.filters)+len(p.tests) == 0,
		p.target == nil && (h <= variety || h == distinct || h == top || h == commonest),
		p.measure == nil && (h == top || h == extreme || h == total || h == average),
		p.target != nil && p.target != p.subject.self && !h.answers(p.target),
		p.measure != nil && !h.measures(p.measure):
		return false
	}
	for i, f := range fields {
		if slices.ContainsFunc(fields[:i], func(other *field) bool { return f.settles(other) || other.settles(f) }) {
			return false
		}
	}
	slices.SortFunc(p.filters, func(x, y filter) int {
		return slices.Index(p.subject.fields, x.field) - slices.Index(p.subject.fields, y.field)
	})
	return true
}

// settles reports whether one field's value may tell another's: a customer has one town,
// and anyone knows a town's country.
func (f *field) settles(other *field) bool {
	return f == other || f.key != nil && f.key == other.key && f.owner == "" || placeWords.MatchString(f.words) && placeWords.MatchString(other.words)
}
