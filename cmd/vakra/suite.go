package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/suite/native"
)

func suiteCommand() *cobra.Command {
	return withVerbs(&cobra.Command{Use: "suite", Short: "Work with suites"},
		suiteInitCommand(), suiteBuildCommand(), suiteFetchCommand(), suiteCheckCommand(), suitePushCommand(), suiteListCommand(),
		suiteDeleteCommand(), suitePruneCommand())
}

func suiteInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write an example suite to edit (default: into my-suite)",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			dir := append(args, "my-suite")[0]
			if err := native.WriteExample(dir); err != nil {
				return work(err)
			}
			fmt.Fprintf(command.OutOrStdout(), "Wrote an example suite. Try it with: vakra run --suite %s\n", dir)
			return nil
		},
	}
}
