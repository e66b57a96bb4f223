package kv

import (
	"errors"
	"fmt"

	"github.com/dgraph-io/badger/v4"
)

var errLostValue = fmt.Errorf("%w: a value is lost or has changed", ErrDamaged)

// Get returns a copy of a key's value, or nil if the key is not there.
func Get(txn *badger.Txn, key []byte) (value []byte, err error) {
	err = Use(txn, key, copyTo(&value))
	return value, err
}

// Value returns a copy of an item's value.
func Value(item *badger.Item) (value []byte, err error) {
	err = UseValue(item, copyTo(&value))
	return value, err
}

func copyTo(value *[]byte) func([]byte) error {
	return func(stored []byte) error {
		*value = append([]byte{}, stored...)
		return nil
	}
}

// Use lends a key's value to use, which is not called if the key is not there.
func Use(txn *badger.Txn, key []byte, use func([]byte) error) error {
	item, err := txn.Get(key)
	if errors.Is(err, badger.ErrKeyNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return UseValue(item, use)
}

// UseValue lends an item's value to use.
func UseValue(item *badger.Item, use func([]byte) error) error {
	return item.Value(func(value []byte) error {
		// Badger reads a value that is lost, or fails its checksum, as empty.
		if len(value) == 0 && item.ValueSize() > 0 {
			return errLostValue
		}
		return use(value)
	})
}

// Items visits every item under prefix. The visitor must not use the store.
func (db *DB) Items(prefix []byte, visit func(*badger.Item) error) error {
	return db.View(func(txn *badger.Txn) error { return items(txn, prefix, visit) })
}

func items(txn *badger.Txn, prefix []byte, visit func(*badger.Item) error) error {
	it := txn.NewIterator(badger.IteratorOptions{Prefix: prefix})
	defer it.Close()
	for it.Rewind(); it.Valid(); it.Next() {
		if err := visit(it.Item()); err != nil {
			return err
		}
	}
	return nil
}
