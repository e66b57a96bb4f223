package kv

import (
	"cmp"
	"errors"

	"github.com/dgraph-io/badger/v4"
)

// View reads. Bytes that the transaction lends are valid only during the call.
func (db *DB) View(read func(*badger.Txn) error) error {
	return db.use(func(b *badger.DB) error { return b.View(read) })
}

// Update changes the store, whole or not at all. It is for changes of a few MB,
// which fit in the space that is kept free; [DB.UpdateLarge] is for the others.
func (db *DB) Update(change func(*badger.Txn) error) error { return db.UpdateLarge(0, change) }

// UpdateLarge is Update for a change of about size bytes.
func (db *DB) UpdateLarge(size int64, change func(*badger.Txn) error) error {
	return db.write(Reserve+size, func(b *badger.DB) error { return b.Update(change) })
}

// Batch makes any number of changes, of about size bytes, and syncs them. Without
// that, a power cut could leave keys that point at values which were never written.
func (db *DB) Batch(size int64, fill func(*badger.WriteBatch) error) error {
	return db.batch(Reserve+size, true, fill)
}

// Delete removes keys, and may use the space that is kept free.
func (db *DB) Delete(keys [][]byte) error {
	return db.batch(leastFree, true, func(batch *badger.WriteBatch) error {
		for _, key := range keys {
			if err := batch.Delete(key); err != nil {
				return err
			}
		}
		return nil
	})
}

func (db *DB) batch(free int64, synced bool, fill func(*badger.WriteBatch) error) error {
	return db.write(free, func(b *badger.DB) error {
		batch := b.NewWriteBatch()
		defer batch.Cancel()
		if err := fill(batch); err != nil {
			return err
		}
		if err := batch.Flush(); err != nil || !synced {
			return err
		}
		return b.Sync()
	})
}

func (db *DB) write(free int64, do func(*badger.DB) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	try := func(b *badger.DB) error {
		if err := cmp.Or(db.checkLogs(), db.needFree(free)); err != nil {
			return err
		}
		return do(b)
	}
	err := db.use(try)
	if errors.Is(err, errFault) && !db.opts.Whole {
		err = db.use(try) // on the emptied store
	}
	if errors.Is(err, ErrFull) {
		db.report(err)
	}
	return err
}

// use lends Badger to do, and acts on the damage that it meets.
func (db *DB) use(do func(*badger.DB) error) error {
	db.mu.RLock()
	b, err := db.badger, db.down
	if b != nil {
		err = guard(func() error { return do(b) })
	}
	db.mu.RUnlock()
	if b != nil && errors.Is(err, ErrDamaged) {
		db.mu.Lock()
		defer db.mu.Unlock()
		return db.damaged(b, err)
	}
	return err
}
