package index

import (
	"bytes"
	"context"
	"errors"

	"github.com/dgraph-io/badger/v4"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// CatchUp makes the index hold exactly the history that ends in the batch head,
// which is empty for a new run. After an error it holds a part of some history.
func (x *Index) CatchUp(ctx context.Context, from *archive.Archive, run, head string) error {
	at := &vakrav1.Batch{} // Previous is the last batch applied
	if err := x.db.View(func(txn *badger.Txn) error { return get(txn, tableKey(run, headTable), at) }); err != nil {
		return err
	}
	if at.GetPrevious() != dropping {
		if err := from.Replay(ctx, run, at.GetPrevious(), head, x.Apply); !errors.Is(err, archive.ErrForked) {
			return err
		}
	}
	if err := x.Drop(run); err != nil {
		return err
	}
	return from.Replay(ctx, run, "", head, x.Apply)
}

// dropping spoils a run's head while it is dropped, so a drop cut short is done again.
const dropping = "dropping"

// Drop deletes a run. Badger's DropPrefix would refuse other runs' writes meanwhile.
func (x *Index) Drop(run string) error {
	head := tableKey(run, headTable)
	if err := x.db.Update(func(txn *badger.Txn) error { return set(txn, head, &vakrav1.Batch{Previous: dropping}, 0) }); err != nil {
		return err
	}
	var keys [][]byte
	err := x.db.Items([]byte("r/"+run+"\x00"), func(item *badger.Item) error {
		if !bytes.Equal(item.Key(), head) {
			keys = append(keys, item.KeyCopy(nil))
		}
		return nil
	})
	if err == nil {
		err = x.db.Delete(keys)
	}
	if err != nil {
		return err
	}
	return x.db.Update(func(txn *badger.Txn) error { return txn.Delete(head) })
}

// Runs returns the names of the runs that the index holds anything of.
func (x *Index) Runs() (runs []string, err error) {
	prefix := []byte("r/")
	err = x.db.View(func(txn *badger.Txn) error {
		keys := txn.NewIterator(badger.IteratorOptions{Prefix: prefix})
		defer keys.Close()
		for keys.Rewind(); keys.Valid(); keys.Seek([]byte("r/" + runs[len(runs)-1] + "\x01")) {
			run, _, _ := bytes.Cut(keys.Item().Key()[len(prefix):], []byte{0})
			runs = append(runs, string(run))
		}
		return nil
	})
	return runs, err
}
