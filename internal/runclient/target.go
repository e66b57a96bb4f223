package runclient

import (
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Target is the run that a command's argument stands for.
type Target struct {
	Name string
	// Out is its output folder, or "" if it was given by name.
	Out      string
	Embedded bool
	folder   *outdir.Folder
}

// FindTarget reads an argument. With a cluster, what can be a name is one, whatever
// folders there are: a command that deletes must not depend on where it is typed.
func FindTarget(ctx context.Context, typed, address string) (Target, error) {
	if runspec.CheckName(typed) == nil && address != "" {
		return Target{Name: typed}, nil
	}
	f, err := outdir.Find(ctx, typed)
	if err != nil {
		return Target{}, err
	} else if !f.Run.Embedded && address == "" {
		return Target{}, fmt.Errorf("%s holds run %s, which lives on a cluster; pass --cluster", typed, f.Run.Name)
	}
	return Target{Name: f.Run.Name, Out: f.Shown, Embedded: f.Run.Embedded, folder: f}, nil
}

// AsPath spells a folder so that it cannot be taken for a run's name.
func AsPath(out string) string {
	if runspec.CheckName(out) == nil {
		return "./" + out
	}
	return out
}

// Find is Get with an error that suggests what was meant.
func (c *Client) Find(ctx context.Context, t Target) (*vakrav1.GetRunResponse, error) {
	run, err := c.Get(ctx, t.Name)
	return run, c.explain(ctx, t, err)
}

func (c *Client) explain(ctx context.Context, t Target, err error) error {
	switch {
	case status.Code(err) != codes.NotFound:
		return err
	case t.Embedded:
		return fmt.Errorf("the run in %s never began; repeat its vakra run command", t.Out)
	case t.Out != "":
		return fmt.Errorf("%s holds run %s, which this cluster does not have; it was deleted, or --cluster names another", t.Out, t.Name)
	case outdir.HoldsRun(t.Name):
		return fmt.Errorf("%w; for the run in the folder of that name, write %s", err, AsPath(t.Name))
	}
	runs, failed := c.list(ctx)
	if failed != nil {
		return err
	}
	var names []string
	for _, run := range runs {
		names = append(names, run.GetName())
	}
	return fmt.Errorf("%w; %s", err, nearest.Hint(t.Name, names))
}
