package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

const (
	// stateFolder holds the lock, and a receipt for each verified file.
	stateFolder = ".vakra-fetch"
	atOnce      = 4
)

// State is what a folder has of a file.
type State int

// The states of a file.
const (
	// Missing is absent, partly there, or of another size.
	Missing State = iota
	// Unverified has the right size, but came by other means or has changed since.
	Unverified
	// Complete was verified, and has the size and time that it had then. That is a
	// hint for a dry run: a download reads it all the same.
	Complete
)

// Entry is a file of the Hub with its place on disk.
type Entry struct {
	File
	// Name is its path in the folder, with slashes.
	Name  string
	State State

	target, receipt string
}

// Plan is what a folder should come to hold.
type Plan struct {
	// Entries are ordered by name.
	Entries []Entry
	dir     string
}

// NewPlan compares dir with the files that it should hold, given by their paths
// in it. It reads no content and writes nothing. Links that the user has made
// in dir are followed.
func NewPlan(dir string, files map[string]File) (*Plan, error) {
	plan := &Plan{dir: dir}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !fs.ValidPath(name) || !filepath.IsLocal(name) || name == "." || strings.Contains(name, `\`) {
			return nil, fmt.Errorf("the server lists %q, which is no path inside %s; check HF_ENDPOINT", name, dir)
		}
		e := Entry{File: files[name], Name: name, target: filepath.Join(dir, name), receipt: filepath.Join(dir, stateFolder, digest(name))}
		e.State = e.state()
		plan.Entries = append(plan.Entries, e)
	}
	return plan, nil
}

// digest makes a file name of any text.
func digest(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

func (e Entry) state() State {
	info, err := os.Stat(e.target)
	if err != nil || !info.Mode().IsRegular() || info.Size() != e.Size {
		return Missing
	}
	if receipt, _ := os.ReadFile(e.receipt); string(receipt) != e.receiptFor(info) {
		return Unverified
	}
	return Complete
}

func (e Entry) receiptFor(info fs.FileInfo) string {
	return fmt.Sprintf("%s %d %d %s\n", e.checksum, info.Size(), info.ModTime().UnixNano(), e.Name)
}

// vouch records that the target is verified. Without the receipt, a later version
// takes the file for the user's.
func (e Entry) vouch() error {
	info, err := os.Stat(e.target)
	if err != nil {
		return err
	}
	return os.WriteFile(e.receipt, []byte(e.receiptFor(info)), 0o666)
}

// Progress counts the work on a plan. It can be read meanwhile.
type Progress struct {
	// Files are finished. Bytes are in place, and fall when a file starts over.
	// Received are the bytes that came over the network.
	// Kept are the files that differ from the dataset's, and were left as they are.
	Files, Bytes, Received, Kept atomic.Int64
}

// Download completes a plan, a few files at a time. It stops at the first file
// that fails for good, and keeps what it has for the next call.
func (c *Client) Download(ctx context.Context, plan *Plan, progress *Progress) error {
	todo := slices.Clone(plan.Entries)
	if len(todo) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(plan.dir, stateFolder), 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(plan.dir, stateFolder, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return fmt.Errorf("lock %s: %w", plan.dir, err)
	} else if !locked {
		return fmt.Errorf("another fetch is writing to %s; wait for it to end", plan.dir)
	}
	defer lock.Close()

	// Small files go first, so that a refusal comes before hours are spent.
	slices.SortStableFunc(todo, func(a, b Entry) int { return cmp.Compare(a.Size, b.Size) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, e := range todo {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return (&transfer{Entry: e, client: c, progress: progress}).complete(ctx)
		})
	}
	return group.Wait()
}
