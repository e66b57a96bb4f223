package coordinator

import (
	"testing"
	"time"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestPace(t *testing.T) {
	// look is a status at some second, with the open episodes of agents that have 100 each.
	type look struct {
		second int64
		state  string
		open   []int32
	}
	for name, tc := range map[string]struct {
		looks        []look
		left         time.Duration
		stalledSince int64
	}{
		"the slowest agent sets the time":        {[]look{{1, "", []int32{100, 100}}, {21, "", []int32{50, 90}}}, 3 * time.Minute, 0},
		"an agent that is done sets none":        {[]look{{1, "", []int32{0, 100}}, {21, "", []int32{0, 50}}}, 20 * time.Second, 0},
		"earlier work is not in the rate":        {[]look{{1, "", []int32{20}}, {21, "", []int32{10}}}, 20 * time.Second, 0},
		"there is no time until all have a rate": {[]look{{1, "", []int32{100, 100}}, {21, "", []int32{50, 100}}}, 0, 0},
		"a paused run has no time, and no stall": {[]look{{1, "", []int32{100}}, {11, "", []int32{90}}, {900, "paused", []int32{90}}}, 0, 0},
		"a pause and what ends in it do not count": {
			[]look{{1, "", []int32{100}}, {11, "", []int32{90}}, {12, "paused", []int32{80}}, {900, "", []int32{80}}, {910, "", []int32{70}}}, 70 * time.Second, 0},
		"a wait for the agent does not count":  {[]look{{1, "", []int32{100}}, {900, "waiting", []int32{100}}, {910, "", []int32{90}}}, 90 * time.Second, 0},
		"a stall has a beginning, and no time": {[]look{{1, "", []int32{100}}, {11, "", []int32{90}}, {41, "", []int32{90}}}, 0, 11},
		"a run that never moved has stalled":   {[]look{{1, "", []int32{100}}, {31, "waiting", []int32{100}}}, 0, 1},
		"a slow agent has not stalled":         {[]look{{1, "", []int32{100}}, {61, "", []int32{99}}, {181, "", []int32{99}}}, 99 * time.Minute, 0},
		"one stalled agent is not the run":     {[]look{{1, "", []int32{100, 100}}, {41, "", []int32{100, 50}}}, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var p pace
			var status *vakrav1.RunStatus
			for _, l := range tc.looks {
				status = &vakrav1.RunStatus{State: vakrav1.RunState_RUN_STATE_RUNNING}
				if l.state == "paused" {
					status.State = vakrav1.RunState_RUN_STATE_PAUSED
				} else {
					status.Waiting = l.state
				}
				for i, open := range l.open {
					status.Agents = append(status.Agents, &vakrav1.AgentProgress{Agent: string(rune('a' + i)), Total: 100, Open: open})
				}
				p.fill(status, moment{time.Unix(l.second, 0), time.Unix(l.second, 0)})
			}
			if left, since := status.GetTimeLeft().AsDuration(), status.GetStalledSince().GetSeconds(); left != tc.left || since != tc.stalledSince {
				t.Errorf("%v to go, stalled since %d; want %v and %d", left, since, tc.left, tc.stalledSince)
			}
		})
	}
}
