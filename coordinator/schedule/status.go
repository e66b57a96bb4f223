package schedule

import (
	"fmt"
	"slices"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// open counts an agent's episodes that the run still means to play or judge.
func (a *agent) open() int32 {
	n := a.counts[claimed] + a.counts[judging]
	if a.halted == "" {
		n += a.counts[pending]
	}
	if a.run.judgeHalted == "" {
		n += a.counts[played]
	}
	return n
}

// pausedFor says why an agent has episodes that will not be played, if it does.
func (a *agent) pausedFor() string {
	if a.counts[pending] == 0 {
		return ""
	}
	return a.halted
}

// awaited names a remote agent that has not begun.
func (r *run) awaited() string {
	for _, a := range r.agents {
		if a.spec.GetRemote() != nil && a.halted == "" && a.counts[pending] == a.total() {
			return a.spec.GetName()
		}
	}
	return ""
}

// State returns where a known run stands.
func (s *Scheduler) State(name string) vakrav1.RunState {
	r := s.runs[name]
	if r.cancelled {
		return vakrav1.RunState_RUN_STATE_CANCELLED
	}
	for _, a := range r.agents {
		switch {
		case a.open() == 0:
		case r.paused:
			return vakrav1.RunState_RUN_STATE_PAUSED
		default:
			return vakrav1.RunState_RUN_STATE_RUNNING
		}
	}
	return vakrav1.RunState_RUN_STATE_FINISHED
}

// Status returns a run's progress, or nil if the run is unknown.
func (s *Scheduler) Status(name string) *vakrav1.RunStatus {
	r := s.runs[name]
	if r == nil {
		return nil
	}
	status := &vakrav1.RunStatus{State: s.State(name)}
	for _, a := range r.agents {
		total, judged := a.total(), a.counts[passed]+a.counts[failed]
		status.Agents = append(status.Agents, &vakrav1.AgentProgress{
			Agent:    a.spec.GetName(),
			Total:    total,
			InFlight: a.counts[claimed] - a.ended,
			Played:   total - a.counts[pending] - a.counts[claimed] - a.counts[hole],
			Judged:   judged,
			Passed:   a.counts[passed],
			Holes:    total - a.open() - judged - a.counts[unscored],
			Open:     a.open(),
			Trouble:  a.trouble,
			Paused:   a.pausedFor(),
			Standing: a.standing(),
		})
	}
	switch {
	case status.State != vakrav1.RunState_RUN_STATE_RUNNING:
	case len(s.gateways) == 0:
		status.Waiting = "no gateway is registered in etcd"
	case !s.anyGateway():
		status.Waiting = "every gateway is stopping"
	case len(s.executors) == 0:
		status.Waiting = "no executor is registered in etcd"
	case !slices.ContainsFunc(s.executors, func(e *executor) bool { return !e.draining }):
		status.Waiting = "every executor is stopping"
	case r.awaited() != "":
		status.Waiting = "no process of " + r.awaited() + " has claimed an episode"
		if stray := (Want{Queue: s.strayQueue}); stray.Queue != "" && !slices.ContainsFunc(s.agents, stray.fits) {
			status.Waiting += fmt.Sprintf("; one is asking for %.80q", stray.Queue)
		}
	}
	return status
}

// Records returns all episodes of one agent of a known run, ordered by capability,
// domain, task and epoch. They have only their keys, and their holes if any.
// Skipped ones are among them, as episodes that are not played.
func (s *Scheduler) Records(name string, agentIndex int) []*vakrav1.EpisodeRecord {
	r := s.runs[name]
	a := r.agents[agentIndex]
	records := make([]*vakrav1.EpisodeRecord, 0, a.total())
	for t := range r.tasks {
		for i := t; i < len(a.episodes); i += len(r.tasks) {
			record := &vakrav1.EpisodeRecord{Key: a.key(i)}
			switch a.episodes[i].state {
			case absent:
				continue
			case hole, unjudged:
				record.Hole, record.HoleCause = a.reasons[i], a.causes[i]
			case pending:
				record.Hole = a.halted
			case played:
				record.Hole = r.judgeHalted
			}
			records = append(records, record)
		}
	}
	return records
}
