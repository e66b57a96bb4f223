// Package sweep is the user's side of a run: it reads the suite, pushes it,
// submits the run, shows its progress and writes the output folder. [Runs] does
// the same for runs that were submitted earlier.
//
// It does all of that over gRPC, in the same way whether the cluster is embedded
// or outside.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/embedded"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// drainTime is how long an interrupted run waits for episodes in flight.
	drainTime = 3 * time.Second
	// windDownTime bounds a call made after an interruption.
	windDownTime = 10 * time.Second
)

// sweep is one command's work on one run.
type sweep struct {
	options *Options
	spec    *vakrav1.RunSpec
	samples []*vakrav1.PromptSample
	folder  *folder
	// origin is nil for a command that reads no suite.
	origin  *origin
	display *console.Display
	// messages is where the display writes.
	messages io.Writer
	summary  *results.Summary
	// state is the run's when it was exported.
	state vakrav1.RunState
	// started is set once the cluster may have the run.
	started bool
}

// Run carries out a sweep whose options have passed [Options.Check]. The
// leaderboard goes to results and all else to messages. When ctx ends, the run is
// paused and what it has done is written. With [Options.Detach] it returns once the
// cluster has the run, whose name is then the only result.
func Run(ctx context.Context, o Options, results, messages io.Writer) error {
	s := &sweep{display: console.New(messages), messages: messages, options: &o}
	if o.Repair != "" {
		if err := o.openRepair(ctx, s.display); err != nil {
			return s.conclude(ctx, secret.Guess(err), results)
		}
	}
	if o.DryRun {
		return s.conclude(ctx, dryRun(ctx, &o, s.display, results), results)
	}
	return s.conclude(ctx, s.run(ctx), results)
}

func (s *sweep) run(ctx context.Context) error {
	o := s.options
	p, err := makePlan(ctx, o, s.display)
	if err != nil {
		return err
	}
	defer p.close()
	if s.folder, err = openFolder(ctx, o, s.display); err != nil {
		return err
	}
	defer func() {
		if !s.started {
			s.folder.discard()
		}
		s.folder.close()
	}()
	s.spec, s.samples, s.origin, p.spec.Name = p.spec, p.samples, new(o.origin()), s.folder.run.Name
	if err := runspec.Check(s.spec); err != nil {
		return err
	}
	cfg := embedded.Config{Executors: o.Executors, Local: &p.sources, MCP: o.MCP}
	if hasRemoteAgent(s.spec) {
		cfg.AgentSecurity, cfg.Insecure = o.AgentSecurity, o.Access.Insecure
		if cfg.AgentListen = cmp.Or(o.AgentListen, "127.0.0.1:0"); o.AgentListen == "" && o.AgentSecurity.Tokens == "" {
			cfg.AgentKey = auth.NewKey()
		}
	}
	return s.onCluster(ctx, cfg, func(ctx context.Context, c *client) error { return c.push(ctx, &p.sources) })
}

// preparation leaves the sweep's spec ready to submit.
type preparation func(context.Context, *client) error

// onCluster drives the run on the outside cluster, or on an embedded one that has
// cfg's executors.
func (s *sweep) onCluster(ctx context.Context, cfg embedded.Config, prepare preparation) error {
	o := s.options
	if o.Cluster != "" {
		c, err := o.connect(s.display)
		if err != nil {
			return err
		}
		defer c.close()
		return s.drive(context.WithoutCancel(ctx), ctx, c, "", prepare)
	}
	cfg.ReplyDir, cfg.CacheDir = filepath.Join(s.folder.state, "replies"), o.CacheDir
	cfg.Endpoints, cfg.Patience = o.endpoints(), o.Patience
	err := s.folder.embed(cfg, s.display, func(life context.Context, c *client, at embedded.Addresses) error {
		if err := s.folder.announce(at.Coordinator); err != nil {
			return err
		}
		return s.drive(life, ctx, c, at.Agents, prepare)
	})
	if s.started {
		s.folder.keepLog()
	}
	if s.summary != nil && s.summary.Complete() {
		_ = os.RemoveAll(cfg.ReplyDir) // no attempt is left to replay them, and they only take space
	}
	return err
}

