package chunk

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Sources finds chunks inside the files they were cut from, so that they can be
// served without being copied first. The zero value is empty. It is safe for
// concurrent use once nothing more is added.
type Sources struct {
	places map[string]place
}

type place struct {
	content        io.ReaderAt
	label          string
	offset, length int64
}

// AddFile records where file's chunks are. The label names content in errors.
func (s *Sources) AddFile(label string, content io.ReaderAt, file *vakrav1.File) {
	for i, digest := range file.GetChunks() {
		s.add(digest, place{content, label, int64(i) * Size, Length(file, int64(i))})
	}
}

// AddBytes cuts data into chunks and records them.
func (s *Sources) AddBytes(label string, data []byte) *vakrav1.File {
	file, _ := Split(bytes.NewReader(data)) // reading memory cannot fail
	s.AddFile(label, bytes.NewReader(data), file)
	return file
}

// AddWhole records data as one chunk, whatever its size, and returns its digest.
func (s *Sources) AddWhole(label string, data []byte) string {
	digest := Digest(data)
	s.add(digest, place{bytes.NewReader(data), label, 0, int64(len(data))})
	return digest
}

func (s *Sources) add(digest string, p place) {
	if s.places == nil {
		s.places = map[string]place{}
	}
	s.places[digest] = p
}

// Digests lists every chunk, sorted.
func (s *Sources) Digests() []string {
	return slices.Sorted(maps.Keys(s.places))
}

// Has reports whether the chunk is known. A nil Sources has none.
func (s *Sources) Has(digest string) bool {
	return s != nil && s.places[digest].content != nil
}

// Size returns how many bytes the chunks have together.
func (s *Sources) Size(digests []string) (size int64) {
	for _, digest := range digests {
		size += s.places[digest].length
	}
	return size
}

// Read returns a chunk, having checked it.
func (s *Sources) Read(digest string) (*vakrav1.Chunk, error) {
	p, ok := s.places[digest]
	if !ok {
		return nil, fmt.Errorf("chunk %.64s is not among the local files", digest)
	}
	c := &vakrav1.Chunk{Digest: digest, Data: make([]byte, p.length)}
	if n, err := p.content.ReadAt(c.Data, p.offset); n < len(c.Data) {
		return nil, fmt.Errorf("read %s: %w", p.label, err)
	}
	if Verify(c) != nil {
		return nil, fmt.Errorf("%s changed while it was in use; leave it alone during a run", p.label)
	}
	return c, nil
}
