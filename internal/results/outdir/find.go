package outdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// Same reports whether two names are of one folder.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return strings.TrimRight(a, "/") == strings.TrimRight(b, "/") || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// HoldsRun reports whether a folder on disk is a run's.
func HoldsRun(out string) bool { return exists(filepath.Join(out, identityKey)) }

// Names lists the output folders directly under [DefaultParent].
func Names() (names []string) {
	entries, _ := os.ReadDir(DefaultParent) // what cannot be read has none
	for _, entry := range entries {
		if HoldsRun(filepath.Join(DefaultParent, entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Find returns the folder of the run that was typed, by its path or by its name under
// [DefaultParent]. It touches nothing.
func Find(ctx context.Context, typed string) (*Folder, error) {
	out := typed
	if usual := filepath.Join(DefaultParent, typed); runspec.CheckName(typed) == nil && !exists(typed) && exists(usual) {
		out = usual
	}
	f, err := newFolder(ctx, out, Identity{})
	if err == nil {
		f.Run, err = f.readIdentity(ctx)
	}
	if errors.Is(err, fs.ErrNotExist) {
		hint := fmt.Sprintf("give the output folder of a vakra run, with its %s folder, or a run's name with --cluster", stateFolder)
		if name, ok := nearest.Name(filepath.Base(typed), Names()); ok && !inBucket(typed) {
			hint = fmt.Sprintf("did you mean %q?", filepath.Join(DefaultParent, name))
		}
		return nil, fmt.Errorf("%s holds no run; %s", typed, hint)
	}
	return f, err
}

// OpenCopy opens a folder that is empty of results, or has this run's. For a
// cluster's run it becomes an output folder like any other. An embedded run resumes
// only from its own, which is home, so a copy gets no identity.
func OpenCopy(ctx context.Context, out, name, home string, display *console.Display) (*Folder, error) {
	f, err := newFolder(ctx, out, Identity{Name: name})
	if err != nil {
		return nil, err
	}
	was, err := f.readIdentity(ctx)
	switch own := home != "" && Same(out, home); {
	case errors.Is(err, fs.ErrNotExist):
		if f.hasResults(ctx) && f.readExport(ctx).Manifest.Run != name {
			return nil, fmt.Errorf("%s holds other results; choose another --out so that they are not overwritten", f.Shown)
		}
	case err != nil:
		return nil, err
	case !own && (was != f.Run || home != ""):
		return nil, fmt.Errorf("%s holds another run, %s; choose another --out so that it is not overwritten", f.Shown, was.Name)
	}
	if err = f.Occupy(ctx, display); errors.Is(err, ErrBusy) {
		err = fmt.Errorf("%w, and will write it when it ends; choose another --out for the results so far", err)
	}
	if err == nil && home == "" {
		err = f.writeIdentity(ctx)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}
