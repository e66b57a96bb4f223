package kv_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/dgraph-io/badger/v4"

	"github.com/vakra-cluster/vakra/internal/testkit/smalldisk"
	"github.com/vakra-cluster/vakra/storage/internal/kv"
)

func openCache(t *testing.T, dir string, maxBytes int64) *kv.Cache {
	c := must(kv.OpenCache(dir, 1, "k/", maxBytes))
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// put stores entry i, of 64 KiB.
func put(c *kv.Cache, i int, lifetime time.Duration) error {
	return c.Put([]string{key(i)}, [][]byte{bytes.Repeat([]byte(key(i)), 8<<10)}, lifetime)
}

// checkNewestHeld wants some of n entries dropped, and only the oldest.
func checkNewestHeld(t *testing.T, c *kv.Cache, n, atLeast int) {
	t.Helper()
	held := 0
	for i := range n {
		if got := must(c.Get(key(i)))[0]; bytes.HasPrefix(got, []byte(key(i))) && len(got) == 64<<10 {
			held++
		} else if held > 0 {
			t.Fatalf("entry %d is gone, and an older one is not", i)
		}
	}
	if held < atLeast || held == n {
		t.Errorf("it holds %d of %d entries; want fewer, and at least %d", held, n, atLeast)
	}
}

func TestCacheDropsTheOldestAndGivesTheDiskBack(t *testing.T) {
	const limit = 8 << 20
	dir := t.TempDir()
	c := openCache(t, dir, limit)
	check(c.Put([]string{"kept"}, [][]byte{[]byte("x")}, 0))
	for i := range 300 {
		check(put(c, i, 0))
		if disk := kv.DiskBytes(dir); disk > limit+limit/4 {
			t.Fatalf("after %d entries the disk holds %d bytes, with a cap of %d", i+1, disk, limit)
		}
	}
	checkNewestHeld(t, c, 300, 90)
	check(c.Close())

	c = openCache(t, dir, limit/4)
	checkNewestHeld(t, c, 300, 30)
	if disk := kv.DiskBytes(dir); disk > limit/2 || must(c.Get("kept"))[0] == nil {
		t.Errorf("under a lower cap the disk holds %d bytes; want at most %d, and the key outside the prefix", disk, limit/2)
	}
}

func TestCacheOnASmallDiskMakesItsOwnRoom(t *testing.T) {
	c := openCache(t, smalldisk.Mount(t, kv.Reserve+24<<20), 1<<30)
	for i := range 600 {
		check(put(c, i, 0))
	}
	checkNewestHeld(t, c, 600, 200)
}

func TestCacheNeverGivesAnotherKeysValue(t *testing.T) {
	dir := t.TempDir()
	c := openCache(t, dir, 1<<30)
	check(errors.Join(put(c, 1, 0), c.Close(), os.Remove(filepath.Join(dir, "000001.vlog"))))
	c = openCache(t, dir, 1<<30)
	check(put(c, 2, 0)) // in the very place of the first
	if got := must(c.Get(key(1), key(2))); got[0] != nil || got[1] == nil {
		t.Errorf("Get = %.8q; want only the second", got)
	}
}

func TestFullDiskIsAnErrorAndLosesNothing(t *testing.T) {
	disk := smalldisk.Mount(t, 2*kv.Reserve)
	dir := filepath.Join(disk, "store")
	db := open(t, dir)
	fill(db, 4)
	free := smalldisk.Fill(t, disk)
	err := db.Update(func(txn *badger.Txn) error { return txn.Set([]byte("more"), make([]byte, 1<<20)) })
	if !errors.Is(err, kv.ErrFull) || !errors.Is(db.Watch(t.Context()), kv.ErrFull) || count(t, db, 4) != 4 {
		t.Errorf("Update = %v; want a full disk, and the store readable", err)
	}
	check(db.Close())
	if _, err := kv.Open(dir, 1); !errors.Is(err, kv.ErrFull) {
		t.Errorf("Open = %v; want a full disk", err)
	}
	free()
	if held := count(t, open(t, dir), 4); held != 4 {
		t.Errorf("it holds %d entries; want 4", held)
	}
}
