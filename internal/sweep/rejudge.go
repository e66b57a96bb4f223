package sweep

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/embedded"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// RejudgeDefaults returns the options of "vakra runs rejudge" with no flags.
func RejudgeDefaults() Options {
	o := Defaults()
	o.config.rejudging = true
	return o
}

// Rejudge has the run that o.Out stands for (see [Runs]) judged where it has no verdict
// from the judge asked for, which is by default its own. It plays nothing and
// reads no suite: a result holds all that a judge needs. It reports as [Run] does.
func Rejudge(ctx context.Context, o Options, results, messages io.Writer) error {
	s := &sweep{display: console.New(messages), messages: messages, options: &o}
	return s.conclude(ctx, s.rejudge(ctx), results)
}

func (s *sweep) rejudge(ctx context.Context) (err error) {
	o := s.options
	t, err := findTarget(ctx, o.Out, o.Cluster)
	if err != nil {
		return err
	}
	if o.Out, o.Name = t.out, t.name; t.embedded {
		o.Cluster = ""
	}
	if s.folder, err = openFolder(ctx, o, s.display); err != nil {
		return err
	}
	defer func() {
		if !s.started {
			s.folder.discard()
		}
		s.folder.close()
	}()
	return s.onCluster(ctx, embedded.Config{}, func(ctx context.Context, c *client) error {
		run, err := c.find(ctx, t)
		if err != nil {
			return err
		}
		s.spec, err = o.rejudged(run.GetSpec())
		return err
	})
}

// rejudged returns a run's spec with the judge and the budget asked for.
func (o *Options) rejudged(old *vakrav1.RunSpec) (*vakrav1.RunSpec, error) {
	if !runspec.HasGold(old) {
		return nil, fmt.Errorf("run %s has no task with gold, so there is nothing to judge", old.GetName())
	}
	spec, was := proto.CloneOf(old), old.GetJudge()
	switch {
	case o.Judge != "":
		spec.Judge = o.judge()
	case o.JudgeVotes > 1 && was.GetName() == score.RulesName:
		return nil, errRulesVote
	case o.config.given("judge-votes"):
		spec.Judge = newJudge(judgeModel(was), o.JudgeVotes, was.GetSampling())
	}
	spec.Judge.CorrectnessPrompt, spec.Judge.GroundednessPrompt = was.GetCorrectnessPrompt(), was.GetGroundednessPrompt()
	spec.JudgeOnly, spec.BudgetNanos = true, cmp.Or(o.BudgetNanos, old.GetBudgetNanos())
	return spec, nil
}
