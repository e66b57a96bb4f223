package results

import (
	"github.com/vakra-cluster/vakra/internal/results/stats"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// experiments gathers a run's episodes for its repair and its tool faults. It
// keeps nothing of a run that has neither.
type experiments struct {
	// of names each agent's experiment, if it has one.
	of     map[string]*string
	repair *repairTally // nil unless the run is one
	faults *faultTally
}

func newExperiments(spec *vakrav1.RunSpec, p *plan) *experiments {
	x := &experiments{of: map[string]*string{}, faults: newFaultTally(spec, p)}
	if spec.GetRepair() != nil {
		x.repair = newRepairTally(spec, p)
	}
	for _, agent := range spec.GetAgents() {
		if x.repair != nil {
			x.of[agent.GetName()] = new(RepairExperiment)
		} else if agent.GetToolFaults() != nil {
			x.of[agent.GetName()] = new(FaultExperiment)
		}
	}
	return x
}

// restrict keeps an experiment's agent out of VAKRA's formats, and expects of it
// only the episodes that it has.
func (x *experiments) restrict(a *agentExport) {
	if x.of[a.name] != nil {
		a.upstream = nil
	}
	if x.repair != nil {
		a.missing = len(x.repair.planned[a.name])
	}
}

// add marks an episode, and counts it.
func (x *experiments) add(task int, e *Episode) {
	e.Experiment = x.of[e.Agent]
	if x.repair != nil {
		x.repair.add(task, e)
	}
	x.faults.add(task, e)
}

func (x *experiments) summarize(s *Summary) {
	s.ToolFaults = x.faults.summarize()
	for i := range s.Agents {
		s.Agents[i].Experiment = x.of[s.Agents[i].Agent]
	}
	if x.repair == nil {
		return
	}
	s.Repair = x.repair.summarize()
	// A rate over failed tasks, with gold's help, would be read as a score.
	for i := range s.Agents {
		agent := &s.Agents[i]
		agent.Overall.keepCounts()
		for j := range agent.Capabilities {
			capability := &agent.Capabilities[j]
			capability.keepCounts()
			for k := range capability.Domains {
				capability.Domains[k].keepCounts()
			}
		}
	}
}

func (f *Figures) keepCounts() { *f = Figures{Complete: f.Complete, Counts: f.Counts} }

// slot is one of an agent's episodes: its task's index in the plan, and its epoch.
type slot struct {
	task  int
	epoch int32
}

// shareTally gathers a [Share]. A task's episodes must come one after another.
type shareTally struct {
	Share
	tasks []stats.Task // Value counts passes
	last  int
}

func (t *shareTally) add(task int, domain string, strict int) {
	if len(t.tasks) == 0 || t.last != task {
		// All are of one capability here, so that the rate is the plain share.
		t.tasks, t.last = append(t.tasks, stats.Task{Domain: domain}), task
	}
	current := &t.tasks[len(t.tasks)-1]
	current.Weight, current.Value = current.Weight+1, current.Value+float64(strict)
	t.Episodes, t.Passed = t.Episodes+1, t.Passed+strict
}

func (t *shareTally) share() Share {
	if t.Episodes == 0 {
		return Share{}
	}
	means := make([]stats.Task, len(t.tasks))
	for i, task := range t.tasks {
		task.Value /= task.Weight
		means[i] = task
	}
	rate := stats.Rate(means)
	return Share{t.Episodes, t.Passed, &Estimate{Value: rate.Value, Low: rate.Low, High: rate.High}}
}
