// Package chains finds questions that take several calls, each fed by the one before,
// and words them. A step is a lookup made from the schema, a question of the user's,
// or a search of passages.
//
// All choice comes from one seeded source, so the same database and seed give the same
// chains. The package runs each step's SQL, and leaves the proof on tools to its caller.
package chains

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// Source is where a hop finds its value.
type Source int

// The sources.
const (
	API Source = iota
	RAG
)

// Value is a value with the column that it comes from, if any.
type Value struct {
	Kind  *schema.Column
	Value any
}

// Link is one hop: a statement for a tool, or a search that has to find a passage.
type Link struct {
	Query   *query.Query
	Search  string
	Passage *suite.Passage
	Rows    [][]any
	// Takes is the kind of value that it is fed, and Gives that of its result. Either can be nil.
	Takes, Gives *schema.Column
	// Given are the values that the question states for it.
	Given []Value

	sql string // of a lookup, until its chain is whole and it is worth parsing
}

// Way is equal for two links that differ only in their values.
func (l Link) Way() string {
	if l.Query != nil {
		return l.Query.Shape
	}
	return fmt.Sprint("search ", l.Takes, l.Gives)
}

// Chain is a question and the way to its answer.
type Chain struct {
	History  []suite.Turn
	Question string
	// Links are those of the last turn, and Earlier those of the history.
	Links, Earlier []Link
	// Way is equal for two chains whose last turns differ only in their values.
	Way string
}

// step is a way from one value to another.
type step interface {
	// gives is the kind of its result, or nil if nothing can follow it.
	gives() *schema.Column
	take(ctx context.Context, w *Walker, value any) (Link, bool)
	say(x phrase) phrase
}

// Walker makes chains on one database. It is not safe for concurrent use.
type Walker struct {
	db     *schema.Database
	random *rand.Rand
	things []*thing
	// These are by the kind of value that a step takes. Nil has those that take none.
	entries   map[*schema.Column][]*field
	questions map[*schema.Column][]*asked
	library
	guesses

	slow map[any]bool // the tables and questions that ran out of time
	// results are by statement, since walks often cross.
	results map[string][][]any
}

// NewWalker reads what a database's tables hold.
func NewWalker(ctx context.Context, db *schema.Database, questions []Question, random *rand.Rand) *Walker {
	w := &Walker{
		db: db, random: random, things: readThings(ctx, db),
		entries: map[*schema.Column][]*field{}, questions: map[*schema.Column][]*asked{}, slow: map[any]bool{}, results: map[string][][]any{},
		guesses: guesses{shares: map[*schema.Column]map[any]float64{}, alike: map[[2]*field]bool{}},
	}
	for _, t := range w.things {
		_, lastName := t.fullName()
		for _, f := range append([]*field{t.identity}, t.fields...) {
			if f != nil && f.selects() {
				w.entries[f.kind()] = append(w.entries[f.kind()], f)
			}
			if f != nil && (f.selects() || f.handle || f == lastName) {
				w.entries[nil] = append(w.entries[nil], f)
			}
		}
	}
	w.addQuestions(questions)
	return w
}

func (w *Walker) thingNamedBy(kind *schema.Column) *thing {
	if i := slices.IndexFunc(w.things, func(t *thing) bool { return t.identity != nil && t.identity.kind() == kind }); i >= 0 {
		return w.things[i]
	}
	return nil
}

func pick[T any](random *rand.Rand, from []T) (chosen T) {
	if len(from) > 0 {
		chosen = from[random.IntN(len(from))]
	}
	return chosen
}

// rows returns none for a statement that fails or gives too many. After one has run
// out of time, no other on the same subject is tried.
func (w *Walker) rows(ctx context.Context, subject any, sql string) [][]any {
	if rows, known := w.results[sql]; known || w.slow[subject] {
		return rows
	}
	rows, err := w.db.Rows(ctx, sql, maxList)
	w.results[sql], w.slow[subject] = rows, errors.Is(err, w.db.ErrStopped())
	return rows
}

// tries is how many steps are run for one hop before the chain is given up, and draws
// how many are drawn to find one that fits, which costs no query.
const (
	tries = 6
	draws = 60
)

