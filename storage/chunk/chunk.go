// Package chunk cuts files into content-addressed pieces, the unit in which
// suites are pushed, archived, fetched and held.
package chunk

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Size is the length of every chunk of a file but its last. It is part of the
// stored format, and a multiple of every SQLite page size.
const Size = 256 << 10

// Digest names content.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// CheckDigest refuses text that is not a digest. Digests become file names, so
// every one that comes from outside is checked.
func CheckDigest(digest string) error {
	if len(digest) != 2*sha256.Size || strings.Trim(digest, "0123456789abcdef") != "" {
		return fmt.Errorf("%.80q is not a SHA-256 in lower-case hex", digest)
	}
	return nil
}

// CheckFile refuses a file whose chunks are not digests, or not as many as its size needs.
func CheckFile(file *vakrav1.File) error {
	chunks := int64(len(file.GetChunks()))
	if size := file.GetSize(); size < 0 || size > chunks*Size || size <= (chunks-1)*Size {
		return fmt.Errorf("a file of %d bytes cannot have %d chunks", size, chunks)
	}
	for _, digest := range file.GetChunks() {
		if err := CheckDigest(digest); err != nil {
			return err
		}
	}
	return nil
}

// Length is that of a file's nth chunk, counted from 0.
func Length(file *vakrav1.File, n int64) int64 { return max(0, min(Size, file.GetSize()-n*Size)) }

// Verify checks that a chunk is what its digest says.
func Verify(c *vakrav1.Chunk) error {
	if got := Digest(c.GetData()); got != c.GetDigest() {
		return fmt.Errorf("chunk %.64s is damaged: its content has the digest %s", c.GetDigest(), got)
	}
	return nil
}

// Split reads r to its end and describes it. It keeps none of the content.
func Split(r io.Reader) (*vakrav1.File, error) {
	file := &vakrav1.File{}
	hash, buffer := sha256.New(), make([]byte, Size)
	for {
		// Unlike io.ReadFull, this tells the end of r from an r that was cut short.
		n, err := io.CopyBuffer(hash, io.LimitReader(r, Size), buffer)
		if err != nil {
			return nil, err
		}
		if n > 0 {
			file.Size += n
			file.Chunks = append(file.Chunks, hex.EncodeToString(hash.Sum(nil)))
		}
		if n < Size {
			return file, nil
		}
		hash.Reset()
	}
}
