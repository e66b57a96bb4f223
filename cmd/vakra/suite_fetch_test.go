package main

import (
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/hub/hubtest"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
)

const (
	hubTasks    = "capability_2_dashboard_apis/input/zoo.json"
	hubDatabase = "databases/zoo/zoo.sqlite"
)

// withHub gives a user a Hub whose test split is in the gated repository.
func withHub(t *testing.T) (*user, *hubtest.Hub) {
	h := hubtest.New(t, map[string]hubtest.Dataset{
		upstream.DatasetRepo: {Files: map[string]string{
			"train/" + hubTasks: "[]", hubDatabase: "the zoo's pages", "databases/farm/farm.sqlite": "other", "indexed_documents/chroma.sqlite3": "passages",
		}},
		upstream.GatedTestRepo: {Files: map[string]string{hubTasks: "[ ]"}, Gated: true},
	})
	return newUser(t, "HF_ENDPOINT="+h.URL+"/"), h
}

func wantServed(t *testing.T, h *hubtest.Hub, want ...string) {
	t.Helper()
	if got := slices.Sorted(slices.Values(h.Served())); !slices.Equal(got, want) {
		t.Errorf("the Hub served %q; want %q", got, want)
	}
}

func TestFetchTakesWhatIsNeededOnce(t *testing.T) {
	u, h := withHub(t)
	mustContain(t, &u.run(0, "suite", "fetch", "--split", "train", "--dry-run").stdout, "fetch  15 B  "+hubDatabase, "2 files (17 B)")
	if entries, _ := os.ReadDir(u.dir); len(entries) > 0 {
		t.Errorf("a dry run wrote %v", entries)
	}
	p := u.run(0, "suite", "fetch", "--split", "train")
	mustContain(t, &p.stderr, "CC BY-NC-SA 4.0", hubtest.Commit, "2/2 files")
	mustContain(t, &p.stdout, "--data data --split train")
	wantServed(t, h, hubDatabase, "train/"+hubTasks)

	mustContain(t, &u.run(1, "suite", "fetch").stderr, "is gated", "HF_TOKEN", "--split train")
	u.env = append(u.env, "HF_TOKEN="+hubtest.Token)
	u.run(0, "suite", "fetch", "--split", "test,train")
	wantServed(t, h, hubTasks)
	if got, err := os.ReadFile(u.path("data", "test", hubTasks)); string(got) != "[ ]" {
		t.Errorf("the test split has %q, %v", got, err)
	}
}

func TestFetchRefusesWrongChoices(t *testing.T) {
	u, h := withHub(t)
	mustContain(t, &u.run(2, "suite", "fetch", "--split", "dev").stderr, "test, train or both")
	mustContain(t, &u.run(2, "suite", "fetch", "--capability", "5").stderr, "choose from 1 to 4")
	mustContain(t, &u.run(1, "suite", "fetch", "--domain", "zo").stderr, `did you mean "zoo"?`)
	wantServed(t, h)
}

func TestInterruptedFetchResumes(t *testing.T) {
	u, h := withHub(t)
	var resumed atomic.Bool
	h.SetIntercept(func(w http.ResponseWriter, r *http.Request, content string) bool {
		switch {
		case r.PathValue("path") != hubDatabase || r.Header.Get("Range") != "" && resumed.Load():
			return false
		case r.Header.Get("Range") == "":
			_, _ = w.Write([]byte(content[:4]))
		default:
			<-r.Context().Done()
		}
		return true
	})
	p := u.start("suite", "fetch", "--split", "train")
	p.await("trying again")
	p.signal(os.Interrupt)
	p.wait(exitInterrupted)
	h.Served()
	resumed.Store(true)
	u.run(0, "suite", "fetch", "--split", "train")
	if served := h.Served(); !slices.Contains(served, hubDatabase+" bytes=4-") {
		t.Errorf("the Hub served %q; want the rest of the database", served)
	}
}
