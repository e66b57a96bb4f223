// Package ask makes questions with their SQL from a database's schema and values alone:
// lookups, lists, counts, superlatives, ratios, sums and averages, over joins and ranges.
//
// A form is a statement less its values, and becomes one tool. Forms come in families that
// differ in one detail, so that their tools are easy to confuse. A question is given out only
// if it has one answer, which it does not state and which is no likely guess.
//
// What a column means is judged from its name and values. One that is not understood is
// looked up or compared, and never added up.
package ask

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// Question is a question whose SQL has been run.
type Question struct {
	Text  string
	Query *query.Query
	Rows  [][]any
	// Shown says that the answer is a count which also stands, by chance, in a column of the table.
	Shown bool
	// Year says that the answer is one.
	Year bool
}

const (
	// There are fewForms at least, as in a small domain of VAKRA's, and else one for each
	// perForm questions. More are opened, up to mostForms, when their values run out.
	fewForms, mostForms, perForm = 100, 400, 12
	// siblings is how many forms are derived from each that is composed afresh.
	siblings = 3
	// Each try reads a whole table, so a long one gets only formRows / its rows forms, but longTableForms at least.
	formRows, longTableForms = 20_000_000, 20
	// patience is how many forms in a row may fail before a database is taken to have no more.
	patience = 300
)

// Asker gives out questions. It is not safe for concurrent use.
type Asker struct {
	db       *schema.Database
	random   *rand.Rand
	maxRows  int
	subjects []*subject

	// live forms are asked in turn, and next is the one whose turn it is.
	live         []*form
	next         int
	opened, want int
	recipe       int
	tried        map[string]bool // forms, by their SQL
	samples      map[string][][]any
	texts        map[string]bool
	answers      answers
}

// New prepares for about n questions, whose answers have at most maxRows rows.
func New(ctx context.Context, db *schema.Database, n, maxRows int, random *rand.Rand) *Asker {
	a := &Asker{
		db: db, random: random, maxRows: maxRows, subjects: readSubjects(ctx, db),
		want:  min(max(min(3*n, fewForms), n/perForm), mostForms*3/4),
		tried: map[string]bool{}, samples: map[string][][]any{}, texts: map[string]bool{},
	}
	a.open(ctx, a.want)
	return a
}

// Forms is how many forms have been opened. The first that many questions have one each.
func (a *Asker) Forms() int { return a.opened }

// Spare asks no more of the tables that have over so many rows.
func (a *Asker) Spare(rows int) {
	a.subjects = slices.DeleteFunc(a.subjects, func(s *subject) bool { return s.rows > rows })
	a.live = slices.DeleteFunc(a.live, func(f *form) bool { return f.subject.rows > rows })
	a.next = min(a.next, len(a.live))
}

// Next returns another question, or nil when there is none left.
func (a *Asker) Next(ctx context.Context) *Question {
	for a.db.Fault() == nil {
		if a.next == len(a.live) {
			if a.next = 0; len(a.live) <= a.want/2 {
				a.open(ctx, min(a.want-len(a.live), mostForms-a.opened))
			}
		}
		if len(a.live) == 0 {
			break
		}
		f := a.live[a.next]
		q := f.first
		if f.first = nil; q == nil {
			q = a.draw(ctx, f, triesLater)
		}
		if q != nil {
			a.next++
			return q
		}
		a.live = slices.Delete(a.live, a.next, a.next+1)
	}
	return nil
}

// open adds up to n forms. It takes the recipes in turn, each on a table that has had few.
// Siblings come last, so that even the first few questions are a fair mix.
func (a *Asker) open(ctx context.Context, n int) {
	var derived []*form
	goal := a.opened + n
	for failed := 0; a.opened < goal && failed < patience && len(a.subjects) > 0 && a.db.Fault() == nil; a.recipe++ {
		f := a.compose(ctx, recipes[a.recipe%len(recipes)], &failed)
		if f == nil {
			continue
		}
		a.live, failed = append(a.live, f), 0
		for try, made := 0, 0; try < 4*siblings && made < siblings && a.opened < goal; try++ {
			if s := f.sibling(try, a.random); a.admit(ctx, s) {
				derived, made = append(derived, s), made+1
			}
		}
	}
	a.random.Shuffle(len(derived), func(i, j int) { derived[i], derived[j] = derived[j], derived[i] })
	a.live = append(a.live, derived...)
}

func (a *Asker) compose(ctx context.Context, r recipe, failed *int) *form {
	subjects := slices.Clone(a.subjects)
	a.random.Shuffle(len(subjects), func(i, j int) { subjects[i], subjects[j] = subjects[j], subjects[i] })
	slices.SortStableFunc(subjects, func(x, y *subject) int { return x.forms*y.weight() - y.forms*x.weight() })
	*failed++
	for _, s := range subjects {
		for range 3 {
			if f := r.compose(s, a.random); a.admit(ctx, f) {
				return f
			}
		}
	}
	return nil
}

// admit takes a form that is new and sound, if a question can be drawn from it.
func (a *Asker) admit(ctx context.Context, f *form) bool {
	if f == nil || f.subject.forms >= max(formRows/f.subject.rows, longTableForms) || !f.sound() || a.tried[f.sql(nil)] {
		return false
	}
	a.tried[f.sql(nil)] = true
	if f.first = a.draw(ctx, f, triesFirst); f.first == nil {
		return false
	}
	a.opened++
	f.subject.forms++
	return true
}
