package coordinator

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func failure[T any](_ T, err error) error { return err }

func (n *node) resume() error {
	return failure(n.ResumeRun(n.t.Context(), &vakrav1.ResumeRunRequest{Run: "run"}))
}

func (n *node) cancel() error {
	return failure(n.CancelRun(n.t.Context(), &vakrav1.CancelRunRequest{Run: "run"}))
}

func (n *node) retry() error {
	return failure(n.RetryRun(n.t.Context(), &vakrav1.RetryRunRequest{Run: "run"}))
}

func (n *node) delete() error {
	return failure(n.DeleteRun(n.t.Context(), &vakrav1.DeleteRunRequest{Run: "run"}))
}

func (n *node) get() (*vakrav1.GetRunResponse, error) {
	return n.GetRun(n.t.Context(), &vakrav1.GetRunRequest{Run: "run"})
}

// wantListing takes "name STATE" for each run, or "name unreadable".
func (n *node) wantListing(want ...string) {
	n.t.Helper()
	reply, err := n.ListRuns(n.t.Context(), &vakrav1.ListRunsRequest{})
	check(n.t, err)
	var got []string
	for _, run := range reply.GetRuns() {
		if got = append(got, fmt.Sprint(run.GetName(), " ", run.GetStatus().GetState())); run.GetUnreadable() != "" {
			got[len(got)-1] = run.GetName() + " unreadable"
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		n.t.Fatalf("the runs are %q, want %q", got, want)
	}
}

func (n *node) charge(account *vakrav1.Account, id string) error {
	return failure(n.ChargeRun(n.t.Context(), &vakrav1.ChargeRunRequest{Account: account, CostNanos: 5, Id: id}))
}

func TestSubmittingARunningRunTwiceIsSubmittingItOnce(t *testing.T) {
	n := newSite(t).lead()
	check(t, n.submit(newSpec(1)))
	n.gateway.onProbe(refuseKey) // it is not even probed
	check(t, n.submit(newSpec(1)))
	if keys, err := n.role.archive.Keys(t.Context(), "run", 0); len(keys) != 1 || err != nil {
		t.Errorf("the archive has %q, %v; want one batch", keys, err)
	}
}

func TestResumingLeavesHolesAndRetryingReopensThem(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	spec := newSpec(2)
	spec.Concurrency = 1
	check(t, n.submit(spec))
	check(t, n.pause())
	check(t, n.resume())
	n.fail(n.claim("1")[0], "quota", true)
	n.wantEnd("1 fault=quota hole=quota", "2 hole=quota")
	roletest.WantCode(t, n.resume(), codes.FailedPrecondition, "vakra runs retry run")
	check(t, n.retry())
	n.stop()
	s.lead().claim("1")
}

func TestCancellingStopsEpisodesKeepsResultsAndOutlastsTheLeader(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(2)))
	id := n.claim("1", "2")[0].GetAccount().GetRunId()
	check(t, n.commit("1", "right"))
	check(t, n.cancel())
	reply, err := n.ClaimEpisodes(t.Context(), &vakrav1.ClaimEpisodesRequest{Gateway: n.gatewayID, Room: 9, PlayingRuns: []string{id}})
	if err != nil || len(reply.GetClaims()) > 0 || !slices.Equal(reply.GetEndedRuns(), []string{id}) {
		t.Fatalf("ClaimEpisodes = %v, %v; want only the run's end", reply, err)
	}
	n.stop()

	n = s.lead()
	n.status(func(s *vakrav1.RunStatus) bool { return s.GetState() == cancelled && s.GetAgents()[0].GetJudged() == 1 })
	n.wantExport("1 answer=right rules=true", "2 hole=the run was cancelled")
	check(t, n.retry())
	n.claim("2")
}

func TestAPauseHoldsEvenIfTheArchiveRefusesIt(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(1)))
	mend := s.breakArchive()
	check(t, n.pause())
	n.stop()
	mend()
	s.lead().wantState(paused)
}

func TestDeletingFreesANameAndKeepsLateRecordsOut(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	roletest.WantCode(t, n.delete(), codes.NotFound, "no run named")
	check(t, n.submit(newSpec(2)))
	old := n.claim("1", "2")[0].GetAccount()
	check(t, n.commit("1", "right"))
	roletest.WantCode(t, n.delete(), codes.FailedPrecondition, "vakra runs cancel run")
	check(t, n.pause())
	check(t, n.delete())
	n.wantListing()
	if _, err := os.Stat(filepath.Join(s.archive, "runs", "run")); !os.IsNotExist(err) {
		t.Errorf("the run's folder: %v; want none", err)
	}

	check(t, n.submit(newSpec(2)))
	late := &vakrav1.CommitResultRequest{Result: &vakrav1.Result{Key: keyOf("2")}, RunId: old.GetRunId()}
	roletest.WantCode(t, failure(n.CommitResult(t.Context(), late)), codes.NotFound, "no run has")
	roletest.WantCode(t, n.charge(old, "late"), codes.NotFound, "no run named")
	n.stop()
	s.lead().claim("1", "2")
}

func TestAChargeThatIsSentAgainCountsOnce(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(1)))
	account := n.claim("1")[0].GetAccount()
	check(t, n.charge(account, "a"))
	n.stop()
	n = s.lead()
	for _, id := range []string{"a", "b", "b", "", ""} {
		check(t, n.charge(account, id))
	}
	run, err := n.get()
	if got := run.GetStatus().GetAgents()[0].GetAgentNanos(); got != 4*5 || err != nil {
		t.Errorf("spent %d, %v; want four charges", got, err)
	}
}

func TestAStandbyPassesUsersCallsOnAndFollowsTheCommits(t *testing.T) {
	s := newSite(t)
	leader, standby := s.lead(), s.start(s.config())
	check(t, standby.submit(newSpec(1)))
	check(t, leader.commit("1", "right"))
	standby.wantEnd("1 answer=right rules=true")
	standby.wantListing("run RUN_STATE_FINISHED")
	eventually(t, func() (bool, error) { return standby.role.index.HasResult(keyOf("1")) })

	check(t, standby.delete())
	roletest.WantCode(t, failure(standby.get()), codes.NotFound, "no run named")
	eventually(t, func() (bool, error) {
		runs, err := standby.role.index.Runs()
		return len(runs) == 0, err
	})
}

// eventually polls what has no signal to wait on.
func eventually(t *testing.T, done func() (bool, error)) {
	t.Helper()
	for ; ; check(t, await.Sleep(t.Context(), watchInterval)) {
		ok, err := done()
		if check(t, err); ok {
			return
		}
	}
}

func TestNoCallIsAllowedForAnEpisodeThatIsDone(t *testing.T) {
	n := newSite(t).lead()
	check(t, n.submit(newSpec(2)))
	account := n.claim("1", "2")[0].GetAccount()
	check(t, n.commit("1", "right"))
	for task, want := range map[string]bool{"1": true, "2": false} {
		reply, err := n.ChargeRun(t.Context(), &vakrav1.ChargeRunRequest{Account: account, Episode: keyOf(task)})
		if err != nil || reply.GetNeedless() != want {
			t.Errorf("asking for task %s gave %v, %v; want needless to be %v", task, reply, err, want)
		}
	}
}
