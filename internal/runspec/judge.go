package runspec

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Judge names a judge after all of its settings, since verdicts are kept under the name.
// A nil sampling is the default. The rules are those of this build.
func Judge(model string, votes int, sampling *vakrav1.Sampling) *vakrav1.JudgeSpec {
	if score.IsRules(model) {
		return &vakrav1.JudgeSpec{Name: score.CurrentRules()}
	}
	judge := &vakrav1.JudgeSpec{Name: model}
	var traits []string
	if votes > 1 {
		judge.Votes, traits = int32(votes), append(traits, fmt.Sprintf("best of %d", votes))
	}
	if sampling != nil && !proto.Equal(sampling, DefaultSampling()) {
		judge.Sampling, traits = sampling, append(traits, samplingTraits(sampling)...)
	}
	if len(traits) > 0 {
		judge.Model, judge.Name = model, fmt.Sprintf("%s (%s)", model, strings.Join(traits, ", "))
	}
	return judge
}

func samplingTraits(sampling *vakrav1.Sampling) (traits []string) {
	for _, s := range Settings(sampling) {
		switch name := s.Name(); {
		case name == "temperature" && !s.IsSet() && !sampling.GetDefaultTemperature():
			traits = append(traits, "no temperature")
		case !s.IsSet(), name == "default_temperature", name == "temperature" && sampling.GetTemperature() == 0:
		case name == "extra_body":
			traits = append(traits, fmt.Sprintf("%s %.4x", name, sha256.Sum256([]byte(sampling.GetExtraBody()))))
		default:
			traits = append(traits, fmt.Sprint(name, " ", s.Value()))
		}
	}
	return traits
}

// JudgeModel returns the model behind a judge, or "rules".
func JudgeModel(judge *vakrav1.JudgeSpec) string {
	name, _ := score.SplitJudge(judge.GetName())
	return cmp.Or(judge.GetModel(), name)
}

// WithCurrentRules returns a copy of a stored run's spec. If earlier rules judged the run,
// it has this build's in their place, since no gateway of this release has the others.
func WithCurrentRules(stored *vakrav1.RunSpec) *vakrav1.RunSpec {
	spec := proto.CloneOf(stored)
	if score.Outdated(spec.GetJudge().GetName()) {
		spec.Judge.Name = score.CurrentRules()
	}
	return spec
}

// Rejudging has the warnings for a run whose judge changes. old is nil for a new run.
func Rejudging(old, spec *vakrav1.RunSpec) (warnings []string) {
	was, is := old.GetJudge().GetName(), spec.GetJudge().GetName()
	if old == nil || was == is || !HasGold(spec) {
		return nil
	}
	_, from := score.SplitJudge(was)
	if _, to := score.SplitJudge(is); from > 0 && to > 0 {
		warnings = append(warnings, fmt.Sprintf("version %d of the rules judged this run; version %d now judges all of it again, and no episode is played again for that", from, to))
	}
	if spec.GetRepair() != nil {
		warnings = append(warnings, "this repair's failures were found by its earlier judge, so an episode may now pass that the repair did not help")
	}
	return warnings
}

func sameJudge(was, is *vakrav1.JudgeSpec) bool {
	was, is = proto.CloneOf(was), proto.CloneOf(is)
	was.Sampling = cmp.Or(was.GetSampling(), DefaultSampling())
	is.Sampling = respelled(was.GetSampling(), cmp.Or(is.GetSampling(), DefaultSampling()))
	return proto.Equal(was, is)
}
