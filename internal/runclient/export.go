package runclient

import (
	"context"
	"fmt"
	"os"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/results/writer"
	"github.com/vakra-cluster/vakra/internal/version"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Export writes the output folder, and returns the run's state at that time.
func (c *Client) Export(ctx context.Context, run string, to *outdir.Folder) (*results.Summary, vakrav1.RunState, error) {
	defer os.RemoveAll(to.Staging())
	// The survey comes first, so that results which are overtaken never replace newer ones.
	var found outdir.Survey
	stored, err := c.Get(ctx, run)
	if err == nil {
		found, err = to.Survey(ctx, stored.GetSpec().GetAgents())
	}
	var export staged
	if err == nil {
		export, err = c.stage(ctx, run, to.Staging())
	}
	if err == nil {
		err = to.Publish(ctx, found, export.digests, c.Display)
	}
	if status.Code(err) == codes.NotFound {
		return nil, export.state, errDeleted(run)
	} else if err != nil {
		return nil, export.state, fmt.Errorf("write the results of run %s, which are safe in the archive: %w", run, err)
	}
	return export.summary, export.state, nil
}

type staged struct {
	summary *results.Summary
	state   vakrav1.RunState
	digests map[string]string
}

// stage writes a run's export into dir, in place of what an earlier try left there.
func (c *Client) stage(ctx context.Context, run, dir string) (export staged, err error) {
	err = c.ask(ctx, "send the results", func() error {
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		return results.Receive(ctx, c.runs, run, func(s results.Stream) error {
			w, err := writer.New(dir, s.Spec, s.Status, version.String())
			if err != nil {
				return err
			}
			export.state = s.Status.GetState()
			export.summary, err = w.Fill(s, func() { c.lastHeard = time.Now() })
			export.digests = w.Digests()
			return err
		})
	})
	return export, err
}
