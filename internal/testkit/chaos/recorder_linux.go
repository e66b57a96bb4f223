package chaos

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/history"
)

// recorder gathers a history, and lets the trial wait on its progress. It is safe
// for concurrent use.
type recorder struct {
	zero    time.Time
	changed await.Signal

	mu sync.Mutex
	history.History
	began  map[episodeKey]time.Duration
	judged map[episodeKey]bool
	// open has the runs that have yet to be seen complete.
	open []string
}

type episodeKey struct{ run, episode string }

func newRecorder(calm []history.Record) *recorder {
	return &recorder{zero: time.Now(), History: history.History{Calm: calm}, began: map[episodeKey]time.Duration{}, judged: map[episodeKey]bool{}}
}

func (r *recorder) now() time.Duration { return time.Since(r.zero) }

func (r *recorder) update(change func()) {
	defer r.changed.Notify()
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func read[T any](r *recorder, get func() T) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return get()
}

func (r *recorder) nextRun() {
	r.update(func() {
		name := fmt.Sprint(len(r.Runs) + 1)
		r.Runs, r.open = append(r.Runs, history.Run{Name: name}), append(r.open, name)
	})
}

func (r *recorder) currentRun() string {
	return read(r, func() string { return fmt.Sprint(len(r.Runs)) })
}

func (r *recorder) openRuns() []string {
	return read(r, func() []string { return slices.Clone(r.open) })
}

// call reports whether this is the episode's first.
func (r *recorder) call(c history.Call) (first bool) {
	r.update(func() {
		c.At = r.now()
		r.Calls = append(r.Calls, c)
		k := episodeKey{c.Run, c.Episode}
		if first = r.began[k] == 0; first {
			r.began[k] = c.At
		}
	})
	return first
}

func (r *recorder) snapshot(s history.Snapshot, complete bool) {
	r.update(func() {
		r.Snapshots = append(r.Snapshots, s)
		for _, record := range s.Records {
			if record.Verdict != "" || record.Hole != "" {
				r.judged[episodeKey{s.Run, record.Episode}] = true
			}
		}
		// The current run stays open, since a fault could still take it back.
		if complete && s.Run != r.Runs[len(r.Runs)-1].Name {
			r.open = slices.DeleteFunc(r.open, func(run string) bool { return run == s.Run })
		}
	})
}

func (r *recorder) exit(what string) { r.update(func() { r.Exits = append(r.Exits, what) }) }

// await waits until lacking, which is called with the lock held, returns "".
func (r *recorder) await(ctx context.Context, lacking func() string) error {
	var what string
	if r.changed.Until(ctx, func() bool { what = read(r, lacking); return what == "" }) != nil {
		return fmt.Errorf("waiting for %s: %w", what, context.Cause(ctx))
	}
	return nil
}

func (r *recorder) awaitCalls(ctx context.Context, n int) error {
	n += read(r, func() int { return len(r.Calls) })
	return r.await(ctx, func() string {
		if len(r.Calls) < n {
			return "model calls"
		}
		return ""
	})
}

// awaitFlow waits until the episodes that began before a time are reported done,
// and one that began after it.
func (r *recorder) awaitFlow(ctx context.Context, since time.Duration) error {
	return r.await(ctx, func() string {
		lacking := "a new episode to be done"
		for k, began := range r.began {
			switch {
			case began <= since && !r.judged[k]:
				return fmt.Sprintf("%s of run %s to be done", k.episode, k.run)
			case began > since && r.judged[k]:
				lacking = ""
			}
		}
		return lacking
	})
}
