package coordinator

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// An agent has stalled once no episode has ended for minStall, for stallGaps times its
// usual gap between two, and for twice as long as one takes, since they may end in bursts.
const (
	minStall  = 30 * time.Second
	stallGaps = 5
)

// pace gives a run's time to go, and tells when it stalls. The leader keeps it, so that
// every terminal and page says the same, whenever it began to look. A new leader starts
// afresh. The zero value has seen nothing.
type pace struct {
	agents map[string]*agentPace
}

// moment is a time by the scheduler's clock, which leaves out suspensions, and by the wall's.
type moment struct{ awake, wall time.Time }

func present() moment { return moment{schedulerTime(), time.Now()} }

type agentPace struct {
	// These are from the last look.
	seen    time.Time
	done    int32
	running bool

	// The rate is ended episodes in worked, which is busy as it stood when the last one ended.
	busy, worked time.Duration
	ended        int32
	// moved is when an episode last ended, or the agent was started.
	moved moment
}

// fill takes in a status, and adds to it. It must see every change of the run's state within a tick.
func (p *pace) fill(status *vakrav1.RunStatus, now moment) {
	if p.agents == nil {
		p.agents = map[string]*agentPace{}
	}
	var longest time.Duration
	var moved time.Time
	known, stalled := true, true
	for _, agent := range status.GetAgents() {
		a := p.agents[agent.GetAgent()]
		if a == nil {
			a = &agentPace{}
			p.agents[agent.GetAgent()] = a
		}
		if a.see(status, agent, now); !a.running {
			continue
		}
		gap := a.worked / time.Duration(max(1, a.ended))
		if now.awake.Sub(a.moved.awake) >= max(minStall, gap*time.Duration(max(stallGaps, 2*agent.GetInFlight()))) {
			agent.StalledSince = timestamppb.New(a.moved.wall)
		} else if a.ended > 0 {
			agent.TimeLeft = durationpb.New(max(time.Second, (gap * time.Duration(agent.GetOpen())).Round(time.Second)))
		}
		longest, known = max(longest, agent.GetTimeLeft().AsDuration()), known && agent.GetTimeLeft() != nil
		if stalled = stalled && agent.GetStalledSince() != nil; a.moved.wall.After(moved) {
			moved = a.moved.wall
		}
	}
	switch {
	case moved.IsZero(): // no agent is running
	case stalled:
		status.StalledSince = timestamppb.New(moved)
	case known:
		status.TimeLeft = durationpb.New(longest) // agents run side by side
	}
}

// see leaves out of the rate both the time of a pause and the episodes that end in it.
func (a *agentPace) see(status *vakrav1.RunStatus, agent *vakrav1.AgentProgress, now moment) {
	running := status.GetState() == vakrav1.RunState_RUN_STATE_RUNNING && agent.GetOpen() > 0 && agent.GetPaused() == ""
	done := agent.GetTotal() - agent.GetOpen() - agent.GetHoles()
	if !a.running || !running {
		a.moved = now
	} else {
		if status.GetWaiting() == "" || agent.GetInFlight() > 0 || done > a.done {
			a.busy += now.awake.Sub(a.seen)
		}
		if done > a.done {
			a.ended, a.worked, a.moved = a.ended+done-a.done, a.busy, now
		}
	}
	a.seen, a.done, a.running = now.awake, done, running
}
