package main

import (
	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/coordinator"
	"github.com/vakra-cluster/vakra/internal/cluster"
)

func coordinatorCommand() *cobra.Command {
	var cfg coordinator.Config
	var web string
	command := roleCommand(cluster.Coordinator, "Own runs: hand out episodes and commit their results", "127.0.0.1:7400", &cfg.Config,
		func() (role, error) { return newCoordinator(cfg, web) })
	command.Flags().StringVar(&cfg.Dir, "dir", "", "the `DIR` for this coordinator's index")
	command.Flags().StringVar(&cfg.Archive, "archive", "", "the `DIR` or s3://BUCKET/PREFIX for suites and results, shared by this cluster's coordinators (default: under --dir)")
	command.Flags().StringVar(&cfg.AdoptArchive, "adopt-archive", "", "take the archive over from the stopped cluster with this `ID`, which the refusal names")
	command.Flags().BoolVar(&cfg.EtcdRoles, "etcd-roles", false, "turn on etcd's own access control, and give each role only its own keys")
	command.Flags().StringVar(&web, "web", "", "the `ADDR` to serve the live page on, with the certificate and tokens of --listen (default: none)")
	_ = command.MarkFlagRequired("dir") // it fails only for an unknown flag
	return command
}
