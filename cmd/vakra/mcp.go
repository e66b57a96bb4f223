package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/tools/explore"
)

func mcpCommand() *cobra.Command {
	var o explore.Options
	command := &cobra.Command{
		Use:     "mcp --domain NAME",
		Short:   "Serve a domain's tools over MCP on standard input and output",
		Example: `  vakra mcp --domain ferry_line`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return work(explore.ServeMCP(command.Context(), o, os.Stdin, os.Stdout))
		},
	}
	exploreFlags(command, &o)
	return command
}
