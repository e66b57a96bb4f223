package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/agentgw"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/text/bytesize"
	"github.com/vakra-cluster/vakra/storage/replycache"
	"github.com/vakra-cluster/vakra/storage/vectorcache"
)

func gatewayCommand() *cobra.Command {
	var cfg agentgw.Config
	command := roleCommand(cluster.Gateway, "Run agents and judges, and make their model calls", "127.0.0.1:0", &cfg.Config,
		func() (role, error) { return agentgw.New(cfg) })
	command.PreRunE = func(*cobra.Command, []string) error {
		if cfg.MaxEpisodes < 1 {
			return errors.New("--max-episodes must be 1 or more")
		}
		return nil
	}
	flags := command.Flags()
	flags.StringVar(&cfg.Dir, "dir", "", "the `DIR` in which vectors and replies are kept (default: in memory)")
	flags.StringVar(&cfg.Endpoints.Path, "config", "", "a YAML `FILE` of endpoints, limits and prices, read again when it changes")
	flags.StringVar(&cfg.AgentListen, "agent-listen", "", "the `ADDR` to serve remote agents on (default: none are served)")
	flags.IntVar(&cfg.MaxEpisodes, "max-episodes", agentgw.DefaultMaxEpisodes, "play at most `N` episodes of built-in agents at once, over all runs")
	flags.Var(bytesize.NewFlag(&cfg.MaxReplyBytes, replycache.DefaultMaxBytes), "max-replies", "the `SIZE` of the replies kept in --dir; the oldest make way")
	flags.Var(bytesize.NewFlag(&cfg.MaxVectorBytes, vectorcache.DefaultMaxBytes), "max-vectors", "the `SIZE` of the vectors kept in --dir; the oldest make way")
	patienceFlag(flags, &cfg.Patience)
	return command
}
