package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	runPrefix  = "/vakra/runs/"
	headFormat = 1
)

// ErrDeposed means that another coordinator may lead, and nothing was written.
var ErrDeposed = errors.New("this coordinator no longer leads")

// ErrUnreadableHead means that reading the heads again would not help.
var ErrUnreadableHead = errors.New("unreadable head in etcd")

// Heads returns every run's head, by name.
func (t *Term) Heads(ctx context.Context) (map[string]*vakrav1.RunHead, error) {
	listing, err := t.process.list(ctx, runPrefix)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	heads := map[string]*vakrav1.RunHead{}
	for _, entry := range listing.Kvs {
		run, head, err := readHead(entry)
		if err != nil {
			return nil, err
		}
		heads[run], t.revisions[run] = head, entry.ModRevision
	}
	return heads, nil
}

// PeekHeads is [Term.Heads] for a process that does not lead. It leaves out any
// head that it cannot read.
func (p *Process) PeekHeads(ctx context.Context) (map[string]*vakrav1.RunHead, error) {
	listing, err := p.list(ctx, runPrefix)
	if err != nil {
		return nil, err
	}
	heads := map[string]*vakrav1.RunHead{}
	for _, entry := range listing.Kvs {
		if run, head, err := readHead(entry); err == nil {
			heads[run] = head
		}
	}
	return heads, nil
}

func readHead(entry *mvccpb.KeyValue) (string, *vakrav1.RunHead, error) {
	run, head := strings.TrimPrefix(string(entry.Key), runPrefix), &vakrav1.RunHead{}
	if err := lenient.Unmarshal(entry.Value, head); err != nil {
		return "", nil, fmt.Errorf("%w: %s: %w", ErrUnreadableHead, entry.Key, err)
	}
	if head.GetFormat() != headFormat {
		return "", nil, fmt.Errorf("%w: run %s has format %d and this vakra reads %d; upgrade vakra", ErrUnreadableHead, run, head.GetFormat(), headFormat)
	}
	return run, head, nil
}

// MoveHead commits a run's new head, trying until it knows the outcome or ctx
// ends. Calls for one run must not overlap. After any error the head may or may
// not have moved, and the term must end.
func (t *Term) MoveHead(ctx context.Context, run, batch string, state vakrav1.RunState) error {
	encoded, err := protojson.Marshal(&vakrav1.RunHead{Format: headFormat, Batch: batch, State: state})
	if err != nil {
		return err
	}
	return t.write(ctx, run, clientv3.OpPut(runPrefix+run, string(encoded)))
}

// RemoveHead deletes a run's head, on the terms of [Term.MoveHead].
func (t *Term) RemoveHead(ctx context.Context, run string) error {
	return t.write(ctx, run, clientv3.OpDelete(runPrefix+run))
}

func (t *Term) write(ctx context.Context, run string, op clientv3.Op) error {
	key := runPrefix + run
	t.mu.Lock()
	revision := t.revisions[run]
	t.mu.Unlock()
	for {
		brief, cancel := context.WithTimeout(ctx, etcdTimeout)
		reply, err := t.process.Etcd.Txn(brief).If(
			clientv3.Compare(clientv3.CreateRevision(t.election.Key()), "=", t.election.Rev()),
			// A try that timed out can still arrive, and must not undo a later move.
			clientv3.Compare(clientv3.ModRevision(key), "=", revision),
		).Then(op, clientv3.OpGet(key)).Else(clientv3.OpGet(key)).Commit()
		cancel()
		if err != nil {
			if await.Sleep(ctx, etcdPause) != nil {
				return fmt.Errorf("move the head of %s: %w", run, err)
			}
			t.process.Log.Warn("etcd does not take a commit; trying again", "run", run, "error", err)
			continue
		}
		found := &mvccpb.KeyValue{}
		if entries := reply.Responses[len(reply.Responses)-1].GetResponseRange().Kvs; len(entries) > 0 {
			found = entries[0]
		}
		// The value is ours if this try worked, or an earlier one did.
		if !bytes.Equal(found.Value, op.ValueBytes()) {
			return ErrDeposed
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.revisions[run] = found.ModRevision
		return nil
	}
}
