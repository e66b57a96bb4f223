package sqlite

import (
	"errors"
	"io"
	"sync"
)

// reader is one connection's view of a file. It remembers a failed read, because
// SQLite does not report them all: it takes missing bytes for zeros, and plans
// without statistics that it could not load.
type reader struct {
	file File
	err  error
	// shield keeps a query from being halted within a read. The file's store would
	// take that fault for damage of its own.
	shield sync.Mutex
}

func (r *reader) Size() (int64, error) { return r.file.Size(), nil }

func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	r.shield.Lock()
	defer r.shield.Unlock()
	if len(p) > 0 {
		p[0] = 0 // if the query is halted already, the fault comes here
	}
	n, err := r.file.ReadAt(p, offset)
	if n == len(p) || r.file.Size() == 0 { // an empty file is an empty database
		return n, err
	}
	if err == nil || errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	r.err = err
	return n, err
}
