package runclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/embedded"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/text/plain"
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
	*Client
	Target
	// idle is set for an embedded run that no command is playing. Its cluster was
	// started only to read it.
	idle *outdir.Folder
	// command spells another command for the same run.
	command func(verb string) string
}

// visit calls use with the way to a run, wherever it is.
func (r Runs) visit(ctx context.Context, typed string, use func(context.Context, *visit) error) error {
	t, err := FindTarget(ctx, typed, r.Cluster)
	if err != nil {
		return err
	}
	display := console.New(r.Messages)
	defer display.Close()
	v := &visit{Target: t, command: func(verb string) string { return Command(verb, t.Name, r.Cluster) }}
	reach := func(address string, access rpc.Access, patience patience) (err error) {
		if v.Client, err = dial(address, access, patience, display); err != nil {
			return err
		}
		defer v.Close()
		return v.explain(ctx, t, use(ctx, v))
	}
	if !t.Embedded {
		return interrupted(ctx, reach(r.Cluster, r.Access, r.patience()))
	}

	v.command = func(verb string) string { return Command(verb, AsPath(t.Out), "") }
	f := t.folder
	defer f.Close()
	if err = f.Occupy(ctx, display); errors.Is(err, outdir.ErrBusy) && f.Announced() != "" {
		if err = reach(f.Announced(), rpc.Access{}, livePatience); errors.Is(err, ErrNoAnswer) {
			err = f.Occupy(ctx, display) // that command has ended meanwhile
		} else {
			return interrupted(ctx, err)
		}
	}
	if err != nil {
		return interrupted(ctx, err)
	}
	return interrupted(ctx, Embed(f, embedded.Config{}, display, func(life context.Context, c *Client, _ embedded.Addresses) error {
		life, stop := context.WithCancel(life)
		defer stop()
		defer context.AfterFunc(ctx, stop)()
		v.Client, v.idle = c, f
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

// List prints the cluster's runs, or with no cluster those in folders under runs/, that
// the filter keeps.
func (r Runs) List(ctx context.Context, filter TagFilter, asJSON bool) error {
	runs, err := r.listing(ctx)
	all := len(runs)
	runs = slices.DeleteFunc(runs, func(run *vakrav1.RunListing) bool {
		if len(filter) > 0 && run.GetUnreadable() != "" {
			fmt.Fprintf(r.Messages, "The tags of %s cannot be read: %s\n", plain.Line(run.GetName()), plain.Line(run.GetUnreadable()))
		}
		return !filter.keeps(run.GetTags())
	})
	switch {
	case err != nil:
		return interrupted(ctx, err)
	case asJSON:
		return console.WriteListJSON(r.Results, runs)
	case len(runs) > 0:
		return console.WriteList(r.Results, runs)
	case all > 0:
		fmt.Fprintf(r.Messages, "Of %s, none has those tags.\n", plain.Count(all, "run"))
	case r.Cluster == "":
		fmt.Fprintf(r.Messages, "There is no embedded run under %s/. For a cluster's runs, give --cluster or set %s.\n", outdir.DefaultParent, ClusterVariable)
	default:
		fmt.Fprintln(r.Messages, "The cluster has no runs. Start one with vakra run.")
	}
	return nil
}

func (r Runs) listing(ctx context.Context) (runs []*vakrav1.RunListing, err error) {
	if r.Cluster == "" {
		return listFolders(ctx), nil
	}
	err = r.Use(r.Messages, func(c *Client) error {
		runs, err = c.list(ctx)
		return err
	})
	return runs, err
}

// Status prints where a run stands.
func (r Runs) Status(ctx context.Context, typed string, asJSON bool) error {
	return r.visit(ctx, typed, func(ctx context.Context, v *visit) error {
		run, err := v.Get(ctx, v.Name)
		switch v.Display.Close(); {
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
		run, err := v.Get(ctx, v.Name)
		if err != nil {
			return err
		}
		last := run.GetStatus()
		if !hasEnded(last) && v.idle != nil {
			return v.errIdle()
		}
		if !hasEnded(last) {
			v.Display.SetBudget(run.GetSpec().GetBudgetNanos())
			last, err = v.Follow(ctx, v.Name, v.command("resume"))
		}
		if v.Display.Close(); err != nil && ctx.Err() != nil {
			return fmt.Errorf("%w watching; run %s is left as it is\nTo come back: %s", ErrInterrupted, v.Name, v.command("watch"))
		} else if err != nil {
			return err
		}
		if err := console.WriteStatus(r.Results, run.GetSpec(), last); err != nil {
			return err
		}
		retry := v.command("retry")
		if v.Embedded {
			retry = "repeat its vakra run command"
		} else {
			fmt.Fprintln(r.Messages, "\nTo get its results:", v.command("export"))
		}
		switch figures := console.Sum(last); {
		case figures.Open+figures.Holes == 0:
			return nil
		case last.GetState() == vakrav1.RunState_RUN_STATE_CANCELLED:
			return fmt.Errorf("run %s was cancelled; to play what is left: %s", v.Name, retry)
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
	return fmt.Errorf("no command is playing the run in %s; to go on with it, repeat its vakra run command with --out %[1]s", v.Out)
}
