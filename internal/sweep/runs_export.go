package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vakra-cluster/vakra/internal/console"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Export writes a run's output folder as the run stands. If out is empty, that is
// the folder that was typed, or else runs/NAME.
func (r Runs) Export(ctx context.Context, typed, out string) error {
	return r.visit(ctx, typed, func(ctx context.Context, v *visit) error {
		if _, err := v.get(ctx, v.name); err != nil {
			return err
		}
		out := cmp.Or(out, v.out, filepath.Join(defaultParent, v.name))
		to := v.idle
		if to == nil || !sameFolder(out, to.shown) {
			var err error
			if to, err = v.openDestination(ctx, out); err != nil {
				return err
			}
			defer to.close()
		}
		summary, state, err := v.export(ctx, v.name, to)
		if v.display.Close(); err != nil {
			return err
		}
		if err := writeResults(r.Results, summary, to); err != nil {
			return err
		}
		if state != vakrav1.RunState_RUN_STATE_FINISHED {
			fmt.Fprintf(r.Messages, "Run %s is %s, so these are its results so far\n", v.name, console.StateName(state))
		}
		return nil
	})
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return strings.TrimRight(a, "/") == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// openDestination opens a folder that is empty of results, or has this run's. For a
// cluster's run it becomes an output folder like any other. An embedded run resumes
// only from its own, so a copy gets no identity.
func (v *visit) openDestination(ctx context.Context, out string) (*folder, error) {
	f, err := newFolder(ctx, out, identity{Format: folderFormat, Name: v.name})
	if err != nil {
		return nil, err
	}
	was, err := f.readIdentity(ctx)
	switch own := v.embedded && sameFolder(out, v.out); {
	case errors.Is(err, fs.ErrNotExist):
		if (f.has(ctx, summaryKey) || f.has(ctx, "episodes.jsonl")) && f.readExport(ctx).Manifest.Run != v.name {
			return nil, fmt.Errorf("%s holds other results; choose another --out so that they are not overwritten", f.shown)
		}
	case err != nil:
		return nil, err
	case !own && (was != f.run || v.embedded):
		return nil, fmt.Errorf("%s holds another run, %s; choose another --out so that it is not overwritten", f.shown, was.Name)
	}
	if err = f.occupy(ctx, v.display); errors.Is(err, errBusy) {
		err = fmt.Errorf("%w, and will write it when it ends; choose another --out for the results so far", err)
	}
	if err == nil && !v.embedded {
		err = f.writeIdentity(ctx)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}
