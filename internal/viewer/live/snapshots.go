package live

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/writer"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/version"
	"github.com/vakra-cluster/vakra/internal/viewer/host"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// After an export that took t, a run's next waits for restFactor times t, and at
	// least minRest. So a watched run, however large, takes 5% of the time or less.
	restFactor = 19
	minRest    = 3 * time.Second
	// maxKept bounds the runs whose exports are on disk, besides those being watched.
	maxKept = 4
	// watchedFor is how long a run counts as watched after the page last asked for it.
	watchedFor = time.Minute
)

// snapshots keeps an output folder of each run that is being looked at. It makes
// one at a time, in the background, and only of a run that has changed.
type snapshots struct {
	work   *background
	dir    string
	export func(ctx context.Context, run, dir string) (*host.Folder, error)
	now    func() time.Time

	turn sync.Mutex // held by the export under way

	mu   sync.Mutex
	runs map[string]*snapshot
}

type snapshot struct {
	id     string // the run's, which tells it from a later one of its name
	folder *host.Folder
	dir    string
	// stamp is how the run stood before the export. If it still does, nothing is missing.
	stamp string
	// asOf is when the export began.
	asOf      time.Time
	err       error
	exporting bool
	restUntil time.Time
	asked     time.Time
}

// freshness is what the page is told of a run's snapshot.
type freshness struct {
	// Version is empty until there is one.
	Version string `json:"version"`
	// AsOf is when its export began, and Now the time of the reply, in milliseconds by this clock.
	AsOf      int64 `json:"as_of"`
	Now       int64 `json:"now"`
	Current   bool  `json:"current"`
	Exporting bool  `json:"exporting"`
	// NextIn is the seconds until a change would be exported.
	NextIn float64 `json:"next_in_s"`
	Error  string  `json:"error,omitempty"`
}

func newSnapshots(work *background, dir string, runs vakrav1.RunServiceClient) *snapshots {
	s := &snapshots{work: work, dir: dir, now: time.Now, runs: map[string]*snapshot{}}
	s.export = func(ctx context.Context, run, dir string) (*host.Folder, error) { return export(ctx, runs, run, dir) }
	return s
}

// stampOf changes when an export would. It leaves out what moves with no new
// result: episodes in flight, and spend.
func stampOf(spec *vakrav1.RunSpec, status *vakrav1.RunStatus) string {
	var stamp strings.Builder
	fmt.Fprintf(&stamp, "%d %q %d %q", status.GetState(), spec.GetJudge().GetName(), spec.GetBudgetNanos(), runspec.Tags(spec))
	for _, a := range status.GetAgents() {
		fmt.Fprintf(&stamp, " %d %d %d %d %d %q", a.GetTotal(), a.GetPlayed(), a.GetJudged(), a.GetPassed(), a.GetHoles(), a.GetPaused())
	}
	return stamp.String()
}

// want starts an export if the run has changed and has had its rest. It does not wait.
// The rest is cut short for a reader who has asked for results as of a later time than the last export's.
func (s *snapshots) want(spec *vakrav1.RunSpec, status *vakrav1.RunStatus, asOf time.Time) freshness {
	s.mu.Lock()
	defer s.mu.Unlock()
	name, stamp, now := spec.GetName(), stampOf(spec, status), s.now()
	own := s.runs[name]
	if own == nil || own.id != spec.GetId() {
		s.drop(name)
		own = &snapshot{id: spec.GetId()}
		s.runs[name] = own
	}
	own.asked = now
	s.evict(now)
	due := !now.Before(own.restUntil) || own.err == nil && own.asOf.Before(asOf) && asOf.Before(now)
	if own.stamp != stamp && !own.exporting && due {
		own.exporting = s.work.start(func(ctx context.Context) { s.refresh(ctx, name, own, stamp) })
	}
	r := freshness{Now: now.UnixMilli(), Current: own.stamp == stamp, Exporting: own.exporting, NextIn: max(0, own.restUntil.Sub(now).Seconds())}
	if own.folder != nil {
		r.Version, r.AsOf = own.folder.Version(), own.asOf.UnixMilli()
	}
	if own.err != nil {
		r.Error = rpc.Reason(own.err)
	}
	return r
}

func (s *snapshots) refresh(ctx context.Context, name string, own *snapshot, stamp string) {
	s.turn.Lock()
	defer s.turn.Unlock()
	began := s.now()
	var folder *host.Folder
	dir, err := os.MkdirTemp(s.dir, exportPrefix)
	if err == nil {
		folder, err = s.export(ctx, name, dir)
	}
	s.mu.Lock()
	ended := s.now()
	own.exporting, own.err, own.restUntil = false, err, ended.Add(max(minRest, restFactor*ended.Sub(began)))
	if err == nil && s.runs[name] == own {
		own.folder, own.stamp, own.asOf, own.dir, dir = folder, stamp, began, dir, own.dir
	}
	s.mu.Unlock()
	_ = os.RemoveAll(dir) // the older export, or a failed one; what stays goes at the next start
}

const exportPrefix = "vakra-export-"

// removeExports leaves whatever else dir holds. What it cannot remove only takes space.
func removeExports(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), exportPrefix) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// folder returns a run's latest snapshot.
func (s *snapshots) folder(name string) (*host.Folder, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if own := s.runs[name]; own != nil && own.folder != nil {
		return own.folder, nil
	}
	return nil, &host.Error{Status: http.StatusConflict, Text: "the run's results have not been read yet; asking for api/run starts that"}
}

// evict drops the runs that were asked for longest ago.
func (s *snapshots) evict(now time.Time) {
	for len(s.runs) > maxKept {
		oldest, at := "", now.Add(-watchedFor)
		for name, own := range s.runs {
			if own.asked.Before(at) {
				oldest, at = name, own.asked
			}
		}
		if oldest == "" {
			return
		}
		s.drop(oldest)
	}
}

func (s *snapshots) drop(name string) {
	if own := s.runs[name]; own != nil {
		delete(s.runs, name)
		_ = os.RemoveAll(own.dir)
	}
}

// forget drops a deleted run's results.
func (s *snapshots) forget(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(name)
}

// keepOnly forgets all other runs.
func (s *snapshots) keepOnly(runs []*vakrav1.RunListing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range s.runs {
		if !slices.ContainsFunc(runs, func(run *vakrav1.RunListing) bool { return run.GetName() == name }) {
			s.drop(name)
		}
	}
}

// export writes the run's episodes and summary as "vakra runs export" would, so the page
// cannot disagree with that.
func export(ctx context.Context, runs vakrav1.RunServiceClient, run, dir string) (*host.Folder, error) {
	var lister host.Lister
	err := results.Receive(ctx, runs, run, func(s results.Stream) error {
		w, err := writer.NewBare(dir, s.Spec, s.Status, version.String(), lister.Add)
		if err == nil {
			_, err = w.Fill(s, func() {})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return lister.Folder(dir)
}
