package sweep

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/sweep/command"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// joins reports whether an agent's processes are started by somebody else.
func joins(agent *vakrav1.AgentSpec) bool {
	return agent.GetRemote() != nil && agent.GetRemote().GetCommandDigest() == ""
}

// prepareCommands refuses one that cannot be started, before there is a run.
func (s *sweep) prepareCommands(ctx context.Context) error {
	o := s.options
	if o.DryRun || len(o.Commands) == 0 {
		return nil
	}
	access := rpc.Access{TokenFile: o.AgentTokenFile, Insecure: o.Access.Insecure} // VAKRA_TOKEN is an operator's
	if o.Cluster != "" || o.Embedded.AgentSecurity.AgentTLS.Cert != "" {
		access.TLS.CA = o.Access.TLS.CA
	}
	credentials, err := command.Credentials(access, "--agent-token-file")
	if err != nil {
		return err
	}
	for _, c := range o.Commands {
		player, err := c.Prepare(ctx, o.ProviderVariables)
		if err != nil {
			return fmt.Errorf("%s: %w", c.Agent, err)
		}
		s.runners = append(s.runners, &command.Runner{
			Player: player, Queue: c.Queue, Credentials: credentials, Concurrency: c.Concurrency, Patience: o.ConnectTimeout,
			Forever: true, // holes may be reopened while other agents still play
			Warn:    func(text string) { s.display.Warn(c.Agent + ": " + text) },
		})
	}
	return nil
}

// connectCommands refuses a run whose commands no gateway would let in. agentsAt is the
// embedded gateway's address.
func (s *sweep) connectCommands(ctx context.Context, c *runclient.Client, agentsAt string) error {
	for i, r := range s.runners {
		r.Run, r.Gateways = s.spec.GetName(), s.gateways(c, agentsAt)
		switch err := r.Connect(ctx); {
		case errors.Is(err, command.ErrNoGateway):
			return fmt.Errorf("%s: %w; give a gateway --agent-listen, and if this machine reaches it by another address, give that as --gateway", s.options.Commands[i].Agent, err)
		case errors.Is(err, command.ErrRefused):
			return fmt.Errorf("%s: %w\nA command takes the cluster's ca.crt as --tls-ca, and as --agent-token-file the token of: vakra credentials token FILE --agent %s --model PROVIDER/NAME",
				s.options.Commands[i].Agent, err, r.Queue)
		case err != nil:
			return err
		}
	}
	return nil
}

func (s *sweep) gateways(c *runclient.Client, agentsAt string) func(context.Context) ([]string, error) {
	if host, port, _ := net.SplitHostPort(agentsAt); net.ParseIP(host).IsUnspecified() {
		agentsAt = "127.0.0.1:" + port
	} else if agentsAt == "" {
		agentsAt = s.options.Gateway
	}
	return func(ctx context.Context) (addresses []string, _ error) {
		if agentsAt != "" {
			return strings.Split(agentsAt, ","), nil
		}
		nodes, err := c.Gateways(ctx)
		if status.Code(err) == codes.Unimplemented {
			return nil, errors.New("the cluster is of an older vakra, which plays no commands; upgrade its roles")
		}
		for _, node := range nodes { // none while there is no leader
			if node.GetAgentAddress() != "" && !node.GetDraining() {
				addresses = append(addresses, node.GetAgentAddress())
			}
		}
		return addresses, nil
	}
}

func (s *sweep) closeCommands() {
	for _, r := range s.runners {
		r.Close()
	}
}

// playCommands starts the runners, and calls failed if one cannot go on. stop ends their
// processes, and returns that fault.
func (s *sweep) playCommands(life context.Context, failed func()) (stop func() error) {
	ctx, cancel := context.WithCancel(life)
	group, ctx := errgroup.WithContext(ctx)
	for i, r := range s.runners {
		group.Go(func() error {
			if err := r.Play(ctx); err != nil {
				failed()
				return fmt.Errorf("%s: %w", s.options.Commands[i].Agent, err)
			}
			return nil
		})
	}
	return func() error {
		cancel()
		return group.Wait()
	}
}

// halt pauses a run that has a command with no runner, since it could never finish.
func (s *sweep) halt(life context.Context, c *runclient.Client, fault error) error {
	ctx, cancel := context.WithTimeout(life, runclient.WindDownTime)
	defer cancel()
	c.Hurry()
	if err := c.Pause(ctx, s.spec.GetName()); err != nil {
		return fmt.Errorf("%w\nThe run could not be paused: %w\nTo pause it: %s", fault, err, s.command("pause"))
	}
	return fmt.Errorf("%w\nThat is not scored, and the run is paused. To resume it, %s; another command needs another --out", fault, s.again())
}
