package aggregate

import (
	"errors"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/stats"
)

// tally gathers one agent's episodes into its figures. It does no I/O.
type tally struct {
	plan    *plan
	seen    []bool // by task, then epoch
	added   int
	tasks   []taskTally // as in plan.tasks
	counts  map[group]*results.Counts
	reasons reasons
	why     breakdowns
	paused  int   // episodes that a pause left unplayed
	held    *held // nil unless the agent has a base
}

// taskTally counts a task's epochs.
type taskTally struct {
	scored, passed, strict int
	// An exact match needs no judge, so more epochs may be compared than scored.
	compared, matched int
	// skipped are those that the agent did not need to play.
	skipped int
	// brokenGold says that one of gold's calls failed when it was replayed.
	brokenGold bool
}

func newTally(p *plan) *tally {
	t := &tally{plan: p, seen: make([]bool, p.episodes()), tasks: make([]taskTally, len(p.tasks)), counts: map[group]*results.Counts{}, reasons: reasons{}}
	for _, g := range p.groups {
		t.counts[g] = newCounts()
	}
	return t
}

// admit refuses an episode that came before, which would be counted twice.
func (t *tally) admit(task int, epoch int32) error {
	i := task*t.plan.epochs + int(epoch) - 1
	if t.seen[i] {
		return errors.New("it was already added")
	}
	t.seen[i] = true
	t.added++
	return nil
}

func (t *tally) addPending(task int, spend results.Spend) {
	countPending(t.counts[t.plan.tasks[task].group], spend)
}

// addSkipped counts only what lost attempts cost.
func (t *tally) addSkipped(task int, spend results.Spend) {
	t.tasks[task].skipped++
	t.counts[t.plan.tasks[task].group].Usage.Add(spend)
}

func (t *tally) add(task int, e *results.Episode) {
	planned, tallied := t.plan.tasks[task], &t.tasks[task]
	count(t.counts[planned.group], e, planned.hasGold)
	t.why.add(e)
	if e.Score != nil {
		tallied.scored++
		tallied.passed += *e.Score
		tallied.strict += *e.Strict
	}
	tallied.brokenGold = tallied.brokenGold || broken(e.Gold)
	if e.ExactMatch != nil {
		tallied.compared++
		tallied.matched += oneIf(*e.ExactMatch)
	}
	switch {
	case e.Status == results.StatusInfraError:
		t.reasons.count(*e.Error)
	case e.Judge != nil && e.Judge.Error != "":
		t.reasons.count(e.Judge.Error)
	}
}

func oneIf(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// goldTask is a task with gold, and how an agent did on it.
type goldTask struct {
	task stats.Task
	taskTally
}

func (t *tally) summarize(agent, folder string) results.AgentSummary {
	var all []goldTask
	byGroup, byCapability := map[group][]goldTask{}, map[int32][]goldTask{}
	for i, planned := range t.plan.tasks {
		if planned.hasGold && t.tasks[i].skipped < t.plan.epochs {
			g := goldTask{stats.Task{Capability: planned.capability, Domain: planned.domain, Weight: planned.weight}, t.tasks[i]}
			all, byCapability[planned.capability] = append(all, g), append(byCapability[planned.capability], g)
			g.task.Weight = planned.standsFor
			byGroup[planned.group] = append(byGroup[planned.group], g)
		}
	}
	epochs := t.plan.epochs
	summary := results.AgentSummary{Agent: agent, Folder: folder, Capabilities: []results.CapabilitySummary{}, HoleReasons: t.reasons.commonest(), PausedEpisodes: t.paused}
	overall := newCounts()
	for _, capability := range t.plan.capabilities() {
		counts := newCounts()
		var domains []results.DomainSummary
		for _, g := range t.plan.groups {
			if g.capability == capability {
				addCounts(counts, t.counts[g])
				domains = append(domains, results.DomainSummary{Domain: g.domain, Figures: figures(t.counts[g], byGroup[g], epochs)})
			}
		}
		f := figures(counts, byCapability[capability], epochs)
		f.PassK = passK(byCapability[capability], epochs)
		summary.Capabilities = append(summary.Capabilities, results.CapabilitySummary{Capability: capability, Figures: f, Domains: domains})
		addCounts(overall, counts)
	}
	summary.Overall = figures(overall, all, epochs)
	summary.Overall.PassK = passK(all, epochs)
	t.why.addTo(&summary)
	return summary
}

func figures(counts *results.Counts, tasks []goldTask, epochs int) results.Figures {
	var score, strict, exactMatch rate
	for _, t := range tasks {
		score.add(t.task, t.passed, t.scored, epochs-t.skipped, meanOfTries)
		strict.add(t.task, t.strict, t.scored, epochs-t.skipped, meanOfTries)
		exactMatch.add(t.task, t.matched, t.compared, epochs-t.skipped, meanOfTries)
	}
	f := results.Figures{
		Complete: counts.Coverage.Holes() == 0,
		Score:    score.estimate(), ScoreBounds: score.bounds(),
		Strict: strict.estimate(), StrictBounds: strict.bounds(),
		ScoredDomains: score.domains(),
		Counts:        *counts,
	}
	if matched := exactMatch.estimate(); matched != nil {
		f.ExactMatch = &matched.Value
	}
	return f
}
