package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/compare"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func (s *sweep) command(verb string) string {
	if s.options.Cluster == "" {
		return runclient.Command(verb, runclient.AsPath(s.folder.Shown), "")
	}
	return runclient.Command(verb, s.spec.GetName(), s.options.Cluster)
}

// again says how to resume the run.
func (s *sweep) again() string {
	if s.options.Out == "" && s.options.Name == "" {
		return "run the same command again with --out " + s.folder.Shown
	}
	return "run the same command again"
}

// conclude prints the results, if there are any, and says what is left to do.
func (s *sweep) conclude(ctx context.Context, err error, out io.Writer) error {
	s.display.Close()
	if s.summary == nil {
		switch {
		case ctx.Err() != nil && !s.started:
			return fmt.Errorf("%w before the run began", runclient.ErrInterrupted)
		case err == nil && s.started && s.options.Detach:
			export := s.command("export")
			if s.options.Out != "" {
				export += " --out " + s.folder.Shown
			}
			fmt.Fprintf(s.messages, "To follow it:       %s\nTo get its results: %s\n", s.command("watch"), export)
			_, err = fmt.Fprintln(out, s.spec.GetName())
		case ctx.Err() != nil && errors.Is(err, runclient.ErrNoAnswer) && !errors.Is(err, runclient.ErrInterrupted):
			return fmt.Errorf("%w: %w\nTo get them: %s", runclient.ErrInterrupted, err, s.command("export"))
		}
		return err
	}
	if s.report == nil {
		s.report = func(summary *results.Summary, f *outdir.Folder) error { return runclient.WriteResults(out, summary, f) }
	}
	if err := s.report(s.summary, s.folder); err != nil {
		return err
	}
	again := s.again()
	allJudged := !slices.ContainsFunc(s.summary.Agents, func(a results.AgentSummary) bool { return a.Overall.Coverage.Unjudged > 0 })
	var verdict error
	if !s.options.Rejudging {
		verdict = compare.GateRun(s.summary)
	}
	switch {
	case s.summary.Complete():
		return cmp.Or(err, verdict)
	case errors.Is(verdict, compare.ErrWorse) && ctx.Err() == nil:
		return verdict
	case s.state == vakrav1.RunState_RUN_STATE_CANCELLED:
		return fmt.Errorf("run %s was cancelled by another command; to play what is left, %s", s.spec.GetName(), again)
	case ctx.Err() != nil && s.options.Cluster != "" && s.state == vakrav1.RunState_RUN_STATE_PAUSED:
		return fmt.Errorf("%w; run %s is paused on the cluster\nTo resume it and follow it, %s\nTo let it go on alone: %s",
			runclient.ErrInterrupted, s.spec.GetName(), again, s.command("resume"))
	case ctx.Err() != nil:
		return fmt.Errorf("%w; to resume, %s", runclient.ErrInterrupted, again)
	case s.spec.GetJudgeOnly() && allJudged:
		return fmt.Errorf("%w that no judge can fill; to play them, repeat its vakra run command", runclient.ErrHoles)
	case s.summary.BudgetSpent():
		return fmt.Errorf("%w (%s of %s); to go on, raise --budget and %s", runclient.ErrBudget, usd.Format(*s.summary.Spent), usd.Format(*s.summary.Budget), again)
	}
	return fmt.Errorf("%w; to retry only those, %s", runclient.ErrHoles, again)
}
