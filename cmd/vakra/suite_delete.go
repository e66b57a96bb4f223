package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/runclient"
)

func suiteDeleteCommand() *cobra.Command {
	var o runclient.Connection
	var confirm func(context.Context, string) error
	command := &cobra.Command{
		Use:   "delete NAME[@VERSION] --cluster ADDR",
		Short: "Remove a pushed suite from a cluster, for good",
		Long: `Remove a pushed suite with all its versions, or one version that was replaced, and
then the content that no other suite and no run names.

Runs that have begun keep their content, and go on.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give the NAME of the suite; vakra suite list shows them")
			}
			if err := cmp.Or(o.CheckCluster(), runclient.CheckSuite(args[0])); err != nil {
				return err
			}
			return work(o.Use(command.ErrOrStderr(), func(c *runclient.Client) error {
				return c.DeleteSuite(command.Context(), args[0], confirm, command.OutOrStdout())
			}))
		},
	}
	confirm = yesFlag(command)
	clusterFlags(command.Flags(), &o)
	return command
}

func suitePruneCommand() *cobra.Command {
	var o runclient.Connection
	command := &cobra.Command{
		Use:   "prune --cluster ADDR",
		Short: "Remove the content that no suite or run on a cluster names",
		Long: `Remove the chunks of the archive that no suite or run names. It is safe beside pushes
and runs. Deleting a suite or a run does it too.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := o.CheckCluster(); err != nil {
				return err
			}
			return work(o.Use(command.ErrOrStderr(), func(c *runclient.Client) error { return c.Prune(command.Context(), command.OutOrStdout()) }))
		},
	}
	clusterFlags(command.Flags(), &o)
	return command
}
