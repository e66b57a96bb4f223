// Package outdir keeps a run's output folder, on disk or in a bucket: whose it is, which
// command has it, and that an export replaces only what an earlier one wrote.
package outdir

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
	// DefaultParent holds the output folders that were not given a place.
	DefaultParent = "runs"
	stateFolder   = ".vakra"
	identityKey   = stateFolder + "/run.json"
	summaryKey    = "summary.json"
)

// ErrBusy says that another command has the folder.
var ErrBusy = errors.New("another vakra is running")

// Folder is a run's output folder, on disk or in a bucket.
type Folder struct {
	// Shown is the folder as the user knows it, and objects is its content.
	Shown   string
	objects archive.Location
	// path is on disk: the folder itself, or scratch for a bucket.
	path string
	// State is the part of path that an embedded cluster works in.
	State string
	Run   Identity

	lease    *lease // of an embedded run in a bucket
	cleanups []func()
	created  bool // path did not exist before
	fresh    bool // it held no run before
}

// Identity ties a folder to its run.
type Identity struct {
	Format   int    `json:"format"`
	Name     string `json:"name"`
	Embedded bool   `json:"embedded"`
}

// Request is the folder that a command asks for.
type Request struct {
	// Out and Name are as the user gave them, or empty.
	Out, Name string
	// Cluster names what gave a standing cluster, and is empty for an embedded one.
	Cluster string
	// Remedy ends the errors that another folder would mend.
	Remedy string
}

// Identity is the run that a new folder would hold.
func (r Request) Identity() Identity {
	// The random part keeps two users of one cluster from sharing a run.
	name := cmp.Or(r.Name, time.Now().Format("20060102-150405-")+strings.ToLower(rand.Text()[:4]))
	return Identity{folderFormat, name, r.Cluster == ""}
}

// Check refuses what cannot be an output folder.
func Check(out string) error {
	if inBucket(out) && !strings.HasPrefix(out, "s3://") {
		scheme, _, _ := strings.Cut(out, ":") // the rest may hold a secret
		return fmt.Errorf("--out starts with %s:; want a folder, or s3://BUCKET/PREFIX", scheme)
	}
	return nil
}

// Open creates the output folder, or opens it to resume its run. Either way it is
// written to, so that one that cannot be is found before anything is paid for.
func Open(ctx context.Context, r Request, display *console.Display) (*Folder, error) {
	run := r.Identity()
	f, err := newFolder(ctx, cmp.Or(r.Out, filepath.Join(DefaultParent, run.Name)), run)
	if err != nil {
		return nil, err
	}
	if !f.has(ctx, identityKey) && f.hasResults(ctx) {
		return nil, fmt.Errorf("%s holds results, but not the .vakra folder that resuming needs; choose another --out so that they are not overwritten", f.Shown)
	}
	if err := f.errStrayState(ctx); err != nil {
		return nil, err
	}
	if err = f.Occupy(ctx, display); errors.Is(err, ErrBusy) {
		err = fmt.Errorf("%w; wait for it%s", err, r.Remedy)
	}
	if err == nil {
		err = f.identify(ctx, r)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// newFolder touches nothing yet.
func newFolder(ctx context.Context, out string, run Identity) (f *Folder, err error) {
	run.Format = folderFormat
	f = &Folder{Shown: out, Run: run}
	if inBucket(out) {
		f.Shown = strings.TrimRight(out, "/")
		f.objects, err = archive.Locate(ctx, out)
		return f, err
	}
	f.objects, f.path, f.State = archive.Folder(out), out, filepath.Join(out, stateFolder)
	return f, nil
}

// has takes an error for a no: the next step meets it too, and says more.
func (f *Folder) has(ctx context.Context, key string) bool {
	found, _ := f.objects.Has(ctx, key)
	return found
}

func (f *Folder) hasResults(ctx context.Context) bool {
	return f.has(ctx, "episodes.jsonl") || f.has(ctx, summaryKey)
}

// Occupy makes the folder this command's, until Close.
func (f *Folder) Occupy(ctx context.Context, display *console.Display) error {
	if inBucket(f.Shown) {
		return f.occupyBucket(ctx, display)
	}
	f.created = !exists(f.path)
	if err := os.MkdirAll(f.State, 0o755); err != nil {
		return fmt.Errorf("make the output folder: %w; choose another with --out", err)
	}
	lock := flock.New(filepath.Join(f.State, "lock"))
	if held, err := lock.TryLock(); err != nil {
		return fmt.Errorf("lock the output folder: %w", err)
	} else if !held {
		return fmt.Errorf("%w in %s", ErrBusy, f.Shown)
	}
	f.retract() // what a killed command announced
	f.cleanups = append(f.cleanups, func() { _ = lock.Unlock() }, f.retract)
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readIdentity returns an error that wraps [fs.ErrNotExist] if the folder holds no run.
func (f *Folder) readIdentity(ctx context.Context) (was Identity, err error) {
	data, err := f.objects.Get(ctx, identityKey)
	if err != nil {
		return was, fmt.Errorf("open %s: %w", f.Shown, err)
	}
	if err := json.Unmarshal(data, &was); err != nil {
		return was, fmt.Errorf("read %s/%s: %w; restore the file, or use another folder", f.Shown, identityKey, err)
	}
	if was.Format != folderFormat {
		return was, fmt.Errorf("%s has format %d and this vakra reads %d; upgrade vakra", f.Shown, was.Format, folderFormat)
	}
	return was, nil
}

func (f *Folder) identify(ctx context.Context, r Request) error {
	was, err := f.readIdentity(ctx)
	switch f.fresh = errors.Is(err, fs.ErrNotExist); {
	case f.fresh:
	case err != nil:
		return err
	case r.Name != "" && r.Name != was.Name:
		return fmt.Errorf("%s holds run %s, not %s; leave out --name to resume it, or choose another --out", f.Shown, was.Name, r.Name)
	case was.Embedded && r.Cluster != "":
		return fmt.Errorf("%s holds a run of an embedded cluster; leave out %s to resume it%s", f.Shown, r.Cluster, r.Remedy)
	case !was.Embedded && r.Cluster == "":
		return fmt.Errorf("%s holds a run that lives on a cluster; pass --cluster to resume it%s", f.Shown, r.Remedy)
	default:
		f.Run = was
	}
	return f.writeIdentity(ctx)
}

func (f *Folder) writeIdentity(ctx context.Context) error {
	data, err := json.Marshal(f.Run)
	if err == nil {
		err = f.objects.Put(ctx, identityKey, append(data, '\n'))
	}
	if err != nil {
		return f.errUnwritable(err)
	}
	return nil
}

func (f *Folder) errUnwritable(err error) error {
	return fmt.Errorf("cannot write to %s: %w", f.Shown, err)
}

// Discard has Close remove a folder in which no run was ever started. What stays
// behind does no harm.
func (f *Folder) Discard() {
	if !f.fresh {
		return
	}
	if inBucket(f.Shown) {
		f.cleanups = append(f.cleanups, briefly(func(ctx context.Context) { _ = f.objects.Delete(ctx, identityKey) }))
		return
	}
	f.cleanups = slices.Insert(f.cleanups, 0, func() { // after the lock is let go
		if _ = os.RemoveAll(f.State); f.created {
			_ = os.Remove(f.path)
		}
	})
}

// Close lets the folder go.
func (f *Folder) Close() {
	for _, cleanup := range slices.Backward(f.cleanups) {
		cleanup()
	}
	f.cleanups = nil
}
