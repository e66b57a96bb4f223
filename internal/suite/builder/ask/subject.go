package ask

import (
	"context"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// subject is a table whose rows a question is about. Its joins lead only to parents, so
// a joined row is still one of its rows, and a count or a sum has one reading.
type subject struct {
	*schema.Table
	rows int
	// self is how a row is known. It is nil for a table that only links or extends others.
	self   *field
	fields []*field
	forms  int
}

// weight is the subject's share of the forms. It grows slowly, so that small tables get some.
func (s *subject) weight() int { return bits.Len(uint(s.rows)) }

// field is something that a row has, or that its parent has.
type field struct {
	kind  kind
	words string
	// columns are one, or a first and a last name. joins are the keys that lead to them.
	columns, joins []*schema.Column
	// key is the subject's foreign key that the field depends on, if any, and owner is set
	// if the field belongs to that key's row.
	key   *schema.Column
	owner string
	// values are the first column's, sorted.
	values []any
	// fractions says that some are not whole numbers.
	fractions bool
	// unclear has the folded values that two rows share as a name, or that are spelt in two ways.
	unclear map[string]bool
	// gaps says that some of the subject's rows may lack it.
	gaps bool
}

func readSubjects(ctx context.Context, db *schema.Database) (subjects []*subject) {
	byTable := map[*schema.Table]*subject{}
	for _, t := range db.Tables {
		if t.View {
			continue
		}
		if rows, err := db.Rows(ctx, "SELECT count(*) FROM "+sqlite.Quote(t.Name), 1); err == nil && rows[0][0] != int64(0) {
			s := &subject{Table: t, rows: int(rows[0][0].(int64))}
			s.self = identify(ctx, db, s)
			subjects, byTable[t] = append(subjects, s), s
		}
	}
	own := map[*subject][]*field{}
	for _, s := range subjects {
		own[s] = s.ownFields(ctx, db, byTable)
	}
	for _, s := range subjects {
		s.fields = slices.Clone(own[s])
		for _, link := range own[s] {
			if link.key == nil {
				continue
			}
			for _, f := range own[byTable[link.key.Parent.Table]] {
				// With two ways to one table, a reader might take the shorter.
				if f.key == nil || f.kind == named && !s.refersTo(f.key.Parent.Table) && f.key.Parent.Table != s.Table {
					inherited := *f
					inherited.key, inherited.owner, inherited.gaps = link.key, link.words, f.gaps || link.gaps
					inherited.joins = append([]*schema.Column{link.key}, f.joins...)
					s.fields = append(s.fields, &inherited)
				}
			}
		}
	}
	return slices.DeleteFunc(subjects, func(s *subject) bool {
		return s.rows < fewest || len(s.fields) == 0 || s.onlyLinks(own[s]) || db.Spared(s.Table)
	})
}

// onlyLinks reports whether a table does no more than pair the rows of others. People have no word for its own.
func (s *subject) onlyLinks(own []*field) bool {
	return s.self == nil && strings.HasSuffix(s.Noun(), " record") && len(own) > 1 && !slices.ContainsFunc(own, func(f *field) bool { return f.key == nil })
}

func (s *subject) refersTo(t *schema.Table) bool {
	return slices.ContainsFunc(s.Columns, func(c *schema.Column) bool { return c.Parent != nil && c.Parent.Table == t })
}

func (s *subject) ownFields(ctx context.Context, db *schema.Database, byTable map[*schema.Table]*subject) (fields []*field) {
	for _, c := range s.Columns {
		if s.self != nil && slices.Contains(s.self.columns, c) || c == s.Key && c.Parent == nil {
			continue
		}
		p := db.Profile(ctx, c)
		f := &field{words: c.Words, columns: []*schema.Column{c}, values: p.Values, gaps: hasGaps(ctx, db, c)}
		if c.Parent == nil {
			f.kind = kindOf(c, p)
			if f.fractions = !every(p.Values, hasDecimals(0)); f.kind == category {
				f.unclear = respelt(p.Values)
			}
		} else if parent := byTable[c.Parent.Table]; parent != nil && parent.self != nil && len(p.Values) > 0 {
			f.refer(ctx, db, parent.self)
		}
		if f.kind != unusable {
			fields = append(fields, f)
		}
	}
	// A question could not tell two fields of one name apart.
	all := slices.Clone(fields)
	return slices.DeleteFunc(fields, func(f *field) bool {
		return slices.ContainsFunc(all, func(other *field) bool { return other != f && other.words == f.words })
	})
}

func hasGaps(ctx context.Context, db *schema.Database, c *schema.Column) bool {
	if p := db.Profile(ctx, c); p.Whole || p.Missing > 0 {
		return p.Missing > 0
	}
	rows, err := db.Rows(ctx, fmt.Sprintf("SELECT 1 FROM %s WHERE %s IS NULL LIMIT 1", sqlite.Quote(c.Table.Name), sqlite.Quote(c.Name)), 1)
	return err != nil || len(rows) > 0
}

// refer makes a foreign key's field stand for its parent's row.
func (f *field) refer(ctx context.Context, db *schema.Database, parent *field) {
	c := f.columns[0]
	orphans, err := db.Rows(ctx, fmt.Sprintf("SELECT count(DISTINCT %[1]s) = count(%[1]s), (SELECT count(*) FROM %[3]s WHERE %[4]s NOT IN (SELECT %[1]s FROM %[2]s WHERE %[1]s IS NOT NULL)) FROM %[2]s",
		sqlite.Quote(c.Parent.Name), sqlite.Quote(c.Parent.Table.Name), sqlite.Quote(c.Table.Name), sqlite.Quote(c.Name)), 1)
	if err != nil || orphans[0][0] != int64(1) { // a join to a key that repeats would multiply rows
		return
	}
	f.kind, f.key, f.words, f.unclear = parent.kind, c, c.RoleNoun(), parent.unclear
	if f.gaps = f.gaps || parent.gaps || orphans[0][1] != int64(0); c.Parent != parent.columns[0] {
		f.columns, f.joins = parent.columns, []*schema.Column{c}
	}
}

var (
	firstName = regexp.MustCompile(`^(first name|given name|forename)$`)
	lastName  = regexp.MustCompile(`^(last name|family name|surname)$`)
	ownCode   = regexp.MustCompile(`^(id|number|code|key)$`)
	ownName   = regexp.MustCompile(`^((company|business|full|common|display) )?(name|title)$`)
)

// identify prefers a name that nearly every row has to itself, and falls back on the key.
func identify(ctx context.Context, db *schema.Database, s *subject) *field {
	find := func(pattern *regexp.Regexp) int {
		return slices.IndexFunc(s.Columns, func(c *schema.Column) bool { return pattern.MatchString(c.Words) })
	}
	var choices [][]*schema.Column
	if first, last := find(firstName), find(lastName); first >= 0 && last >= 0 {
		choices = append(choices, []*schema.Column{s.Columns[first], s.Columns[last]})
	}
	ownKey := s.Key != nil && s.Key.Parent == nil
	for _, c := range s.Columns {
		if c.Parent == nil && (ownName.MatchString(nameOf(c)) || c.Words == s.Noun()) {
			choices = append(choices, []*schema.Column{c})
		}
	}
	for _, c := range s.Columns {
		if len(s.Columns) == 2 && ownKey && c != s.Key && c.Parent == nil && !every(db.Profile(ctx, c).Values, matches(isoMoment)) {
			choices = append(choices, []*schema.Column{c})
		}
	}
	for _, columns := range choices {
		f := &field{kind: named, words: s.Noun(), columns: columns, unclear: map[string]bool{}}
		var parts []string
		for _, c := range columns {
			p := db.Profile(ctx, c)
			if f.gaps = f.gaps || hasGaps(ctx, db, c); len(p.Values) == 0 || p.Missing*10 > p.Rows || !every(p.Values, isText) {
				f.kind = unusable
			}
			parts = append(parts, "trim("+sqlite.Quote(c.Name)+")")
		}
		shared, err := db.Rows(ctx, fmt.Sprintf("SELECT lower(%s) AS v, count(*) FROM %s GROUP BY 1 HAVING count(*) > 1", strings.Join(parts, " || ' ' || "), sqlite.Quote(s.Name)), s.rows)
		sharing := 0
		for _, row := range shared {
			f.unclear[fold(row[:1])], sharing = true, sharing+int(row[1].(int64))
		}
		if err == nil && f.kind == named && sharing*5 <= s.rows {
			return f
		}
	}
	if ownKey && len(db.Profile(ctx, s.Key).Values) > 0 {
		return &field{kind: numbered, words: s.Noun(), columns: []*schema.Column{s.Key}}
	}
	// A table from a spreadsheet declares no key.
	if c := s.Columns[0]; s.Key == nil && c.Parent == nil && ownCode.MatchString(nameOf(c)) && db.Profile(ctx, c).Whole && db.Profile(ctx, c).Unique() {
		return &field{kind: numbered, words: s.Noun(), columns: []*schema.Column{c}}
	}
	return nil
}

func respelt(values []any) map[string]bool {
	twice := map[string]bool{}
	for _, v := range values {
		folded := fold([]any{v})
		_, twice[folded] = twice[folded]
	}
	return twice
}

// fold makes values equal that a reader would take for the same.
func fold(cells []any) string {
	var parts []string
	for _, cell := range cells {
		parts = append(parts, strings.ToLower(strings.TrimSpace(english.Text(cell))))
	}
	return strings.Join(parts, " ")
}
