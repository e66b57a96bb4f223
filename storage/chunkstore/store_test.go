package chunkstore_test

import (
	"bytes"
	"errors"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
	"github.com/vakra-cluster/vakra/storage/chunkstore"
	"github.com/vakra-cluster/vakra/storage/internal/kv"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// open has a cache of four pages, so that reads both hit and miss it.
func open(t *testing.T, dir string) *chunkstore.Store {
	store := must(chunkstore.Open(dir, 16<<10, 0))
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func stream(sources *chunk.Sources, digests []string) iter.Seq2[*vakrav1.Chunk, error] {
	return func(yield func(*vakrav1.Chunk, error) bool) {
		for _, digest := range digests {
			if !yield(sources.Read(digest)) {
				return
			}
		}
	}
}

// hold sends the store what it lacks of data.
func hold(store *chunkstore.Store, data []byte) *vakrav1.File {
	var sources chunk.Sources
	file := sources.AddBytes("data", data)
	check(store.Ingest(stream(&sources, must(store.Missing(file.GetChunks())))))
	return file
}

func checkMissing(t *testing.T, store *chunkstore.Store, file *vakrav1.File, want []string) {
	t.Helper()
	if got := must(store.Missing(file.GetChunks())); !slices.Equal(got, want) {
		t.Errorf("Missing = %.8s; want %.8s", got, want)
	}
}

func checkContent(t *testing.T, store *chunkstore.Store, file *vakrav1.File, want []byte) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := must(store.File(file)).ReadAt(got, 0); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the file does not read back: %v", err)
	}
}

func TestBrokenTransferKeepsWhatCameBefore(t *testing.T) {
	data := noise(4 * chunk.Size)
	var sources chunk.Sources
	file := sources.AddBytes("data", data)
	digests := file.GetChunks()
	for name, tc := range map[string]struct {
		chunk *vakrav1.Chunk
		err   error
		want  string
	}{
		"stream breaks":    {nil, errors.New("connection lost"), "connection lost"},
		"chunk is damaged": {&vakrav1.Chunk{Digest: digests[2], Data: []byte("other")}, nil, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			store := open(t, t.TempDir())
			err := store.Ingest(func(yield func(*vakrav1.Chunk, error) bool) {
				_ = yield(sources.Read(digests[0])) && yield(sources.Read(digests[1])) && yield(tc.chunk, tc.err) && yield(sources.Read(digests[3]))
			})
			if err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("Ingest = %v; want %q", err, tc.want)
			}
			checkMissing(t, store, file, digests[2:])
			checkContent(t, store, hold(store, data), data)
		})
	}
}

func TestRepeatedChunkIsAskedForOnce(t *testing.T) {
	file := must(chunk.Split(bytes.NewReader(make([]byte, 3*chunk.Size))))
	checkMissing(t, open(t, t.TempDir()), file, file.GetChunks()[:1])
}

func TestReopenedStoreHoldsTheSame(t *testing.T) {
	dir, data := t.TempDir(), noise(17<<20+5) // more than one flush
	store := open(t, dir)
	file := hold(store, data)
	store.MarkDomain("pets", sizesOf(file))
	check(store.Close())

	store = open(t, dir)
	checkMissing(t, store, file, nil)
	checkContent(t, store, file, data)
	if got := store.Domains(); !slices.Equal(got, []string{"pets"}) {
		t.Errorf("Domains = %v; want pets", got)
	}
}

// Badger cuts its newest log at the first damaged entry, so the chunks stored
// after a damaged one are fetched again too.
func TestChunkDamagedOnDiskIsFetchedAgain(t *testing.T) {
	for name, damaged := range map[string]int{"first": 0, "last": 1} {
		t.Run(name, func(t *testing.T) {
			dir, data := t.TempDir(), noise(2*chunk.Size)
			store := open(t, dir)
			hold(store, data[:chunk.Size]) // alone, as a batch is written in any order
			file := hold(store, data)
			check(store.Close())
			path := filepath.Join(dir, "000001.vlog")
			log := must(os.ReadFile(path))
			log[bytes.Index(log, data[damaged*chunk.Size:][:32])] ^= 1
			check(os.WriteFile(path, log, 0o600))

			store = open(t, dir)
			checkMissing(t, store, file, file.GetChunks()[damaged:])
			checkContent(t, store, hold(store, data), data)
		})
	}
}

func TestOtherFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	check(must(kv.Open(dir, 99)).Close())
	if _, err := chunkstore.Open(dir, 0, 0); err == nil || !strings.Contains(err.Error(), "format 99") {
		t.Errorf("Open = %v; want the format named", err)
	}
}
