package coordinator

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"

	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// depose ends the leader's lease. It is not told, like one that is frozen.
func (s *site) depose() {
	s.t.Helper()
	leaders, err := s.process.Etcd.Get(s.t.Context(), "/vakra/leader/", clientv3.WithFirstCreate()...)
	check(s.t, err)
	_, err = s.process.Etcd.Revoke(s.t.Context(), clientv3.LeaseID(leaders.Kvs[0].Lease))
	check(s.t, err)
}

func TestAStandbyWithAnEmptyIndexTakesOver(t *testing.T) {
	s := newSite(t)
	first := s.lead()
	second := s.start(s.config())
	check(t, first.submit(newSpec(3)))
	claims := first.claim("1", "2", "3")
	check(t, first.commit("1", "right"))
	first.fail(claims[1], "504", false)
	roletest.WantCode(t, second.commit("3", "early"), codes.Unavailable, "not the leader")

	first.stop()
	second.elected()
	roletest.WantCode(t, second.begin(claims[2]), codes.NotFound, "void")
	check(t, second.commit("3", "begun under the first"))
	check(t, second.commit("1", "late"))
	second.claim("2")
	check(t, second.commit("2", "right"))
	second.wantEnd("1 answer=right rules=true", "2 answer=right rules=true fault=504", "3 answer=begun under the first rules=false")
}

func TestADeposedLeaderAcknowledgesNothing(t *testing.T) {
	s := newSite(t)
	first := s.lead()
	check(t, first.submit(newSpec(1)))
	s.depose()
	second := s.lead()
	roletest.WantCode(t, first.commit("1", "stale"), codes.Unavailable, "not the leader")
	second.claim("1")
	check(t, second.commit("1", "right"))
	second.wantEnd("1 answer=right rules=true")

	second.stop()
	first.elected().wantEnd("1 answer=right rules=true")
}

func TestASubmissionThatOutlivesItsTermIsSentOn(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(1)))
	probing, submitted := make(chan struct{}, 2), make(chan error, 1)
	s.gateway.onProbe(func(ctx context.Context, _ *vakrav1.ProbeRequest) (*vakrav1.ProbeResponse, error) {
		probing <- struct{}{}
		<-ctx.Done()
		return nil, ctx.Err()
	})
	longer := newSpec(1)
	longer.Epochs = 2
	go func() { submitted <- n.submit(longer) }()
	<-probing
	s.depose()
	roletest.WantCode(t, n.commit("1", "stale"), codes.Unavailable, "not the leader") // by which it finds out
	roletest.WantCode(t, <-submitted, codes.Unavailable, "not the leader")
}

func TestAPausedRunStaysSoUntilItIsSubmitted(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(2)))
	check(t, n.pause())
	check(t, n.commit("1", "right"))
	n.stop()

	n = s.lead()
	n.wantState(paused)
	check(t, n.submit(newSpec(2)))
	n.wantState(running)
	n.claim("2")
}

func TestAFinishedRunKeepsItsHolesUntilItIsSubmitted(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(1)))
	n.fail(n.claim("1")[0], "quota", true)
	n.wantState(finished)
	s.depose()

	n = s.lead()
	n.wantState(finished)
	n.wantEnd("1 fault=quota hole=quota")
	check(t, n.submit(newSpec(1)))
	n.claim("1")
}

func TestHoldRunsPausesWhatWasRunning(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(1)))
	n.stop()

	cfg := s.config()
	cfg.HoldRuns = true
	n = s.start(cfg).elected()
	n.wantState(paused)
	check(t, n.submit(newSpec(1)))
	n.claim("1")
}

func TestACoordinatorThatCannotRecoverStopsAndSaysWhy(t *testing.T) {
	for name, tc := range map[string]struct {
		damage func(*site) error
		want   string
	}{
		"the archive is another": {func(s *site) error { return os.RemoveAll(filepath.Join(s.archive, "runs")) }, "cannot recover run run"},
		"a head is from a newer release": {func(s *site) error {
			_, err := s.process.Etcd.Put(s.t.Context(), "/vakra/runs/run", `{"format":2}`)
			return err
		}, "upgrade vakra"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			n := s.lead()
			check(t, n.submit(newSpec(1)))
			n.stop()
			check(t, tc.damage(s))
			c, err := New(s.config())
			check(t, err)
			if err := c.Run(t.Context()); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("Run = %v, want %q", err, tc.want)
			}
		})
	}
}
