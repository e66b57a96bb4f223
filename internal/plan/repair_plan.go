package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score/policy"
	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Why a failed episode is left out. Each completes "episodes where".
const (
	noGoldSteps   = "gold makes no call"
	goldFails     = "a step to be given does not replay"
	goldForbidden = "a step to be given breaks the task's policy"
)

// timesPlayed returns how often an agent plays a chosen task.
func timesPlayed(spec *vakrav1.RunSpec) func(agent string, task results.Task) int64 {
	if spec.GetRepair() == nil {
		return func(string, results.Task) int64 { return int64(spec.GetEpochs()) }
	}
	type pair struct {
		agent string
		task  results.Task
	}
	counts := map[pair]int64{}
	for _, e := range spec.GetRepair().GetEpisodes() {
		counts[pair{e.GetKey().GetAgent(), taskOf(e.GetKey())}]++
	}
	return func(agent string, task results.Task) int64 { return counts[pair{agent, task}] }
}

func taskOf(key *vakrav1.EpisodeKey) results.Task {
	return results.Task{Capability: int(key.GetCapability()), Domain: key.GetDomain(), ID: key.GetTask()}
}

// choose makes spec a repair of its agents' failures within a selection, in which Limit
// counts failed tasks. An agent with none is left out.
func (r *Failed) choose(spec *vakrav1.RunSpec, src suite.Source, s Selection, warn func(string)) (domains []*domain, err error) {
	repair := &vakrav1.Repair{Run: r.summary.Manifest.Run, LeftOut: map[string]int32{}}
	failed, err := r.selected(spec, src, s)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(failed)) {
		// A domain's digest covers the capabilities that were read, so all are read again.
		read, _, err := Selection{Domains: []string{name}, Capabilities: r.summary.CapabilitiesIn(name)}.choose(src, warn)
		if err != nil {
			return nil, fmt.Errorf("%w; %s", err, r.sameSuite())
		}
		d, taken := read[0], map[int]int{}
		d.chosen = nil
		for _, task := range d.tasks {
			key, before := results.Task{Capability: task.Capability, Domain: name, ID: task.ID}, len(repair.Episodes)
			switch {
			case s.Limit > 0 && taken[task.Capability] == s.Limit, len(failed[name][key]) == 0:
			case s.excludes(key, &task):
				spec.Excluded = append(spec.Excluded, leftOut(key, ""))
			default:
				addFailures(repair, failed[name][key], &task, &d.tools)
			}
			if delete(failed[name], key); len(repair.Episodes) > before {
				d.chosen = append(d.chosen, task)
				taken[task.Capability]++
			}
		}
		if len(failed[name]) > 0 {
			return nil, r.errOtherSuite([]string{name})
		}
		if len(d.chosen) > 0 {
			domains = append(domains, d)
		}
	}
	spec.Agents = slices.DeleteFunc(spec.Agents, func(a *vakrav1.AgentSpec) bool {
		return !slices.ContainsFunc(repair.Episodes, func(e *vakrav1.RepairedEpisode) bool { return e.GetKey().GetAgent() == a.GetName() })
	})
	if len(spec.Agents) == 0 {
		return nil, r.errNothing(repair.GetLeftOut())
	}
	if spec.Repair = repair; r.summary.Manifest.Settings.Now != nil {
		spec.Now = timestamppb.New(*r.summary.Manifest.Settings.Now)
	}
	return domains, nil
}

// selected returns the failures within a selection, by domain and task.
func (r *Failed) selected(spec *vakrav1.RunSpec, src suite.Source, s Selection) (map[string]map[results.Task][]failure, error) {
	domains, err := s.domains(src)
	if err != nil {
		return nil, err
	}
	narrowed := len(s.Domains)+len(s.ExcludeDomains) > 0
	failed, met := map[string]map[results.Task][]failure{}, map[string]bool{}
	for _, f := range r.failures {
		task := taskOf(f.GetKey())
		if !slices.Contains(s.capabilities(), task.Capability) || narrowed && !slices.Contains(domains, task.Domain) ||
			!s.names(task) || runspec.Agent(spec, f.GetKey().GetAgent()) == nil {
			continue
		}
		for _, name := range suite.TaskNames(task.Capability, task.Domain, task.ID) {
			met[name] = true
		}
		if failed[task.Domain] == nil {
			failed[task.Domain] = map[results.Task][]failure{}
		}
		failed[task.Domain][task] = append(failed[task.Domain][task], f)
	}
	for _, id := range s.Tasks {
		if !met[id] {
			return nil, fmt.Errorf("%s has no selected episode that failed on a task %q; its episodes.jsonl shows those that did, with strict 0", r.shown, id)
		}
	}
	return failed, nil
}

// addFailures takes those of a task's failures that gold's steps could help.
func addFailures(repair *vakrav1.Repair, failures []failure, task *suite.Task, tools *suite.Toolset) {
	for _, f := range failures {
		var calls []*vakrav1.Call
		for _, step := range f.given {
			searches := slices.ContainsFunc(tools.Retrievers, func(r suite.Retriever) bool { return r.Name == step.Name })
			calls = append(calls, &vakrav1.Call{Name: step.Name, Retriever: searches})
		}
		switch violation, _ := policy.Check(task.Rule, calls); {
		case len(calls) == 0:
			repair.LeftOut[noGoldSteps]++
		case slices.ContainsFunc(f.given, func(step results.Call) bool { return !step.OK }):
			repair.LeftOut[goldFails]++
		case violation != "":
			repair.LeftOut[goldForbidden]++
		default:
			repair.Episodes = append(repair.Episodes, f.RepairedEpisode)
		}
	}
}

// checkSuite refuses domains that are not the repaired run's, whose steps would be those
// of other tasks.
func (r *Failed) checkSuite(spec *vakrav1.RunSpec) error {
	manifest := r.summary.Manifest
	var changed []string
	for _, shard := range spec.GetShards() {
		if shard.GetDigest() != manifest.Suite.Domains[shard.GetDomain()] {
			changed = append(changed, shard.GetDomain())
		}
	}
	if len(changed) > 0 {
		return r.errOtherSuite(changed)
	}
	return nil
}

func (r *Failed) errOtherSuite(domains []string) error {
	return fmt.Errorf("the suite is not the one that %s ran on: the digest of its databases, tools and tasks differs in %s; %s",
		r.shown, strings.Join(domains, ", "), r.sameSuite())
}

func (r *Failed) sameSuite() string {
	return fmt.Sprintf("give the suite %q as it was, with --suite and --data, or run the agents again and repair that run", r.summary.Manifest.Suite.Name)
}

func (r *Failed) errNothing(leftOut map[string]int32) error {
	why := "no selected episode was scored and failed"
	if len(leftOut) > 0 {
		why = "in every selected episode that failed, " + strings.Join(slices.Sorted(maps.Keys(leftOut)), ", or ")
	}
	return fmt.Errorf("%s has nothing to repair: %s", r.shown, why)
}
