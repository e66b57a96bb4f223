// Package aggregate makes a run's summary of its episodes. It does no I/O.
//
// A fault never becomes a score: an episode that the infrastructure lost, or
// that nobody has played or judged yet, is left out of every rate and widens
// the agent's bounds instead.
//
// Episodes stream through. What stays in memory is a few counters for each task.
package aggregate

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Run gathers one run. Only Describe and Paused are safe for concurrent use.
type Run struct {
	spec    *vakrav1.RunSpec
	status  *vakrav1.RunStatus
	plan    *plan
	folders []string
	// summary has the agents that are done, so their number is the current one's index.
	summary  *results.Summary
	current  *tally  // nil before an agent's first episode
	held     []*held // the agents so far that have a base
	warnings warnings
	doubts   *suspicion
	faults   *faultTally
	repair   *repairTally // nil unless the run is one
}

// New starts a run's summary. The status has its ledger and its agents' pauses.
func New(spec *vakrav1.RunSpec, status *vakrav1.RunStatus, version string) *Run {
	summary := &results.Summary{
		Format: results.FormatVersion, Agents: []results.AgentSummary{}, UnfitRetriever: results.TextOrNil(results.UnfitRetriever(spec)), Manifest: results.NewManifest(spec, version),
	}
	if nanos := spec.GetBudgetNanos(); nanos > 0 {
		summary.Budget = new(usd.Dollars(nanos))
	}
	for _, task := range spec.GetExcluded() {
		summary.Excluded = append(summary.Excluded, results.TaskOf(task))
	}
	p := newPlan(spec, summary.Manifest.Settings.Epochs)
	r := &Run{
		spec: spec, status: status, plan: p, folders: results.Folders(spec.GetAgents()),
		summary: summary, doubts: newSuspicion(spec, p), faults: newFaultTally(spec, p),
	}
	if spec.GetRepair() != nil {
		r.repair = newRepairTally(spec, p)
	}
	return r
}

// agent is the one whose episodes are due, or nil after the last.
func (r *Run) agent() *vakrav1.AgentSpec {
	if next := len(r.summary.Agents); next < len(r.spec.GetAgents()) {
		return r.spec.GetAgents()[next]
	}
	return nil
}

// Paused is why an agent stopped before its end, or "".
func (r *Run) Paused(agent string) string { return progressOf(r.status, agent).GetPaused() }

// Describe returns a record's line, or nil if it was never played.
func (r *Run) Describe(record *vakrav1.EpisodeRecord) *results.Episode {
	task, ok := r.plan.find(record.GetKey())
	if !ok || record.GetResult() == nil && record.GetHole() == "" {
		return nil
	}
	e := results.NewEpisode(record, r.plan.tasks[task].hasGold, cmp.Or(r.spec.GetJudge().GetName(), score.RulesName))
	e.Weight, e.Experiment = r.plan.tasks[task].weight, results.ExperimentOf(r.spec, runspec.Agent(r.spec, e.Agent))
	if r.spec.GetSample() != nil {
		e.StandsFor = r.plan.tasks[task].standsFor
	}
	if r.repair != nil {
		e.Repair = r.repair.describe(task, e)
	}
	return e
}

// Count takes the next record with what Describe made of it, and reports whether that line
// belongs in the output. It must get each of the spec's episodes once, ordered by agent as
// in the spec, then by capability, domain, task and epoch.
func (r *Run) Count(record *vakrav1.EpisodeRecord, e *results.Episode) (listed bool, _ error) {
	key := record.GetKey()
	task, ok := r.plan.find(key)
	if !ok {
		return false, errors.New("the run has no such episode")
	}
	if r.current == nil || r.agent().GetName() != key.GetAgent() {
		if err := r.finishAgent(); err != nil {
			return false, err
		}
		if next := r.agent(); next == nil || next.GetName() != key.GetAgent() {
			return false, errors.New("its agent is not the next in the run's spec")
		}
		r.current = newTally(r.plan)
		r.current.held = r.newHeld(key.GetAgent())
	}
	if err := r.current.admit(task, key.GetEpoch()); err != nil {
		return false, err
	}
	if record.GetResult() == nil && r.current.held.skips(task) {
		r.current.addSkipped(task, results.SpendOf(record))
		return false, nil
	}
	if e == nil {
		r.current.addPending(task, results.SpendOf(record))
		return false, nil
	}
	r.warnings.add(record.GetResult().GetEnding().GetWarnings())
	if r.repair != nil {
		r.repair.add(task, e)
	}
	r.faults.add(task, e)
	r.current.add(task, e)
	if e.LeftByPause(r.Paused(e.Agent)) {
		r.current.paused++
	}
	return true, nil
}

// finishAgent refuses an agent with episodes missing, whose part would pass for the whole.
func (r *Run) finishAgent() error {
	if r.current == nil {
		return nil
	}
	name, due := r.agent().GetName(), r.plan.episodes()
	if r.repair != nil {
		due = len(r.repair.planned[name])
	}
	if r.current.added < due {
		return fmt.Errorf("got only %d of the %d episodes of %s", r.current.added, due, name)
	}
	r.doubts.add(name, r.current)
	agent := r.current.summarize(name, r.folders[len(r.summary.Agents)])
	if agent.Experiment = results.ExperimentOf(r.spec, r.agent()); r.repair != nil {
		keepCounts(&agent)
	}
	if h := r.current.held; h != nil {
		h.count(r.current)
		agent.Against, r.held = h.Against, append(r.held, h)
	}
	r.summary.Agents, r.current = append(r.summary.Agents, agent), nil
	return nil
}

// Finish returns the summary. It fails if an episode was never added.
func (r *Run) Finish() (*results.Summary, error) {
	if err := r.finishAgent(); err != nil {
		return nil, err
	}
	if next := r.agent(); next != nil {
		return nil, fmt.Errorf("got no episodes of %s", next.GetName())
	}
	r.summary.SuspectGold, r.summary.ToolFaults = r.doubts.suspects(), r.faults.summarize()
	if r.repair != nil {
		r.summary.Repair = r.repair.summarize()
	}
	settle(r.summary, r.status)
	gate(r.held)
	priceSavings(r.summary)
	annotate(r.summary, r.plan, r.warnings)
	return r.summary, nil
}
