package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/embedded"
	"github.com/vakra-cluster/vakra/internal/rpc"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// livePatience is for the coordinator inside another command, which never comes back.
var livePatience = patience{time.Second, time.Second}

// Runs carries out the commands of "vakra runs". Each takes a run as it was typed:
// its name on the cluster, or its output folder.
type Runs struct {
	Connection
	// Results gets what was asked for, and Messages all else.
	Results, Messages io.Writer
}

// visit is one command's time with one run.
type visit struct {
	*client
	target
	// idle is set for an embedded run that no command is playing. Its cluster was
	// started only to read it.
	idle *folder
	// command spells another command for the same run.
	command func(verb string) string
}

// visit calls use with the way to a run, wherever it is.
func (r Runs) visit(ctx context.Context, typed string, use func(context.Context, *visit) error) error {
	t, err := findTarget(ctx, typed, r.Cluster)
	if err != nil {
		return err
	}
	display := console.New(r.Messages)
	defer display.Close()
	v := &visit{target: t, command: func(verb string) string { return command(verb, t.name, r.Cluster) }}
	dial := func(address string, access rpc.Access, patience patience) (err error) {
		if v.client, err = connect(address, access, patience, display); err != nil {
			return err
		}
		defer v.close()
		return v.explain(ctx, t, use(ctx, v))
	}
	if !t.embedded {
		return interrupted(ctx, dial(r.Cluster, r.Access, r.patience()))
	}

	v.command = func(verb string) string { return command(verb, asPath(t.out), "") }
	f, err := newFolder(ctx, t.out, identity{folderFormat, t.name, true})
	if err != nil {
		return err
	}
	defer f.close()
	if err = f.occupy(ctx, display); errors.Is(err, errBusy) && f.announced() != "" {
		if err = dial(f.announced(), rpc.Access{}, livePatience); errors.Is(err, errNoAnswer) {
			err = f.occupy(ctx, display) // that command has ended meanwhile
		} else {
			return interrupted(ctx, err)
		}
	}
	if err != nil {
		return interrupted(ctx, err)
	}
	return interrupted(ctx, f.embed(embedded.Config{}, display, func(life context.Context, c *client, _ embedded.Addresses) error {
		life, stop := context.WithCancel(life)
		defer stop()
		defer context.AfterFunc(ctx, stop)()
		v.client, v.idle = c, f
		return v.explain(life, t, use(life, v))
	}))
}

// interrupted replaces the error of a call that the user cut short.
func interrupted(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil && !errors.Is(err, ErrInterrupted) {
		return ErrInterrupted
	}
	return err
}

// List prints the cluster's runs, or with no cluster those in folders under runs/.
func (r Runs) List(ctx context.Context, asJSON bool) error {
	runs, err := r.listing(ctx)
	switch {
	case err != nil:
		return interrupted(ctx, err)
	case asJSON:
		return console.WriteListJSON(r.Results, runs)
	case len(runs) > 0:
		return console.WriteList(r.Results, runs)
	case r.Cluster == "":
		fmt.Fprintf(r.Messages, "There is no embedded run under %s/. For a cluster's runs, give --cluster or set %s.\n", defaultParent, ClusterVariable)
	default:
		fmt.Fprintln(r.Messages, "The cluster has no runs. Start one with vakra run.")
	}
	return nil
}

func (r Runs) listing(ctx context.Context) ([]*vakrav1.RunListing, error) {
	if r.Cluster == "" {
		return listFolders(ctx, defaultParent), nil
	}
	display := console.New(r.Messages)
	defer display.Close()
	c, err := r.connect(display)
	if err != nil {
		return nil, err
	}
	defer c.close()
	return c.list(ctx)
}

// Status prints where a run stands.
func (r Runs) Status(ctx context.Context, typed string, asJSON bool) error {
	return r.visit(ctx, typed, func(ctx context.Context, v *visit) error {
		run, err := v.get(ctx, v.name)
		switch v.display.Close(); {
		case err != nil:
			return err
		case asJSON:
			return console.WriteStatusJSON(r.Results, run.GetSpec(), run.GetStatus())
		}
		return console.WriteStatus(r.Results, run.GetSpec(), run.GetStatus())
	})
}

// Watch shows a run's progress until it ends, and fails unless it is complete. When
// ctx ends, the run goes on.
func (r Runs) Watch(ctx context.Context, typed string) error {
	return r.visit(ctx, typed, func(ctx context.Context, v *visit) error {
		run, err := v.get(ctx, v.name)
		if err != nil {
			return err
		}
		last := run.GetStatus()
		if !hasEnded(last) && v.idle != nil {
			return v.errIdle()
		}
		if !hasEnded(last) {
			v.display.SetBudget(run.GetSpec().GetBudgetNanos())
			last, err = v.follow(ctx, v.name, v.command("resume"))
		}
		if v.display.Close(); err != nil && ctx.Err() != nil {
			return fmt.Errorf("%w watching; run %s is left as it is\nTo come back: %s", ErrInterrupted, v.name, v.command("watch"))
		} else if err != nil {
			return err
		}
		if err := console.WriteStatus(r.Results, run.GetSpec(), last); err != nil {
			return err
		}
		retry := v.command("retry")
		if v.embedded {
			retry = "repeat its vakra run command"
		} else {
			fmt.Fprintln(r.Messages, "\nTo get its results:", v.command("export"))
		}
		switch figures := console.Sum(last); {
		case figures.Open+figures.Holes == 0:
			return nil
		case last.GetState() == vakrav1.RunState_RUN_STATE_CANCELLED:
			return fmt.Errorf("run %s was cancelled; to play what is left: %s", v.name, retry)
		case run.GetSpec().GetBudgetNanos() > 0 && figures.SpentNanos >= run.GetSpec().GetBudgetNanos():
			return fmt.Errorf("%w; to go on, repeat its vakra run command with a higher --budget", ErrBudget)
		}
		return fmt.Errorf("%w; to retry only those: %s", ErrHoles, retry)
	})
}

func hasEnded(s *vakrav1.RunStatus) bool {
	return s.GetState() == vakrav1.RunState_RUN_STATE_FINISHED || s.GetState() == vakrav1.RunState_RUN_STATE_CANCELLED
}

func (v *visit) errIdle() error {
	return fmt.Errorf("no command is playing the run in %s; to go on with it, repeat its vakra run command with --out %[1]s", v.out)
}