// Walk tries once for a chain with a hop from each of the sources. The first turns of
// them are earlier turns of a dialog, one each.
func (w *Walker) Walk(ctx context.Context, sources []Source, turns int) (*Chain, bool) {
	chain := &Chain{}
	var p phrase
	var before step
	var known []Value // the last is fed to the next hop
	for hop, source := range sources {
		s, link, from := w.hop(ctx, before, known, source, sources[hop+1:])
		if s == nil {
			return nil, false
		}
		if hop == 0 && from.Kind != nil {
			p, known = literal(s.(*lookup).in.target, from.Value), []Value{from}
		}
		if from.Kind != nil && (hop == 0 || hop == turns) {
			link.Given = append(link.Given, from)
		}
		before, p, known = s, s.say(p), slices.Concat(known, link.Given, []Value{{link.Gives, link.Rows[0][0]}})
		if hop < turns {
			chain.History = append(chain.History, suite.Turn{Query: p.String(), Answer: english.Text(link.Rows[0][0])})
			chain.Earlier, p = append(chain.Earlier, link), p.again()
		} else {
			chain.Links = append(chain.Links, link)
		}
	}
	if chain.Question = p.String(); chain.Betrayed(chain.Question) {
		return nil, false
	}
	for _, links := range [][]Link{chain.Earlier, chain.Links} {
		for i := range links {
			if link := &links[i]; link.sql != "" {
				var err error
				if link.Query, err = query.Parse(w.db, link.sql, func(any) bool { return false }); err != nil {
					return nil, false
				}
			}
		}
	}
	for _, link := range chain.Links {
		chain.Way += link.Way()
	}
	return chain, true
}

// hop finds a step from the last of the known values, or with none from a value of its
// choice. It returns a nil step if it finds none.
func (w *Walker) hop(ctx context.Context, before step, known []Value, source Source, rest []Source) (step, Link, Value) {
	for range tries {
		var from Value
		if len(known) > 0 {
			from = known[len(known)-1]
		}
		s, start := w.draw(from.Kind, source, rest)
		if s == nil {
			break
		}
		if len(known) == 0 && start != nil {
			from = Value{start.kind(), pick(w.random, w.db.Profile(ctx, start.holder()).Values)}
			if _, fraction := from.Value.(float64); fraction || !english.Tellable(from.Value) || !w.alone(ctx, from) {
				continue
			}
		}
		if l, ok := s.(*lookup); ok && (l.repeats(before) || l.turnsBack(before) || w.restates(ctx, l) || l.needless(ctx, w, before, known)) {
			continue
		}
		link, ok := s.take(ctx, w, from.Value)
		if ok && (len(rest) == 0 || w.feeds(ctx, link)) && !w.guessable(ctx, link, slices.Concat(known, link.Given, []Value{from}), len(rest) == 0) {
			return s, link, from
		}
	}
	return nil, Link{}, Value{}
}

// feeds reports whether a hop's result is one value that the next can take.
func (w *Walker) feeds(ctx context.Context, link Link) bool {
	value := link.Rows[0][0]
	_, fraction := value.(float64)
	return !fraction && english.Tellable(value) && !slices.ContainsFunc(link.Rows, func(row []any) bool { return row[0] != value }) &&
		w.alone(ctx, Value{link.Gives, value})
}

// alone reports whether a value, if it is a row's name, is that of one row only.
func (w *Walker) alone(ctx context.Context, v Value) bool {
	t := w.thingNamedBy(v.Kind)
	if t == nil || t.identity.column == t.Key {
		return true
	}
	if p := w.db.Profile(ctx, t.identity.column); p.Whole && p.Unique() {
		return true
	}
	return len(w.rows(ctx, t, (&lookup{in: t.identity}).statement("1", v.Value, ""))) == 1
}

// Betrayed reports whether a wording of the question, or the dialog before it, gives
// away a value that has to be found.
func (c *Chain) Betrayed(question string) bool {
	told := []string{question}
	for _, turn := range c.History {
		told = append(told, turn.Query, turn.Answer)
	}
	text := strings.Join(told, "\n")
	for i, link := range c.Links {
		for _, row := range link.Rows {
			// A short answer, such as a count, or a code of two letters, is in any long text by chance.
			_, code := row[0].(string)
			if short := (code || i == len(c.Links)-1) && len(english.Text(row[0])) < 3; short && english.States(text, row[0]) || !short && english.Betrays(text, row[0]) {
				return true
			}
		}
	}
	return false
}
