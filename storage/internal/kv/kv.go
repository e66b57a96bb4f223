// Package kv opens the Badger databases of the storage packages, with one set
// of options and one check of the format version.
//
// Every store is a cache, so one that is found damaged on opening is emptied.
// Badger maps its files into memory, where a full disk or a file cut short is a
// fatal signal and not an error; a [DB] therefore looks before each write, and
// catches faults while it reads.
package kv

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/gofrs/flock"

	"github.com/vakra-cluster/vakra/internal/telemetry/logs"
)

const memTableBytes = 16 << 20

// Log is where stores report what they mend or pass over.
const Log = logs.Library("storage")

var formatKey = []byte("format")

// Options say how a store differs from the others.
type Options struct {
	Format int
	// Whole is for a store whose entries depend on each other. All of it is checked
	// on opening, and after any damage it only fails until it is opened again. Any
	// other store carries on without what it has lost.
	Whole bool
	// LogBytes is the size of a file of the value log, and so the largest value and
	// the step in which space is given back. The default is 256 MiB.
	LogBytes int64
	// Unchecked leaves the checking of values to the caller.
	Unchecked bool
	// Emptied, if set, is called when an open store has had to start afresh. It must
	// not use the store.
	Emptied func()
}

// DB is an open store. It is safe for concurrent use.
type DB struct {
	dir  string
	opts Options
	lock *flock.Flock

	writing sync.Mutex        // so that what was checked before a write still holds
	newest  map[string]string // the files of the logs, by extension, as last listed
	mu      sync.RWMutex
	badger  *badger.DB // nil once closed, or after it failed to open again
	down    error      // why it is nil

	unfit chan error // has the first reason why a whole store cannot go on
}

// Open opens or creates a store whose entries depend on each other.
func Open(dir string, format int) (*DB, error) {
	return Options{Format: format, Whole: true}.Open(dir)
}

// Open opens or creates the store in dir, and refuses one of another format.
func (o Options) Open(dir string) (*DB, error) {
	o.LogBytes = cmp.Or(o.LogBytes, 256<<20)
	db := &DB{dir: dir, opts: o, lock: flock.New(filepath.Join(dir, lockFile)), unfit: make(chan error, 1)}
	err := errors.Join(os.MkdirAll(dir, 0o700), checkOurs(dir))
	if err == nil {
		var held bool
		if held, err = db.lock.TryLock(); err == nil && !held {
			err = errors.New("another process has it open; give each a --dir of its own")
		}
	}
	if err == nil {
		err = db.load()
	}
	if errors.Is(err, ErrDamaged) {
		err = db.startAfresh(err)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the store in %s: %w", dir, err), db.Close())
	}
	return db, nil
}

// load opens what is on disk, having checked it.
func (db *DB) load() error {
	if err := checkFiles(db.dir); err != nil {
		return err
	}
	if err := db.start(false); err != nil {
		return err
	}
	err := guard(func() error { return db.badger.Update(db.checkContent) })
	if errors.Is(err, ErrDamaged) && !errors.Is(err, errFault) {
		_ = db.stop() // it is about to be removed
	}
	return err
}

func (db *DB) checkContent(txn *badger.Txn) error {
	want := strconv.Itoa(db.opts.Format)
	got, err := Get(txn, formatKey)
	switch {
	case err != nil:
		return err
	case got == nil && db.badger.MaxVersion() > 0:
		return fmt.Errorf("%w: it has lost its format", ErrDamaged)
	case got == nil:
		return txn.Set(formatKey, []byte(want))
	case string(got) != want:
		return fmt.Errorf("it has format %s and this vakra reads %s; upgrade vakra, or use another folder", got, want)
	case db.opts.Whole:
		return checkValues(txn)
	}
	return nil
}

func (db *DB) start(compactOnClose bool) error {
	if err := db.needFree(leastFree); err != nil {
		return err
	}
	err := guard(func() (err error) {
		db.badger, err = badger.Open(badger.DefaultOptions(db.dir).
			WithLogger(logs.Library("badger")).
			WithBypassLockGuard(true). // our lock also holds while Badger is closed
			// Large values stay in the value log, uncompressed, so that a page can be
			// copied straight out of the mapped file.
			WithValueThreshold(1024).
			WithCompression(options.None).
			WithBlockCacheSize(0).
			WithValueLogFileSize(db.opts.LogBytes).
			WithVerifyValueChecksum(!db.opts.Unchecked).
			WithChecksumVerificationMode(options.OnBlockRead).
			// The tree then holds little but keys, and needs little memory.
			WithMemTableSize(memTableBytes).
			WithNumMemtables(3).
			WithNumCompactors(2).
			WithCompactL0OnClose(compactOnClose).
			WithDetectConflicts(false).
			WithMetricsEnabled(false))
		return err
	})
	if err != nil {
		db.badger = nil
		return blame(err)
	}
	return nil
}

// stop closes Badger, which writes out what it has in memory. If that is not safe,
// Badger is left as a killed process would leave it, and its log has everything.
func (db *DB) stop() error {
	open := db.badger
	db.badger = nil
	if open == nil || db.needFree(leastFree) != nil {
		return nil
	}
	return guard(open.Close)
}

// startAfresh replaces the store with an empty one.
func (db *DB) startAfresh(why error) error {
	Log.Warningf("emptying the cache in %s, which will be filled again: %v", db.dir, why)
	db.badger = nil
	if err := removeFiles(db.dir); err != nil {
		return err
	}
	return db.load()
}

// Close closes the store.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.down = badger.ErrDBClosed
	return errors.Join(db.stop(), db.lock.Unlock())
}
