// Package judgecheck measures a judge against answers that are labelled right or wrong.
//
// It judges nothing itself. The answers are played as a run, each as an episode that makes
// gold's calls and then gives it, and the episode's strict is held against the label. An
// answer with no verdict is a hole, and is in no figure.
package judgecheck

import (
	"context"
	"io"

	"github.com/vakra-cluster/vakra/internal/config"
	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/sweep"
)

const (
	// DefaultAnswers keeps a model judge to a few hundred calls.
	DefaultAnswers = 100
	// MostAnswers bounds a check, which holds its answers and their tasks in memory.
	MostAnswers = 100_000
)

// Check is one check of a judge. It is the [plan.Answers] of its run.
type Check struct {
	// Labels is a file. Without one, at most Answers are generated, from Seed.
	Labels  string
	Answers int
	Seed    int64
	JSON    bool

	labels []Label
}

// Label says whether an answer to a task is right.
type Label struct {
	results.Task
	Answer string `json:"answer"`
	Right  bool   `json:"right"`
	Kind   string `json:"kind"`
	// Line is where the file has it, and 0 if it is generated.
	Line int `json:"line,omitempty"`
}

// Run has the answers judged by the judge of o, whose Answers must be c. The report goes
// to out, and all else to messages.
func (c *Check) Run(ctx context.Context, o *config.Options, out, messages io.Writer) (err error) {
	if c.Labels != "" {
		if c.labels, err = readLabels(c.Labels); err != nil {
			return err
		}
	}
	return sweep.JudgeAnswers(ctx, o, messages, func(summary *results.Summary, dir string) error {
		outcomes, err := match(c.labels, results.Episodes(dir))
		if err != nil {
			return err
		}
		report := measure(outcomes)
		report.Judge, report.Suite, report.Spent = summary.Manifest.Judge, summary.Manifest.Suite.Name, summary.Spent
		if report.Labels, report.Generated = results.TextOrNil(c.Labels), c.Labels == ""; report.Generated {
			report.Seed = &c.Seed
		}
		if c.JSON {
			return console.WriteJSON(out, report)
		}
		return report.writeText(out, summary)
	})
}

// Narrow keeps the selection to the domains and capabilities that have labels.
func (c *Check) Narrow(src suite.Source, s plan.Selection) (plan.Selection, error) {
	if c.Labels == "" {
		return s, nil
	}
	return c.locate(src, s)
}

// To generates the answers, or returns those of the file that are to these tasks.
func (c *Check) To(tasks []plan.Task, warn func(string)) (answers []plan.Answer, err error) {
	if c.Labels == "" {
		c.labels, err = generate(tasks, c.Answers, c.Seed)
	}
	selected := map[results.Task]plan.Task{}
	for _, task := range tasks {
		selected[nameOf(task)] = task
	}
	if c.Labels != "" {
		err = c.keep(selected, warn)
	}
	for _, label := range c.labels {
		answers = append(answers, plan.Answer{Task: selected[label.Task], Text: label.Answer})
	}
	return answers, err
}

func nameOf(task plan.Task) results.Task {
	return results.Task{Capability: task.Capability, Domain: task.Domain, ID: task.ID}
}

// episode names the task of the run that plays the label's answer.
func (l Label) episode() results.Task {
	l.ID += plan.AnswerMark(l.Answer)
	return l.Task
}
