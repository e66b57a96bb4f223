package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/cluster"
)

// role is what the three role packages build.
type role interface {
	Run(context.Context) error
	observable
}

// roleCommand makes the command of one role. start is called once the flags are in cfg.
func roleCommand(name cluster.Role, short, listen string, cfg *cluster.Config, start func() (role, error)) *cobra.Command {
	var observed observation
	command := &cobra.Command{
		Use:   string(name),
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			cfg.OwnerOnly = !command.Flags().Changed("listen")
			return observed.run(command, name, cfg, start)
		},
	}
	flags := command.Flags()
	flags.StringVar(&cfg.Listen, "listen", listen, "the `ADDR` to serve on; without this flag or TLS, other users of the machine are refused")
	flags.StringVar(&cfg.Advertise, "advertise", "", "the `ADDR` at which others reach this process (default: the one it listens on)")
	flags.StringSliceVar(&cfg.Etcd, "etcd", []string{"127.0.0.1:2379"}, "etcd's client `URLS`")
	flags.DurationVar(&cfg.Drain, "drain", 25*time.Second, "how long work in flight may go on after SIGTERM")
	securityFlags(flags, name, cfg)
	observed.flags(flags)
	return command
}
