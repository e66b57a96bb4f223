package chains

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

const (
	// maxShelves is how many tables give up columns, and maxPassages how many rows one may have.
	maxShelves  = 3
	maxPassages = 20_000
	// maxFacts keeps a passage short. A subject with more rows gets none.
	maxFacts = 6
)

// library is the passages of a database, and the steps that search them.
type library struct {
	// Passages are all that there are, and Subjects says what they are about.
	Passages []suite.Passage
	Subjects []string

	withheld []*field
	searches map[*schema.Column][]step
}

// shelf is the passages that are written from one table, one for each subject.
type shelf struct {
	subject  *field
	fields   []*field
	passages map[any]*suite.Passage
}

// Withheld lists the columns that only the passages give.
func (w *Walker) Withheld() (columns []*schema.Column) {
	for _, f := range w.withheld {
		columns = append(columns, f.column)
	}
	return columns
}

// Hides reports whether a statement may read a withheld column.
func (w *Walker) Hides(q *query.Query) bool {
	return slices.ContainsFunc(w.withheld, func(f *field) bool { return q.Reads(f.column) })
}

// Withhold takes some columns from the tools and writes them as passages. From then on
// no step of a walk reads them, but from a passage.
func (w *Walker) Withhold(ctx context.Context) {
	w.searches = map[*schema.Column][]step{}
	candidates := slices.DeleteFunc(slices.Clone(w.things), func(t *thing) bool {
		rows := w.db.Profile(ctx, t.Columns[0]).Rows
		return t.subject() == nil || len(w.facts(ctx, t)) == 0 || rows < fewest || rows > maxPassages
	})
	w.random.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	// Half of the tables stay whole, so that there is something for a passage to feed.
	wanted, ids := min(maxShelves, (len(candidates)+1)/2), english.Names{}
	for _, t := range candidates {
		facts := w.facts(ctx, t)
		w.random.Shuffle(len(facts), func(i, j int) { facts[i], facts[j] = facts[j], facts[i] })
		s := &shelf{subject: t.subject(), fields: facts[:min(3, (len(facts)+2)/3)], passages: map[any]*suite.Passage{}}
		passages := s.write(ctx, w.db, ids.Take(english.Slug(t.Words, "table", 40)))
		if len(passages) < fewest {
			continue
		}
		var words []string
		for _, f := range s.fields {
			words, w.withheld = append(words, f.words), append(w.withheld, f)
			w.addSearch(&lookup{in: s.subject, out: f, shelf: s})
			if t.identity != nil { // the row that has a value, if only one has
				w.addSearch(&lookup{in: f, out: s.subject, shelf: s})
			}
		}
		w.Passages, w.Subjects = append(w.Passages, passages...), append(w.Subjects, "the "+english.List(words, "and")+" of "+english.Plural(t.Noun()))
		if wanted--; wanted == 0 {
			return
		}
	}
}

func (w *Walker) addSearch(l *lookup) {
	w.searches[nil], w.searches[l.in.kind()] = append(w.searches[nil], l), append(w.searches[l.in.kind()], l)
}

// subject is what a table's passages are about: its rows, or else those that it extends.
func (t *thing) subject() *field {
	if t.identity != nil {
		return t.identity
	}
	if i := slices.IndexFunc(t.fields, func(f *field) bool { return f.target != nil }); i >= 0 {
		return t.fields[i]
	}
	return nil
}

// facts are the fields that are worth a search. People keep their names, to be found by.
func (w *Walker) facts(ctx context.Context, t *thing) []*field {
	first, last := t.fullName()
	return slices.DeleteFunc(slices.Clone(t.fields), func(f *field) bool {
		return f == t.subject() || f == first || f == last || f.choices < fewest || w.restates(ctx, &lookup{in: t.subject(), out: f})
	})
}

func (s *shelf) write(ctx context.Context, db *schema.Database, prefix string) (passages []suite.Passage) {
	var cells []string
	from := sqlite.Quote(s.subject.of.Name) + " AS t"
	for i, f := range append([]*field{s.subject}, s.fields...) {
		alias := "t"
		if f.joins() {
			alias += strconv.Itoa(i)
			from += " LEFT JOIN " + sqlite.Quote(f.target.Name) + " AS " + alias + " ON t." + sqlite.Quote(f.column.Name) + " = " + alias + "." + sqlite.Quote(f.column.Parent.Name)
		}
		cells = append(cells, alias+"."+sqlite.Quote(f.holder().Name))
	}
	all := strings.Join(cells, ", ")
	rows, _ := db.Rows(ctx, "SELECT "+all+" FROM "+from+" ORDER BY "+all, maxPassages) // a table that fails stays with the tools
	for len(rows) > 0 {
		subject, n := rows[0][0], 1
		for n < len(rows) && rows[n][0] == subject {
			n++
		}
		if text := s.text(subject, rows[:n]); text != "" && n <= maxFacts && english.Tellable(subject) {
			p := suite.Passage{ID: prefix + "-" + strconv.Itoa(len(passages)+1), Text: text}
			passages, s.passages[subject] = append(passages, p), &p
		}
		rows = rows[n:]
	}
	return passages
}

func (s *shelf) text(subject any, rows [][]any) string {
	t, who := s.subject.of, literal(s.subject.target, subject).noun
	var sentences []string
	for _, row := range rows {
		var facts []string
		for i, f := range s.fields {
			if value := row[i+1]; value != nil && len(english.Text(value)) <= english.MaxValue {
				facts = append(facts, "the "+f.label()+" is "+english.Quote(value))
			}
		}
		switch {
		case len(facts) == 0:
		case t.identity != nil:
			sentences = append(sentences, "For "+who+", "+english.List(facts, "and")+".")
		default:
			sentences = append(sentences, "In the "+t.Noun()+" of "+who+", "+english.List(facts, "and")+".")
		}
	}
	return strings.Join(sentences, " ")
}
