package sweep

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/storage/archive"
)

const (
	folderFormat = 1
	// defaultParent holds the output folders that were not given a place.
	defaultParent = "runs"
	stateFolder   = ".vakra"
	identityKey   = stateFolder + "/run.json"
	summaryKey    = "summary.json"
)

var errBusy = errors.New("another vakra is running")

// folder is a run's output folder, on disk or in a bucket.
type folder struct {
	// shown is the folder as the user knows it, and objects is its content.
	shown   string
	objects archive.Location
	// path is on disk: the folder itself, or scratch for a bucket.
	path string
	// state is the part of path that an embedded cluster works in.
	state string
	run   identity

	lease    *lease // of an embedded run in a bucket
	cleanups []func()
	created  bool // path did not exist before
	fresh    bool // it held no run before
}

// identity ties a folder to its run.
type identity struct {
	Format   int    `json:"format"`
	Name     string `json:"name"`
	Embedded bool   `json:"embedded"`
}

// openFolder creates the output folder, or opens it to resume its run. Either way
// it is written to, so that one that cannot be is found before anything is paid for.
// A detached run gets a folder only if it asks for one.
func openFolder(ctx context.Context, o *Options, display *console.Display) (*folder, error) {
	// The random part keeps two users of one cluster from sharing a run.
	name := cmp.Or(o.Name, time.Now().Format("20060102-150405-")+strings.ToLower(rand.Text()[:4]))
	run := identity{folderFormat, name, o.Cluster == ""}
	if o.Detach && o.Out == "" {
		return &folder{run: run}, nil
	}
	f, err := newFolder(ctx, cmp.Or(o.Out, filepath.Join(defaultParent, name)), run)
	if err != nil {
		return nil, err
	}
	if !f.has(ctx, identityKey) && (f.has(ctx, "episodes.jsonl") || f.has(ctx, summaryKey)) {
		return nil, fmt.Errorf("%s holds results, but not the .vakra folder that resuming needs; choose another --out so that they are not overwritten", f.shown)
	}
	if err := f.errStrayState(ctx); err != nil {
		return nil, err
	}
	if err = f.occupy(ctx, display); errors.Is(err, errBusy) {
		err = fmt.Errorf("%w; wait for it%s", err, o.orAnotherOut())
	}
	if err == nil {
		err = f.identify(ctx, o)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// newFolder touches nothing yet.
func newFolder(ctx context.Context, out string, run identity) (f *folder, err error) {
	f = &folder{shown: out, run: run}
	if inBucket(out) {
		f.shown = strings.TrimRight(out, "/")
		f.objects, err = archive.Locate(ctx, out)
		return f, err
	}
	f.objects, f.path, f.state = archive.Folder(out), out, filepath.Join(out, stateFolder)
	return f, nil
}

// has takes an error for a no: the next step meets it too, and says more.
func (f *folder) has(ctx context.Context, key string) bool {
	found, _ := f.objects.Has(ctx, key)
	return found
}

// occupy makes the folder this command's, until close.
func (f *folder) occupy(ctx context.Context, display *console.Display) error {
	if inBucket(f.shown) {
		return f.occupyBucket(ctx, display)
	}
	f.created = !exists(f.path)
	if err := os.MkdirAll(f.state, 0o755); err != nil {
		return fmt.Errorf("make the output folder: %w; choose another with --out", err)
	}
	lock := flock.New(filepath.Join(f.state, "lock"))
	if held, err := lock.TryLock(); err != nil {
		return fmt.Errorf("lock the output folder: %w", err)
	} else if !held {
		return fmt.Errorf("%w in %s", errBusy, f.shown)
	}
	f.retract() // what a killed command announced
	f.cleanups = append(f.cleanups, func() { _ = lock.Unlock() }, f.retract)
	return nil
}

// orAnotherOut ends an error with a second remedy, for the commands that have --out.
func (o *Options) orAnotherOut() string {
	if o.config.rejudging {
		return ""
	}
	return ", or choose another --out"
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readIdentity returns an error that wraps [fs.ErrNotExist] if the folder holds no run.
func (f *folder) readIdentity(ctx context.Context) (was identity, err error) {
	data, err := f.objects.Get(ctx, identityKey)
	if err != nil {
		return was, fmt.Errorf("open %s: %w", f.shown, err)
	}
	if err := json.Unmarshal(data, &was); err != nil {
		return was, fmt.Errorf("read %s/%s: %w; restore the file, or use another folder", f.shown, identityKey, err)
	}
	if was.Format != folderFormat {
		return was, fmt.Errorf("%s has format %d and this vakra reads %d; upgrade vakra", f.shown, was.Format, folderFormat)
	}
	return was, nil
}

func (f *folder) identify(ctx context.Context, o *Options) error {
	was, err := f.readIdentity(ctx)
	switch f.fresh = errors.Is(err, fs.ErrNotExist); {
	case f.fresh:
	case err != nil:
		return err
	case o.Name != "" && o.Name != was.Name:
		return fmt.Errorf("%s holds run %s, not %s; leave out --name to resume it, or choose another --out", f.shown, was.Name, o.Name)
	case was.Embedded && o.Cluster != "":
		return fmt.Errorf("%s holds a run of an embedded cluster; leave out %s to resume it%s", f.shown, o.clusterSource(), o.orAnotherOut())
	case !was.Embedded && o.Cluster == "":
		return fmt.Errorf("%s holds a run that lives on a cluster; pass --cluster to resume it%s", f.shown, o.orAnotherOut())
	default:
		f.run = was
	}
	return f.writeIdentity(ctx)
}

func (f *folder) writeIdentity(ctx context.Context) error {
	data, err := json.Marshal(f.run)
	if err == nil {
		err = f.objects.Put(ctx, identityKey, append(data, '\n'))
	}
	if err != nil {
		return f.errUnwritable(err)
	}
	return nil
}

func (f *folder) errUnwritable(err error) error {
	return fmt.Errorf("cannot write to %s: %w", f.shown, err)
}

// discard has close remove a folder in which no run was ever started. What stays
// behind does no harm.
func (f *folder) discard() {
	if !f.fresh {
		return
	}
	if inBucket(f.shown) {
		f.cleanups = append(f.cleanups, briefly(func(ctx context.Context) { _ = f.objects.Delete(ctx, identityKey) }))
		return
	}
	f.cleanups = slices.Insert(f.cleanups, 0, func() { // after the lock is let go
		if _ = os.RemoveAll(f.state); f.created {
			_ = os.Remove(f.path)
		}
	})
}

func (f *folder) close() {
	for _, cleanup := range slices.Backward(f.cleanups) {
		cleanup()
	}
	f.cleanups = nil
}
