package results

// The causes of holes that may depend on the agent or on the task. They are shown apart
// from ordinary ones, since leaving them out of a rate can flatter it.
const (
	HoleReported  = "reported"
	HoleAgentLeft = "agent_left"
	HoleFiltered  = "content_filter"
)

// OrdinaryHoles counts the episodes that were lost to the infrastructure.
func (a AgentSummary) OrdinaryHoles() int {
	n := a.Overall.Coverage.InfraErrors - a.PausedEpisodes
	for _, caused := range a.Overall.HoleCauses {
		n -= caused
	}
	return n
}

// OnlyFiltered reports whether the agent has holes, and a content filter made them all.
func (a AgentSummary) OnlyFiltered() bool {
	filtered := a.Overall.HoleCauses[HoleFiltered]
	return filtered > 0 && filtered == a.Overall.Coverage.Holes()
}

// LeftByPause reports whether the episode is a hole only because its agent was paused
// for that reason.
func (e *Episode) LeftByPause(reason string) bool {
	return e.Status == StatusInfraError && e.HoleCause == nil && e.Error != nil && *e.Error == reason
}
