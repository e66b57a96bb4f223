package runspec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Resume returns the spec of a run that is submitted again. The run may gain
// agents and epochs, and change its judge, concurrency and budget: none of those alters
// an episode. Any other change is refused by name, since it would mix results
// that cannot be compared.
//
// An agent that is left out stays in the run if allPlayed says it has nothing
// left to play. Otherwise it would be paid for without having been asked for.
func Resume(old, asked *vakrav1.RunSpec, allPlayed map[string]bool) (*vakrav1.RunSpec, error) {
	changes := append(repairChanges(old.GetRepair(), asked.GetRepair()), shardChanges(old.GetShards(), asked.GetShards())...)
	if asked.GetSeed() != old.GetSeed() {
		changes = append(changes, fmt.Sprintf("seed was %d and is now %d", old.GetSeed(), asked.GetSeed()))
	}
	if was, is := old.GetEmbedder(), asked.GetEmbedder(); was != is {
		changes = append(changes, fmt.Sprintf("embedder was %s and is now %s", cmp.Or(was, "unset"), cmp.Or(is, "unset")))
	}
	if asked.GetEpochs() < old.GetEpochs() {
		changes = append(changes, fmt.Sprintf("epochs was %d and is now %d, but can only grow", old.GetEpochs(), asked.GetEpochs()))
	}
	if was, is := old.GetJudge(), asked.GetJudge(); was.GetName() == is.GetName() && is.GetName() != score.RulesName && !sameJudge(was, is) {
		changes = append(changes, "the judge's prompts or settings have changed")
	}
	added := slices.Clone(asked.GetAgents())
	for _, was := range old.GetAgents() {
		i := slices.IndexFunc(added, func(a *vakrav1.AgentSpec) bool { return a.GetName() == was.GetName() })
		if i >= 0 {
			is := proto.CloneOf(added[i])
			if react := is.GetReact(); react != nil {
				react.Sampling = Comparable(was.GetReact().GetSampling(), react.GetSampling())
			}
			for _, change := range fieldChanges(was.ProtoReflect(), is.ProtoReflect()) {
				changes = append(changes, "agent "+was.GetName()+": "+change)
			}
			added = slices.Delete(added, i, i+1)
		} else if !allPlayed[was.GetName()] || asked.GetEpochs() > old.GetEpochs() {
			change := "agent " + was.GetName() + " has episodes left to play and is not given"
			if faults := was.GetToolFaults(); faults != nil {
				change += "; it has tool-faults " + DescribeToolFaults(faults)
			}
			changes = append(changes, change)
		}
	}
	if len(changes) > 0 {
		return nil, fmt.Errorf("run %s exists with other settings:\n  %s\nRepeat its settings to resume it, or start a new run with another --out (and --name, if you gave one)",
			old.GetName(), strings.Join(changes, "\n  "))
	}
	spec := proto.CloneOf(asked)
	spec.Now, spec.Id, spec.Agents = old.GetNow(), old.GetId(), slices.Concat(old.GetAgents(), added)
	return spec, nil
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
		changes = append(changes, "other tasks are selected (--split, --capability, --task, --limit) in "+describe(reselected))
	}
	if len(edited) > 0 {
		changes = append(changes, "the suite's databases, tools or tasks have changed in "+describe(edited))
	}
	return changes
}

// fieldChanges names the settings that differ, spelled as their flags are. It
// works on the message's descriptor, so a new setting is covered by being added.
func fieldChanges(was, is protoreflect.Message) []string {
	var changes []string
	fields := was.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if was.Has(field) == is.Has(field) && was.Get(field).Equal(is.Get(field)) {
			continue
		}
		name := strings.ReplaceAll(string(field.Name()), "_", "-")
		before, printable := show(was, field)
		after, _ := show(is, field)
		switch {
		case printable:
			changes = append(changes, fmt.Sprintf("%s was %s and is now %s", name, before, after))
		case field.IsMap() || field.IsList() || was.Has(field) != is.Has(field):
			changes = append(changes, "its "+name+" changed")
		default:
			changes = append(changes, fieldChanges(was.Get(field).Message(), is.Get(field).Message())...)
		}
	}
	return changes
}

func show(m protoreflect.Message, field protoreflect.FieldDescriptor) (string, bool) {
	switch {
	case field.IsMap() || field.IsList():
		return "", false
	case field.Message() != nil:
		if faults, ok := m.Get(field).Message().Interface().(*vakrav1.ToolFaults); ok {
			return DescribeToolFaults(faults), true
		}
		duration, ok := m.Get(field).Message().Interface().(*durationpb.Duration)
		return duration.AsDuration().String(), ok
	case field.HasPresence() && !m.Has(field):
		return "unset", true
	}
	return fmt.Sprintf("%.80s", m.Get(field).String()), true
}
