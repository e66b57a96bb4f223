// Package sweep drives one run: it pushes the plan's content, submits the run, follows it
// and writes the output folder.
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

	"github.com/vakra-cluster/vakra/internal/config"
	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/embedded"
	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/sweep/command"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/tools/mcp"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// drainTime is how long an interrupted run waits for episodes in flight.
const drainTime = 3 * time.Second

// sweep is one command's work on one run.
type sweep struct {
	options *config.Options
	spec    *vakrav1.RunSpec
	samples []*vakrav1.PromptSample
	// folder is nil for a detached run that asks for none.
	folder  *outdir.Folder
	display *console.Display
	// messages is where the display writes.
	messages io.Writer
	// report prints the results in place of the leaderboard, if it is set.
	report  func(*results.Summary, *outdir.Folder) error
	summary *results.Summary
	// scratch marks an output folder that is removed when the command ends.
	scratch bool
	// state is the run's when it was exported.
	state vakrav1.RunState
	// runners start the run's commands.
	runners []*command.Runner
	// started is set once the cluster may have the run.
	started bool
}

// Run carries out a sweep whose options have been read. The
// leaderboard goes to out and all else to messages. When ctx ends, the run is
// paused and what it has done is written. With --detach it returns once the
// cluster has the run, whose name is then the only result.
func Run(ctx context.Context, o *config.Options, out, messages io.Writer) error {
	s := &sweep{display: console.New(messages), messages: messages, options: o}
	return s.conclude(ctx, s.run(ctx, out), out)
}

func (s *sweep) run(ctx context.Context, out io.Writer) (err error) {
	o, warn := s.options, s.display.Warn
	if o.Repair != "" {
		if o.Failed, err = plan.ReadFailed(ctx, o.Repair, warn); err == nil {
			err = o.Adopt(o.Failed.Manifest(), outdir.ReadOrigin(ctx, o.Repair), warn)
		}
		if err != nil {
			return secret.Guess(err)
		}
	}
	if err := s.prepareCommands(ctx); err != nil {
		return err
	}
	src, done, err := o.OpenSuite(ctx, o.Location, s.display)
	if err != nil {
		return err
	}
	if o.DryRun {
		defer done()
		if o.Against.Out != "" {
			warn("the estimate is for every task, and --against plays only as many as it needs")
		}
		return plan.Estimate(ctx, o.Request, src, warn, out)
	}
	p, err := plan.Make(ctx, o.Request, src, s.display)
	if done(); err != nil {
		return err
	}
	defer p.Close()
	s.spec, s.samples = p.Spec, p.Samples
	if o.Against.Out != "" {
		if err := o.Against.Prepare(ctx, s.spec, warn); err != nil {
			return fmt.Errorf("--against: %w", err)
		}
	}
	return s.inFolder(ctx, ", or choose another --out", func(name string) error {
		s.spec.Name = name
		if err := runspec.Check(s.spec); err != nil {
			return err
		}
		return s.onCluster(ctx, s.embeddedFor(p), func(ctx context.Context, c *runclient.Client) error { return c.Push(ctx, &p.Sources) })
	})
}

// inFolder holds the output folder while use works on the run of that name.
func (s *sweep) inFolder(ctx context.Context, remedy string, use func(name string) error) (err error) {
	o := s.options
	request := outdir.Request{Out: o.Out, Name: o.Name, Cluster: o.ClusterSource(), Remedy: remedy}
	if o.Detach && o.Out == "" {
		return use(request.Identity().Name)
	}
	if s.folder, err = outdir.Open(ctx, request, s.display); err != nil {
		return err
	}
	defer s.folder.Close()
	if err = use(s.folder.Run.Name); !s.started {
		s.folder.Discard()
	}
	return err
}

// embeddedFor is the embedded cluster that would play p. An outside cluster's roles have
// settings of their own.
func (s *sweep) embeddedFor(p *plan.Plan) embedded.Config {
	cfg := s.options.Embedded
	cfg.Local = &p.Sources
	for _, shard := range p.Spec.GetShards() {
		for _, name := range shard.GetMcpServers() {
			if s.options.Cluster == "" && !slices.ContainsFunc(cfg.MCP, func(s mcp.Server) bool { return s.Name == name }) {
				s.display.Warn(fmt.Sprintf("the tasks of domain %s need the MCP server %s, and will be holes; give it with --mcp %[2]s=URL or --mcp '%[2]s=COMMAND'", shard.GetDomain(), name))
			}
		}
	}
	switch {
	case !slices.ContainsFunc(p.Spec.GetAgents(), func(a *vakrav1.AgentSpec) bool { return a.GetRemote() != nil }):
		cfg.AgentListen, cfg.AgentSecurity = "", rpc.Security{}
	case cfg.AgentListen == "":
		if cfg.AgentListen = "127.0.0.1:0"; cfg.AgentSecurity.Tokens == "" {
			cfg.AgentKey = auth.NewKey()
		}
	}
	return cfg
}

// preparation leaves the sweep's spec ready to submit.
type preparation func(context.Context, *runclient.Client) error

