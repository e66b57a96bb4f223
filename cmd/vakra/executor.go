package main

import (
	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/executor"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/text/bytesize"
	"github.com/vakra-cluster/vakra/internal/tools/bi"
	"github.com/vakra-cluster/vakra/internal/tools/search"
	"github.com/vakra-cluster/vakra/storage/chunkstore"
)

func executorCommand() *cobra.Command {
	var cfg executor.Config
	var cacheMiB uint32
	command := roleCommand(cluster.Executor, "Hold databases and run the tools of episodes", "127.0.0.1:0", &cfg.Config,
		func() (role, error) {
			cfg.CacheBytes = int64(cacheMiB) << 20
			return executor.New(cfg)
		})
	command.Flags().StringVar(&cfg.Dir, "dir", "", "the `DIR` in which databases are kept across runs")
	command.Flags().Uint32Var(&cacheMiB, "cache-mib", executor.DefaultCacheBytes>>20, "memory for database pages, in `MIB`")
	command.Flags().Var(bytesize.NewFlag(&cfg.MaxDiskBytes, chunkstore.DefaultMaxBytes), "max-disk", "the `SIZE` of the databases kept in --dir; those unused for longest make way")
	command.Flags().Var(bytesize.NewFlag(&cfg.TableBytes, bi.DefaultBudget), "max-tables", "the `SIZE` of the tables kept in memory between episodes")
	command.Flags().Var(bytesize.NewFlag(&cfg.IndexBytes, search.DefaultBudget), "max-indexes", "the `SIZE` of the search indexes kept in memory")
	mcpFlag(command.Flags(), &cfg.MCP)
	_ = command.MarkFlagRequired("dir") // it fails only for an unknown flag
	return command
}
