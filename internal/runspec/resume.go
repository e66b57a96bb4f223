package runspec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Resume returns the spec of a run that is submitted again. The run may gain agents,
// epochs and, if it is a sample, tasks, and change its judge, concurrency, budget and tags:
// none of those alters an episode. Any other change is refused by name, since it would mix
// results that cannot be compared.
//
// An agent that is left out stays in the run if allPlayed says it has nothing
// left to play. Otherwise it would be paid for without having been asked for.
func Resume(old, asked *vakrav1.RunSpec, allPlayed map[string]bool) (*vakrav1.RunSpec, error) {
	changes := append(repairChanges(old.GetRepair(), asked.GetRepair()), taskChanges(old, asked)...)
	if asked.GetSeed() != old.GetSeed() {
		changes = append(changes, fmt.Sprintf("seed was %d and is now %d", old.GetSeed(), asked.GetSeed()))
	}
	if was, is := old.GetEmbedder(), asked.GetEmbedder(); was != is {
		changes = append(changes, fmt.Sprintf("embedder was %s and is now %s", cmp.Or(was, "unset"), cmp.Or(is, "unset")))
	}
	if asked.GetEpochs() < old.GetEpochs() {
		changes = append(changes, fmt.Sprintf("epochs was %d and is now %d, but can only grow", old.GetEpochs(), asked.GetEpochs()))
	}
	if was, is := old.GetJudge(), asked.GetJudge(); was.GetName() == is.GetName() && !score.IsRules(is.GetName()) && !sameJudge(was, is) {
		changes = append(changes, "the judge's prompts or settings have changed")
	}
	added := slices.Clone(asked.GetAgents())
	for _, was := range old.GetAgents() {
		i := slices.IndexFunc(added, func(a *vakrav1.AgentSpec) bool { return a.GetName() == was.GetName() })
		if i >= 0 {
			for _, change := range agentChanges(was, added[i]) {
				changes = append(changes, "agent "+was.GetName()+": "+change)
			}
			added = slices.Delete(added, i, i+1)
		} else if !allPlayed[was.GetName()] || Grows(old, asked) {
			change := "agent " + was.GetName() + " has episodes left to play and is not given"
			if faults := was.GetToolFaults(); faults != nil {
				change += "; it has tool-faults " + DescribeToolFaults(faults)
			}
			changes = append(changes, change)
		}
	}
	if was, is := len(old.GetExcluded()), len(asked.GetExcluded()); len(changes) > 0 && was != is {
		changes = append(changes, fmt.Sprintf("the number of excluded tasks was %d and is now %d", was, is))
	}
	if len(changes) > 0 {
		return nil, fmt.Errorf("run %s exists with other settings:\n  %s\nRepeat its settings to resume it, or start a new run with another --out (and --name, if you gave one)",
			old.GetName(), strings.Join(changes, "\n  "))
	}
	spec := proto.CloneOf(asked)
	spec.Created = old.GetCreated()
	spec.Now, spec.Id, spec.Agents = old.GetNow(), old.GetId(), slices.Concat(old.GetAgents(), added)
	spec.Tags = resumedTags(old, asked)
	return spec, CheckTags(spec)
}

// Grows reports whether the agents of old would have more episodes than they had.
func Grows(old, asked *vakrav1.RunSpec) bool {
	was, _ := Tasks(old)
	is, _ := Tasks(asked)
	return is > was || asked.GetEpochs() > old.GetEpochs()
}

func taskChanges(old, asked *vakrav1.RunSpec) []string {
	had, of := Tasks(old)
	has, selected := Tasks(asked)
	switch was, is := old.GetSample(), asked.GetSample(); {
	case old.GetFailedIn() != asked.GetFailedIn():
		return []string{fmt.Sprintf("failed-in was %s and is now %s", cmp.Or(old.GetFailedIn(), "unset"), cmp.Or(asked.GetFailedIn(), "unset"))}
	case was == nil && is != nil:
		return []string{fmt.Sprintf("sample was unset, for all %d tasks, and is now %d, but can only grow", had, has)}
	case was != nil && of != selected:
		return []string{fmt.Sprintf("the sample was drawn from %d tasks, and now %d are selected (--domain, %s)", of, selected, selecting)}
	case is != nil && was.GetSeed() != is.GetSeed():
		return []string{fmt.Sprintf("sample-seed was %d and is now %d", was.GetSeed(), is.GetSeed())}
	case is != nil && has < had:
		return []string{fmt.Sprintf("sample was %d and is now %d, but can only grow", had, has)}
	case was != nil: // in any but a sample, more tasks are likely a forgotten flag, which would be paid for
		return shardChanges(old.GetShards(), within(old.GetShards(), asked.GetShards()))
	}
	return shardChanges(old.GetShards(), asked.GetShards())
}

