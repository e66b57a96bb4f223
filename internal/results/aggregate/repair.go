package aggregate

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// repairTally gathers a [results.RepairSummary].
type repairTally struct {
	spec    *vakrav1.RunSpec
	planned map[string]map[slot]*vakrav1.RepairedEpisode // by agent
	agents  map[string]*agentRepairTally
}

type agentRepairTally struct {
	all       sharesTally
	byFailure map[string]*sharesTally
	byStep    map[int32]*sharesTally
}

type sharesTally struct{ stepsLeft, allGiven shareTally }

func (t *sharesTally) episodes() int { return t.stepsLeft.Episodes + t.allGiven.Episodes }

func (t *sharesTally) shares() results.RepairShares {
	return results.RepairShares{StepsLeft: t.stepsLeft.share(), AllGiven: t.allGiven.share()}
}

func newRepairTally(spec *vakrav1.RunSpec, p *plan) *repairTally {
	t := &repairTally{spec: spec, planned: map[string]map[slot]*vakrav1.RepairedEpisode{}, agents: map[string]*agentRepairTally{}}
	for _, agent := range spec.GetAgents() {
		t.planned[agent.GetName()] = map[slot]*vakrav1.RepairedEpisode{}
		t.agents[agent.GetName()] = &agentRepairTally{byFailure: map[string]*sharesTally{}, byStep: map[int32]*sharesTally{}}
	}
	for _, repaired := range spec.GetRepair().GetEpisodes() {
		key := repaired.GetKey()
		if task, ok := p.find(key); ok && t.planned[key.GetAgent()] != nil {
			t.planned[key.GetAgent()][slot{task, key.GetEpoch()}] = repaired
		}
	}
	return t
}

func (t *repairTally) describe(task int, e *results.Episode) *results.EpisodeRepair {
	was := t.planned[e.Agent][slot{task, e.Epoch}]
	repair := &results.EpisodeRepair{Failure: was.GetFailure(), GivenSteps: int(was.GetGivenSteps()), GoldSteps: int(was.GetGoldSteps())}
	if step := was.GetFailureStep(); step > 0 {
		repair.FailureStep = new(int(step))
	}
	return repair
}

func (t *repairTally) add(task int, e *results.Episode) {
	if e.Strict == nil {
		return
	}
	was, agent := t.planned[e.Agent][slot{task, e.Epoch}], t.agents[e.Agent]
	for _, shares := range []*sharesTally{&agent.all, sharesOf(agent.byFailure, was.GetFailure()), sharesOf(agent.byStep, was.GetFailureStep())} {
		if was.GetGivenSteps() < was.GetGoldSteps() {
			shares.stepsLeft.add(task, e.Domain, 1, *e.Strict)
		} else {
			shares.allGiven.add(task, e.Domain, 1, *e.Strict)
		}
	}
}

func sharesOf[K comparable](groups map[K]*sharesTally, key K) *sharesTally {
	if groups[key] == nil {
		groups[key] = &sharesTally{}
	}
	return groups[key]
}

func (t *repairTally) summarize() *results.RepairSummary {
	summary := &results.RepairSummary{Run: t.spec.GetRepair().GetRun(), LeftOut: map[string]int32{}}
	maps.Copy(summary.LeftOut, t.spec.GetRepair().GetLeftOut())
	for _, agent := range t.spec.GetAgents() {
		summary.Agents = append(summary.Agents, t.agents[agent.GetName()].summarize(agent.GetName()))
	}
	return summary
}

func (t *agentRepairTally) summarize(name string) results.AgentRepair {
	agent := results.AgentRepair{Agent: name, RepairShares: t.all.shares(), ByFailure: []results.RepairGroup{}, ByStep: []results.RepairGroup{}}
	commonest := func(a, b string) int {
		return cmp.Or(cmp.Compare(t.byFailure[b].episodes(), t.byFailure[a].episodes()), cmp.Compare(a, b))
	}
	for _, failure := range slices.SortedFunc(maps.Keys(t.byFailure), commonest) {
		agent.ByFailure = append(agent.ByFailure, results.RepairGroup{Value: failure, RepairShares: t.byFailure[failure].shares()})
	}
	for _, step := range slices.Sorted(maps.Keys(t.byStep)) {
		if step > 0 {
			agent.ByStep = append(agent.ByStep, results.RepairGroup{Value: strconv.Itoa(int(step)), RepairShares: t.byStep[step].shares()})
		}
	}
	if after := t.byStep[0]; after != nil {
		agent.ByStep = append(agent.ByStep, results.RepairGroup{Value: results.NoStep, RepairShares: after.shares()})
	}
	return agent
}

// slot is one of an agent's episodes: its task's index in the plan, and its epoch.
type slot struct {
	task  int
	epoch int32
}

// keepCounts drops the rates of a repair's agent. A rate over failed tasks, with
// gold's help, would be read as a score.
func keepCounts(agent *results.AgentSummary) {
	strip := func(f *results.Figures) { *f = results.Figures{Complete: f.Complete, Counts: f.Counts} }
	strip(&agent.Overall)
	for i := range agent.Capabilities {
		capability := &agent.Capabilities[i]
		strip(&capability.Figures)
		for j := range capability.Domains {
			strip(&capability.Domains[j].Figures)
		}
	}
}
