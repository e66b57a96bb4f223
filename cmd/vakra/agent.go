package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/sweep/command"
)

func agentCommand() *cobra.Command {
	var r command.Runner
	var variables []string
	access := rpc.Access{Token: os.Getenv("VAKRA_TOKEN")}
	agent := &cobra.Command{
		Use:   "agent ADDRESS NAME -- COMMAND [ARG...]",
		Short: "Play a remote agent's episodes with a command",
		Long: `Join the gateway at ADDRESS, and play the episodes of --agent remote:NAME with a
process of COMMAND for each, as vakra run does for --agent exec:COMMAND.

The process reads the prompt on standard input, and writes its answer to standard
output. Its tools are at $VAKRA_MCP_URL, and its models at $OPENAI_BASE_URL and
$ANTHROPIC_BASE_URL. Exit code 75 reports a hole.`,
		Example: `  vakra agent 127.0.0.1:7300 mine -- python3 agent.py
  vakra agent vakra.lab:7300 mine --tls-ca ca.crt --token-file mine.token --forever -- ./agent`,
		Args: func(agent *cobra.Command, args []string) error {
			if len(args) < 3 || args[0] == "" || args[1] == "" || agent.ArgsLenAtDash() != 2 && agent.ArgsLenAtDash() != -1 {
				return errors.New("give the gateway's address, the NAME of --agent remote:NAME, and after -- the command")
			} else if r.Concurrency < 0 {
				return errors.New("--concurrency must be 1 or more")
			}
			return nil
		},
		RunE: func(agent *cobra.Command, args []string) error {
			env := map[string]string{}
			for _, pair := range variables {
				name, value, given := strings.Cut(pair, "=")
				if env[name] = value; !given {
					env[name] = "${" + name + "}"
				}
			}
			c, err := command.New(args[2:], env)
			if err != nil {
				return err
			}
			display := console.New(agent.ErrOrStderr())
			defer display.Close()
			r.Queue, r.Concurrency, r.Warn = strings.TrimPrefix(args[1], "remote:"), cmp.Or(r.Concurrency, command.DefaultConcurrency()), display.Warn
			r.Gateways = func(context.Context) ([]string, error) { return strings.Split(args[0], ","), nil }
			return work(join(agent.Context(), &r, c, access, display))
		},
	}
	flags := agent.Flags()
	flags.IntVar(&r.Concurrency, "concurrency", 0, "at most `N` processes at once (default: one per core, from 4 to 16)")
	flags.StringArrayVar(&variables, "env", nil, "set a variable for the command, as `NAME=VALUE`, or pass NAME on though it looks like a secret; repeatable")
	flags.StringVar(&r.Run, "run", "", "play only the episodes of this `RUN`")
	flags.BoolVar(&r.Forever, "forever", false, "wait for further runs, and for a gateway that is down")
	flags.DurationVar(&r.Drain, "drain", 0, "how long processes may go on after SIGTERM or Ctrl-C")
	flags.DurationVar(&r.Patience, "connect-timeout", runclient.DefaultConnectTimeout, "how long to wait for the gateway")
	flags.StringVar(&access.TLS.CA, "tls-ca", "", "the `FILE` of the cluster's authority; it turns on TLS (default: $VAKRA_TLS_CA)")
	flags.StringVar(&access.TokenFile, "token-file", "", "the `FILE` of the agent's token (default: the token in $VAKRA_TOKEN)")
	flags.BoolVar(&access.Insecure, "insecure", false, "send the token beyond loopback without TLS")
	access.TLS.CA = os.Getenv("VAKRA_TLS_CA")
	return agent
}

func join(ctx context.Context, r *command.Runner, c *command.Command, access rpc.Access, display *console.Display) error {
	presets, err := endpoints.Open(endpoints.Source{})
	if err != nil {
		return err
	}
	if r.Player, err = c.Prepare(ctx, presets.Variables()); err != nil {
		return err
	}
	if r.Credentials, err = command.Credentials(access, "--token-file"); err != nil {
		return err
	}
	defer r.Close()
	if err = r.Join(ctx); err == nil {
		display.Note(fmt.Sprintf("Playing as %s, in up to %d processes", r.Queue, r.Concurrency))
		err = r.Play(ctx)
	}
	if ctx.Err() != nil && !r.Forever { // which has no other end
		return runclient.ErrInterrupted
	} else if ctx.Err() != nil {
		return nil
	}
	return err
}
