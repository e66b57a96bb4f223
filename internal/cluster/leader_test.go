package cluster

import (
	"context"
	"errors"
	"testing"
	"time"

	"google.golang.org/grpc"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/peer"

	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	running = vakrav1.RunState_RUN_STATE_RUNNING
	paused  = vakrav1.RunState_RUN_STATE_PAUSED
)

// candidate is a serving process whose lease is so long that it does not notice
// losing it, like a leader that is frozen.
func candidate(t *testing.T, etcd []string) *Member {
	p := newProcess(t, etcd)
	p.lease = time.Hour
	roletest.Background(t, func(ctx context.Context) error { return p.Run(ctx) })
	members, _ := join(t, p, Coordinator)
	return <-members
}

func elect(t *testing.T, m *Member) *Term {
	t.Helper()
	term, err := m.Campaign(t.Context())
	check(t, err)
	return term
}

func wantHead(t *testing.T, term *Term, batch string, state vakrav1.RunState) {
	t.Helper()
	heads, err := term.Heads(t.Context())
	check(t, err)
	if head := heads["run"]; len(heads) != 1 || head.GetBatch() != batch || head.GetState() != state {
		t.Fatalf("the heads are %v, want only %s, %v", heads, batch, state)
	}
}

func TestADeposedLeaderCannotMoveAHead(t *testing.T) {
	t.Parallel()
	etcd := startEtcd(t)
	first := candidate(t, etcd)
	old := elect(t, first)
	check(t, old.MoveHead(t.Context(), "run", "one", running))
	check(t, old.MoveHead(t.Context(), "run", "two", paused))
	revoke(t, first)
	refused := func(run string) {
		t.Helper()
		if err := old.MoveHead(t.Context(), run, "stale", running); !errors.Is(err, ErrDeposed) {
			t.Fatalf("MoveHead(%s) = %v, want ErrDeposed", run, err)
		}
	}
	refused("run") // even before anyone else leads
	refused("new")

	next := elect(t, candidate(t, etcd))
	wantHead(t, next, "two", paused)
	check(t, next.MoveHead(t.Context(), "run", "three", running))
	refused("run")
	wantHead(t, next, "three", running)
}

func TestATryThatArrivesTwiceCountsOnce(t *testing.T) {
	t.Parallel()
	term := elect(t, candidate(t, startEtcd(t)))
	// A try carries the revision that its term knew when it was sent.
	again := func() error {
		late := &Term{process: term.process, election: term.election, revisions: map[string]int64{}}
		return late.MoveHead(t.Context(), "run", "one", running)
	}
	check(t, term.MoveHead(t.Context(), "run", "one", running))
	if err := again(); err != nil {
		t.Errorf("repeating a move that worked: %v", err)
	}
	check(t, term.MoveHead(t.Context(), "run", "two", running))
	if err := again(); err == nil {
		t.Error("a late try undid a later move")
	}
	wantHead(t, term, "two", running)
}

func TestHeadsThatCannotBeRead(t *testing.T) {
	t.Parallel()
	term := elect(t, candidate(t, startEtcd(t)))
	for name, tc := range map[string]struct {
		value string
		want  error
	}{
		"a new field is ignored":  {`{"format":1,"colour":"red"}`, nil},
		"a new format is refused": {`{"format":2}`, ErrUnreadableHead},
		"damage is refused":       {`{`, ErrUnreadableHead},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := term.process.Etcd.Put(t.Context(), runPrefix+"run", tc.value)
			check(t, err)
			if _, err := term.Heads(t.Context()); !errors.Is(err, tc.want) {
				t.Errorf("Heads: %v, want %v", err, tc.want)
			}
		})
	}
}

func TestAConnectionFollowsTheLeader(t *testing.T) {
	t.Parallel()
	etcd := startEtcd(t)
	first, second := candidate(t, etcd), candidate(t, etcd)
	elect(t, first)
	won := make(chan error, 1)
	go func() { _, err := second.Campaign(t.Context()); won <- err }()
	conn := newProcess(t, etcd).DialLeader()
	defer conn.Close()
	answering := func() string {
		var server peer.Peer
		check(t, rpc.Retry(t.Context(), func() error {
			_, err := healthpb.NewHealthClient(conn).Check(t.Context(), &healthpb.HealthCheckRequest{}, grpc.Peer(&server))
			return err
		}))
		return server.Addr.String()
	}
	if got := answering(); got != first.process.Address() {
		t.Fatalf("%s answers, but %s leads", got, first.process.Address())
	}
	revoke(t, first)
	check(t, <-won)
	// The old leader still serves, so only the election can move the connection.
	for answering() != second.process.Address() {
		continue
	}
}