// within returns old's shards as they are in asked, without the tasks that they have gained.
func within(old, asked []*vakrav1.Shard) (kept []*vakrav1.Shard) {
	for _, was := range old {
		had, shard := map[taskKey]bool{}, &vakrav1.Shard{Domain: was.GetDomain()}
		for _, task := range was.GetTasks() {
			had[taskKey{task.GetCapability(), task.GetId()}] = true
		}
		if i := slices.IndexFunc(asked, func(s *vakrav1.Shard) bool { return s.GetDomain() == was.GetDomain() }); i >= 0 {
			shard.Digest, shard.Tasks = asked[i].GetDigest(), slices.DeleteFunc(slices.Clone(asked[i].GetTasks()), func(task *vakrav1.TaskRef) bool {
				return !had[taskKey{task.GetCapability(), task.GetId()}]
			})
		}
		kept = append(kept, shard)
	}
	return kept
}

const selecting = "--split, --capability, --task, --limit, --exclude-domain, --exclude-run, --exclude"

// Created is when a run was first submitted. That is also its SQL's now, but for a repair.
func Created(spec *vakrav1.RunSpec) *timestamppb.Timestamp {
	return cmp.Or(spec.GetCreated(), spec.GetNow())
}

func shardChanges(old, asked []*vakrav1.Shard) []string {
	describe := func(shards []*vakrav1.Shard) (names string) {
		for _, shard := range shards {
			names += "," + shard.GetDomain()
		}
		return strings.TrimPrefix(names, ",")
	}
	if !slices.EqualFunc(old, asked, func(a, b *vakrav1.Shard) bool { return a.GetDomain() == b.GetDomain() }) {
		return []string{fmt.Sprintf("the domains were %s and are now %s", describe(old), describe(asked))}
	}
	var reselected, edited []*vakrav1.Shard
	for i, was := range old {
		if !slices.EqualFunc(was.GetTasks(), asked[i].GetTasks(), func(a, b *vakrav1.TaskRef) bool { return proto.Equal(a, b) }) {
			reselected = append(reselected, was)
		} else if was.GetDigest() != asked[i].GetDigest() {
			edited = append(edited, was)
		}
	}
	var changes []string
	if len(reselected) > 0 {
		changes = append(changes, "other tasks are selected ("+selecting+") in "+describe(reselected))
	}
	if len(edited) > 0 {
		changes = append(changes, "the suite's databases, tools or tasks have changed in "+describe(edited))
	}
	return changes
}

// agentChanges names the settings that differ, spelled as their flags are.
func agentChanges(was, is *vakrav1.AgentSpec) (changes []string) {
	if Kind(was) != Kind(is) {
		return []string{fmt.Sprintf("its kind was %s and is now %s", Kind(was), Kind(is))}
	}
	is = proto.CloneOf(is)
	if react := is.GetReact(); react != nil {
		react.Sampling = respelled(was.GetReact().GetSampling(), react.GetSampling())
	}
	if remote := is.GetRemote(); remote != nil && was.GetRemote().TopKTools == nil { // it was stored with no shortlist, and keeps none
		remote.TopKTools, remote.ToolEmbedder = nil, ""
	}
	if remote := is.GetRemote(); remote != nil && remote.GetCommandDigest() == was.GetRemote().GetCommandDigest() {
		remote.Command = was.GetRemote().GetCommand() // what is hidden in it depends on the machine
	}
	for _, before := range Settings(was) {
		if after, ok := Find(is, before.Name()); ok && before.String() != after.String() {
			changes = append(changes, fmt.Sprintf("%s was %.80s and is now %.80s", strings.ReplaceAll(before.Name(), "_", "-"), before, after))
		}
	}
	if !proto.Equal(was.GetToolFaults(), is.GetToolFaults()) {
		changes = append(changes, fmt.Sprintf("tool-faults was %s and is now %s", DescribeToolFaults(was.GetToolFaults()), DescribeToolFaults(is.GetToolFaults())))
	}
	if len(changes) == 0 && !proto.Equal(was, is) {
		changes = append(changes, "its "+Kind(was)+" changed") // such as a submission's files
	}
	return changes
}

// respelled returns is as it would be written if it asked a model for the same as was. A
// temperature of 0 is the same given or not, and the default the same as none where it was refused.
func respelled(was, is *vakrav1.Sampling) *vakrav1.Sampling {
	if was == nil || is == nil {
		return is
	}
	same := proto.CloneOf(is)
	if refused := was.GetDefaultTemperature() && was.Temperature == nil; refused && is.GetDefaultTemperature() {
		same.Temperature = nil
	}
	same.DefaultTemperature = was.GetDefaultTemperature()
	return same
}
