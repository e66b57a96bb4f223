package coordinator

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// store pushes a file of one chunk.
func (n *node) store(data string) *vakrav1.File {
	digest := chunk.Digest([]byte(data))
	check(n.t, n.push(digest, data))
	return &vakrav1.File{Size: int64(len(data)), Chunks: []string{digest}}
}

// specWith is newSpec on a domain that has been pushed, with one database.
func (n *node) specWith(database string) *vakrav1.RunSpec {
	manifest, err := proto.Marshal(&vakrav1.DomainManifest{Format: 1, Databases: []*vakrav1.Database{{Name: "db", File: n.store(database)}}})
	check(n.t, err)
	spec := newSpec(1)
	spec.Shards[0].Digest = n.store(string(manifest)).GetChunks()[0]
	return spec
}

func (n *node) name(name, database string) (version string) {
	file := n.pushSuite(database)
	check(n.t, failure(n.suites().PutSuite(n.t.Context(), &vakrav1.PutSuiteRequest{Name: name, Manifest: file, Replace: true})))
	return bundle.SuiteVersion(file)
}

func (n *node) deleteSuite(name, version string) error {
	return failure(n.suites().DeleteSuite(n.t.Context(), &vakrav1.DeleteSuiteRequest{Name: name, Version: version}))
}

func (n *node) prune() error {
	return failure(n.suites().PruneChunks(n.t.Context(), &vakrav1.PruneChunksRequest{}))
}

func (n *node) wantStored(want bool, contents ...string) {
	n.t.Helper()
	for _, data := range contents {
		if got, err := n.role.archive.HasChunk(n.t.Context(), chunk.Digest([]byte(data))); got != want || err != nil {
			n.t.Errorf("the archive has %q = %v, %v; want %v", data, got, err, want)
		}
	}
}

func TestPruningKeepsAllThatASuiteOrARunNames(t *testing.T) {
	s := newSite(t)
	leader := s.lead()
	n := s.start(s.config()) // a standby, which passes it all on
	old, current := n.name("pets", "replaced"), n.name("pets", "shared")
	spec := n.specWith("shared")
	scripts := &vakrav1.PredictionsAgent{Scripts: map[string]*vakrav1.File{"x": n.store("predictions")}}
	spec.Agents = append(spec.Agents, &vakrav1.AgentSpec{Name: "sent", Kind: &vakrav1.AgentSpec_Predictions{Predictions: scripts}})
	check(t, n.submit(spec))
	list := &vakrav1.Chunk{Digest: chunk.Digest([]byte("tools")), Data: []byte("tools")}
	result := &vakrav1.Result{Key: keyOf("1"), ToolList: list.GetDigest(), Ending: &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED}}
	check(t, failure(leader.CommitResult(t.Context(), &vakrav1.CommitResultRequest{Result: result, ToolList: list})))
	n.store("orphan")
	notes := []string{filepath.Join(s.archive, "suites", "pets", "notes"), filepath.Join(s.archive, "chunks", list.GetDigest()[:2], "notes")}
	for _, file := range notes {
		check(t, os.WriteFile(file, nil, 0o644))
	}

	check(t, n.prune())
	n.wantStored(false, "orphan")
	n.wantStored(true, "replaced", "shared", "predictions", "tools")

	roletest.WantCode(t, n.deleteSuite("pets", current), codes.FailedPrecondition, "is the current version")
	roletest.WantCode(t, n.deleteSuite("../runs", ""), codes.InvalidArgument, "cannot name a suite")
	check(t, n.deleteSuite("pets", old))
	check(t, n.prune())
	n.wantStored(false, "replaced")

	check(t, n.deleteSuite("pets", ""))
	check(t, n.prune())
	n.wantStored(true, "shared", "predictions", "tools")

	check(t, n.cancel())
	check(t, n.delete())
	check(t, n.prune())
	check(t, n.role.archive.EachChunk(t.Context(), func(digest string) { t.Errorf("the archive still has %s", digest) }))
	for _, file := range notes {
		check(t, failure(os.Stat(file)))
	}
}

func TestPruningSparesAPushAndARunLacksNothingThatItNames(t *testing.T) {
	s := newSite(t)
	leader := s.lead()
	n := s.start(s.config())
	check(t, failure(n.FindMissingChunks(t.Context(), &vakrav1.FindMissingChunksRequest{Digests: []string{chunk.Digest([]byte("slow"))}})))
	n.store("slow")
	check(t, n.prune())
	n.wantStored(true, "slow")

	// The next leader has not heard of the push, and so must refuse what names it.
	spec := n.specWith("slow")
	leader.stop()
	check(t, n.elected().prune())
	roletest.WantCode(t, n.submit(spec), codes.Aborted, "has not been pushed")
	check(t, n.submit(n.specWith("slow")))
}

func TestNothingIsPrunedWhileARunOrASuiteCannotBeRead(t *testing.T) {
	s := newSite(t)
	n := s.lead()
	check(t, n.submit(n.specWith("of the run")))
	version := n.name("pets", "of the suite")
	n.stop()
	check(t, os.WriteFile(filepath.Join(s.archive, n.batches()[0]), nil, 0o644))
	check(t, os.WriteFile(filepath.Join(s.archive, "suites", "pets", version), nil, 0o644))

	n = s.lead()
	roletest.WantCode(t, n.prune(), codes.DataLoss, "vakra suite delete pets")
	check(t, n.deleteSuite("pets", ""))
	roletest.WantCode(t, n.prune(), codes.DataLoss, "vakra runs delete run")
	n.wantStored(true, "of the run", "of the suite")
	check(t, n.delete())
	check(t, n.prune())
	n.wantStored(false, "of the run", "of the suite")
}

func TestAPruningSparesWhatWasHeldSinceItBegan(t *testing.T) {
	var h holds
	now := time.Unix(0, 0)
	h.expect([]string{"abandoned"}, now.Add(-pushLife-1))
	h.expect([]string{"shared", "pushing"}, now.Add(-pushLife))
	h.expect([]string{"shared", "named before", "never named"}, now.Add(-pushLife))
	h.arrived([]string{"named before"})
	h.hold("named before")()
	release := h.hold("held across")
	defer h.beginPruning(now)()
	release()
	h.hold("named since")()
	h.expect([]string{"pushing since"}, now)
	check(t, h.unspared([]string{"abandoned", "named before", "never named", "shared", "pushing", "held across", "named since", "pushing since"}, func(got []string) error {
		if want := []string{"abandoned", "named before", "never named"}; !slices.Equal(got, want) {
			t.Errorf("removed %q; want %q", got, want)
		}
		return nil
	}))
}
