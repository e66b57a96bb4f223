package chaos

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/history"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/plan"
	"github.com/vakra-cluster/vakra/internal/testkit/s3test"
)

// Lab runs trials, which may be concurrent, and holds them against one calm run.
type Lab struct {
	Options
	// Vakra returns the command with these arguments.
	Vakra func(args ...string) *exec.Cmd

	etcdProgram string
	store       *s3test.Server
	tasks       map[string]suite.Task
	calm        []history.Record

	mu     sync.Mutex
	totals history.Totals
}

// NewLab reads the options from the environment, and plays the calm run. It skips
// the test if there is no etcd.
func NewLab(t *testing.T, vakra func(args ...string) *exec.Cmd) *Lab {
	t.Helper()
	l := &Lab{Vakra: vakra, etcdProgram: testkit.Program(t, "etcd")}
	var badOptions, badSuite error
	l.Options, badOptions = ReadOptions(os.Getenv)
	l.tasks, badSuite = loadTasks()
	if err := errors.Join(badOptions, badSuite); err != nil {
		t.Fatal(err)
	}
	if l.S3 {
		l.store = s3test.Start(t)
	}
	h, _ := l.try(t, "calm", nil)
	if t.Failed() {
		t.FailNow()
	}
	l.calm = h.Calm
	for _, want := range []string{"answered, score true", "answered, score false"} {
		if !slices.ContainsFunc(l.calm, func(r history.Record) bool { return strings.HasPrefix(r.Outcome, want) }) {
			t.Fatalf("no episode of the calm run is %q, so equal scores would prove little: %v", want, l.calm)
		}
	}
	return l
}

// RunSeeds tries each of the options' seeds as a subtest, and logs the totals.
func (l *Lab) RunSeeds(t *testing.T) {
	// Trials mostly wait, so go test's own limit of one for each core is too low.
	slots := make(chan struct{}, l.Parallel)
	var trials sync.WaitGroup
	for _, seed := range l.Seeds {
		slots <- struct{}{}
		trials.Go(func() {
			defer func() { <-slots }()
			name := fmt.Sprint("seed-", seed)
			parent := t.Name()
			t.Run(name, func(t *testing.T) {
				if l.Try(t, name, plan.Draw(seed, l.Namespaces)); t.Failed() {
					t.Logf("to repeat seed %d:\n%s go test ./cmd/vakra -run '^%s$' -count 1 -v", seed, l.Only(seed), parent)
				}
			})
		})
	}
	trials.Wait()
	t.Logf("\n%s", &l.totals)
}

// Try puts a new cluster through the steps, and fails the test if the cluster does
// not recover or its history breaks a rule.
func (l *Lab) Try(t *testing.T, name string, steps []plan.Step) *history.History {
	h, violations := l.try(t, name, steps)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.totals.Add(h, violations, t.Failed())
	return h
}

func (l *Lab) try(t *testing.T, name string, steps []plan.Step) (h *history.History, violations int) {
	dir, err := os.MkdirTemp(l.Dir, "vakra-chaos-"+name+"-")
	if err != nil {
		t.Fatal(err)
	}
	timeline, err := os.Create(filepath.Join(dir, "timeline.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer timeline.Close()
	record := newRecorder(l.calm)
	trial := &trial{Lab: l, dir: dir, timeline: timeline, record: record, models: &models{tasks: l.tasks, record: record}}
	err = trial.run(t, steps)
	h = read(record, func() *history.History { return new(record.History) })
	if err != nil {
		t.Error(err)
		h.Runs = nil // their ends were not read; the rules for what came before still hold
	} else if l.calm == nil {
		h.Calm = h.Runs[0].Exported
	}
	for _, v := range history.Check(h) {
		if err != nil && v.Rule == history.Vacuous {
			continue
		}
		if violations++; violations <= 20 {
			t.Error(v)
		}
	}
	if !t.Failed() && !l.Keep {
		if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
		return h, 0
	}
	encoded, err := json.MarshalIndent(h, "", " ")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "history.json"), encoded, 0o644)
	}
	if err != nil {
		t.Error(err)
	}
	events, _ := os.ReadFile(timeline.Name()) // the folder is named either way
	t.Logf("%d violations; the history, logs, disks and archive are in %s\n%s", violations, dir, events)
	return h, violations
}
