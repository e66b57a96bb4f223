package outdir

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/storage/archive"
)

func inBucket(out string) bool { return archive.IsURL(out) }

// briefly makes a cleanup of a call to the bucket, which must not hold up the exit.
func briefly(call func(context.Context)) func() {
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		call(ctx)
	}
}

// occupyBucket makes the scratch folder. Only an embedded run takes a lease: the
// commands of a standing cluster's run all write the same thing.
func (f *Folder) occupyBucket(ctx context.Context, display *console.Display) (err error) {
	if f.path, err = os.MkdirTemp("", "vakra-"); err == nil {
		f.cleanups = append(f.cleanups, func() { _ = os.RemoveAll(f.path) })
		f.State = filepath.Join(f.path, stateFolder)
		err = os.Mkdir(f.State, 0o700)
	}
	if err != nil {
		return fmt.Errorf("make a scratch folder for %s: %w; point TMPDIR at one that can be written", f.Shown, err)
	}
	if !f.Run.Embedded {
		return nil
	}
	if f.lease, err = takeLease(ctx, f, display); err != nil {
		return err
	}
	f.objects = archive.Guarded(f.objects, f.lease.permit)
	f.cleanups = append(f.cleanups, briefly(f.lease.release))
	return nil
}

// KeepLog saves an embedded cluster's log from going with the scratch folder.
func (f *Folder) KeepLog() {
	const key = stateFolder + "/cluster.log"
	if inBucket(f.Shown) {
		briefly(func(ctx context.Context) {
			if version, err := f.objects.Version(ctx, key); err == nil {
				_ = f.objects.MoveIf(ctx, key, version, filepath.Join(f.path, key), contentTypes[".log"])
			}
		})()
	}
}

// Archive is where an embedded cluster keeps the folder's run. permit, if not nil, must
// allow each write, and held ends if another command takes the folder over.
func (f *Folder) Archive() (location string, permit func(context.Context) error, held context.Context) {
	if f.lease == nil {
		return filepath.Join(f.State, "archive"), nil, context.Background()
	}
	return f.Shown + "/" + stateFolder + "/archive", f.lease.permit, f.lease.held
}
