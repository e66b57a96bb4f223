package cluster

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// lenient reads entries that a newer release wrote.
var lenient = protojson.UnmarshalOptions{DiscardUnknown: true}

// WatchNodes calls update with all of a role's live nodes, now and after every
// change, until ctx ends.
func (p *Process) WatchNodes(ctx context.Context, role Role, update func([]*vakrav1.Node)) error {
	return p.watch(ctx, role.prefix(), func(entries map[string]*mvccpb.KeyValue) {
		update(p.readNodes(maps.Values(entries)))
	})
}

// Nodes returns a role's live nodes, without the entries that cannot be read.
func (p *Process) Nodes(ctx context.Context, role Role) ([]*vakrav1.Node, error) {
	reply, err := p.list(ctx, role.prefix())
	if err != nil {
		return nil, fmt.Errorf("etcd does not answer: %w", err)
	}
	return p.readNodes(slices.Values(reply.Kvs)), nil
}

func (p *Process) readNodes(entries iter.Seq[*mvccpb.KeyValue]) (nodes []*vakrav1.Node) {
	for entry := range entries {
		node := &vakrav1.Node{}
		if err := lenient.Unmarshal(entry.Value, node); err != nil {
			p.Log.Warn("ignoring an unreadable entry in etcd", "key", string(entry.Key), "error", err)
			continue
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// watch calls update with all entries under prefix, now and after every change,
// until ctx ends. While etcd is out of reach the last view stands.
func (p *Process) watch(ctx context.Context, prefix string, update func(map[string]*mvccpb.KeyValue)) error {
	for {
		p.watchOnce(ctx, prefix, update)
		if await.Sleep(ctx, etcdPause) != nil {
			return nil
		}
	}
}

func (p *Process) watchOnce(ctx context.Context, prefix string, update func(map[string]*mvccpb.KeyValue)) {
	// Without this, a watch on a member that is cut off from the rest goes quiet.
	ctx, cancel := context.WithCancel(clientv3.WithRequireLeader(ctx))
	defer cancel()
	// An etcd that was emptied or restored counts revisions from lower down, and a
	// watch would wait for them in silence. Such an etcd also ends our lease.
	rejoined := p.rejoined.Next()
	go func() {
		_ = await.Closed(ctx, rejoined)
		cancel()
	}()
	listing, err := p.list(ctx, prefix)
	if err != nil {
		return
	}
	entries := map[string]*mvccpb.KeyValue{}
	for _, entry := range listing.Kvs {
		entries[string(entry.Key)] = entry
	}
	update(entries)
	for changes := range p.Etcd.Watch(ctx, prefix, clientv3.WithPrefix(), clientv3.WithRev(listing.Header.Revision+1)) {
		if changes.Err() != nil {
			return
		}
		for _, event := range changes.Events {
			if event.Type == clientv3.EventTypeDelete {
				delete(entries, string(event.Kv.Key))
			} else {
				entries[string(event.Kv.Key)] = event.Kv
			}
		}
		update(entries)
	}
}

// list reads all entries under prefix. The deadline gets a caller that tries again
// past a member of etcd that is frozen.
func (p *Process) list(ctx context.Context, prefix string) (*clientv3.GetResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout)
	defer cancel()
	return p.Etcd.Get(ctx, prefix, clientv3.WithPrefix())
}
