package submit

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
)

// zipEpoch is the earliest time that the format holds. With it, the same files
// give the same archive.
var zipEpoch = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

// writeArchive writes path in one step, and returns its SHA-256.
func writeArchive(path, cacheDir string, files []upstream.SubmittedFile) ([]byte, error) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, file := range files {
		header := &zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: zipEpoch}
		header.SetMode(0o644)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(file.Content); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(archive.Close(), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return nil, err
	}
	out, err := owned.Create(path, cacheDir)
	if err != nil {
		return nil, err
	}
	defer out.Discard()
	if _, err := out.Write(content.Bytes()); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(content.Bytes())
	return sum[:], out.Keep()
}
