// Package history is what a trial of the cluster under faults looked like from
// outside, and the rules that it must keep. It does no I/O and reads no clock.
//
// Times count from the trial's start, on the one clock of the test's process.
package history

import (
	"time"

	"github.com/vakra-cluster/vakra/internal/testkit/chaos/plan"
)

// History is one trial. All its runs are the same sweep under different names.
type History struct {
	// Calm is that sweep's export from a cluster without faults.
	Calm      []Record
	Runs      []Run
	Snapshots []Snapshot
	Counts    []Count
	Calls     []Call
	Faults    []Fault
	// Exits are the processes that ended unasked, or failed when asked to end.
	Exits []string
}

// Record is an episode as one source told it. Digests stand for content.
type Record struct {
	// Episode is the agent and the task.
	Episode string
	// Result and Verdict are digests of the whole messages, timings included.
	Result  string `json:",omitempty"`
	Verdict string `json:",omitempty"`
	// Trajectory is a digest of the part of the result that no fault may change.
	Trajectory string `json:",omitempty"`
	// Outcome is the status, the scores and the answer, once there is a verdict.
	Outcome string `json:",omitempty"`
	Hole    string `json:",omitempty"`
}

// Run is what was left of a run when the trial was over.
type Run struct {
	Name     string
	Exported []Record
	// Archived has a record for each result and one for each verdict in the chain
	// of batches that the run's head in etcd leads to.
	Archived []Record
	// Written is the client's episodes.jsonl. Only outcomes are known.
	Written []Record
}

// Snapshot is a coordinator's whole answer to one export, less the episodes of
// which it had nothing to say.
type Snapshot struct {
	Run, From  string
	Start, End time.Duration
	Records    []Record
}

// Count is the progress that a coordinator told a watcher.
type Count struct {
	Run, From      string
	At             time.Duration
	Played, Judged int
}

// Call is a request as the model received it.
type Call struct {
	Run, Episode string
	Judge        bool `json:",omitempty"`
	// Request is the same for a call and its repeats.
	Request string
	At      time.Duration
}

// Lapse is the kind of a fault that nobody injected: a lease ran out between two
// steps, as it can on a starved machine.
const Lapse plan.Kind = "lapse"

// Fault is a fault as it was injected.
type Fault struct {
	plan.Fault
	Victims []string
	// Alone says that its step had no other fault.
	Alone bool
	// At Settled the cluster was whole again, and had finished the episodes that
	// were then in flight.
	Start, Healed, Settled time.Duration
}

// never is later than any time.
const never = time.Duration(1<<63 - 1)

type key struct{ run, episode string }

// life is when an episode first called its model, and when a client was first
// told its result and its verdict.
type life struct {
	began, played, judged time.Duration
	result, verdict       string
}

func (h *History) lives() map[key]*life {
	lives := map[key]*life{}
	of := func(run, episode string) *life {
		k := key{run, episode}
		if lives[k] == nil {
			lives[k] = &life{began: never, played: never, judged: never}
		}
		return lives[k]
	}
	for _, call := range h.Calls {
		l := of(call.Run, call.Episode)
		l.began = min(l.began, call.At)
	}
	for _, snapshot := range h.Snapshots {
		for _, r := range snapshot.Records {
			l := of(snapshot.Run, r.Episode)
			if r.Result != "" && snapshot.End < l.played {
				l.played, l.result = snapshot.End, r.Result
			}
			if r.Verdict != "" && snapshot.End < l.judged {
				l.judged, l.verdict = snapshot.End, r.Verdict
			}
		}
	}
	return lives
}
