package agentgw

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/agentgw/calls"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// judgeTimeLimit is for one question to a model judge.
const judgeTimeLimit = 5 * time.Minute

// judgeModel returns a judge's model and settings, by default the leaderboard's.
func judgeModel(spec *vakrav1.JudgeSpec) (name string, sampling *vakrav1.Sampling) {
	return cmp.Or(spec.GetModel(), spec.GetName()), cmp.Or(spec.GetSampling(), &vakrav1.Sampling{Temperature: new(0.0), DefaultTemperature: true})
}

// checkRules refuses another version of the rules, under whose name this one's verdicts would be kept.
func checkRules(spec *vakrav1.JudgeSpec) error {
	_, version := score.SplitJudge(spec.GetName())
	if version == score.RulesVersion {
		return nil
	}
	remedy := "upgrade the cluster's roles"
	if version < score.RulesVersion {
		remedy = "with a vakra of the cluster's release, repeat the run's command or give vakra runs rejudge"
	}
	return status.Errorf(codes.FailedPrecondition, "the run asks for version %d of the rules judge, and the gateway has version %d; %s", version, score.RulesVersion, remedy)
}

// panel puts one result's questions to a model judge. Readable replies are kept
// for the run, so that a question is paid for once and agents that answer alike
// are judged alike. An unreadable one is asked afresh.
type panel struct {
	router  *calls.Router
	spec    *vakrav1.JudgeSpec
	account *vakrav1.Account
	episode *vakrav1.EpisodeKey

	usage vakrav1.Usage // of what was paid for
}

func (p *panel) judge() score.Judge {
	if score.IsRules(p.spec.GetName()) {
		return score.Rules()
	}
	return score.Panel(p.spec, p.ask)
}

// ask implements [score.Ask].
func (p *panel) ask(ctx context.Context, prompt string, vote int, readable func(string) bool) (string, error) {
	name, sampling := judgeModel(p.spec)
	if sampling.Seed != nil {
		sampling = proto.CloneOf(sampling)
		*sampling.Seed += int64(vote) // or every vote would be the first again
	}
	call := &vakrav1.CompleteRequest{Model: name, Sampling: sampling, Messages: []*vakrav1.Message{{Role: vakrav1.Role_ROLE_USER, Content: prompt}}}
	digest, err := calls.Digest(p.account.GetRunId(), call)
	if err != nil {
		return "", err
	}
	call.Limit, call.Account, call.Episode = durationpb.New(judgeTimeLimit), p.account, p.episode
	response, err := p.router.Cached(ctx, fmt.Sprintf("judge/%s/%d", digest, vote),
		func() (*vakrav1.CompleteResponse, error) { return p.router.Complete(ctx, call, false) },
		func(m *vakrav1.Message) bool { return readable(verdictText(m)) })
	reply, err := calls.Unpack(name, response, err)
	if fault, ok := errors.AsType[*model.Error](err); ok && fault.Kind == model.ContextOverflow {
		return "", fmt.Errorf("%w: %w", score.ErrTooLong, err)
	} else if err != nil {
		return "", err
	}
	if calls.CountReplay(name, reply.Replayed); !reply.Replayed {
		model.AddUsage(&p.usage, reply.Usage)
	}
	return verdictText(reply.Message), nil
}

// verdictText is empty for a reply that was cut, since its last word is not the judge's.
func verdictText(m *vakrav1.Message) string {
	if m.GetCut() != "" {
		return ""
	}
	return model.WithoutThoughts(m.GetContent())
}
