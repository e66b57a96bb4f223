package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/config"
	"github.com/vakra-cluster/vakra/internal/embedded/env"
)

func envCommand() *cobra.Command {
	var cfg env.Config
	var observed observation
	o := config.New()
	command := &cobra.Command{
		Use:   "env",
		Short: "Serve a suite's tools and scorer as a training environment",
		Long: `Serve a suite's tools and scorer as a training environment, and print its address.

GET /v1/tasks lists the tasks. POST /v1/claim with {"task", "capability"} opens a fresh
episode of one, which is played as a remote agent plays. The reply to its answer has the reward.`,
		Example: `  vakra env
  vakra env --suite shop --listen 127.0.0.1:7300
  vakra env --suite shop --listen :7300 --tls-cert gateway.crt --tls-key gateway.key --tokens tokens.yaml`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := checkEnv(cfg, o); err != nil {
				return err
			}
			o.Agents = []string{"remote:env"}
			if err := o.Read(command.Flags(), command.Flags()); err != nil {
				return err
			}
			smallHeapGCPercent.Store(400) // collecting would otherwise take a fifth of its time
			cfg.Request, cfg.Location = o.Request, o.Location
			return observed.serve(command, "env", cfg.Listen, func(log *slog.Logger) (running, error) {
				cfg.Log = log
				server, err := env.New(command.Context(), cfg)
				if err != nil {
					return running{}, err
				}
				return running{log, server.Ready, server.Metrics(), func(ctx context.Context) error {
					fmt.Fprintln(command.OutOrStdout(), server.URL())
					return server.Run(ctx)
				}}, nil
			})
		},
	}
	flags := command.Flags()
	taskFlags(flags, o)
	flags.Lookup("suite").Usage = "a native suite or a VAKRA checkout, as a `DIR` (default: the built-in suite)"
	flags.Lookup("split").Usage = "the `SPLIT` to serve: train or test (default: train, if the suite has splits)"
	flags.IntVar(&o.Sample, "sample", 0, "serve only `N` tasks, spread over capabilities and domains")
	flags.Int64Var(&o.SampleSeed, "sample-seed", 0, "the seed `S` that draws the sample")
	flags.StringVar(&o.FailedIn, "failed-in", "", "only the tasks that an agent failed in the run in `OUT`")
	flags.StringVar(&o.FailedAgent, "failed-agent", "", "with --failed-in: only the failures of the agent with this `NAME`")
	settingFlag(flags, o, "max-steps", "the most tool calls in an episode")
	settingFlag(flags, o, "timeout", "the trainer's time in an episode, after which it gets no reward; tool calls do not count")
	settingFlag(flags, o, "top-k-tools", "the most tools in an episode's shortlist; 0 lists all")
	mcpFlag(flags, &cfg.MCP)
	flags.StringVar(&cfg.Listen, "listen", "", "the `ADDR` to serve on (default: a free port on loopback, with a key in its printed address)")
	flags.StringVar(&cfg.Advertise, "advertise", "", "the `ADDR` that reaches this very process, for episodes' URLs behind a load balancer (default: the one that the claim was sent to)")
	flags.StringVar(&cfg.TLS.Cert, "tls-cert", "", "the certificate to show trainers, as a PEM `FILE`")
	flags.StringVar(&cfg.TLS.Key, "tls-key", "", "the `FILE` of that certificate's key")
	flags.StringVar(&cfg.Tokens, "tokens", "", "the YAML `FILE` of the agents' tokens that trainers must show")
	flags.BoolVar(&cfg.Insecure, "insecure", false, "listen beyond loopback even without TLS and tokens")
	flags.IntVar(&cfg.MaxEpisodes, "max-episodes", env.DefaultMaxEpisodes, "keep at most `N` episodes open at once")
	flags.DurationVar(&cfg.Drain, "drain", 25*time.Second, "how long open episodes may go on after SIGTERM")
	observed.flags(flags)
	return command
}

func checkEnv(cfg env.Config, o *config.Options) error {
	if host, _, _ := net.SplitHostPort(cfg.Advertise); cfg.Advertise != "" && host == "" {
		return fmt.Errorf("--advertise is %q; want HOST:PORT", cfg.Advertise)
	}
	if cfg.MaxEpisodes < 1 {
		return errors.New("--max-episodes must be 1 or more")
	}
	if _, _, pushed := o.Pushed(); pushed {
		return fmt.Errorf("--suite %s names a pushed suite, and an environment has no cluster; give the suite's folder", o.Suite)
	}
	return nil
}
