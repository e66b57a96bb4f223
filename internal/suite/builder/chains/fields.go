package chains

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// thing is a table, as questions speak of it.
type thing struct {
	*schema.Table
	// identity is how a row is known: by a name if it has one, else by its key. It is
	// nil for a table that only links or extends others.
	identity *field
	fields   []*field
	// pairs says that it does no more than pair the rows of two other tables, so that a
	// question can leave it out: "the tracks of that playlist".
	pairs bool
}

// field is something that a row has: a value, or a row of another table.
type field struct {
	of     *thing
	column *schema.Column
	// target is the thing that the field names, or nil if it is a plain value.
	target *thing
	words  string
	// groups says that rows share its values, measures that they can be averaged, and
	// extremes holds the words for its two ends, if it has an order.
	groups, measures bool
	extremes         []string
	// choices is how many values it has.
	choices int
	// distinct says that no two rows share a value. A handle is what people find a row by,
	// such as an email address or a last name, and can only begin a chain.
	distinct, handle bool
}

// kind is the column that a field's values come from. A step feeds another only where
// they agree in this, never because two values happen to be equal.
func (f *field) kind() *schema.Column { return f.holder().Root() }

// holder is the column in which a field's value stands.
func (f *field) holder() *schema.Column {
	if f.joins() {
		return f.target.identity.column
	}
	return f.column
}

// joins reports whether the value is a name that stands in the other table.
func (f *field) joins() bool {
	return f.target != nil && f != f.of.identity && f.column.Parent != f.target.identity.column
}

// selects reports whether a value of the field picks some rows, and leaves others out.
func (f *field) selects() bool {
	return f == f.of.identity || f.target != nil && f.choices > 1 || f.groups
}

var (
	nameLike   = regexp.MustCompile(`(^| )(name|title)$`)
	partName   = regexp.MustCompile(`(^| )(first|last|middle|given|family) name$`)
	handleLike = regexp.MustCompile(`(^| )(name|title|username|login|email|code|number|reference|sku|isbn)$`)
	// rankLike names numbers of which the "highest" may be 1.
	rankLike = regexp.MustCompile(`(^| )(rank|ranking|priority|position|place|tier|grade|level|seed|severity)$`)
	// gradeLike names numbers that sort rows into groups, and markLike what rows share only by chance or as copies.
	gradeLike = regexp.MustCompile(`(^| )(stars|rating|grade|tier|priority|severity|class|floor|round|month|quarter)$`)
	markLike  = regexp.MustCompile(`(^| )(address|street|zip|zipcode|postal|postcode|phone|fax|email|url|description|notes?|comments?|time)( code| number| \d)?$`)
	// amountLike names numbers that people add up.
	amountLike = regexp.MustCompile(`(^| )(amount|total|quantity|count|sales|cost|fee|revenue|salary|budget|balance|hours|minutes|duration|weight|distance|points|goals|units|credits|capacity|population)( |$)`)
	// codeLike names numbers that are no quantities.
	codeLike = regexp.MustCompile(`(^| )(id|key|code|zip|zipcode|phone|fax|isbn|no|number|latitude|longitude|extension|status|type|by|to|via)$`)
	isoDate  = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
)

func readThings(ctx context.Context, db *schema.Database) []*thing {
	var things []*thing
	byTable := map[*schema.Table]*thing{}
	for _, table := range db.Tables {
		if table.View || db.Profile(ctx, table.Columns[0]).Rows == 0 {
			continue
		}
		t := &thing{Table: table}
		if c := identify(ctx, db, table); c != nil {
			t.identity = &field{of: t, column: c, target: t, words: c.Words}
		}
		things, byTable[table] = append(things, t), t
	}
	for _, t := range things {
		for _, c := range t.Columns {
			switch {
			case t.identity != nil && c == t.identity.column:
			case c.Parent == nil && c != t.Key:
				if f := plainField(t, c, db.Profile(ctx, c)); f != nil {
					t.fields = append(t.fields, f)
				}
			case c.Parent != nil && byTable[c.Parent.Table] != nil && byTable[c.Parent.Table].identity != nil:
				t.fields = append(t.fields, &field{of: t, column: c, target: byTable[c.Parent.Table], words: c.RoleNoun()})
			}
		}
		for _, f := range t.fields {
			f.choices, f.distinct = len(db.Profile(ctx, f.column).Values), db.Profile(ctx, f.column).Unique()
		}
		// A question could not tell two fields of one name apart.
		all := slices.Clone(t.fields)
		t.fields = slices.DeleteFunc(t.fields, func(f *field) bool {
			return slices.ContainsFunc(all, func(other *field) bool { return other != f && other.words == f.words })
		})
	}
	for _, t := range things {
		t.pairs = t.onlyPairs(ctx, db, things)
	}
	return things
}

