package coordinator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// An archive has one owner, since a leader takes every run that it finds for its own.
//
// A cluster whose etcd was lost has a new id, just as a second cluster has. It is told
// from one by what outlasts etcd: where that is, or a note in the coordinator's folder.
// Both can be copied, so the owner's pulse must have stopped as well.

const (
	defaultBeat = 3 * time.Second
	// silentBeats is how many beats an owner may miss before it is taken for dead.
	silentBeats = 4
	// ownerNote is the file, in a coordinator's folder, with the id under which its
	// cluster last owned the archive.
	ownerNote = "vakra-cluster-id"
)

// embeddedOwner stands for every embedded cluster. The lock of the output folder keeps
// them apart, wherever that is moved to, so they need no id and no pulse.
var embeddedOwner = archive.Owner{Cluster: "embedded", Home: "inside vakra run"}

var errNotOwner = errors.New("the archive belongs to another cluster")

// self is this cluster as an archive's owner.
func (c *Coordinator) self(ctx context.Context) (archive.Owner, error) {
	if c.cfg.Embedded {
		return embeddedOwner, nil
	}
	id, err := c.process.ClusterID(ctx)
	return archive.Owner{Cluster: id, Home: c.cfg.Home()}, err
}

// claimArchive makes this cluster the owner, or refuses having written nothing.
func (l *leader) claimArchive() (err error) {
	if l.owner, err = l.self(l.ctx); err != nil {
		return err
	}
	was, err := l.archive.Owner(l.ctx)
	if err != nil {
		return fmt.Errorf("read the archive's owner: %w", err)
	}
	if was.Cluster != l.owner.Cluster {
		if err := l.maySucceed(was); err != nil {
			return err
		}
		l.log.Info("taking the archive", "cluster", l.owner.Cluster, "from", was.Cluster)
	}
	// A new home can wait for a later term: a full archive must not stop an election.
	if was != l.owner {
		if err := l.archive.SetOwner(l.ctx, l.owner); err != nil && was.Cluster != l.owner.Cluster {
			return fmt.Errorf("cannot write to the archive: %w", err)
		}
	}
	l.note(l.owner)
	l.beat(l.ctx)
	return nil
}

// maySucceed returns nil if this cluster may take the archive from an owner with another id.
func (l *leader) maySucceed(was archive.Owner) error {
	noted, _ := os.ReadFile(filepath.Join(l.cfg.Dir, ownerNote)) // a note that is lost proves nothing
	heir := l.cfg.Embedded || was.Home == l.owner.Home || was.Cluster == string(noted) || was.Cluster == l.cfg.AdoptArchive
	if !heir && was.Cluster != "" {
		return fmt.Errorf("%w: %s is that of cluster %s (%s); give this cluster an --archive of its own, or, "+
			"if it replaces that one, stop that one and start with --adopt-archive %[3]s", errNotOwner, l.cfg.Archive, was.Cluster, was.Home)
	}
	first, err := l.archive.Pulse(l.ctx)
	if first != "" {
		l.log.Info("waiting to see whether another cluster still uses the archive", "limit", silentBeats*l.cfg.beat)
	}
	for now, missed := first, 0; err == nil && now != "" && missed < silentBeats; missed++ {
		if err = await.Sleep(l.ctx, l.cfg.beat); err == nil {
			now, err = l.archive.Pulse(l.ctx)
		}
		if err == nil && now != first && now != "" {
			return fmt.Errorf("%w: %s is in use by cluster %s (%s); stop that cluster first, or give each an --archive of its own",
				errNotOwner, l.cfg.Archive, was.Cluster, was.Home)
		}
	}
	return err
}

// note remembers that this coordinator's cluster owns the archive.
func (c *Coordinator) note(owner archive.Owner) {
	if c.noted == owner.Cluster {
		return
	}
	if err := os.WriteFile(filepath.Join(c.cfg.Dir, ownerNote), []byte(owner.Cluster), 0o644); err != nil {
		c.process.Log.Warn("cannot note the cluster's id", "error", err)
	}
	c.noted = owner.Cluster
}

// noteAsStandby waits for the leader's claim and notes it, since any coordinator may
// be the first to be elected in an etcd that was emptied.
func (c *Coordinator) noteAsStandby(ctx context.Context) {
	for await.Sleep(ctx, c.cfg.beat) == nil {
		self, err := c.self(ctx)
		if owner, unread := c.archive.Owner(ctx); err == nil && unread == nil && owner.Cluster == self.Cluster {
			c.note(self)
			return
		}
	}
}

// keepArchive beats until ctx ends, or another cluster has the archive.
func (l *leader) keepArchive(ctx context.Context) error {
	for await.Sleep(ctx, l.cfg.beat) == nil {
		if err := l.checkOwner(ctx); err == nil {
			l.beat(ctx)
		}
	}
	return nil
}

// beat lets a failure pass. Commits meet the same trouble, and report it.
func (l *leader) beat(ctx context.Context) {
	if !l.cfg.Embedded {
		_ = l.archive.Beat(ctx)
	}
}

// rest spares this cluster's successor its wait.
func (l *leader) rest() {
	if l.cfg.Embedded || errors.Is(context.Cause(l.ctx), errNotOwner) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(l.ctx), time.Second)
	defer cancel()
	_ = l.archive.Rest(ctx) // or else it waits
}

// checkOwner ends the term if another cluster has the archive, as one of two has that
// claimed it at the same moment. It comes before a user adds or removes anything.
func (l *leader) checkOwner(ctx context.Context) error {
	owner, err := l.archive.Owner(ctx)
	if err == nil && owner.Cluster == "" {
		owner, err = l.owner, l.archive.SetOwner(ctx, l.owner)
	}
	if err != nil {
		return errNotCommitted(err)
	}
	if owner.Cluster != l.owner.Cluster {
		l.end(fmt.Errorf("%w: %s was taken by cluster %s (%s); give each cluster an --archive of its own", errNotOwner, l.cfg.Archive, owner.Cluster, owner.Home))
		return errNotLeading
	}
	return nil
}
