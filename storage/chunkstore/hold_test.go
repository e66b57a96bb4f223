package chunkstore_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit/smalldisk"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
	"github.com/vakra-cluster/vakra/storage/chunkstore"
	"github.com/vakra-cluster/vakra/storage/internal/kv"
)

func sizesOf(file *vakrav1.File) chunkstore.Sizes {
	sizes := chunkstore.Sizes{}
	sizes.Add(file)
	return sizes
}

// A domain is named by its parts, a letter for each 4 MiB.
const part = 4 << 20

var parts = noise(8 * part)

func content(domain string) (data []byte) {
	for _, letter := range domain {
		data = append(data, parts[int(letter-'a')*part:][:part]...)
	}
	return data
}

func describe(domain string) *vakrav1.File {
	return new(chunk.Sources).AddBytes(domain, content(domain))
}

func load(store *chunkstore.Store, domain string) (release func(), err error) {
	sizes := sizesOf(describe(domain))
	if release, err = store.Hold(sizes); err == nil {
		hold(store, content(domain))
		store.MarkDomain(domain, sizes)
	}
	return release, err
}

func openCapped(t *testing.T, dir string, maxBytes int64) *chunkstore.Store {
	store := must(chunkstore.Open(dir, 16<<10, maxBytes))
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func checkDomains(t *testing.T, store *chunkstore.Store, want ...string) {
	t.Helper()
	if got := store.Domains(); !slices.Equal(got, want) {
		t.Fatalf("Domains = %v; want %v", got, want)
	}
	for _, domain := range want {
		checkContent(t, store, describe(domain), content(domain))
	}
}

func checkDisk(t *testing.T, dir string, limit int64) {
	t.Helper()
	if disk := kv.DiskBytes(dir); disk > limit+part/2 {
		t.Errorf("the disk holds %s under a cap of %s", kv.Bytes(disk), kv.Bytes(limit))
	}
}

func TestDomainUnusedForLongestMakesWay(t *testing.T) {
	dir := t.TempDir()
	store := openCapped(t, dir, 4*part)
	for _, domain := range []string{"ab", "ac", "d"} {
		must(load(store, domain))()
	}
	store.Touch("ab")
	must(load(store, "e"))()
	checkDomains(t, store, "ab", "d", "e") // with the part that "ac" shared
	checkMissing(t, store, describe("c"), describe("c").GetChunks())
	checkDisk(t, dir, 4*part)

	store.Touch("d")
	store.SaveUse("d")
	check(store.Close())
	store = openCapped(t, dir, part)
	checkDomains(t, store, "d")
	checkDisk(t, dir, part)
}

func TestDomainInUseStays(t *testing.T) {
	store := openCapped(t, t.TempDir(), 3*part)
	release := must(load(store, "ab"))
	must(load(store, "c"))()
	if _, err := load(store, "de"); !errors.Is(err, chunkstore.ErrCrowded) {
		t.Errorf("load = %v; want it to wait", err)
	}
	checkDomains(t, store, "ab", "c")
	must(load(store, "d"))()
	checkDomains(t, store, "ab", "d")
	release()
	must(load(store, "de"))()
	checkDomains(t, store, "d", "de")
	if _, err := load(store, "abcd"); err == nil || !strings.Contains(err.Error(), "it takes 16 MiB, and this executor may keep 12 MiB; raise --max-disk") {
		t.Errorf("load = %v; want both sizes and the flag", err)
	}
	checkDomains(t, store, "d", "de")
}

func TestReadsGoOnDuringEvictions(t *testing.T) {
	store := openCapped(t, t.TempDir(), 2*part)
	defer must(load(store, "a"))()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, domain := range []string{"b", "c", "d", "b"} {
			must(load(store, domain))()
		}
	}()
	for file, want := describe("a"), content("a"); ; {
		checkContent(t, store, file, want)
		select {
		case <-done:
			return
		default:
		}
	}
}

func TestDiskSmallerThanTheCapIsTheLimit(t *testing.T) {
	disk := smalldisk.Mount(t, kv.Reserve+3*part)
	store := openCapped(t, filepath.Join(disk, "chunks"), 0)
	for _, domain := range []string{"ab", "cd", "e", "f", "gh"} {
		must(load(store, domain))()
	}
	if _, err := load(store, "abcd"); !errors.Is(err, kv.ErrFull) {
		t.Errorf("load = %v; want a full disk", err)
	}
	defer smalldisk.Fill(t, disk)()
	must(load(store, "gh"))()
	var sources chunk.Sources
	if err := store.Ingest(stream(&sources, slices.Collect(maps.Keys(sizesOf(sources.AddBytes("a", content("a"))))))); !errors.Is(err, kv.ErrFull) {
		t.Errorf("Ingest = %v; want a full disk", err)
	}
	checkDomains(t, store, "gh")
}

func TestChunksDamagedInUseAreNeverRead(t *testing.T) {
	dir, data := t.TempDir(), noise(3*chunk.Size)
	store := open(t, dir)
	file := hold(store, data)
	log := must(os.OpenFile(filepath.Join(dir, "000001.vlog"), os.O_WRONLY, 0))
	must(log.WriteAt([]byte("rot"), chunk.Size/2))
	must(log.WriteAt([]byte("rot"), 5*chunk.Size/2))
	check(log.Close())
	if _, err := must(store.File(file)).ReadAt(make([]byte, len(data)), 0); !errors.Is(err, kv.ErrDamaged) || store.Damage() != 1 {
		t.Errorf("ReadAt = %v, with a count of %d; want damage, counted", err, store.Damage())
	}
	if missing := must(store.Missing(file.GetChunks())); len(missing) != 2 {
		t.Errorf("%d chunks are missing; want both damaged ones", len(missing))
	}
	checkContent(t, store, hold(store, data), data)
}
