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
}

func (l Link) way() string {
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

	slow map[any]bool // the tables and questions that ran out of time
	// results are by statement, since walks often cross.
	results map[string][][]any
}

// NewWalker reads what a database's tables hold.
func NewWalker(ctx context.Context, db *schema.Database, questions []Question, random *rand.Rand) *Walker {
	w := &Walker{
		db: db, random: random, things: readThings(ctx, db),
		entries: map[*schema.Column][]*field{}, questions: map[*schema.Column][]*asked{}, slow: map[any]bool{}, results: map[string][][]any{},
	}
	for _, t := range w.things {
		for _, f := range append([]*field{t.identity}, t.fields...) {
			if f != nil && f.selects() {
				w.entries[f.kind()], w.entries[nil] = append(w.entries[f.kind()], f), append(w.entries[nil], f)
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
	tries = 4
	draws = 60
)

// Walk tries once for a chain with a hop from each of the sources. The first turns of
// them are earlier turns of a dialog, one each.
func (w *Walker) Walk(ctx context.Context, sources []Source, turns int) (*Chain, bool) {
	chain := &Chain{}
	var p phrase
	var carried Value
	var seen []any
	for hop, source := range sources {
		last := hop == len(sources)-1
		var s step
		var link Link
		found := false
		for try := 0; try < tries && !found; try++ {
			var start *field
			if s, start = w.draw(carried.Kind, source, sources[hop+1:], turns > 0 && hop <= turns); s == nil {
				return nil, false
			}
			value := carried.Value
			if hop == 0 {
				if p = (phrase{}); start != nil {
					value = pick(w.random, w.db.Profile(ctx, start.holder()).Values)
					if _, fraction := value.(float64); fraction || !english.Tellable(value) || !w.alone(ctx, Value{start.kind(), value}) {
						continue
					}
					p, seen = literal(start.target, value), []any{value}
				}
			}
			link, found = s.take(ctx, w, value)
			found = found && !slices.ContainsFunc(link.Rows, func(row []any) bool { return slices.Contains(seen, row[0]) }) && (last || w.feeds(ctx, link))
			if hop == 0 && start != nil || hop == turns && hop > 0 {
				link.Given = append(link.Given, Value{link.Takes, value})
			}
		}
		if !found {
			return nil, false
		}
		p, carried, seen = s.say(p), Value{link.Gives, link.Rows[0][0]}, append(seen, link.Rows[0][0])
		if question, own := s.(*asked); hop < turns {
			chain.History = append(chain.History, suite.Turn{Query: p.String(), Answer: english.Text(carried.Value)})
			chain.Earlier = append(chain.Earlier, link)
			p = p.again()
			continue
		} else if own && !last {
			p = question.answer(p)
		}
		chain.Links, chain.Way = append(chain.Links, link), chain.Way+link.way()
	}
	chain.Question = p.String()
	return chain, !chain.Betrayed(chain.Question)
}

// feeds reports whether a hop's result is one value that the next can take.
func (w *Walker) feeds(ctx context.Context, link Link) bool {
	value := link.Rows[0][0]
	_, fraction := value.(float64)
	return !fraction && english.Tellable(value) && !slices.ContainsFunc(link.Rows, func(row []any) bool { return row[0] != value }) &&
		len(w.db.Profile(ctx, link.Gives).Values) >= fewest && w.alone(ctx, Value{link.Gives, value})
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
			// A short answer, such as a count, is in any long text by chance.
			if short := i == len(c.Links)-1 && len(english.Text(row[0])) < 3; short && english.States(text, row[0]) || !short && english.Betrays(text, row[0]) {
				return true
			}
		}
	}
	return false
}
