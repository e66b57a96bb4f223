package env

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/remote"
	"github.com/vakra-cluster/vakra/executor"
	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// maxToolBytes bounds the tool lists that are kept with their indexes.
const maxToolBytes = 64 << 20

// tasks is the [remote.Environment] of a suite. It does not change once it is open.
type tasks struct {
	suite string
	list  []served
	named map[string][]*served // by each of [suite.TaskNames]
	agent *vakrav1.AgentSpec
	now   *timestamppb.Timestamp // what SQL reads as the time, fixed as a run's is

	executor  *executor.Local
	toolLists *memo.Memo[string, *agent.Tools]
	log       *slog.Logger
	close     func() error
}

type served struct {
	*suite.Task
	domain string
}

func (s *served) name() string { return suite.TaskName(s.Capability, s.domain, s.ID) }

func (t *tasks) open(ctx context.Context, cfg Config) error {
	cfg.Location.Training = true
	src, err := cfg.Location.Open()
	if err != nil {
		return err
	}
	p, domains, err := plan.Local(ctx, cfg.Request, src, func(warning string) { cfg.Log.Warn(warning) })
	if err != nil {
		return err
	}
	host, err := toolbox.NewHost(toolbox.HostConfig{MCP: cfg.MCP, Log: cfg.Log})
	if err != nil {
		p.Close()
		return err
	}
	var boxes []*toolbox.Box
	t.executor = executor.NewLocal()
	for _, d := range domains {
		box := toolbox.New(d.Tools, d.Content, host)
		boxes = append(boxes, box)
		t.executor.Add(d.Name, d.Tools, box)
		for i := range d.Tasks {
			t.list = append(t.list, served{&d.Tasks[i], d.Name})
		}
	}
	t.close = func() (err error) {
		defer p.Close()
		for _, box := range boxes {
			err = errors.Join(err, box.Close())
		}
		return errors.Join(err, host.Close())
	}
	if err := checkServers(ctx, domains, host); err != nil {
		return errors.Join(err, t.close())
	}
	t.suite, t.agent, t.now, t.log = src.Name(), cfg.Request.Spec.GetAgents()[0], timestamppb.Now(), cfg.Log
	t.toolLists, t.named = memo.New[string, *agent.Tools](maxToolBytes), map[string][]*served{}
	for i, task := range t.list {
		for _, name := range suite.TaskNames(task.Capability, task.domain, task.ID) {
			t.named[name] = append(t.named[name], &t.list[i])
		}
	}
	return nil
}

// checkServers shows a mistake in --mcp before any episode needs the server.
func checkServers(ctx context.Context, domains []plan.LocalDomain, host toolbox.Host) error {
	for _, d := range domains {
		for _, name := range d.Tools.Servers {
			if !slices.Contains(host.Servers.Names(), name) {
				return fmt.Errorf("domain %s needs the MCP server %s; allow it with --mcp %s=URL or --mcp '%s=COMMAND'", d.Name, name, name, name)
			}
		}
	}
	return host.Servers.Check(ctx)
}

// Tasks implements [remote.Environment].
func (t *tasks) Tasks() []remote.Task {
	list := make([]remote.Task, len(t.list))
	for i, task := range t.list {
		list[i] = remote.Task{ID: task.ID, Capability: task.Capability, Domain: task.domain, Query: task.Query}
	}
	return list
}

// Claim implements [remote.Environment].
func (t *tasks) Claim(req *vakrav1.ClaimRequest, name string) (*vakrav1.Claim, error) {
	task, err := t.find(req)
	if err != nil {
		return nil, err
	}
	limits := t.agent.GetRemote()
	return &vakrav1.Claim{
		Key: &vakrav1.EpisodeKey{Agent: name, Capability: int32(task.Capability), Domain: task.domain, Task: task.ID, Epoch: 1},
		Agent: &vakrav1.AgentSpec{MaxSteps: t.agent.GetMaxSteps(), Kind: &vakrav1.AgentSpec_Remote{
			Remote: &vakrav1.RemoteAgent{Queue: name, Timeout: limits.GetTimeout(), TopKTools: limits.TopKTools},
		}},
	}, nil
}

func (t *tasks) find(req *vakrav1.ClaimRequest) (*served, error) {
	if req.GetTask() == "" || req.GetRun() != "" {
		return nil, errors.New(`there is no run here, so a claim names a "task" and its "capability"; GET /v1/tasks lists them`)
	}
	found := slices.DeleteFunc(slices.Clone(t.named[req.GetTask()]), func(task *served) bool {
		return req.GetCapability() != 0 && task.Capability != int(req.GetCapability()) || req.GetDomain() != "" && task.domain != req.GetDomain()
	})
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf(`%d tasks have that name, such as %s and %s; give "capability" and "domain" too`, len(found), found[0].name(), found[1].name())
	case len(t.named[req.GetTask()]) > 0:
		return nil, fmt.Errorf("%w in that capability and domain; there is %s", remote.ErrUnknownTask, t.named[req.GetTask()][0].name())
	}
	return nil, fmt.Errorf("%w: %.200q; GET /v1/tasks lists them", remote.ErrUnknownTask, req.GetTask())
}
