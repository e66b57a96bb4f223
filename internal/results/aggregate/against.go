package aggregate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/stats"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// held follows an agent that is held against a base.
type held struct {
	*runspec.Pairing
	*results.Against
	standing *vakrav1.Standing
	places   []int // in the order of play, as in plan.tasks; -1 for a task that the base lacks
	order    []int // into plan.tasks
	// changes has the counted tasks that have a score, for each metric.
	changes [len(runspec.Metrics)][]stats.Task
}

// newHeld returns nil for any other agent.
func (r *Run) newHeld(agent string) *held {
	pairing := runspec.NewPairing(r.spec, agent)
	if pairing == nil {
		return nil
	}
	asked, base := r.spec.GetAgainst(), pairing.Base
	h := &held{Pairing: pairing, standing: progressOf(r.status, agent).GetStanding(), places: slices.Repeat([]int{-1}, len(r.plan.tasks))}
	h.Against = &results.Against{
		Out: asked.GetOut(), Agent: base.GetName(), Digest: base.GetDigest(), BaseHoles: int(base.GetHoles()), Margin: asked.GetMargin(),
		Verdict: results.Undecided, Tasks: len(pairing.Tasks), Metrics: []results.AgainstMetric{},
	}
	for place, task := range base.GetTasks() { // which are numbered as the plan's are
		h.places[task], h.order = place, append(h.order, int(task))
	}
	return h
}

// skips counts an episode with no result, if it needed none.
func (h *held) skips(task int) bool {
	switch {
	case h == nil:
		return false
	case h.places[task] < 0:
		h.Unpaired++
	case h.standing.GetShown() != "" && h.places[task] >= int(h.standing.GetCounted()):
		h.Saved++
	default:
		return false
	}
	return true
}

// count repeats what the scheduler did, to find the figures behind it.
func (h *held) count(t *tally) {
	for h.Open() && h.Added() < int(h.standing.GetCounted()) {
		place := h.Added()
		task := t.tasks[h.order[place]]
		counts := runspec.Tally{Scored: task.scored, Passed: [...]int{task.passed, task.strict}}
		for metric, base := range h.BaseShares(place) {
			if change := h.Pairing.Tasks[place]; task.scored > 0 {
				change.Value = float64(counts.Passed[metric])/float64(task.scored) - base
				h.changes[metric] = append(h.changes[metric], change)
			}
		}
		h.CountedHoles += t.plan.epochs - task.scored
		h.Count(counts)
	}
	if h.Counted, h.Early = h.Added(), h.Shown() != stats.Nothing; !h.Early {
		return
	}
	h.Verdict = string(h.Shown())
	for metric, name := range runspec.Metrics {
		m := results.AgainstMetric{Metric: name, Verdict: cmp.Or(string(h.Of(metric)), results.Unclear), Test: h.Test(metric)}
		if len(h.changes[metric]) > 0 {
			m.Change = stats.Mean(h.changes[metric])
		}
		m.Low, m.High = min(m.Low, m.Change), max(m.High, m.Change)
		h.Metrics = append(h.Metrics, m)
	}
}

// gate tests the agents that played every task with nothing shown, as vakra compare does.
func gate(all []*held) {
	for metric, name := range runspec.Metrics {
		ps, differences := slices.Repeat([]float64{1}, len(all)), map[int]stats.Difference{}
		for i, h := range all {
			if !h.Early && h.Counted == h.Against.Tasks && len(h.changes[metric]) > 0 {
				d, likeness := stats.Paired(h.changes[metric]), stats.Likeness(h.changes[0], h.changes[1])
				if h.Base.GetStoppedEarly() {
					d.ByTask, likeness = stats.AtAnyStop(d.ByTask, len(h.changes[metric])), 0
				}
				differences[i], ps[i] = d, stats.OfTwo(d.ByTask.P, likeness)
			}
		}
		for i, p := range stats.Holm(ps) {
			d, tested := differences[i]
			if !tested {
				continue
			}
			h, m := all[i], results.AgainstMetric{Metric: name, Verdict: results.Unclear, Change: d.Value, Test: d.ByTask}
			if m.P = p; p < stats.Alpha && d.Value < 0 {
				m.Verdict = string(stats.Worse)
			} else if p < stats.Alpha {
				m.Verdict = string(stats.Better)
			}
			ranks := []string{string(stats.Worse), string(stats.Better), results.Unclear, results.Undecided}
			h.Verdict, h.Metrics = ranks[min(slices.Index(ranks, h.Verdict), slices.Index(ranks, m.Verdict))], append(h.Metrics, m)
		}
	}
}

// priceSavings needs the agents' spending.
func priceSavings(s *results.Summary) {
	for _, agent := range s.Agents {
		spent, played := results.OrZero(agent.Spent)+results.OrZero(agent.JudgeSpent), agent.Overall.Coverage.Scored
		if agent.StoppedEarly() && spent > 0 && played > 0 {
			agent.Against.SavedUSD = new(spent / float64(played) * float64(agent.Against.Saved))
		}
	}
}

// againstNotes say what each agent has shown, and what that means for its figures.
func againstNotes(s *results.Summary) (notes []string) {
	for _, agent := range s.Agents {
		if agent.Against != nil {
			notes = append(notes, describeAgainst(agent))
		}
	}
	if slices.ContainsFunc(s.Agents, results.AgentSummary.StoppedEarly) {
		notes = append(notes, "A stopped agent's figures are those of a sample that ended when its result looked clear, so they tend to overstate a change, and their intervals do not allow for that. The same command without --against plays the rest.")
	}
	return notes
}

func describeAgainst(agent results.AgentSummary) string {
	a := agent.Against
	base := a.Agent + " in " + a.Out
	finding := map[string]string{
		string(stats.Worse): "is worse than " + base, string(stats.Better): "is better than " + base,
		string(stats.Within): fmt.Sprintf("is within %.4g points of %s", 100*a.Margin, base),
		results.Unclear:      "shows no clear difference from " + base, results.Undecided: "has no verdict against " + base + " yet",
	}[a.Verdict]
	text := fmt.Sprintf("%s %s, after %d of %s", agent.Agent, finding, a.Counted, plain.Count(a.Tasks, "task"))
	if !a.Early && a.Verdict != results.Undecided {
		text = fmt.Sprintf("%s played all %s with nothing shown early. By the test of vakra compare it %s", agent.Agent, plain.Count(a.Tasks, "task"), finding)
	}
	var changes []string
	for _, m := range a.Metrics {
		changes = append(changes, fmt.Sprintf("%+.1f points of %s (%+.1f to %+.1f)", 100*m.Change, m.Metric, 100*m.Low, 100*m.High))
	}
	if len(changes) > 0 {
		text += ": " + strings.Join(changes, ", and ")
	}
	if text += "."; a.Early && a.CountedHoles > 0 {
		text += fmt.Sprintf(" That holds whatever fills its %s.", plain.Count(a.CountedHoles, "hole"))
	}
	if a.Saved > 0 {
		text += fmt.Sprintf(" Stopping saved %d of %d episodes", a.Saved, a.Saved+agent.Overall.Coverage.Total)
		if a.SavedUSD != nil {
			text += ", or about " + usd.Format(*a.SavedUSD)
		}
		text += "."
	}
	if a.Unpaired > 0 {
		text += fmt.Sprintf(" Left out, for want of the base's score: %s.", plain.Count(a.Unpaired, "episode"))
	}
	for _, c := range agent.Capabilities {
		if c.Coverage.Total == 0 {
			text += fmt.Sprintf(" Its score has no task of capability %d.", c.Capability)
		}
	}
	return text
}
