package writer

import (
	"bufio"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/vakra-cluster/vakra/internal/machine/owned"
)

// lineBuffers holds those of lines that have been written.
var lineBuffers = sync.Pool{New: func() any { return new([]byte) }}

// lineFile writes episodes.jsonl in the background. It takes the file's digest on the way,
// since that file is nearly all of a folder's bytes.
type lineFile struct {
	lines chan *[]byte
	size  int64
	// close waits for the lines, and returns the digest. It may be called again.
	close func() (string, error)
}

func createLines(path string) (*lineFile, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	lines, done := make(chan *[]byte, 16), make(chan struct{})
	var digest string
	go func() {
		defer close(done)
		digest, err = owned.DigestOf(func(hash io.Writer) error {
			out := bufio.NewWriterSize(io.MultiWriter(file, hash), 256<<10) // which keeps any error for Flush
			for line := range lines {
				_, _ = out.Write(*line)
				lineBuffers.Put(line)
			}
			return errors.Join(out.Flush(), file.Close())
		})
	}()
	return &lineFile{lines: lines, close: sync.OnceValues(func() (string, error) {
		close(lines)
		<-done
		return digest, err
	})}, nil
}

// add takes a buffer of [lineBuffers] over, and returns the offset after its line.
func (l *lineFile) add(line *[]byte) int64 {
	l.size += int64(len(*line))
	l.lines <- line
	return l.size
}
