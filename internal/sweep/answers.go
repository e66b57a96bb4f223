package sweep

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/vakra-cluster/vakra/internal/config"
	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/download"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/score"
)

// JudgeAnswers is [Run] for o.Answers. In place of a leaderboard it calls report, with
// a folder on disk that holds the results. Verdicts of the rules are free, so they are
// kept only if o.Out asks for it.
func JudgeAnswers(ctx context.Context, o *config.Options, messages io.Writer, report func(summary *results.Summary, dir string) error) (err error) {
	s := &sweep{messages: messages, options: o, scratch: o.Out == "" && score.IsRules(o.Spec.GetJudge().GetName())}
	if s.scratch {
		if o.Out, err = os.MkdirTemp("", "vakra-judge-"); err != nil {
			return fmt.Errorf("make a folder to work in: %w; give one with --out", err)
		}
		defer os.RemoveAll(o.Out)
	}
	s.report = func(summary *results.Summary, f *outdir.Folder) (err error) {
		local, err := download.Open(context.WithoutCancel(ctx), f.Shown) // a run that is stopped still reports
		if err != nil {
			return err
		}
		defer local.Close(&err)
		if err = report(summary, local.Path); err == nil && !s.scratch {
			fmt.Fprintf(messages, "\nEach answer is an episode in %s; open %s\n", f.Shown, f.Show("report.html"))
		}
		return err
	}
	s.display = console.New(messages)
	return s.conclude(ctx, s.run(ctx, io.Discard), io.Discard)
}
