package bundle

import (
	"fmt"
	"io"
	"sync"

	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// keptChunks bounds a fetched file's memory to 64 MiB.
const keptChunks = 256

// Fetch returns the content of a chunk, having checked it.
type Fetch func(digest string) ([]byte, error)

// piece returns the nth chunk of a file that has passed [chunk.CheckFile].
func (fetch Fetch) piece(file *vakrav1.File, n int64) ([]byte, error) {
	data, err := fetch(file.GetChunks()[n])
	if err == nil && int64(len(data)) != chunk.Length(file, n) {
		return nil, fmt.Errorf("chunk %s does not have the length that its file needs", file.GetChunks()[n])
	}
	return data, err
}

// all returns the content of a file of at most limit bytes.
func (fetch Fetch) all(file *vakrav1.File, limit int64) ([]byte, error) {
	if err := checkSize("it", file.GetSize(), limit); err != nil {
		return nil, err
	}
	if err := chunk.CheckFile(file); err != nil {
		return nil, err
	}
	content := make([]byte, 0, file.GetSize())
	for n := range int64(len(file.GetChunks())) {
		data, err := fetch.piece(file, n)
		if err != nil {
			return nil, err
		}
		content = append(content, data...)
	}
	return content, nil
}

// Scripts reads one domain's predictions.
func Scripts(file *vakrav1.File, fetch Fetch) (*vakrav1.Scripts, error) {
	encoded, err := fetch.all(file, maxScripts)
	if err != nil {
		return nil, err
	}
	scripts := &vakrav1.Scripts{}
	return scripts, proto.Unmarshal(encoded, scripts)
}

// fetchedFile fetches only the chunks that are read. It is safe for concurrent use.
type fetchedFile struct {
	file  *vakrav1.File
	fetch Fetch

	mu   sync.Mutex
	kept map[int64][]byte
}

func (f *fetchedFile) ReadAt(p []byte, offset int64) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		if at < 0 || at >= f.file.GetSize() {
			return n, io.EOF
		}
		data, ok := f.kept[at/chunk.Size]
		if !ok {
			if data, err = f.fetch.piece(f.file, at/chunk.Size); err != nil {
				return n, err
			}
			f.keep(at/chunk.Size, data)
		}
		n += copy(p[n:], data[at%chunk.Size:])
	}
	return n, nil
}

// keep makes room at random, which unlike dropping the oldest survives a scan.
func (f *fetchedFile) keep(n int64, data []byte) {
	for other := range f.kept {
		if len(f.kept) < keptChunks {
			break
		}
		delete(f.kept, other)
	}
	f.kept[n] = data
}
