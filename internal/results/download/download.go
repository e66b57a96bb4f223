// Package download lets the commands that read an output folder take one in a bucket.
//
// They seek in its files, so those are copied to a temporary folder, which needs room for them.
package download

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// The summary is first, so that a wrong address is found at once.
var files = []string{results.SummaryFile, results.EpisodesFile, results.ToolsFile}

// Folder is an output folder on disk: the user's own, or a copy.
type Folder struct {
	Path string
	url  string // of a copy's original
}

// Open takes a folder or an s3:// URL. A file that the bucket lacks is left for its
// reader to miss, as it would on disk.
func Open(ctx context.Context, out string) (_ Folder, err error) {
	if !archive.IsURL(out) {
		return Folder{Path: out}, nil
	}
	from, err := archive.Locate(ctx, out)
	if err != nil {
		return Folder{}, err
	}
	f := Folder{url: strings.TrimRight(out, "/")}
	if f.Path, err = os.MkdirTemp("", "vakra-results-"); err != nil {
		return Folder{}, f.errNoRoom(err)
	}
	for _, name := range files {
		if err := f.fetch(ctx, from, name); err != nil {
			f.Close(new(error))
			return Folder{}, err
		}
	}
	return f, nil
}

func (f Folder) fetch(ctx context.Context, from archive.Location, name string) error {
	file, err := os.Create(filepath.Join(f.Path, name))
	if err != nil {
		return f.errNoRoom(err)
	}
	err = errors.Join(from.Download(ctx, name, file), file.Close())
	if _, local := errors.AsType[*fs.PathError](err); local {
		return f.errNoRoom(err)
	} else if errors.Is(err, fs.ErrNotExist) {
		return os.Remove(file.Name())
	}
	return err
}

func (f Folder) errNoRoom(err error) error {
	return fmt.Errorf("copy the results in %s: %w; point TMPDIR at a folder with room for them", f.url, err)
}

// Close removes a copy, and has *err name the original in its place.
func (f Folder) Close(err *error) {
	if f.url == "" {
		return
	}
	if _ = os.RemoveAll(f.Path); *err != nil { // what stays only takes space
		*err = renamed{*err, f}
	}
}

type renamed struct {
	error
	folder Folder
}

func (r renamed) Error() string {
	return strings.ReplaceAll(r.error.Error(), r.folder.Path, r.folder.url)
}
func (r renamed) Unwrap() error { return r.error }
