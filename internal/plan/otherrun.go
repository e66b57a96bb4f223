package plan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/download"
)

// readRun visits the episodes of an output folder, on disk or in a bucket.
func readRun(ctx context.Context, out string, visit func(*results.Episode)) (_ *results.Summary, err error) {
	fetched, err := download.Open(ctx, out)
	if err != nil {
		return nil, err
	}
	defer fetched.Close(&err)
	summary, err := results.ReadSummary(fetched.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; give the --out folder of a run that has ended", err)
	} else if err != nil {
		return nil, err
	}
	lines, counted := 0, 0
	for e, err := range results.Episodes(fetched.Path) {
		if err != nil {
			return nil, fmt.Errorf("%w; to write it again, repeat that run's command", err)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		lines++
		visit(e)
	}
	// A file cut at the end of a line would otherwise pass for a smaller run.
	for _, agent := range summary.Agents {
		counted += agent.Overall.Coverage.Total - agent.Overall.Coverage.Pending
	}
	if lines != counted {
		return nil, fmt.Errorf("%s has %d episodes, and its summary counts %d; delete its %s, and repeat that run's command", out, lines, counted, results.EpisodesFile)
	}
	return summary, nil
}
