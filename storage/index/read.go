package index

import (
	"errors"

	"github.com/dgraph-io/badger/v4"
	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/internal/kv"
)

// Spec returns a run's latest spec.
func (x *Index) Spec(run string) (*vakrav1.RunSpec, error) {
	spec := &vakrav1.RunSpec{}
	return spec, x.db.View(func(txn *badger.Txn) error { return get(txn, tableKey(run, specTable), spec) })
}

// Stopped returns the state in a run's last batch, and what the run had given up on
// when it last stopped.
func (x *Index) Stopped(run string) (vakrav1.RunState, *vakrav1.Holes, error) {
	last, holes := &vakrav1.Batch{}, &vakrav1.Holes{}
	err := x.db.View(func(txn *badger.Txn) error {
		return errors.Join(get(txn, tableKey(run, headTable), last), get(txn, tableKey(run, holesTable), holes))
	})
	return last.GetState(), holes, err
}

// Record returns an episode's result, faults and verdict by judge, as far as it
// has them.
func (x *Index) Record(key *vakrav1.EpisodeKey, judge string) (*vakrav1.EpisodeRecord, error) {
	record, result, verdict := &vakrav1.EpisodeRecord{}, &vakrav1.Result{}, &vakrav1.Verdict{}
	err := x.db.View(func(txn *badger.Txn) error {
		return errors.Join(
			get(txn, episodeKey(faultTable, key), record),
			get(txn, episodeKey(resultTable, key), result),
			get(txn, episodeKey(verdictTable+judge, key), verdict))
	})
	record.Key = key
	if result.GetKey() != nil {
		record.Result = result
	}
	if verdict.GetKey() != nil {
		record.Verdict = verdict
	}
	return record, err
}

// HasResult reports whether an episode has a result.
func (x *Index) HasResult(key *vakrav1.EpisodeKey) (bool, error) {
	return x.has(episodeKey(resultTable, key))
}

// HasVerdict reports whether judge has given a verdict on an episode.
func (x *Index) HasVerdict(key *vakrav1.EpisodeKey, judge string) (bool, error) {
	return x.has(episodeKey(verdictTable+judge, key))
}

func (x *Index) has(key []byte) (bool, error) {
	err := x.db.View(func(txn *badger.Txn) error {
		_, err := txn.Get(key) // which does not read the value
		return err
	})
	if errors.Is(err, badger.ErrKeyNotFound) {
		return false, nil
	}
	return err == nil, err
}

// Results visits the episodes of a run that have a result.
func (x *Index) Results(run string, visit func(*vakrav1.EpisodeKey)) error {
	return x.scan(tableKey(run, resultTable), func(key *vakrav1.EpisodeKey, _ bool) { visit(key) })
}

// Verdicts visits the episodes of a run that judge has given a verdict on.
func (x *Index) Verdicts(run, judge string, visit func(key *vakrav1.EpisodeKey, passed bool)) error {
	return x.scan(tableKey(run, verdictTable+judge), visit)
}

// WholeVerdicts is [Index.Verdicts] with all that each says.
func (x *Index) WholeVerdicts(run, judge string, visit func(*vakrav1.Verdict)) error {
	return x.db.Items(tableKey(run, verdictTable+judge), func(item *badger.Item) error {
		verdict := &vakrav1.Verdict{}
		err := kv.UseValue(item, func(value []byte) error { return proto.Unmarshal(value, verdict) })
		if err == nil {
			visit(verdict)
		}
		return err
	})
}

func (x *Index) scan(table []byte, visit func(*vakrav1.EpisodeKey, bool)) error {
	return x.db.Items(table, func(item *badger.Item) error {
		key := &vakrav1.EpisodeKey{}
		if err := proto.Unmarshal(item.Key()[len(table):], key); err != nil {
			return err
		}
		visit(key, item.UserMeta() == passedMeta)
		return nil
	})
}
