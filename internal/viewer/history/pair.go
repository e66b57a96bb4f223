package history

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/compare"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// questionBytes is as much of a question as a list shows.
const questionBytes = 400

// Side is an agent in an output folder.
type Side struct {
	// Run is what the page calls Dir.
	Run, Dir, Agent string
}

// Pair is the reply of api/pair: what "vakra compare" finds, with its figures as it writes them.
type Pair struct {
	Metrics  []Metric `json:"metrics"`
	Warnings []string `json:"warnings"`
	// Stop is empty unless a side stopped early.
	Stop string `json:"stop"`
	// Text is all that the command prints.
	Text string `json:"text"`
	// Questions are those of the tasks that flipped, by CAPABILITY/DOMAIN/ID.
	Questions map[string]string `json:"questions"`
}

// Metric is "score" or "strict".
type Metric struct {
	compare.Metric
	// Rows are the command's table: overall, and then each capability.
	Rows [][]string `json:"rows"`
	// PText is the verdict's p.
	PText string `json:"p_text"`
}

// Compare holds next against base. It reads the episodes of both.
func Compare(ctx context.Context, base, next Side) (*Pair, error) {
	o := compare.Options{Base: base.Dir, New: next.Dir, BaseAgent: base.Agent, NewAgent: next.Agent}
	if base.Dir == next.Dir {
		o.New = ""
	}
	// The longer path goes first, since one may begin with the other.
	named := strings.NewReplacer(base.Dir, base.Run, next.Dir, next.Run)
	if len(next.Dir) > len(base.Dir) {
		named = strings.NewReplacer(next.Dir, next.Run, base.Dir, base.Run)
	}
	var result *compare.Result
	var questions map[results.Task]string
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { result, err = compare.Run(ctx, o); return err })
	group.Go(func() error { questions = readQuestions(ctx, next); return nil })
	if err := group.Wait(); err != nil {
		return nil, errors.New(named.Replace(err.Error()))
	}

	found := &result.Pairs[0]
	found.Base.Folder, found.New.Folder = base.Run, next.Run
	var text strings.Builder
	err := result.WriteText(&text)
	pair := &Pair{Warnings: []string{}, Stop: compare.DescribeStop(*found), Text: text.String(), Questions: map[string]string{}}
	for _, warning := range result.Warnings {
		pair.Warnings = append(pair.Warnings, named.Replace(warning))
	}
	for _, m := range found.Metrics {
		rows := [][]string{m.Overall.Cells()}
		for _, c := range m.Capabilities {
			rows = append(rows, c.Cells())
		}
		for _, flips := range [][]compare.Flip{m.Worse, m.Better} {
			for _, flip := range flips {
				pair.Questions[flip.Name()] = questions[flip.Task]
			}
		}
		pair.Metrics = append(pair.Metrics, Metric{m, rows, console.PValue(results.OrZero(m.P))})
	}
	return pair, err
}

// readQuestions stops at a fault, which the comparison meets and reports too.
func readQuestions(ctx context.Context, of Side) map[results.Task]string {
	questions := map[results.Task]string{}
	for e, err := range results.Episodes(of.Dir) {
		// An agent's episodes are together.
		if err != nil || ctx.Err() != nil || e.Agent != of.Agent && len(questions) > 0 {
			break
		}
		if e.Agent == of.Agent && e.Query != "" {
			questions[e.TaskKey()] = plain.Excerpt(e.Query, questionBytes)
		}
	}
	return questions
}
