package coordinator

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"

	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// breakArchive puts a file in the place of the run's folder, until mend is called.
func (s *site) breakArchive() (mend func()) {
	dir := filepath.Join(s.archive, "runs", "run")
	away := filepath.Join(s.t.TempDir(), "away")
	check(s.t, os.Rename(dir, away))
	check(s.t, os.WriteFile(dir, nil, 0o644))
	return func() {
		check(s.t, os.Remove(dir))
		check(s.t, os.Rename(away, dir))
	}
}

func (s *site) loseHeads() {
	check(s.t, failure(s.process.Etcd.Delete(s.t.Context(), "/vakra/runs/", clientv3.WithPrefix())))
}

// batches returns the keys of the run's batches, in order.
func (n *node) batches() []string {
	keys, err := n.role.archive.Keys(n.t.Context(), "run", 0)
	check(n.t, err)
	return keys
}

// plant stores a batch as a leader does that dies before its commit.
func (n *node) plant(previous string, batch *vakrav1.Batch) {
	batch.Run, batch.Previous, batch.Sequence = "run", previous, archive.Sequence(previous)+1
	check(n.t, failure(n.role.archive.PutBatch(n.t.Context(), batch)))
}

func answered(term int64, try uint64, answer string) *vakrav1.Batch {
	return &vakrav1.Batch{Term: term, Try: try, State: running, Results: []*vakrav1.Result{{Key: keyOf("1"), Ending: &vakrav1.Ending{Answer: answer}}}}
}

func TestRunsAreRecoveredFromTheArchiveAlone(t *testing.T) {
	for name, tc := range map[string]struct{ before, after func(*node) }{
		"a running one goes on": {func(*node) {}, func(n *node) { n.claim("2") }},
		"a paused one waits":    {func(n *node) { check(n.t, n.pause()) }, func(n *node) { n.wantState(paused) }},
		"a cancelled one stays so": {
			func(n *node) { check(n.t, n.cancel()) }, func(n *node) { n.wantState(cancelled) },
		},
		"a finished one keeps its holes": {
			func(n *node) {
				n.fail(n.claim("2")[0], "quota", true)
				n.wantEnd("1 answer=right rules=true", "2 fault=quota hole=quota")
			},
			func(n *node) { n.wantEnd("1 answer=right rules=true", "2 fault=quota hole=quota") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			n := s.lead()
			check(t, n.submit(newSpec(2)))
			check(t, n.commit("1", "right"))
			tc.before(n)
			n.stop()
			s.loseHeads()
			tc.after(s.lead())
		})
	}
}

func TestEtcdFromAnOldBackupLosesNoResult(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(2)))
	backup, err := s.process.Etcd.Get(t.Context(), "/vakra/runs/run")
	check(t, err)
	check(t, n.commit("1", "right"))
	check(t, n.commit("2", "wrong"))
	n.stop()
	check(t, failure(s.process.Etcd.Put(t.Context(), "/vakra/runs/run", string(backup.Kvs[0].Value))))
	s.lead().wantEnd("1 answer=right rules=true", "2 answer=wrong rules=false")
}

func TestOfRivalBatchesTheLastTryOfTheLastTermIsRecoveredAndStays(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(1)))
	n.stop()
	first := n.batches()[0]
	n.plant(first, answered(1, 9, "deposed"))
	n.plant(first, answered(2, 1, "timed out"))
	n.plant(first, answered(2, 2, "right"))
	for range 2 {
		s.loseHeads()
		n = s.lead()
		n.wantEnd("1 answer=right rules=true")
		n.stop()
		n.plant(first, answered(3, 1, "arrived late"))
	}
}

func TestAStrayBatchOfAnotherHistoryIsIgnored(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(1)))
	n.stop()
	n.plant("runs/run/0000000007-of-a-deleted-run.zst", answered(1, 1, "stray"))
	s.lead().claim("1")
}

func TestADeletionThatWasCutShortIsFinished(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(newSpec(1)))
	check(t, n.pause())
	n.stop()
	keys := n.batches()
	n.plant(slices.Max(keys), &vakrav1.Batch{State: vakrav1.RunState_RUN_STATE_DELETED})
	check(t, os.Remove(filepath.Join(s.archive, keys[0])))
	s.loseHeads()

	n = s.lead()
	roletest.WantCode(t, failure(n.get()), codes.NotFound, "no run named")
	if left := n.batches(); len(left) > 0 {
		t.Errorf("the archive still has %q", left)
	}
}

func TestADamagedRunHoldsUpNoOtherAndCanBeRestoredOrDeleted(t *testing.T) {
	for name, mend := range map[string]func(n *node, file string, content []byte){
		"restored": func(n *node, file string, content []byte) {
			check(n.t, os.WriteFile(file, content, 0o644))
			eventually(n.t, func() (bool, error) { return failure(n.get()) == nil, nil })
			n.wantEnd("1 answer=right rules=true")
		},
		"deleted": func(n *node, _ string, _ []byte) {
			check(n.t, n.delete())
			n.wantListing("other RUN_STATE_RUNNING")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			n := s.lead()
			other := newSpec(1)
			other.Name = "other"
			check(t, n.submit(newSpec(1)))
			check(t, n.commit("1", "right"))
			check(t, n.submit(other))
			n.stop()
			key := n.batches()[1]
			file := filepath.Join(s.archive, key)
			content, err := os.ReadFile(file)
			check(t, err)
			check(t, os.WriteFile(file, content[1:], 0o644))

			n = s.lead()
			n.claim("1")
			n.wantListing("other RUN_STATE_RUNNING", "run unreadable")
			roletest.WantCode(t, n.submit(newSpec(1)), codes.DataLoss, key)
			mend(n, file, content)
		})
	}
}
