package kv_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dgraph-io/badger/v4"

	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/storage/internal/kv"
)

func open(t *testing.T, dir string) *kv.DB {
	t.Helper()
	db, err := kv.Open(dir, 1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestOtherFormatIsRefusedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	if err := open(t, dir).Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := kv.Open(dir, 2); err == nil || !strings.Contains(err.Error(), "has format 1 and this vakra reads 2") {
		t.Errorf("Open = %v; want both formats named", err)
	}
	open(t, dir)
}

func TestAnotherProgramsFilesAreNotTakenForDamage(t *testing.T) {
	for name, prepare := range map[string]func(dir string) error{
		"files with Badger's names": func(dir string) error {
			return errors.Join(os.WriteFile(filepath.Join(dir, "000007.sst"), []byte("mine"), 0o600), os.WriteFile(filepath.Join(dir, "MANIFEST"), []byte("mine"), 0o600))
		},
		"a Badger store": func(dir string) error {
			db, err := badger.Open(badger.DefaultOptions(dir).WithLogger(nil))
			if err != nil {
				return err
			}
			return errors.Join(db.Update(func(txn *badger.Txn) error { return txn.Set([]byte("k"), []byte("mine")) }), db.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := prepare(dir); err != nil {
				t.Fatal(err)
			}
			before, _ := owned.Digests(dir)
			_, err := kv.Open(dir, 1)
			if after, _ := owned.Digests(dir); err == nil || !strings.Contains(err.Error(), "no store of vakra's") || !maps.Equal(before, after) {
				t.Errorf("Open = %v, and left %v of %v", err, after, before)
			}
		})
	}
}

func TestStoreInUseIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir)
	fill(first, 3)
	if _, err := kv.Open(dir, 1); err == nil || !strings.Contains(err.Error(), "another process has it open") {
		t.Errorf("Open = %v; want it refused", err)
	}
	if held := count(t, first, 3); held != 3 {
		t.Errorf("the store holds %d entries; want 3", held)
	}
}
