package results

import "github.com/vakra-cluster/vakra/internal/results/stats"

// tally gathers one agent's episodes into its figures. It does no I/O.
type tally struct {
	plan    *plan
	tasks   []taskTally // as in plan.tasks
	counts  map[group]*Counts
	reasons reasons
	why     breakdowns
	paused  int // episodes that a pause left unplayed
}

// taskTally counts a task's epochs.
type taskTally struct {
	scored, passed, strict int
	// An exact match needs no judge, so more epochs may be compared than scored.
	compared, matched int
	// brokenGold says that one of gold's calls failed when it was replayed.
	brokenGold bool
}

func newTally(p *plan) *tally {
	t := &tally{plan: p, tasks: make([]taskTally, len(p.tasks)), counts: map[group]*Counts{}, reasons: reasons{}}
	for _, g := range p.groups {
		t.counts[g] = newCounts()
	}
	return t
}

func (t *tally) addPending(task int, spend Spend) {
	t.counts[t.plan.tasks[task].group].countPending(spend)
}

func (t *tally) add(task int, e *Episode) {
	planned, tallied := t.plan.tasks[task], &t.tasks[task]
	t.counts[planned.group].count(e, planned.hasGold)
	t.why.add(e)
	if e.Score != nil {
		tallied.scored++
		tallied.passed += *e.Score
		tallied.strict += *e.Strict
	}
	tallied.brokenGold = tallied.brokenGold || e.Gold.broken()
	if e.ExactMatch != nil {
		tallied.compared++
		tallied.matched += *point(*e.ExactMatch)
	}
	switch {
	case e.Status == statusInfraError:
		t.reasons.count(*e.Error)
	case e.Judge != nil && e.Judge.Error != "":
		t.reasons.count(e.Judge.Error)
	}
}

// goldTask is a task with gold, and how an agent did on it.
type goldTask struct {
	task stats.Task
	taskTally
}

func (t *tally) summarize(agent, folder string) AgentSummary {
	var all []goldTask
	byGroup, byCapability := map[group][]goldTask{}, map[int32][]goldTask{}
	for i, planned := range t.plan.tasks {
		if planned.hasGold {
			g := goldTask{stats.Task{Capability: planned.capability, Domain: planned.domain, Weight: float64(planned.weight)}, t.tasks[i]}
			all, byCapability[planned.capability] = append(all, g), append(byCapability[planned.capability], g)
			g.task.Weight = 1
			byGroup[planned.group] = append(byGroup[planned.group], g)
		}
	}
	epochs := t.plan.epochs
	summary := AgentSummary{Agent: agent, Folder: folder, Capabilities: []CapabilitySummary{}, HoleReasons: t.reasons.commonest(), PausedEpisodes: t.paused}
	overall := newCounts()
	for _, capability := range t.plan.capabilities() {
		counts := newCounts()
		var domains []DomainSummary
		for _, g := range t.plan.groups {
			if g.capability == capability {
				counts.add(t.counts[g])
				domains = append(domains, DomainSummary{Domain: g.domain, Figures: figures(t.counts[g], byGroup[g], epochs)})
			}
		}
		f := figures(counts, byCapability[capability], epochs)
		f.PassK = passK(byCapability[capability], epochs)
		summary.Capabilities = append(summary.Capabilities, CapabilitySummary{Capability: capability, Figures: f, Domains: domains})
		overall.add(counts)
	}
	summary.Overall = figures(overall, all, epochs)
	summary.Overall.PassK = passK(all, epochs)
	t.why.addTo(&summary)
	return summary
}

func figures(counts *Counts, tasks []goldTask, epochs int) Figures {
	var score, strict, exactMatch rate
	for _, t := range tasks {
		score.add(t.task, t.passed, t.scored, epochs, meanOfTries)
		strict.add(t.task, t.strict, t.scored, epochs, meanOfTries)
		exactMatch.add(t.task, t.matched, t.compared, epochs, meanOfTries)
	}
	f := Figures{
		Complete: counts.Coverage.holes() == 0,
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
