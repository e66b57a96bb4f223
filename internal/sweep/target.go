package sweep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// target is the run that a command's argument stands for.
type target struct {
	name string
	// out is its output folder, or "" if it was given by name.
	out      string
	embedded bool
}

// findTarget reads an argument. With a cluster, what can be a name is one, whatever
// folders there are: a command that deletes must not depend on where it is typed.
func findTarget(ctx context.Context, typed, address string) (target, error) {
	isName := runspec.CheckName(typed) == nil
	if isName && address != "" {
		return target{name: typed}, nil
	}
	out := typed
	if usual := filepath.Join(defaultParent, typed); isName && !exists(typed) && exists(usual) {
		out = usual
	}
	f, err := newFolder(ctx, out, identity{})
	if err != nil {
		return target{}, err
	}
	run, err := f.readIdentity(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		hint := fmt.Sprintf("give the output folder of a vakra run, with its %s folder, or a run's name with --cluster", stateFolder)
		if name, ok := nearest.Name(filepath.Base(typed), folderNames(defaultParent)); ok && !inBucket(typed) {
			hint = fmt.Sprintf("did you mean %q?", filepath.Join(defaultParent, name))
		}
		return target{}, fmt.Errorf("%s holds no run; %s", typed, hint)
	case err != nil:
		return target{}, err
	case !run.Embedded && address == "":
		return target{}, fmt.Errorf("%s holds run %s, which lives on a cluster; pass --cluster", typed, run.Name)
	}
	return target{name: run.Name, out: f.shown, embedded: run.Embedded}, nil
}

// folderNames lists the output folders directly under parent.
func folderNames(parent string) (names []string) {
	entries, _ := os.ReadDir(parent) // what cannot be read has none
	for _, entry := range entries {
		if exists(filepath.Join(parent, entry.Name(), identityKey)) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// asPath spells a folder so that it cannot be taken for a run's name.
func asPath(out string) string {
	if runspec.CheckName(out) == nil {
		return "./" + out
	}
	return out
}

// find is get with an error that suggests what was meant.
func (c *client) find(ctx context.Context, t target) (*vakrav1.GetRunResponse, error) {
	run, err := c.get(ctx, t.name)
	return run, c.explain(ctx, t, err)
}

func (c *client) explain(ctx context.Context, t target, err error) error {
	switch {
	case status.Code(err) != codes.NotFound:
		return err
	case t.embedded:
		return fmt.Errorf("the run in %s never began; repeat its vakra run command", t.out)
	case t.out != "":
		return fmt.Errorf("%s holds run %s, which this cluster does not have; it was deleted, or --cluster names another", t.out, t.name)
	case exists(filepath.Join(t.name, identityKey)):
		return fmt.Errorf("%w; for the run in the folder of that name, write %s", err, asPath(t.name))
	}
	runs, failed := c.list(ctx)
	if failed != nil {
		return err
	}
	var names []string
	for _, run := range runs {
		names = append(names, run.GetName())
	}
	return fmt.Errorf("%w; %s", err, nearest.Hint(t.name, names))
}
