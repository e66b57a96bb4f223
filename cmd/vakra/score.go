package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/config"
	"github.com/vakra-cluster/vakra/internal/sweep"
)

func scoreCommand() *cobra.Command {
	o := config.New()
	command := &cobra.Command{
		Use:   "score --predictions DIR",
		Short: "Score a submission by replaying its calls",
		Long: `Score a submission in VAKRA's format by replaying its calls on the live tools.

It covers the capabilities that the submission has files for. A selected task
with no prediction scores 0, as it does on the leaderboard.`,
		Example: `  vakra score --suite ~/vakra --split train --predictions output/my-agent`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if o.Predictions == "" {
				return errors.New("--predictions is needed: the folder of the submission")
			}
			return runSweep(command, o, sweep.Run)
		},
	}
	command.Flags().StringVar(&o.Predictions, "predictions", "", "the submission's `DIR`")
	sweepFlags(command, o)
	return command
}
