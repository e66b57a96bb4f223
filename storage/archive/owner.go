package archive

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
)

// The pulse has a key of its own, so that a late one cannot undo a change of owner. Both
// are overwritten, so their names are not ones that a user would give a file.
const (
	ownerKey = "vakra-owner"
	pulseKey = "vakra-pulse"
)

// Owner is the cluster that an archive belongs to.
type Owner struct {
	// Cluster lasts as long as that cluster's etcd keeps its data.
	Cluster string `json:"cluster"`
	// Home says where that etcd is, and so outlasts its data.
	Home string `json:"home"`
}

// Owner returns the zero value if no cluster has claimed the archive. A record that
// is damaged counts as none, since the owner's next leader writes it again.
func (a *Archive) Owner(ctx context.Context) (owner Owner, err error) {
	data, err := a.objects.Get(ctx, ownerKey)
	if errors.Is(err, fs.ErrNotExist) || err == nil && json.Unmarshal(data, &owner) != nil {
		return Owner{}, nil
	}
	return owner, err
}

// SetOwner replaces the owner. Of two writers at once the later wins.
func (a *Archive) SetOwner(ctx context.Context, owner Owner) error {
	data, err := json.Marshal(owner)
	if err != nil {
		return err
	}
	return a.objects.Put(ctx, ownerKey, append(data, '\n'))
}

// Beat changes the pulse, which shows that the owner is alive without comparing clocks.
func (a *Archive) Beat(ctx context.Context) error {
	return a.objects.Put(ctx, pulseKey, []byte(rand.Text()+"\n"))
}

// Rest removes the pulse, so that nobody waits to see whether it changes.
func (a *Archive) Rest(ctx context.Context) error { return a.objects.Delete(ctx, pulseKey) }

// Pulse returns what the last [Archive.Beat] wrote, or "" after [Archive.Rest].
func (a *Archive) Pulse(ctx context.Context) (string, error) {
	data, err := a.objects.Get(ctx, pulseKey)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(data), err
}
