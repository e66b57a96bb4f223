package runspec

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Judge names a judge after all of its settings, since verdicts are kept under the name.
// A nil sampling is the default.
func Judge(model string, votes int, sampling *vakrav1.Sampling) *vakrav1.JudgeSpec {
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
func JudgeModel(judge *vakrav1.JudgeSpec) string { return cmp.Or(judge.GetModel(), judge.GetName()) }

func sameJudge(was, is *vakrav1.JudgeSpec) bool {
	was, is = proto.CloneOf(was), proto.CloneOf(is)
	was.Sampling = cmp.Or(was.GetSampling(), DefaultSampling())
	is.Sampling = respelled(was.GetSampling(), cmp.Or(is.GetSampling(), DefaultSampling()))
	return proto.Equal(was, is)
}
