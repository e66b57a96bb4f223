package writer

import (
	"bufio"
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/internal/machine/scratch"
)

// syncBytes is how much is written between two syncs.
const syncBytes = 16 << 20

// lineBuffers are kept by size, since one line can be a thousand times as long as the next.
var lineBuffers scratch.Pool

// lineFile writes episodes.jsonl in the background. That file is nearly all of a folder's
// bytes, so its digest is taken on the way.
type lineFile struct {
	file  *os.File
	lines chan *[]byte
	size  int64
	// close waits for the lines, and returns the digest. It may be called again.
	close func() (string, error)

	// With durable, the disk is kept busy meanwhile, and a later sync has little to wait for.
	durable bool
	syncing errgroup.Group
}

func createLines(path string) (*lineFile, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	l, done := &lineFile{file: file, lines: make(chan *[]byte, 16)}, make(chan struct{})
	l.syncing.SetLimit(1)
	var digest string
	go func() {
		defer close(done)
		digest, err = owned.DigestOf(l.drain)
	}()
	l.close = sync.OnceValues(func() (string, error) {
		close(l.lines)
		<-done
		// A sync that failed must be reported here, since the next one would not fail again.
		return digest, errors.Join(err, l.syncing.Wait(), file.Close())
	})
	return l, nil
}

func (l *lineFile) drain(hash io.Writer) error {
	out := bufio.NewWriterSize(io.MultiWriter(l.file, hash), 256<<10) // which keeps any error for Flush
	for line := range l.lines {
		_, _ = out.Write(*line)
		lineBuffers.Put(line)
	}
	return out.Flush()
}

// add takes one of [lineBuffers] over, and returns the offset after its line.
func (l *lineFile) add(line *[]byte) int64 {
	before := l.size
	if l.size += int64(len(*line)); l.durable && l.size/syncBytes > before/syncBytes {
		l.syncing.TryGo(l.file.Sync)
	}
	l.lines <- line
	return l.size
}
