package main

import (
	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools/explore"
)

func toolsCommand() *cobra.Command {
	var o explore.Options
	var asJSON bool
	command := &cobra.Command{
		Use:     "tools --domain NAME",
		Short:   "List a domain's tools",
		Example: `  vakra tools --domain ferry_line` + "\n" + `  vakra tools --suite ~/vakra --domain hockey --json`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return work(explore.List(command.Context(), o, asJSON, command.OutOrStdout()))
		},
	}
	exploreFlags(command, &o)
	command.Flags().BoolVar(&asJSON, "json", false, "print [{name, description, inputSchema}]")
	return command
}

// exploreFlags adds the flags that tools and mcp share.
func exploreFlags(command *cobra.Command, o *explore.Options) {
	flags := command.Flags()
	wholeSuiteFlags(flags, &o.Location)
	flags.IntVar(&o.Capability, "capability", 0, "the tools of capability `N` (default: the task's, or 2)")
	flags.StringVar(&o.Domain, "domain", "", "the domain's `NAME` (default: the task's)")
	flags.StringVar(&o.Task, "task", "", "the tools of the task with this `ID`, or CAPABILITY/DOMAIN/ID")
	mcpFlag(flags, &o.MCP)
	command.PreRunE = func(*cobra.Command, []string) error {
		if !flags.Changed("capability") {
			return nil
		}
		return suite.CheckCapability(o.Capability)
	}
}
