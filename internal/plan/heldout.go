package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
)

// questions are those that the other side of a split has. A dialog's earlier questions
// count too, since the task shows their answers.
type questions map[string]bool

// gist is a question without its case, spacing and punctuation. To take two questions for
// one costs a task, and to miss a repeat spoils a score.
func gist(question string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsPunct(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKC.String(question)))
}

func (q questions) add(question string) {
	if gist := gist(question); gist != "" {
		q[gist] = true
	}
}

func (q questions) addTask(task *suite.Task) {
	q.add(task.Query)
	for _, turn := range task.History {
		q.add(turn.Query)
	}
}

func (q questions) repeatedBy(task *suite.Task) bool {
	return len(q) > 0 && (q[gist(task.Query)] || slices.ContainsFunc(task.History, func(turn suite.Turn) bool { return q[gist(turn.Query)] }))
}

// holdOut finds what ExcludeDomains and ExcludeRuns keep out of the selection.
func (s *Selection) holdOut(ctx context.Context, src suite.Source, warn func(string)) (err error) {
	s.asked = questions{}
	if len(s.ExcludeDomains) > 0 {
		if s.ExcludeDomains, err = source.FindDomains(src, s.ExcludeDomains); err != nil {
			return fmt.Errorf("--exclude-domain: %w", err)
		}
	}
	for _, p := range partsOf(s.ExcludeDomains, suite.Capabilities) {
		// A domain may be excluded just because it is broken, or was not downloaded.
		tasks, err := src.Tasks(p.domain, p.capability)
		if err != nil {
			warn(fmt.Sprintf("other domains may repeat a question of %s in capability %d, which cannot be read: %v", p.domain, p.capability, err))
		}
		for i := range tasks {
			s.asked.addTask(&tasks[i])
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	for _, out := range s.ExcludeRuns {
		if err := s.holdOutFrom(ctx, out, src); err != nil {
			return fmt.Errorf("--exclude-run: %w", err)
		}
	}
	return nil
}

// holdOutFrom takes the questions as the run recorded them, so it may be of another suite or split.
func (s *Selection) holdOutFrom(ctx context.Context, out string, src suite.Source) error {
	recorded := map[results.Task]bool{}
	summary, err := readRun(ctx, out, func(e *results.Episode) {
		task := e.TaskKey()
		recorded[task] = recorded[task] || e.Query != ""
		s.asked.add(e.Query)
		for _, turn := range e.History {
			s.asked.add(turn.Query)
		}
	})
	if err != nil {
		return err
	}
	// Episodes that are still to be played have no line.
	if !slices.ContainsFunc(summary.Agents, func(a results.AgentSummary) bool { return a.Overall.Coverage.Pending == 0 }) {
		return fmt.Errorf("%s was stopped before it had reached all of its tasks, so they are not known; repeat its command to finish it", out)
	}
	read := map[part][]suite.Task{}
	for task, known := range recorded {
		if known {
			continue
		}
		// A hole records no question.
		p := part{task.Capability, task.Domain}
		if _, done := read[p]; !done && slices.Contains(src.Domains(), p.domain) {
			if read[p], err = src.Tasks(p.domain, p.capability); err != nil {
				return err
			}
		}
		i := slices.IndexFunc(read[p], func(t suite.Task) bool { return t.ID == task.ID })
		if i < 0 {
			return fmt.Errorf("%s has only holes for %s, which is no task of this suite, so its question is not known; repeat that run's command to fill them", out, task.Name())
		}
		s.asked.addTask(&read[p][i])
	}
	for task := range recorded { // its question may have been reworded since
		s.excluded[task] = true
	}
	return nil
}
