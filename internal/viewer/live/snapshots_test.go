package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/viewer/host"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestSnapshots(t *testing.T) {
	s := newSnapshots(newBackground(t.Context()), t.TempDir(), nil)
	defer s.work.close()
	now, exports := time.Unix(0, 0), 0
	var failure error
	var asOf time.Time
	s.now = func() time.Time { return now }
	s.export = func(ctx context.Context, _, dir string) (*host.Folder, error) {
		exports, now = exports+1, now.Add(time.Second)
		if err := errors.Join(failure,
			os.WriteFile(filepath.Join(dir, "summary.json"), []byte(`{"format": 1}`), 0o600), os.WriteFile(filepath.Join(dir, "episodes.jsonl"), nil, 0o600)); err != nil {
			return nil, err
		}
		return host.Read(ctx, dir)
	}
	// look is a poll after some time, and the end of any export that it starts.
	look := func(why string, after time.Duration, run, id string, played int32, wantExports, wantFolders int) freshness {
		t.Helper()
		now = now.Add(after)
		r := s.want(&vakrav1.RunSpec{Name: run, Id: id}, &vakrav1.RunStatus{Agents: []*vakrav1.AgentProgress{{Played: played}}}, asOf)
		s.work.working.Wait()
		if folders, _ := os.ReadDir(s.dir); exports != wantExports || len(folders) != wantFolders {
			t.Fatalf("%s: %d exports and %d folders; want %d and %d", why, exports, len(folders), wantExports, wantFolders)
		}
		return r
	}
	look("the first look exports", 0, "night", "1", 1, 1, 1)
	if r := look("a change waits out the rest", 18*time.Second, "night", "1", 2, 1, 1); r.Current || r.Version == "" || r.NextIn != 1 {
		t.Errorf("during the rest: %+v; want the older version, and a second to go", r)
	}
	look("then it replaces the export", time.Second, "night", "1", 2, 2, 1)
	look("no change costs nothing", time.Hour, "night", "1", 2, 2, 1)
	failure = errors.New("the disk is full")
	look("a failed export leaves no folder", 0, "night", "1", 3, 3, 1)
	if r := look("and is not tried again at once", 0, "night", "1", 3, 3, 1); r.Version == "" || r.Error != "the disk is full" {
		t.Errorf("after a failure: %+v; want the older version and the reason", r)
	}
	failure = nil
	if r := look("a new run has nothing of its namesake's", 0, "night", "2", 2, 4, 1); r.Version != "" {
		t.Errorf("a new run has the version %q", r.Version)
	}
	for i := range maxKept + 1 {
		look("runs that nobody watches make room", time.Hour, fmt.Sprint("run", i), "3", 1, 5+i, min(2+i, maxKept))
	}
	asOf, exports = now, 0
	look("a reader's click cuts the rest short", time.Second, fmt.Sprint("run", maxKept), "3", 2, 1, maxKept)
	look("but only once", time.Second, fmt.Sprint("run", maxKept), "3", 3, 1, maxKept)
	s.keepOnly(nil)
	if folders, _ := os.ReadDir(s.dir); len(folders) > 0 {
		t.Errorf("%d folders outlast their runs", len(folders))
	}
}
