// Package archive keeps suites, run specs and results: all that must outlive
// the cluster's processes.
//
// Chunks and batches are immutable and named by their content, so writing twice is
// harmless and damage is found on reading. A run's head in etcd says which of its
// batches count; without one, [Archive.Newest] does.
//
//	format                               the layout's version
//	vakra-owner, vakra-pulse             whose it is, and whether that cluster lives
//	chunks/<2 digits>/<digest>           suite content
//	damaged/<digest>                     a chunk that failed its check
//	runs/<run>/<sequence>-<digest>.zst   a Batch message, compressed
package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const format = 1

// Archive is safe for concurrent use.
type Archive struct {
	objects Location
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

// Open opens or creates an archive, and refuses one of another format.
func Open(ctx context.Context, objects Location) (*Archive, error) {
	want := strconv.Itoa(format)
	got, err := objects.Get(ctx, "format")
	if errors.Is(err, fs.ErrNotExist) {
		got, err = []byte(want), objects.Put(ctx, "format", []byte(want+"\n"))
	}
	if err != nil {
		return nil, fmt.Errorf("open the archive: %w", err)
	}
	if got := strings.TrimSpace(string(got)); got != want {
		if _, err := strconv.Atoi(got); err != nil {
			return nil, fmt.Errorf("the file named format in the archive %v is damaged; it should hold only the number %s", objects, want)
		}
		return nil, fmt.Errorf("the archive %v has format %.20s and this vakra reads %s; upgrade vakra", objects, got, want)
	}
	a := &Archive{objects: objects}
	// These options are valid, and without a stream neither starts a goroutine.
	a.encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	a.decoder, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return a, nil
}
