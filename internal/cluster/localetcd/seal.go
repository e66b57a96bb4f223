package localetcd

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// etcd answers damage to its files with a panic, an exit or a wait without end, on
// goroutines of its own. So it is only given files that are as it left them at a clean
// stop. All else is dropped, which loses nothing: a leader goes on from the archive.
const (
	dataFolder = "member" // etcd's name for it
	sealFile   = "checksum"
)

// seal vouches for the data in dir, until it is next opened.
func seal(dir string) error {
	sum, err := checksum(dir)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, sealFile), sum, 0o600)
}

// unseal removes the data in dir unless it matches its seal.
func unseal(dir string) error {
	want, _ := os.ReadFile(filepath.Join(dir, sealFile)) // none matches nothing
	if err := os.RemoveAll(filepath.Join(dir, sealFile)); err != nil {
		return err
	}
	if got, err := checksum(dir); err == nil && bytes.Equal(got, want) {
		return nil
	}
	return os.RemoveAll(filepath.Join(dir, dataFolder))
}

func checksum(dir string) ([]byte, error) {
	hash, files := sha256.New(), os.DirFS(dir)
	err := fs.WalkDir(files, dataFolder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if fmt.Fprintln(hash, path, entry.Type()); !entry.Type().IsRegular() {
			return nil
		}
		file, err := files.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(hash, file)
		return err
	})
	return fmt.Appendf(nil, "%x\n", hash.Sum(nil)), err
}
