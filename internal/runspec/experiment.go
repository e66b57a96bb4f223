package runspec

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// rounding lets shares such as thirds add up to a rate of 1.
const rounding = 1e-9

// CheckToolFaults refuses chances that are none, or that inject nothing.
func CheckToolFaults(faults *vakrav1.ToolFaults) error {
	total := faults.GetTimeout() + faults.GetError() + faults.GetCut()
	// Written so that NaN fails.
	if min(faults.GetTimeout(), faults.GetError(), faults.GetCut()) >= 0 && total > 0 && total <= 1+rounding {
		return nil
	}
	return errors.New("the rates must not be negative, and must add up to more than 0 and at most 1")
}

// DescribeToolFaults spells faults as --tool-faults takes them.
func DescribeToolFaults(faults *vakrav1.ToolFaults) string {
	if faults == nil {
		return "unset"
	}
	return fmt.Sprintf("timeout=%.6g,error=%.6g,cut=%.6g,seed=%d", faults.GetTimeout(), faults.GetError(), faults.GetCut(), faults.GetSeed())
}

func checkFaultedAgents(agents []*vakrav1.AgentSpec) error {
	for _, agent := range agents {
		if agent.GetToolFaults() == nil {
			continue
		}
		if err := CheckToolFaults(agent.GetToolFaults()); err != nil {
			return fmt.Errorf("the tool-faults of agent %s: %w", agent.GetName(), err)
		}
		if !slices.ContainsFunc(agents, func(a *vakrav1.AgentSpec) bool {
			return a.GetName() == agent.GetCleanAgent() && a.GetToolFaults() == nil
		}) {
			return fmt.Errorf("agent %s has tool-faults, and the run has no clean agent %q to hold it against", agent.GetName(), agent.GetCleanAgent())
		}
	}
	return nil
}

func checkRepair(spec *vakrav1.RunSpec) error {
	if spec.GetRepair() == nil {
		return nil
	}
	type task struct {
		capability int32
		domain, id string
	}
	type episode struct {
		task
		agent string
		epoch int32
	}
	hasGold, episodes, seen := map[task]bool{}, map[string]int{}, map[episode]bool{}
	for _, shard := range spec.GetShards() {
		for _, ref := range shard.GetTasks() {
			hasGold[task{ref.GetCapability(), shard.GetDomain(), ref.GetId()}] = ref.GetHasGold()
		}
	}
	for _, repaired := range spec.GetRepair().GetEpisodes() {
		key := repaired.GetKey()
		e := episode{task{key.GetCapability(), key.GetDomain(), key.GetTask()}, key.GetAgent(), key.GetEpoch()}
		switch given := repaired.GetGivenSteps(); {
		case !hasGold[e.task] || e.epoch < 1 || e.epoch > spec.GetEpochs():
			return fmt.Errorf("the repair has task %s of %s in epoch %d, which the run does not have with gold", e.id, e.domain, e.epoch)
		case seen[e]:
			return fmt.Errorf("the repair has task %s of %s twice for %s", e.id, e.domain, e.agent)
		case given < 1 || given > repaired.GetGoldSteps():
			return fmt.Errorf("the repair gives %d of the %d steps of task %s; want at least one, and no more than gold has", given, repaired.GetGoldSteps(), e.id)
		}
		seen[e] = true
		episodes[e.agent]++
	}
	for _, agent := range spec.GetAgents() {
		switch name := agent.GetName(); {
		case episodes[name] == 0:
			return fmt.Errorf("the repair has no episode of agent %s", name)
		case agent.GetPredictions() != nil || agent.GetToolFaults() != nil:
			return fmt.Errorf("agent %s plays predictions or has tool-faults, so it cannot be repaired", name)
		}
	}
	if len(episodes) > len(spec.GetAgents()) {
		return errors.New("the repair has episodes of an agent that the run does not")
	}
	return nil
}

// repairChanges lets a repair change in nothing, since its episodes are the run's.
func repairChanges(was, is *vakrav1.Repair) []string {
	describe := func(repair *vakrav1.Repair) string {
		if repair == nil {
			return "unset"
		}
		return "of run " + repair.GetRun()
	}
	switch {
	case describe(was) != describe(is):
		return []string{fmt.Sprintf("repair was %s and is now %s", describe(was), describe(is))}
	case !slices.EqualFunc(was.GetEpisodes(), is.GetEpisodes(), func(a, b *vakrav1.RepairedEpisode) bool { return proto.Equal(a, b) }):
		return []string{fmt.Sprintf("repair has other episodes (%d, and had %d): others are selected, or run %s has changed",
			len(is.GetEpisodes()), len(was.GetEpisodes()), is.GetRun())}
	}
	return nil
}
