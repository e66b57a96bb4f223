package coordinator

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestTheFirstResultWinsAndALateOneIsDropped(t *testing.T) {
	n := newSite(t).lead()
	check(t, n.submit(newSpec(1)))
	check(t, n.commit("1", "right"))
	check(t, n.commit("1", "late"))
	n.wantEnd("1 answer=right rules=true")
}

func TestRacingResultsLeaveOneInTheArchive(t *testing.T) {
	n := newSite(t).lead()
	check(t, n.submit(newSpec(2)))
	var racers errgroup.Group
	for range 16 {
		racers.Go(func() error { return n.commit("1", "right") })
		racers.Go(func() error { return n.commit("2", "wrong") })
	}
	check(t, racers.Wait())
	n.wantEnd("1 answer=right rules=true", "2 answer=wrong rules=false")

	files, err := os.ReadDir(filepath.Join(n.archive, "runs", "run"))
	check(t, err)
	results, verdicts := 0, 0
	for _, file := range files {
		batch, err := n.role.archive.Batch(t.Context(), "runs/run/"+file.Name())
		check(t, err)
		results, verdicts = results+len(batch.GetResults()), verdicts+len(batch.GetVerdicts())
	}
	if results != 2 || verdicts != 2 {
		t.Errorf("the archive has %d results and %d verdicts, want 2 of each", results, verdicts)
	}
}

func TestPlayGoesOnBeforeTheCommitButNotFar(t *testing.T) {
	n, spec := newSite(t).lead(), newSpec(3)
	spec.Concurrency = 1
	check(t, n.submit(spec))
	first := n.claim("1")[0]
	mend := n.breakArchive()
	_, err := n.CommitResult(t.Context(), &vakrav1.CommitResultRequest{Claim: first.GetId(), Result: &vakrav1.Result{Key: first.GetKey()}})
	roletest.WantCode(t, err, codes.Unavailable, "cannot write to the archive")
	_, err = n.EndEpisode(t.Context(), &vakrav1.EndEpisodeRequest{Claim: n.claim("2")[0].GetId()})
	check(t, err)
	var startable int
	if n.role.leader.Load().view(func(s *schedule.Scheduler) { startable = s.Census().Startable }); startable > 0 {
		t.Error("a third episode may begin while two results wait")
	}

	mend()
	check(t, n.commit("1", "right"))
	n.claim("3")
}

func TestAResultThatTheArchiveRefusesIsNotDoneAndCanBeRepeated(t *testing.T) {
	n := newSite(t).lead()
	check(t, n.submit(newSpec(1)))
	mend := n.breakArchive()
	roletest.WantCode(t, n.commit("1", "lost"), codes.Unavailable, "cannot write to the archive")
	status := n.status(func(s *vakrav1.RunStatus) bool { return strings.Contains(s.GetWaiting(), "archive") })
	if status.GetAgents()[0].GetPlayed() != 0 {
		t.Errorf("the refused result counts: %v", status)
	}

	mend()
	check(t, n.commit("1", "right"))
	n.wantEnd("1 answer=right rules=true")
}
