package main

import (
	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/audit"
)

func suiteCheckCommand() *cobra.Command {
	var o audit.Options
	var asJSON bool
	command := &cobra.Command{
		Use:   "check",
		Short: "Audit a suite before money is spent on it",
		Long: `Audit a suite before money is spent on it: its files, its tools, its policies, and
whether each task's gold replays and gives its own answer. It calls no model.

The exit code is 3 if there are findings.`,
		Example: `  vakra suite check --suite my-suite --write-exclude broken.txt` + "\n" + `  vakra suite check --suite ~/vakra --split train --capability 1 --json`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := suite.CheckCapabilities(o.Capabilities); err != nil {
				return err
			}
			o.CacheDir = cacheDir()
			return work(audit.Print(command.Context(), o, asJSON, command.OutOrStdout(), command.ErrOrStderr()))
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	wholeSuiteFlags(flags, &o.Location)
	narrowFlags(flags, &o.Capabilities, &o.Domains)
	mcpFlag(flags, &o.MCP)
	flags.StringVar(&o.WriteExclude, "write-exclude", "", "write the tasks on which gold fails to this `FILE`, for --exclude")
	flags.BoolVar(&asJSON, "json", false, "print every finding, as JSON")
	return command
}
