// Package runspec gives a run's settings their defaults, says which specs are sound,
// and how a run may change when it is submitted again. It does no I/O.
package runspec

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// maxEpisodes keeps a slip in --epochs from exhausting the coordinator's memory.
const maxEpisodes = 20_000_000

// A run's name becomes a folder in the archive and a key in etcd.
var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

// CheckName refuses what cannot be a run's name.
func CheckName(name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%q cannot name a run; use up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit", name)
	}
	return nil
}

// Check refuses a spec that could not be run.
func Check(spec *vakrav1.RunSpec) error {
	if err := CheckName(spec.GetName()); err != nil {
		return err
	}
	tasks, err := checkShards(spec.GetShards())
	if err != nil {
		return err
	}
	switch episodes := float64(tasks) * float64(len(spec.GetAgents())) * float64(spec.GetEpochs()); {
	case tasks == 0:
		return errors.New("the run has no tasks")
	case len(spec.GetAgents()) == 0:
		return errors.New("the run has no agents")
	case spec.GetEpochs() < 1 || spec.GetConcurrency() < 1:
		return errors.New("epochs and concurrency must be 1 or more")
	case spec.GetJudge().GetName() == "" || strings.ContainsRune(spec.GetJudge().GetName(), 0):
		return errors.New("the run names no judge")
	case spec.GetBudgetNanos() < 0:
		return errors.New("the budget is negative")
	case episodes > maxEpisodes:
		return fmt.Errorf("the run has %.0f episodes and the most is %d; use fewer epochs, or split it", episodes, maxEpisodes)
	}
	names := map[string]bool{}
	for _, agent := range spec.GetAgents() {
		switch name := agent.GetName(); {
		case name == "":
			return errors.New("an agent has no name")
		case names[name]:
			return fmt.Errorf("agent %s is given twice; name each once", name)
		case agent.GetRemote() != nil && agent.GetRemote().GetQueue() == "":
			return fmt.Errorf("remote agent %s has no name to claim by", name)
		case agent.GetKind() == nil:
			return fmt.Errorf("agent %s is of a kind that this coordinator does not know; upgrade the cluster", name)
		case agent.GetMaxSteps() < 0:
			return fmt.Errorf("agent %s has a negative max-steps; use 0 for no limit", name)
		}
		names[agent.GetName()] = true
	}
	return cmp.Or(checkFaultedAgents(spec.GetAgents()), checkRepair(spec), checkSample(spec), checkAgainst(spec), CheckTags(spec))
}

// taskKey names a task within its domain.
type taskKey struct {
	capability int32
	id         string
}

func checkShards(shards []*vakrav1.Shard) (tasks int, err error) {
	domains := map[string]bool{}
	for _, shard := range shards {
		if domains[shard.GetDomain()] {
			return 0, fmt.Errorf("domain %s is given twice", shard.GetDomain())
		}
		domains[shard.GetDomain()] = true
		if err := chunk.CheckDigest(shard.GetDigest()); err != nil {
			return 0, fmt.Errorf("domain %s: %w", shard.GetDomain(), err)
		}
		seen := map[taskKey]bool{}
		for _, task := range shard.GetTasks() {
			key := taskKey{task.GetCapability(), task.GetId()}
			if seen[key] {
				return 0, fmt.Errorf("task %s is given twice in %s", task.GetId(), shard.GetDomain())
			}
			seen[key] = true
		}
		tasks += len(seen)
	}
	return tasks, nil
}

// HasGold reports whether any task of the run can be scored.
func HasGold(spec *vakrav1.RunSpec) bool {
	for _, shard := range spec.GetShards() {
		for _, task := range shard.GetTasks() {
			if task.GetHasGold() {
				return true
			}
		}
	}
	return false
}

// Loop returns the settings by which an agent's model is tried before a run, or nil if it has
// no model. A remote agent's sampling is its own affair.
func Loop(agent *vakrav1.AgentSpec) *vakrav1.ReactAgent {
	if r := agent.GetRemote(); r.GetModel() != "" {
		return &vakrav1.ReactAgent{Model: r.GetModel(), Timeout: r.GetTimeout(), TopKTools: r.GetTopKTools(), ToolEmbedder: r.GetToolEmbedder()}
	}
	return agent.GetReact()
}

// Agent returns the run's agent of that name, or nil.
func Agent(spec *vakrav1.RunSpec, name string) *vakrav1.AgentSpec {
	if i := slices.IndexFunc(spec.GetAgents(), func(a *vakrav1.AgentSpec) bool { return a.GetName() == name }); i >= 0 {
		return spec.GetAgents()[i]
	}
	return nil
}
