package chunkstore

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// pageSize is the unit of caching. Index lookups touch single pages all over a
// database, so a cache of whole chunks would be mostly bytes that nobody reads.
const pageSize = 4096

type pageKey struct {
	digest string
	offset int64 // within the chunk
}

// File reads held chunks as one file. It is safe for concurrent use.
type File struct {
	store *Store
	file  *vakrav1.File
	// lastMiss is where the cache last lacked a page, and scanned how far misses have gone on in order.
	lastMiss, scanned atomic.Int64
}

// File opens a file whose chunks the store holds.
func (s *Store) File(file *vakrav1.File) (*File, error) {
	if err := chunk.CheckFile(file); err != nil {
		return nil, err
	}
	return &File{store: s, file: file}, nil
}

// Size returns the file's length.
func (f *File) Size() int64 { return f.file.GetSize() }

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, errors.New("read at a negative offset")
	}
	n := 0
	for n < len(p) {
		at := offset + int64(n)
		if at >= f.Size() {
			return n, io.EOF
		}
		var scratch []byte
		if at%pageSize == 0 {
			scratch = p[n:len(p):len(p)]
		}
		page, err := f.page(at-at%pageSize, scratch)
		if err != nil {
			return n, err
		}
		n += copy(p[n:], page[at%pageSize:])
	}
	return n, nil
}

// inLongScan notes a miss, and reports whether it is part of a scan that the cache could
// not hold. Keeping those pages would only cost time, and the place of others.
func (f *File) inLongScan(start int64) bool {
	step := start - f.lastMiss.Swap(start)
	if step > 0 && step <= chunk.Size {
		return f.scanned.Add(step) > f.store.cacheBytes/2 && f.Size() > f.store.cacheBytes
	}
	if step < -f.store.cacheBytes/2 { // a scan steps back a little for each inner page of its tree
		f.scanned.Store(0)
	}
	return false
}

// page may use scratch for a page that is not kept.
func (f *File) page(start int64, scratch []byte) ([]byte, error) {
	key := pageKey{f.file.GetChunks()[start/chunk.Size], start % chunk.Size}
	length := min(pageSize, f.Size()-start)
	page, cached := f.store.pages.GetIfPresent(key)
	keep := !cached && !f.inLongScan(start)
	if keep {
		scratch = nil
	}
	if !cached {
		var err error
		if page, err = f.store.read(scratch, key.digest, int(key.offset/pageSize), 1); err != nil {
			return nil, err
		}
	}
	if int64(len(page)) != length {
		return nil, fmt.Errorf("chunk %s does not have the length that its file needs", key.digest)
	}
	if keep {
		f.store.pages.Set(key, page)
	}
	return page, nil
}
