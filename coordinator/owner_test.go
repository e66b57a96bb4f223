package coordinator

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/vakra-cluster/vakra/internal/cluster/localetcd"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// elsewhere is the config of a coordinator with this archive and another etcd.
func (s *site) elsewhere() Config {
	etcd, err := localetcd.Start(s.t.Context(), s.t.TempDir())
	check(s.t, err)
	s.t.Cleanup(etcd.Close)
	cfg := s.config()
	cfg.Etcd, cfg.beat = etcd.Endpoints(), 10*time.Millisecond
	return cfg
}

func (n *node) owner() archive.Owner {
	owner, err := n.role.archive.Owner(n.t.Context())
	check(n.t, err)
	return owner
}

func (s *site) wantRefused(cfg Config, text string) {
	s.t.Helper()
	c, err := New(cfg)
	check(s.t, err)
	if err := c.Run(s.t.Context()); !errors.Is(err, errNotOwner) || !strings.Contains(err.Error(), text) {
		s.t.Fatalf("Run = %v; want a refusal with %q", err, text)
	}
}

func TestASecondClusterIsRefusedTheArchive(t *testing.T) {
	s := newSite(t)
	cfg := s.config()
	cfg.beat = 10 * time.Millisecond
	first := s.start(cfg).elected()
	owner, second := first.owner(), s.elsewhere()
	s.wantRefused(second, "--adopt-archive "+owner.Cluster) // though it has no run yet

	check(t, first.submit(newSpec(1)))
	forced := second
	forced.AdoptArchive, forced.beat = owner.Cluster, time.Second
	s.wantRefused(forced, "is in use by cluster "+owner.Cluster)

	first.stop()
	s.wantRefused(second, "--adopt-archive "+owner.Cluster)
	forced.AdoptArchive = "another"
	s.wantRefused(forced, "--adopt-archive "+owner.Cluster)
	s.lead().claim("1")
}

func TestAnHeirTakesTheArchive(t *testing.T) {
	for name, heir := range map[string]func(s *site, old *node) Config{
		"etcd was emptied, and the folder too": func(s *site, _ *node) Config {
			check(s.t, failure(s.process.Etcd.Delete(s.t.Context(), "/vakra/", clientv3.WithPrefix())))
			return s.config()
		},
		"etcd moved, and the folder stayed": func(s *site, old *node) Config {
			cfg := s.elsewhere()
			cfg.Dir = old.role.cfg.Dir
			return cfg
		},
		"the leader was killed, and left its pulse": func(s *site, old *node) Config {
			check(s.t, old.role.archive.Beat(s.t.Context()))
			cfg := s.elsewhere()
			cfg.Dir = old.role.cfg.Dir
			return cfg
		},
		"all is new, and the user names the old cluster": func(s *site, old *node) Config {
			cfg := s.elsewhere()
			cfg.AdoptArchive = old.owner().Cluster
			return cfg
		},
		"the archive names no owner": func(s *site, _ *node) Config {
			check(s.t, os.Remove(filepath.Join(s.archive, "vakra-owner")))
			return s.elsewhere()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			old := s.lead()
			check(t, old.submit(newSpec(1)))
			check(t, old.commit("1", "right"))
			old.wantEnd("1 answer=right rules=true")
			old.stop()
			was := old.owner()
			n := s.start(heir(s, old)).elected()
			n.wantEnd("1 answer=right rules=true")
			if now := n.owner(); now.Cluster == was.Cluster {
				t.Errorf("the owner is still %v", now)
			}
		})
	}
}

func TestAStandbyIsAnHeirToo(t *testing.T) {
	s := newSite(t)
	leader, cfg := s.lead(), s.config()
	check(t, leader.submit(newSpec(1)))
	cfg.beat = 10 * time.Millisecond
	standby := s.start(cfg)
	eventually(t, func() (bool, error) {
		noted, _ := os.ReadFile(filepath.Join(cfg.Dir, ownerNote))
		return len(noted) > 0, nil
	})
	standby.stop()
	leader.stop()
	cfg.Etcd = s.elsewhere().Etcd
	s.start(cfg).elected().wantState(running)
}

func TestALeaderThatLostTheArchiveStopsAndDeletesNothing(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(1)))
	check(t, n.pause())
	n.stop()
	c, err := New(s.config())
	check(t, err)
	ended := make(chan error, 1)
	go func() { ended <- c.Run(t.Context()) }()
	eventually(t, func() (bool, error) { return c.leader.Load() != nil, nil })
	l := c.leader.Load()

	check(t, c.archive.SetOwner(t.Context(), archive.Owner{Cluster: "rival"}))
	if err := l.deleteRun(t.Context(), "run"); !errors.Is(err, errNotLeading) {
		t.Errorf("deleteRun = %v; want %v", err, errNotLeading)
	}
	if err := <-ended; !errors.Is(err, errNotOwner) || len(n.batches()) == 0 {
		t.Errorf("Run = %v, with the batches %q; want a refusal, and the run", err, n.batches())
	}
}

func TestAnEmbeddedClustersArchiveGoesToEmbeddedOnesAlone(t *testing.T) {
	s := newSite(t)
	cfg := s.config()
	cfg.Embedded = true
	n := s.start(cfg).elected()
	check(t, n.submit(newSpec(1)))
	s.wantRefused(s.elsewhere(), "inside vakra run")
	n.stop()
	cfg = s.elsewhere()
	cfg.Embedded = true
	s.start(cfg).elected().wantState(running)
}