// onCluster drives the run on the outside cluster, or on an embedded one.
func (s *sweep) onCluster(ctx context.Context, cfg embedded.Config, prepare preparation) error {
	o := s.options
	if o.Cluster != "" {
		c, err := o.Connect(s.display)
		if err != nil {
			return err
		}
		defer c.Close()
		return s.drive(context.WithoutCancel(ctx), ctx, c, "", prepare)
	}
	cfg.ReplyDir = filepath.Join(s.folder.State, "replies")
	err := runclient.Embed(s.folder, cfg, s.display, func(life context.Context, c *runclient.Client, at embedded.Addresses) error {
		if err := s.folder.Announce(at.Coordinator); err != nil {
			return err
		}
		return s.drive(life, ctx, c, at.Agents, prepare)
	})
	if s.started {
		s.folder.KeepLog()
	}
	if s.summary != nil && s.summary.Complete() {
		_ = os.RemoveAll(cfg.ReplyDir) // no attempt is left to replay them, and they only take space
	}
	return err
}

// drive takes the run from its preparation to its export. life ends if the
// cluster fails, and user when the user asks to stop.
func (s *sweep) drive(life, user context.Context, c *runclient.Client, agentsAt string, prepare preparation) error {
	ctx, cancel := context.WithCancel(life)
	defer cancel()
	defer context.AfterFunc(user, func() {
		c.Hurry()
		cancel()
	})()

	if err := prepare(ctx, c); err != nil {
		return err
	}
	name := s.spec.GetName()
	stored, unknown := c.Get(ctx, name)
	if unknown != nil && (ctx.Err() != nil || errors.Is(unknown, runclient.ErrNoAnswer)) {
		return unknown
	}
	if err := s.checkFolder(ctx, stored.GetSpec()); err != nil {
		return err
	}
	defer s.closeCommands()
	if err := s.connectCommands(ctx, c, agentsAt); err != nil {
		return err
	}
	stopCommands := func() error { return nil }
	err := runclient.NameContent(func() error { return prepare(ctx, c) }, func() error { return c.Submit(ctx, s.spec, s.samples) })
	if s.started = !runclient.IsRefusal(err); err == nil {
		if s.folder != nil && !s.options.Rejudging {
			s.folder.WriteOrigin(ctx, s.options.Origin())
		}
		s.display.Start(s.spec, s.destination(), unknown == nil)
		if s.options.Detach {
			return nil
		}
		if s.options.Cluster != "" && len(s.runners) > 0 {
			s.display.Note("The cluster knows it as " + name + "; its exec: agents play only while this command runs")
		} else if s.options.Cluster != "" {
			s.display.Note("The cluster knows it as " + name + ", and goes on with it if this command is lost")
		}
		if agentsAt != "" && slices.ContainsFunc(s.spec.GetAgents(), joins) {
			s.display.Note("Remote agents connect to " + agentsAt)
		}
		for _, agent := range s.spec.GetAgents() {
			if queue := agent.GetRemote().GetQueue(); joins(agent) {
				s.display.Await(agent.GetName(), fmt.Sprintf("vakra agent %s %s -- COMMAND\npython -m vakra %[1]s %[2]s MODULE:FUNCTION", cmp.Or(agentsAt, "GATEWAY"), queue))
			}
		}
		stopCommands = s.playCommands(life, cancel)
		_, err = c.Follow(ctx, name, s.command("resume"))
	}
	if user.Err() != nil && s.started {
		err = s.windDown(life, c)
	}
	if fault := stopCommands(); fault != nil {
		return s.halt(life, c, fault)
	} else if err != nil {
		return err
	}
	// The progress stays on show as it ended, and a wait for the export goes below it.
	s.display.Close()
	c.Display = console.New(s.messages)
	defer c.Display.Close()
	s.summary, s.state, err = c.Export(life, name, s.folder)
	return err
}

// checkFolder finds the files that are in the export's way before anything is paid for.
// A run that exists keeps its agents, and new ones follow them.
func (s *sweep) checkFolder(ctx context.Context, stored *vakrav1.RunSpec) error {
	if s.folder == nil {
		return nil
	}
	agents := slices.Clone(stored.GetAgents())
	for _, agent := range s.spec.GetAgents() {
		if runspec.Agent(stored, agent.GetName()) == nil {
			agents = append(agents, agent)
		}
	}
	_, err := s.folder.Survey(ctx, agents)
	return err
}

// destination is where this command will write the results, if it will.
func (s *sweep) destination() string {
	if s.options.Detach || s.scratch {
		return ""
	}
	return s.folder.Shown
}

// windDown pauses the run, and gives the episodes in flight a moment to finish.
func (s *sweep) windDown(life context.Context, c *runclient.Client) error {
	s.display.Note("stopping; press Ctrl-C again to quit at once")
	ctx, cancel := context.WithTimeout(life, runclient.WindDownTime)
	defer cancel()
	switch err := c.Pause(ctx, s.spec.GetName()); {
	case status.Code(err) == codes.NotFound:
		s.started = false
		return runclient.ErrInterrupted
	case err != nil:
		return fmt.Errorf("%w, but the run could not be paused and may go on spending: %w\nTo pause it:  %s\nTo follow it: %s",
			runclient.ErrInterrupted, err, s.command("pause"), s.command("watch"))
	case s.options.Detach:
		return fmt.Errorf("%w; the cluster had taken the run, and it is paused\nTo let it go on: %s", runclient.ErrInterrupted, s.command("resume"))
	}
	ctx, cancel = context.WithTimeout(life, drainTime)
	defer cancel()
	_, _ = c.Watch(ctx, s.spec.GetName(), func(*vakrav1.RunStatus) {}) // what has not finished is played on resume
	return nil
}
