package sweep

import (
	"context"
	"fmt"
	"io"

	"github.com/vakra-cluster/vakra/internal/config"
	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/runspec"
)

// Rejudge has the run that o.Out stands for (see [runclient.Runs]) judged where it has no
// verdict from the judge asked for, which is by default its own. It plays nothing and
// reads no suite: a result holds all that a judge needs. It reports as [Run] does.
func Rejudge(ctx context.Context, o *config.Options, out, messages io.Writer) error {
	s := &sweep{display: console.New(messages), messages: messages, options: o}
	return s.conclude(ctx, s.rejudge(ctx), out)
}

func (s *sweep) rejudge(ctx context.Context) error {
	o := s.options
	t, err := runclient.FindTarget(ctx, o.Out, o.Cluster)
	if err != nil {
		return err
	}
	if o.Out, o.Name, o.Embedded.Executors = t.Out, t.Name, 0; t.Embedded {
		o.Cluster = ""
	}
	return s.inFolder(ctx, "", func(string) error {
		return s.onCluster(ctx, o.Embedded, func(ctx context.Context, c *runclient.Client) error {
			run, err := c.Find(ctx, t)
			if err != nil {
				return err
			} else if !runspec.HasGold(run.GetSpec()) {
				return fmt.Errorf("run %s has no task with gold, so there is nothing to judge", t.Name)
			}
			s.spec, err = o.Rejudged(run.GetSpec())
			return err
		})
	})
}
