package results

func newCounts() *Counts {
	return &Counts{Statuses: map[string]int{}, Failures: map[string]int{}, HoleCauses: map[string]int{}}
}

// countPending counts an episode with no line. Its lost attempts were paid for
// all the same.
func (c *Counts) countPending(spend Spend) {
	c.Coverage.Total++
	c.Coverage.Pending++
	c.Usage.add(spend)
}

func (c *Counts) count(e *Episode, hasGold bool) {
	c.Coverage.Total++
	switch {
	case e.Status == statusInfraError:
		c.Coverage.InfraErrors++
	case !hasGold:
		c.Coverage.NoGold++
	case e.Score == nil:
		c.Coverage.Unjudged++
	default:
		c.Coverage.Scored++
		if e.Status != statusAnswered {
			c.UnansweredPasses += *e.Score
		}
	}
	c.Statuses[e.Status]++
	if e.Failure != nil {
		c.Failures[*e.Failure]++
	}
	if e.HoleCause != nil {
		c.HoleCauses[*e.HoleCause]++
	}
	if e.HolesReported > 0 && e.Status != statusInfraError {
		c.PlayedAfterReport++
	}
	c.Usage.add(e.Usage)
	if e.Tools != nil && e.Tools.Shortlist != nil {
		c.Shortlisting.Episodes++
		if e.Tools.GoldToolCut {
			c.Shortlisting.GoldToolCut++
		}
	}
}

func (c *Counts) add(other *Counts) {
	c.Coverage.Total += other.Coverage.Total
	c.Coverage.Scored += other.Coverage.Scored
	c.Coverage.NoGold += other.Coverage.NoGold
	c.Coverage.InfraErrors += other.Coverage.InfraErrors
	c.Coverage.Unjudged += other.Coverage.Unjudged
	c.Coverage.Pending += other.Coverage.Pending
	for status, n := range other.Statuses {
		c.Statuses[status] += n
	}
	for failure, n := range other.Failures {
		c.Failures[failure] += n
	}
	for cause, n := range other.HoleCauses {
		c.HoleCauses[cause] += n
	}
	c.PlayedAfterReport += other.PlayedAfterReport
	c.UnansweredPasses += other.UnansweredPasses
	c.Usage.add(other.Usage)
	c.Shortlisting.Episodes += other.Shortlisting.Episodes
	c.Shortlisting.GoldToolCut += other.Shortlisting.GoldToolCut
}
