package runspec

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// DefaultSampling is what a model is sent unless the user says otherwise: the
// leaderboard's temperature of 0, if the model takes it.
func DefaultSampling() *vakrav1.Sampling {
	return &vakrav1.Sampling{Temperature: new(0.0), DefaultTemperature: true}
}

// Comparable returns is as it would be written if it asked a model for the same as was. A
// temperature of 0 is the same given or not, and the default the same as none where it was refused.
func Comparable(was, is *vakrav1.Sampling) *vakrav1.Sampling {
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

func sameJudge(was, is *vakrav1.JudgeSpec) bool {
	was, is = proto.CloneOf(was), proto.CloneOf(is)
	was.Sampling = cmp.Or(was.GetSampling(), DefaultSampling())
	is.Sampling = Comparable(was.GetSampling(), cmp.Or(is.GetSampling(), DefaultSampling()))
	return proto.Equal(was, is)
}
