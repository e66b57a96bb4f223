package schedule

// Census counts the episodes of all runs that are still to be played or judged.
type Census struct {
	// Queued wait to be claimed. Startable are those of them that their run's
	// concurrency would let start now, given a gateway and an executor with room.
	Queued, Startable int
	Running           int
	// Judging have a result and no verdict yet.
	Judging int
	// Paused wait for their run to be resumed. What a halted agent or judge has
	// left is a hole, and is not counted.
	Paused int

	Executors, Gateways int
}

// Census takes time in proportion to the agents, not the episodes.
func (s *Scheduler) Census() Census {
	c := Census{Executors: len(s.executors), Gateways: len(s.gateways)}
	for _, a := range s.agents {
		c.Running += int(a.counts[claimed])
		c.Judging += int(a.counts[judging])
		if a.run.judges() {
			c.Judging += int(a.counts[played])
		} else if a.run.judgeHalted == "" {
			c.Paused += int(a.counts[played])
		}
		waiting := int(a.counts[pending])
		if a.halted != "" {
			continue
		}
		if a.run.paused {
			c.Paused += waiting
			continue
		}
		c.Queued += waiting
		c.Startable += max(0, min(waiting, int(a.room())))
	}
	return c
}

// Claims is how many claims are live.
func (s *Scheduler) Claims() int { return len(s.claims) }
