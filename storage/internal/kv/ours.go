package kv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dgraph-io/badger/v4"
)

// lockFile also marks the folder as one of our stores.
const lockFile = "vakra.lock"

// checkOurs refuses a folder whose files could be taken for a damaged store, and
// removed, unless it is known to be ours. A copy of a store may lack the lock file,
// and is then known by its format key.
func checkOurs(dir string) error {
	held := files(dir)
	first := slices.IndexFunc(held, func(file fs.FileInfo) bool { return isBadgers(file.Name()) })
	if _, err := os.Stat(filepath.Join(dir, lockFile)); err == nil || first < 0 {
		return nil
	}
	err := guard(func() error {
		db, err := badger.Open(badger.DefaultOptions(dir).WithReadOnly(true).WithLogger(nil).WithBypassLockGuard(true))
		if err != nil {
			return err
		}
		return errors.Join(db.View(func(txn *badger.Txn) error { _, err := txn.Get(formatKey); return err }), db.Close())
	})
	if err != nil {
		return fmt.Errorf("it holds %s, but is no store of vakra's; move that folder away, or use another", held[first].Name())
	}
	return nil
}

func isBadgers(name string) bool {
	return slices.Contains([]string{".vlog", ".sst", ".mem"}, filepath.Ext(name)) ||
		slices.Contains([]string{badger.ManifestFilename, badger.KeyRegistryFileName, "DISCARD"}, name)
}
