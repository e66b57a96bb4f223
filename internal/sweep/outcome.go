package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// A run that ends in one of these has written its output folder.
var (
	ErrHoles       = errors.New("the run has holes")
	ErrBudget      = errors.New("the budget is spent")
	ErrInterrupted = errors.New("stopped")
)

func errDeleted(run string) error {
	return fmt.Errorf("run %s was deleted from the cluster, and its results with it", run)
}

// command spells "vakra runs VERB" for a run, as the user would have to type it.
func command(verb, run, address string) string {
	if address == "" || address == os.Getenv(ClusterVariable) {
		return fmt.Sprintf("vakra runs %s %s", verb, run)
	}
	return fmt.Sprintf("vakra runs %s %s --cluster %s", verb, run, address)
}

func (s *sweep) command(verb string) string {
	if s.options.Cluster == "" {
		return command(verb, asPath(s.folder.shown), "")
	}
	return command(verb, s.spec.GetName(), s.options.Cluster)
}

// writeResults prints the leaderboard, and where the rest is.
func writeResults(out io.Writer, summary *results.Summary, f *folder) error {
	if err := console.WriteLeaderboard(out, summary); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "\nResults are in %s; open %s\n", f.shown, f.show("report.html"))
	return err
}

// conclude prints the results, if there are any, and says what is left to do.
func (s *sweep) conclude(ctx context.Context, err error, out io.Writer) error {
	s.display.Close()
	if s.summary == nil {
		switch {
		case ctx.Err() != nil && !s.started:
			return fmt.Errorf("%w before the run began", ErrInterrupted)
		case err == nil && s.started && s.options.Detach:
			export := s.command("export")
			if s.options.Out != "" {
				export += " --out " + s.folder.shown
			}
			fmt.Fprintf(s.messages, "To follow it:       %s\nTo get its results: %s\n", s.command("watch"), export)
			_, err = fmt.Fprintln(out, s.spec.GetName())
		case ctx.Err() != nil && errors.Is(err, errNoAnswer) && !errors.Is(err, ErrInterrupted):
			return fmt.Errorf("%w: %w\nTo get them: %s", ErrInterrupted, err, s.command("export"))
		}
		return err
	}
	if err := writeResults(out, s.summary, s.folder); err != nil {
		return err
	}
	again := "run the same command again"
	if s.options.Out == "" && s.options.Name == "" {
		again += " with --out " + s.folder.shown
	}
	allJudged := !slices.ContainsFunc(s.summary.Agents, func(a results.AgentSummary) bool { return a.Overall.Coverage.Unjudged > 0 })
	switch {
	case s.summary.Complete():
		return err
	case s.state == vakrav1.RunState_RUN_STATE_CANCELLED:
		return fmt.Errorf("run %s was cancelled by another command; to play what is left, %s", s.spec.GetName(), again)
	case ctx.Err() != nil && s.options.Cluster != "" && s.state == vakrav1.RunState_RUN_STATE_PAUSED:
		return fmt.Errorf("%w; run %s is paused on the cluster\nTo resume it and follow it, %s\nTo let it go on alone: %s",
			ErrInterrupted, s.spec.GetName(), again, s.command("resume"))
	case ctx.Err() != nil:
		return fmt.Errorf("%w; to resume, %s", ErrInterrupted, again)
	case s.spec.GetJudgeOnly() && allJudged:
		return fmt.Errorf("%w that no judge can fill; to play them, repeat its vakra run command", ErrHoles)
	case s.summary.BudgetSpent():
		return fmt.Errorf("%w (%s of %s); to go on, raise --budget and %s", ErrBudget, usd.Format(*s.summary.Spent), usd.Format(*s.summary.Budget), again)
	}
	return fmt.Errorf("%w; to retry only those, %s", ErrHoles, again)
}
