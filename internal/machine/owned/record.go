// Package owned tells the files that vakra wrote, and that nobody has changed
// since, from all others. Only those may be replaced or deleted.
//
// The proof is a file's SHA-256, never its size or time. It is recorded before the
// file is moved into place, so a crash leaves no file of ours that is not known.
package owned

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// remembered is how many contents of one file a record keeps: the one that is
// there, the one on its way, and those of commands that write at the same time.
const remembered = 4

// Record lists, for each file's path, the digests of what was last written there.
type Record map[string][]string

// Has reports whether a content was written at path.
func (r Record) Has(path, digest string) bool { return slices.Contains(r[path], digest) }

// Add notes a content. An empty digest, which stands for no file, is ignored.
func (r Record) Add(path, digest string) {
	if digest != "" {
		digests := append(slices.DeleteFunc(r[path], func(d string) bool { return d == digest }), digest)
		r[path] = digests[max(0, len(digests)-remembered):]
	}
}

// NoFile is the digest of a link, a folder or a device. Vakra writes none in a file's place.
const NoFile = "not a file"

// Digest returns that of the file at path, "" if nothing is there, or [NoFile].
func Digest(path string) (string, error) {
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return NoFile, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return DigestOf(func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}

// Digests returns those of all that is under dir, by its path there with slashes.
func Digests(dir string) (map[string]string, error) {
	files := map[string]string{}
	return files, AddDigests(files, dir)
}

// AddDigests completes what [Digests] would return, and does not read the files that it has.
func AddDigests(files map[string]string, dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && files[path] == "" {
			files[path], err = Digest(filepath.Join(dir, path))
		}
		return err
	})
}

// DigestOf returns the digest of what write writes.
func DigestOf(write func(io.Writer) error) (string, error) {
	hash := sha256.New()
	err := write(hash)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Refusal names files that are in the way. The remedy is one besides moving them.
func Refusal(paths []string, remedy string) error {
	const most = 10
	if len(paths) == 1 {
		return fmt.Errorf("%s was not written by vakra, or was changed since; move it away or delete it, or %s", paths[0], remedy)
	}
	list := strings.Join(paths[:min(most, len(paths))], "\n  ")
	if len(paths) > most {
		list += fmt.Sprintf("\n  and %d more", len(paths)-most)
	}
	return fmt.Errorf("these files were not written by vakra, or were changed since; move them away or delete them, or %s:\n  %s", remedy, list)
}
