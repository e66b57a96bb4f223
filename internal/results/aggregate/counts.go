package aggregate

import "github.com/vakra-cluster/vakra/internal/results"

func newCounts() *results.Counts {
	return &results.Counts{Statuses: map[string]int{}, Failures: map[string]int{}, HoleCauses: map[string]int{}}
}

// countPending counts an episode with no line. Its lost attempts were paid for
// all the same.
func countPending(c *results.Counts, spend results.Spend) {
	c.Coverage.Total++
	c.Coverage.Pending++
	c.Usage.Add(spend)
}

func count(c *results.Counts, e *results.Episode, hasGold bool) {
	c.Coverage.Total++
	switch {
	case e.Status == results.StatusInfraError:
		c.Coverage.InfraErrors++
	case !hasGold:
		c.Coverage.NoGold++
	case e.Score == nil:
		c.Coverage.Unjudged++
	default:
		c.Coverage.Scored++
		if e.Status != results.StatusAnswered {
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
	if e.HolesReported > 0 && e.Status != results.StatusInfraError {
		c.PlayedAfterReport++
	}
	c.Usage.Add(e.Usage)
	if e.Tools != nil && e.Tools.Shortlist != nil {
		c.Shortlisting.Episodes++
		if e.Tools.GoldToolCut {
			c.Shortlisting.GoldToolCut++
		}
	}
}

func addCounts(c, other *results.Counts) {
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
	c.Usage.Add(other.Usage)
	c.Shortlisting.Episodes += other.Shortlisting.Episodes
	c.Shortlisting.GoldToolCut += other.Shortlisting.GoldToolCut
}
