package runclient

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Export writes a run's output folder as the run stands. If out is empty, that is
// the folder that was typed, or else runs/NAME.
func (r Runs) Export(ctx context.Context, typed, out string) error {
	return r.visit(ctx, typed, func(ctx context.Context, v *visit) error {
		if _, err := v.Get(ctx, v.Name); err != nil {
			return err
		}
		out := cmp.Or(out, v.Out, filepath.Join(outdir.DefaultParent, v.Name))
		to := v.idle
		if to == nil || !outdir.Same(out, to.Shown) {
			var home string
			if v.Embedded {
				home = v.Out
			}
			var err error
			if to, err = outdir.OpenCopy(ctx, out, v.Name, home, v.Display); err != nil {
				return err
			}
			defer to.Close()
		}
		summary, state, err := v.Export(ctx, v.Name, to)
		if v.Display.Close(); err != nil {
			return err
		}
		if err := WriteResults(r.Results, summary, to); err != nil {
			return err
		}
		if state != vakrav1.RunState_RUN_STATE_FINISHED {
			fmt.Fprintf(r.Messages, "Run %s is %s, so these are its results so far\n", v.Name, console.StateName(state))
		}
		return nil
	})
}
