package builder

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/ask"
	"github.com/vakra-cluster/vakra/internal/suite/builder/input"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
)

// generator keeps the questions made so far, which capabilities 1 and 2 share.
type generator struct {
	*ask.Asker
	made  []*question
	asked map[*query.Query]*ask.Question
	// years is how many more questions for a year capability 1 may have.
	years int
}

// oneYearIn tasks of capability 1 may ask for a year. To the judge, no other number is a rival to one.
const oneYearIn = 25

// forTables leaves out the questions that would reward a look at the wrong column, or an answer padded with its numbers.
func (g *generator) forTables(questions []*question) []*question {
	return slices.DeleteFunc(slices.Clone(questions), func(q *question) bool {
		if g.asked[q.query].Year {
			g.years--
			return g.years < 0
		}
		return g.asked[q.query].Shown
	})
}

// take returns up to n questions, from a position.
func (g *generator) take(ctx context.Context, from, n int) []*question {
	for len(g.made) < from+n {
		q := g.Next(ctx)
		if q == nil {
			break
		}
		g.asked[q.Query] = q
		g.made = append(g.made, &question{
			Question: input.Question{Text: q.Text, SQL: q.Query.Text}, key: strconv.Itoa(len(g.made) + 1), generated: true, query: q.Query, rows: q.Rows,
		})
	}
	return g.made[from:min(from+n, len(g.made))]
}

// generatedTasks makes capabilities 1 and 2 for a database that has no questions. It comes
// after the chains, to which its tools would be shortcuts.
func (d *domain) generatedTasks(ctx context.Context) error {
	if len(d.questions) > 0 || d.Generate == 0 || !d.wants(suite.TableTools) && !d.wants(suite.Endpoints) {
		return nil
	}
	g := &generator{Asker: ask.New(ctx, d.db, d.Generate, d.MaxRows, d.random("questions")), asked: map[*query.Query]*ask.Question{}, years: max(d.Generate/oneYearIn, 1)}
	// Every form is proved in capability 2, since a tool with no task is still one to choose among.
	if err := d.fill(ctx, g, suite.Endpoints, g.Forms(), func(questions []*question) error {
		d.generatedEndpoints(questions)
		return d.endpointTasks(ctx, questions)
	}); err != nil {
		return err
	}
	g.Spare(maxUniverse)
	return d.fill(ctx, g, suite.TableTools, 0, func(questions []*question) error { return d.tableTasks(ctx, g.forTables(questions)) })
}

// fill proves questions, and at least so many, until a capability has its tasks.
func (d *domain) fill(ctx context.Context, g *generator, capability, atLeast int, prove func([]*question) error) error {
	if !d.wants(capability) {
		return nil
	}
	start := len(d.tasks)
	for at := 0; len(d.tasks) < start+d.Generate; {
		questions := g.take(ctx, at, max(start+d.Generate-len(d.tasks), atLeast-at, fewestProved))
		if err := d.db.Fault(); err != nil {
			return err
		}
		if len(questions) == 0 || at > g.Forms()+triesPerTask*d.Generate {
			why := "questions need tables of five rows or more, with numbers, dates or values that rows share"
			if capability == suite.TableTools {
				why += fmt.Sprintf("; here, with no BLOB and at most %d rows", maxUniverse)
			}
			d.warnings = append(d.warnings, fmt.Sprintf("%s has %d of the %d tasks asked for in capability %d; %s", d.name, len(d.tasks)-start, d.Generate, capability, why))
			return nil
		}
		if err := prove(questions); err != nil {
			return err
		}
		at += len(questions)
	}
	d.tasks = slices.Delete(d.tasks, start+d.Generate, len(d.tasks))
	return nil
}

const (
	// fewestProved makes a round worth the loading of its tools and tables.
	fewestProved = 8
	// triesPerTask ends the search where questions abound and do not pass.
	triesPerTask = 4
)

func (d *domain) generatedEndpoints(questions []*question) {
	for _, q := range questions {
		e := d.byShape[q.query.Shape]
		if e == nil {
			e = d.addEndpoint([]*query.Query{q.query})
		}
		if !e.asked {
			e.asked, e.generated = true, !e.used
		}
	}
}