// drive takes the run from its preparation to its export. life ends if the
// cluster fails, and user when the user asks to stop.
func (s *sweep) drive(life, user context.Context, c *client, agentsAt string, prepare preparation) error {
	ctx, cancel := context.WithCancel(life)
	defer cancel()
	defer context.AfterFunc(user, func() {
		c.hurried.Store(true)
		cancel()
	})()

	if err := prepare(ctx, c); err != nil {
		return err
	}
	name := s.spec.GetName()
	stored, unknown := c.get(ctx, name)
	if unknown != nil && (ctx.Err() != nil || errors.Is(unknown, errNoAnswer)) {
		return unknown
	}
	if err := s.checkFolder(ctx, stored.GetSpec()); err != nil {
		return err
	}
	err := nameContent(func() error { return prepare(ctx, c) }, func() error { return c.submit(ctx, s.spec, s.samples) })
	if s.started = !isRefusal(err); err == nil {
		if s.origin != nil {
			s.folder.writeOrigin(ctx, *s.origin)
		}
		s.display.Start(s.spec, s.destination(), unknown == nil)
		if s.options.Detach {
			return nil
		}
		if s.options.Cluster != "" {
			s.display.Note("The cluster knows it as " + name + ", and goes on with it if this command is lost")
		}
		if agentsAt != "" {
			s.display.Note("Remote agents connect to " + agentsAt)
		}
		_, err = c.follow(ctx, name, s.command("resume"))
	}
	if user.Err() != nil && s.started {
		err = s.windDown(life, c)
	}
	if err != nil {
		return err
	}
	// The progress stays on show as it ended, and a wait for the export goes below it.
	s.display.Close()
	c.display = console.New(s.messages)
	defer c.display.Close()
	s.summary, s.state, err = c.export(life, name, s.folder)
	return err
}

// checkFolder finds the files that are in the export's way before anything is paid for.
// A run that exists keeps its agents, and new ones follow them.
func (s *sweep) checkFolder(ctx context.Context, stored *vakrav1.RunSpec) error {
	if s.folder.objects == nil {
		return nil
	}
	agents := slices.Clone(stored.GetAgents())
	for _, agent := range s.spec.GetAgents() {
		if !slices.ContainsFunc(agents, func(a *vakrav1.AgentSpec) bool { return a.GetName() == agent.GetName() }) {
			agents = append(agents, agent)
		}
	}
	_, err := s.folder.survey(ctx, agents)
	return err
}

// destination is where this command will write the results, if it will.
func (s *sweep) destination() string {
	if s.options.Detach {
		return ""
	}
	return s.folder.shown
}

// windDown pauses the run, and gives the episodes in flight a moment to finish.
func (s *sweep) windDown(life context.Context, c *client) error {
	s.display.Note("stopping; press Ctrl-C again to quit at once")
	ctx, cancel := context.WithTimeout(life, windDownTime)
	defer cancel()
	switch err := c.pause(ctx, s.spec.GetName()); {
	case status.Code(err) == codes.NotFound:
		s.started = false
		return ErrInterrupted
	case err != nil:
		return fmt.Errorf("%w, but the run could not be paused and may go on spending: %w\nTo pause it:  %s\nTo follow it: %s",
			ErrInterrupted, err, s.command("pause"), s.command("watch"))
	case s.options.Detach:
		return fmt.Errorf("%w; the cluster had taken the run, and it is paused\nTo let it go on: %s", ErrInterrupted, s.command("resume"))
	}
	ctx, cancel = context.WithTimeout(life, drainTime)
	defer cancel()
	_, _ = c.watch(ctx, s.spec.GetName(), func(*vakrav1.RunStatus) {}) // what has not finished is played on resume
	return nil
}
