// Package index finds a run's records by episode, in Badger.
//
// It holds nothing of its own: [Index.CatchUp] rebuilds it from the archive, so
// it is written without syncing and its folder can be lost.
package index

import (
	"context"
	"fmt"

	"github.com/dgraph-io/badger/v4"
	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/internal/kv"
)

const format = 1

// MaxBatch is the most records in a batch, so that it fits one transaction.
const MaxBatch = 1000

// A key is the run, a table, and for the last three an episode. Verdicts have a
// table per judge.
const (
	headTable    = "head"
	specTable    = "spec"
	holesTable   = "holes"
	resultTable  = "result"
	faultTable   = "fault"
	verdictTable = "verdict/"
)

const passedMeta = 1 // on a verdict with score 1, so that counting reads no values

// Index is safe for concurrent use, if each run has one writer.
type Index struct {
	db *kv.DB
}

// Open opens or creates the index in dir.
func Open(dir string) (*Index, error) {
	db, err := kv.Open(dir, format)
	if err != nil {
		return nil, err
	}
	return &Index{db}, nil
}

// Close closes the index.
func (x *Index) Close() error { return x.db.Close() }

// Watch returns nil when ctx ends, and an error as soon as the index is damaged or
// its disk is full. A coordinator that led on with such an index would commit
// nothing, and keep a sound standby waiting.
func (x *Index) Watch(ctx context.Context) error {
	if err := x.db.Watch(ctx); err != nil {
		return fmt.Errorf("the index of results cannot be used: %w", err)
	}
	return nil
}

func tableKey(run, table string) []byte {
	return []byte("r/" + run + "\x00" + table + "\x00")
}

func episodeKey(table string, key *vakrav1.EpisodeKey) []byte {
	// The copy drops unknown fields, which would give an episode two keys.
	known := &vakrav1.EpisodeKey{
		Run: key.GetRun(), Agent: key.GetAgent(), Capability: key.GetCapability(),
		Domain: key.GetDomain(), Task: key.GetTask(), Epoch: key.GetEpoch(),
	}
	// Its strings came through protobuf, so they are valid.
	encoded, _ := proto.MarshalOptions{Deterministic: true}.MarshalAppend(tableKey(key.GetRun(), table), known)
	return encoded
}

// Apply adds the batch that the archive keeps under key, whole or not at all.
func (x *Index) Apply(key string, batch *vakrav1.Batch) error {
	err := x.db.UpdateLarge(int64(proto.Size(batch)), func(txn *badger.Txn) error {
		if batch.GetSpec() != nil {
			if err := set(txn, tableKey(batch.GetRun(), specTable), batch.GetSpec(), 0); err != nil {
				return err
			}
		}
		if batch.GetSpec() != nil || batch.GetHoles() != nil { // a spec has none, and so reopens them
			if err := set(txn, tableKey(batch.GetRun(), holesTable), batch.GetHoles(), 0); err != nil {
				return err
			}
		}
		for _, result := range batch.GetResults() {
			if err := set(txn, episodeKey(resultTable, result.GetKey()), result, 0); err != nil {
				return err
			}
		}
		for _, verdict := range batch.GetVerdicts() {
			var meta byte
			if verdict.GetScore() {
				meta = passedMeta
			}
			if err := set(txn, episodeKey(verdictTable+verdict.GetJudge(), verdict.GetKey()), verdict, meta); err != nil {
				return err
			}
		}
		for _, fault := range batch.GetFaults() {
			if err := appendFault(txn, fault); err != nil {
				return err
			}
		}
		if err := addSpend(txn, batch); err != nil {
			return err
		}
		return set(txn, tableKey(batch.GetRun(), headTable), &vakrav1.Batch{Previous: key, Sequence: batch.GetSequence(), State: batch.GetState()}, 0)
	})
	if err != nil {
		return fmt.Errorf("index %s: %w", key, err)
	}
	return nil
}

func appendFault(txn *badger.Txn, fault *vakrav1.Fault) error {
	key, record := episodeKey(faultTable, fault.GetKey()), &vakrav1.EpisodeRecord{}
	if err := get(txn, key, record); err != nil {
		return err
	}
	record.Faults = append(record.Faults, fault)
	return set(txn, key, record, 0)
}

func set(txn *badger.Txn, key []byte, m proto.Message, meta byte) error {
	value, err := proto.Marshal(m)
	if err != nil {
		return err
	}
	return txn.SetEntry(badger.NewEntry(key, value).WithMeta(meta))
}

// get fills m, which stays empty if the key is not there.
func get(txn *badger.Txn, key []byte, m proto.Message) error {
	return kv.Use(txn, key, func(value []byte) error { return proto.Unmarshal(value, m) })
}
