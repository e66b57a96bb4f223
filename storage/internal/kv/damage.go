package kv

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/table"
)

// ErrDamaged means that a store does not hold what was written to it.
var ErrDamaged = errors.New("the store is damaged")

// errFault is damage after which Badger cannot be used or even closed: it may
// have died holding a lock.
var errFault = fmt.Errorf("%w beyond use", ErrDamaged)

// condemned is a file that tells the next process to empty the store.
const condemned = "DAMAGED"

// guard turns a panic, such as that of a read past the end of a mapped file, into an error.
func guard(do func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w: %.200s", errFault, strings.Join(strings.Fields(fmt.Sprint(p)), " "))
		}
	}()
	return do()
}

// blame takes a failure to open for damage, unless it is the machine's. Badger's
// errors keep only the text of their causes.
func blame(err error) error {
	machine := []syscall.Errno{syscall.EACCES, syscall.EPERM, syscall.EROFS, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.ENOSPC, syscall.EDQUOT}
	if err == nil || errors.Is(err, ErrDamaged) || slices.ContainsFunc(machine, func(e syscall.Errno) bool { return strings.Contains(err.Error(), e.Error()) }) {
		return err
	}
	return fmt.Errorf("%w: %.300s", ErrDamaged, err.Error())
}

// damaged acts on damage that was met in b, and returns the error to report. The caller holds mu.
func (db *DB) damaged(b *badger.DB, err error) error {
	switch {
	case b != db.badger: // another caller was first
	case db.opts.Whole:
		_ = os.WriteFile(filepath.Join(db.dir, condemned), nil, 0o600) // or else opening finds the damage
		if !errors.Is(err, errFault) {
			_ = db.stop()
		}
		db.badger, db.down = nil, fmt.Errorf("%s: %w; it is rebuilt when this process is started again", db.dir, err)
		db.report(db.down)
		return db.down
	case errors.Is(err, errFault):
		if failed := db.startAfresh(err); failed != nil {
			db.down = fmt.Errorf("empty the damaged store in %s: %w; then start this process again", db.dir, failed)
		}
		if db.opts.Emptied != nil {
			db.opts.Emptied()
		}
	}
	return fmt.Errorf("%s: %w", db.dir, err)
}

// Verify checks the tree of an open store. Badger takes a damaged block for one
// that lacks the key, so no read would tell.
func (db *DB) Verify() error {
	return db.use(func(b *badger.DB) error { return blame(b.VerifyChecksum()) })
}

// Watch is for the process that depends on a [Options.Whole] store. It verifies the
// store every minute, and returns an error once it is damaged or its disk is full,
// or nil when ctx ends.
func (db *DB) Watch(ctx context.Context) error {
	for tick := time.Tick(time.Minute); ; {
		select {
		case <-tick:
			_ = db.Verify() // which reports damage
		case err := <-db.unfit:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}

func (db *DB) report(err error) {
	select {
	case db.unfit <- err:
	default:
	}
}

// checkFiles reads the tree before Badger does. It would skip a damaged table in
// silence, or panic where nobody can recover.
func checkFiles(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, condemned)); err == nil {
		return fmt.Errorf("%w: an earlier process found it so", ErrDamaged)
	}
	tables := 0
	for _, file := range files(dir) {
		switch ext := filepath.Ext(file.Name()); {
		case ext == ".sst":
			tables++
		// A kill can leave an empty log, which Badger refuses. DISCARD is only statistics.
		case (ext == ".mem" || ext == ".vlog") && file.Size() == 0, file.Name() == "DISCARD" && file.Size()%(1<<20) != 0:
			if err := os.Remove(filepath.Join(dir, file.Name())); err != nil {
				return err
			}
		}
	}
	list, err := os.Open(filepath.Join(dir, badger.ManifestFilename))
	if errors.Is(err, fs.ErrNotExist) && tables == 0 {
		return nil
	} else if err != nil {
		return blame(err)
	}
	defer list.Close()
	return blame(guard(func() error {
		manifest, _, err := badger.ReplayManifestFile(list, 0, badger.DefaultOptions(dir).WithLogger(nil))
		if err != nil {
			return err
		}
		for id := range manifest.Tables {
			if err := checkTable(table.NewFilename(id, dir), id); err != nil {
				return err
			}
		}
		return nil
	}))
}

func checkTable(path string, id uint64) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	t, err := table.OpenInMemoryTable(data, id, &table.Options{ChkMode: options.OnBlockRead})
	if err != nil {
		return err
	}
	return t.VerifyChecksum()
}

func checkValues(txn *badger.Txn) error {
	return items(txn, nil, func(item *badger.Item) error {
		return item.Value(func(value []byte) error {
			if len(value) == 0 && item.ValueSize() > 0 {
				return errLostValue
			}
			return nil
		})
	})
}

// checkLogs looks at the two files that the next write goes to. Badger has made
// them long, and its writer would die of one that was cut short. The caller is the writer.
//
// Badger cuts or removes a file when it has gone on to the next, so the folder is
// listed only when one of the last two no longer passes.
func (db *DB) checkLogs() error {
	if db.checkNewest() == nil {
		return nil
	}
	entries, err := os.ReadDir(db.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	newest := map[string]string{}
	for _, entry := range entries {
		if name, ext := entry.Name(), filepath.Ext(entry.Name()); len(name) >= len(newest[ext]) { // they are numbered
			newest[ext] = name
		}
	}
	db.newest = newest
	if err := db.checkNewest(); !errors.Is(err, fs.ErrNotExist) { // one that went since the listing was done with
		return err
	}
	return nil
}

func (db *DB) checkNewest() error {
	for ext, size := range map[string]int64{".vlog": 2 * db.opts.LogBytes, ".mem": 2 * memTableBytes} {
		info, err := os.Stat(filepath.Join(db.dir, db.newest[ext]))
		if db.newest[ext] == "" || err == nil && info.Size() < size {
			return fmt.Errorf("%w: a %s file was cut short or removed", errFault, ext)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// files lists what can be seen of a folder, by name.
func files(dir string) []fs.FileInfo {
	entries, _ := os.ReadDir(dir)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}

// removeFiles removes a store, and nothing else that its folder may hold.
func removeFiles(dir string) error {
	for _, file := range files(dir) {
		path, ext := filepath.Join(dir, file.Name()), filepath.Ext(file.Name())
		if ext == ".vlog" {
			_ = os.Truncate(path, 0) // a Badger that could not be closed would hold on to the space
		}
		if isBadgers(file.Name()) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	return os.RemoveAll(filepath.Join(dir, condemned)) // last, in case this is cut short
}
