package owned

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// File is a single file at a path that the user chose. It is written aside, and
// arrives whole or not at all.
//
// Its record is in the user's cache folder, so that nothing appears beside it. If
// that is lost, a file of ours is taken for the user's, which loses nothing.
type File struct {
	// Target is the absolute path that is written, with links followed.
	Target string

	// Flag is what a refusal asks the user to change. Empty means --output.
	Flag string

	shown, record string
	aside         *os.File
}

// Create starts the file. The caller must end it with Discard, also after Keep.
// With an empty cacheDir nothing is recorded.
func Create(path, cacheDir string) (*File, error) {
	target, err := follow(path)
	if err != nil {
		return nil, err
	}
	f := &File{Target: target, shown: path}
	if cacheDir != "" {
		f.record = filepath.Join(cacheDir, "written", fmt.Sprintf("%x", sha256.Sum256([]byte(target))))
	}
	if f.aside, err = os.OpenFile(filepath.Join(filepath.Dir(target), ".vakra-partial-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, err
	}
	if old, err := os.Stat(target); err == nil {
		_ = f.aside.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	return f, nil
}

// follow gives the absolute path that a write to path would reach, through any links.
func follow(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		dir, name := filepath.Split(path)
		if resolved, err = filepath.EvalSymlinks(dir + "."); errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("there is no folder %s; make it first", dir)
		}
		resolved = filepath.Join(resolved, name)
	}
	if err != nil {
		return "", err
	}
	return filepath.Abs(resolved)
}

func (f *File) Write(p []byte) (int, error) { return f.aside.Write(p) }

// Keep moves the file into place. What is there must be ours and unchanged, have
// the same content, or be empty, as mktemp leaves it.
func (f *File) Keep() error {
	if err := errors.Join(f.aside.Sync(), f.aside.Close()); err != nil {
		return err
	}
	fresh, freshErr := Digest(f.aside.Name())
	old, oldErr := Digest(f.Target)
	if err := errors.Join(freshErr, oldErr); err != nil {
		return err
	}
	record := Record{}
	if data, err := os.ReadFile(f.record); err != nil || json.Unmarshal(data, &record) != nil || record == nil {
		record = Record{}
	}
	if empty := fmt.Sprintf("%x", sha256.Sum256(nil)); old != "" && old != empty && old != fresh && !record.Has(f.Target, old) {
		return Refusal([]string{f.shown}, "choose another "+cmp.Or(f.Flag, "--output"))
	}
	record.Add(f.Target, old)
	record.Add(f.Target, fresh)
	if data, err := json.Marshal(record); f.record != "" && err == nil && os.MkdirAll(filepath.Dir(f.record), 0o700) == nil {
		_ = os.WriteFile(f.record, data, 0o600) // without it, the next export to this name is refused
	}
	return os.Rename(f.aside.Name(), f.Target)
}

// Discard drops what was not kept.
func (f *File) Discard() {
	_, _ = f.aside.Close(), os.Remove(f.aside.Name())
}
