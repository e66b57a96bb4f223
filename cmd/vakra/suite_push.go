package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/sweep"
)

func suitePushCommand() *cobra.Command {
	var o sweep.PushOptions
	command := &cobra.Command{
		Use:   "push NAME --cluster ADDR",
		Short: "Store a suite on a cluster, for runs to name",
		Long: `Store a suite on a cluster, so that a run with --suite cluster:NAME needs none of its files.

Only what the cluster lacks is sent, so a push that was cut short goes on where it
stopped, and pushing the same content again changes nothing.`,
		Example: `  vakra suite push vakra-test --cluster coordinator:7400 --suite ~/vakra --split test
  vakra run --cluster coordinator:7400 --suite cluster:vakra-test --model openai/gpt-6.2-sol`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give the NAME that runs are to call the suite by")
			}
			o.Name = args[0]
			if err := o.Check(); err != nil {
				return err
			}
			return work(sweep.Push(command.Context(), o, command.OutOrStdout(), command.ErrOrStderr()))
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	suiteFlags(flags, &o.Location)
	narrowFlags(flags, &o.Capabilities, &o.Domains)
	flags.BoolVar(&o.Replace, "replace", false, "give the name to this content even if it has other; runs that have begun keep theirs")
	clusterFlags(flags, &o.Connection)
	return command
}

func suiteListCommand() *cobra.Command {
	var o runclient.Connection
	var asJSON bool
	command := &cobra.Command{
		Use:   "list --cluster ADDR",
		Short: "List the suites that were pushed to a cluster",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := o.CheckCluster(); err != nil {
				return err
			}
			return work(o.Use(command.ErrOrStderr(), func(c *runclient.Client) error {
				return c.ListSuites(command.Context(), asJSON, command.OutOrStdout())
			}))
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.BoolVar(&asJSON, "json", false, "print the list as JSON")
	clusterFlags(flags, &o)
	return command
}
