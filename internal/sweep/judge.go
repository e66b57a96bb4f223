package sweep

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const mostVotes = 15

var errRulesVote = errors.New("--judge-votes needs a model as --judge; the rules always give the same verdict")

func (o *Options) checkJudge() error {
	if o.JudgeVotes < 1 || o.JudgeVotes > mostVotes || o.JudgeVotes%2 == 0 {
		return o.config.blame("judge-votes", fmt.Errorf("--judge-votes is %d; want an odd number from 1 to %d, so that there is always a majority", o.JudgeVotes, mostVotes))
	}
	// Without --judge, a rejudging has the run's own, which is not known yet.
	if o.JudgeVotes > 1 && (o.Judge == score.RulesName || o.Judge == "" && !o.config.rejudging) {
		return o.config.blame("judge-votes", errRulesVote)
	}
	return nil
}

// judge returns the judge asked for, without its prompts.
func (o *Options) judge() *vakrav1.JudgeSpec {
	return newJudge(cmp.Or(o.Judge, score.RulesName), o.JudgeVotes, o.config.judgeSampling)
}

// newJudge names a judge after all of its settings, since verdicts are kept under the name.
func newJudge(model string, votes int, sampling *vakrav1.Sampling) *vakrav1.JudgeSpec {
	judge := &vakrav1.JudgeSpec{Name: model}
	var traits []string
	if votes > 1 {
		judge.Votes, traits = int32(votes), append(traits, fmt.Sprintf("best of %d", votes))
	}
	if sampling != nil && !proto.Equal(sampling, runspec.DefaultSampling()) {
		judge.Sampling, traits = sampling, append(traits, samplingTraits(sampling)...)
	}
	if len(traits) > 0 {
		judge.Model, judge.Name = model, fmt.Sprintf("%s (%s)", model, strings.Join(traits, ", "))
	}
	return judge
}

func samplingTraits(s *vakrav1.Sampling) []string {
	var traits []string
	if s.Temperature == nil && !s.GetDefaultTemperature() {
		traits = append(traits, "no temperature")
	}
	for _, setting := range []struct {
		set   bool
		name  string
		value any
	}{
		{s.GetTemperature() != 0, "temperature", s.GetTemperature()},
		{s.TopP != nil, "top_p", s.GetTopP()},
		{s.MaxTokens != nil, "max_tokens", s.GetMaxTokens()},
		{s.Seed != nil, "seed", s.GetSeed()},
		{s.GetReasoningEffort() != "", "reasoning_effort", s.GetReasoningEffort()},
		{s.ReasoningBudget != nil, "reasoning_budget", s.GetReasoningBudget()},
		{s.GetExtraBody() != "", "extra_body", fmt.Sprintf("%.4x", sha256.Sum256([]byte(s.GetExtraBody())))},
	} {
		if setting.set {
			traits = append(traits, fmt.Sprint(setting.name, " ", setting.value))
		}
	}
	return traits
}

// judgeModel returns the model behind a judge, or "rules".
func judgeModel(judge *vakrav1.JudgeSpec) string { return cmp.Or(judge.GetModel(), judge.GetName()) }
