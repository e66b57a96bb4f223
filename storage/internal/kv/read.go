package kv

import (
	"errors"
	"fmt"

	"github.com/dgraph-io/badger/v4"
)

var errLostValue = fmt.Errorf("%w: a value is lost or has changed", ErrDamaged)

// Get returns a copy of a key's value, or nil if the key is not there.
func Get(txn *badger.Txn, key []byte) ([]byte, error) {
	item, err := txn.Get(key)
	if errors.Is(err, badger.ErrKeyNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return Value(item)
}

// Value returns a copy of an item's value.
func Value(item *badger.Item) ([]byte, error) {
	value, err := item.ValueCopy([]byte{})
	// Badger reads a value that is lost, or fails its checksum, as empty.
	if err == nil && len(value) == 0 && item.ValueSize() > 0 {
		return nil, errLostValue
	}
	return value, err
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
