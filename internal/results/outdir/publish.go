package outdir

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// behindKey is there from the moment a command may change the run until its export is in place.
const behindKey = stateFolder + "/unexported"

// contentTypes let a browser show report.html straight from the bucket.
var contentTypes = map[string]string{".html": "text/html; charset=utf-8", ".json": "application/json", ".jsonl": "application/x-ndjson", ".log": "text/plain"}

// Staging is where an export is written until it is whole. It lies inside the output
// folder, because a rename is atomic only within one file system.
func (f *Folder) Staging() string { return filepath.Join(f.State, "export") }

// Publish moves the staged export into place, and deletes what is left of the one
// before. Each file arrives whole, and the summary last. It touches only the surveyed
// files, and those only if they are still as they were found. staged has the digests of the
// staged files that the caller knows, and gets the rest.
func (f *Folder) Publish(ctx context.Context, found Survey, staged map[string]string, display *console.Display) error {
	if err := owned.AddDigests(staged, f.Staging()); err != nil {
		return err
	}
	var stale, replaced []string
	for key, file := range found.files {
		if staged[key] == "" {
			stale = append(stale, key)
		}
		if staged[key] != file.digest {
			replaced = append(replaced, key)
		}
	}
	if found.unrecorded && len(replaced) > 0 {
		dir, err := f.setAside(ctx, replaced, f.Staging())
		if err != nil {
			return err
		}
		display.Note("The earlier results have no record that would show an edit, so a copy of them is kept in " + dir)
	}
	if err := f.record(ctx, found, staged); err != nil {
		return err
	}
	place := func(ctx context.Context, key string) error { return f.place(ctx, key, found.files[key], staged[key]) }
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(staged)), func(key string) bool { return key == summaryKey })
	if err := inParallel(ctx, keys, place); err != nil {
		return err
	}
	for _, key := range stale {
		now, err := f.objects.Version(ctx, key)
		if err == nil && now == found.files[key].version {
			err = f.objects.Delete(ctx, key)
		}
		if err != nil {
			return err
		}
	}
	if err := place(ctx, summaryKey); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(f.path, behindKey))
}

// record adds the files that are there and those that are to come, so that a crash
// at any point leaves only files that are known.
func (f *Folder) record(ctx context.Context, found Survey, staged map[string]string) error {
	for {
		record, version, err := f.readRecord(ctx)
		if err != nil {
			return err
		} else if record == nil {
			record = owned.Record{}
		}
		for key, file := range found.files {
			record.Add(key, file.digest)
		}
		for key, digest := range staged {
			record.Add(key, digest)
		}
		data, err := json.Marshal(record)
		if err == nil {
			err = f.objects.PutIf(ctx, recordKey, version, data)
		}
		if !errors.Is(err, archive.ErrChanged) { // or else another command has added its own
			return err
		}
	}
}

func (f *Folder) place(ctx context.Context, key string, was present, digest string) error {
	err := f.objects.MoveIf(ctx, key, was.version, filepath.Join(f.Staging(), key), contentTypes[path.Ext(key)])
	if !errors.Is(err, archive.ErrChanged) {
		return err
	}
	// Two commands that follow one run to its end write the same.
	if now, err := f.inspect(ctx, key); err != nil || now.digest == digest {
		return err
	}
	return fmt.Errorf("%s was changed during the export, and is left as it is; repeat the command", f.Show(key))
}