// onlyPairs also wants each pair once, and no other way between the two tables that a reader might take.
func (t *thing) onlyPairs(ctx context.Context, db *schema.Database, things []*thing) bool {
	if t.identity != nil || len(t.fields) != 2 || slices.ContainsFunc(t.fields, func(f *field) bool { return f.target == nil || f.words != f.target.Noun() }) {
		return false
	}
	a, b := t.fields[0], t.fields[1]
	if slices.ContainsFunc(things, func(other *thing) bool { return other != t && other.touches(a.target) && other.touches(b.target) }) {
		return false
	}
	odd, err := db.Rows(ctx, fmt.Sprintf("SELECT 1 FROM %s GROUP BY %[2]s, %[3]s HAVING count(*) > 1 OR %[2]s IS NULL OR %[3]s IS NULL LIMIT 1",
		sqlite.Quote(t.Name), sqlite.Quote(a.column.Name), sqlite.Quote(b.column.Name)), 1)
	return err == nil && len(odd) == 0
}

func (t *thing) touches(other *thing) bool {
	return t == other || slices.ContainsFunc(t.fields, func(f *field) bool { return f.target == other })
}

func identify(ctx context.Context, db *schema.Database, t *schema.Table) *schema.Column {
	for _, c := range t.Columns {
		named := nameLike.MatchString(c.Words) || c.Words == english.Singular(t.Words) || len(t.Columns) == 2 && t.Key != nil && t.Key.Parent == nil && c != t.Key
		if !named || c.Parent != nil || partName.MatchString(c.Words) {
			continue
		}
		if p := db.Profile(ctx, c); len(p.Values)*100 >= p.Rows*95 && all[string](p.Values) {
			return c
		}
	}
	if t.Key != nil && t.Key.Parent == nil && len(db.Profile(ctx, t.Key).Values) > 0 {
		return t.Key
	}
	return nil
}

func all[T any](values []any) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(v any) bool { _, ok := v.(T); return !ok })
}

// maxGrades is how many values a grade may have and still sort rows into groups.
const maxGrades = 20

func plainField(t *thing, c *schema.Column, p *schema.Profile) *field {
	if len(p.Values) < 2 || p.Missing*2 > p.Rows || p.Structured() {
		return nil
	}
	f := &field{of: t, column: c, words: spoken(c.Words)}
	numbers := !slices.ContainsFunc(p.Values, func(v any) bool { _, text := v.(string); return text })
	switch first, _ := p.Values[0].(string); {
	case len(p.Values) < fewest || codeLike.MatchString(c.Words) && !strings.HasPrefix(c.Words, "number"):
	case numbers && years(c, p), isoDate.MatchString(first) && isoDate.MatchString(english.Text(p.Values[len(p.Values)-1])):
		f.extremes = []string{"earliest", "latest"}
		if english.Participle(f.words) && !strings.Contains(f.words, " ") {
			f.words = map[bool]string{true: "year ", false: "date "}[numbers] + f.words
		}
	case numbers && rankLike.MatchString(c.Words):
		f.extremes = []string{"numerically smallest", "numerically largest"}
	case numbers && strings.HasPrefix(f.words, "duration"):
		f.extremes, f.measures = []string{"shortest", "longest"}, true
	case numbers:
		f.extremes, f.measures = []string{"lowest", "highest"}, true
		if all[int64](p.Values) {
			f.words = counted(f.words)
		}
	}
	// Rows share first names, dates and heights too, but nobody asks about them as a group.
	f.groups = len(p.Values) >= fewest && len(p.Values)*2 <= p.Rows-p.Missing && !partName.MatchString(c.Words) && !markLike.MatchString(c.Words) &&
		(all[string](p.Values) && !isoDate.MatchString(p.Values[0].(string)) && !p.HoldsLists() ||
			all[int64](p.Values) && (f.extremes == nil || years(c, p) || gradeLike.MatchString(c.Words) && len(p.Values) <= maxGrades))
	f.handle = !f.groups && t.identity != nil && all[string](p.Values) && len(p.Values)*10 >= (p.Rows-p.Missing)*9 &&
		handleLike.MatchString(c.Words) && !partName.MatchString(c.Words)
	return f
}

// years tells "year built" from "years of service".
func years(c *schema.Column, p *schema.Profile) bool {
	last, _ := p.Values[len(p.Values)-1].(int64)
	return last > 1000 && last < 2200 && (slices.Contains(strings.Fields(c.Words), "year") || english.Participle(c.Words) || c.Words == "season")
}

// fullName returns the fields of a person's first and last name, or nil.
func (t *thing) fullName() (first, last *field) {
	for _, f := range t.fields {
		switch name := strings.TrimPrefix(f.words, t.Noun()+" "); {
		case f.target != nil || f.column.Affinity != schema.Text:
		case name == "first name" || name == "given name" || name == "forename":
			first = f
		case name == "last name" || name == "family name" || name == "surname":
			last = f
		}
	}
	if first == nil || last == nil || t.identity == nil {
		return nil, nil
	}
	return first, last
}
