package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// withVerbs completes a command that only holds others.
func withVerbs(command *cobra.Command, verbs ...*cobra.Command) *cobra.Command {
	command.AddCommand(verbs...)
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return command.Help()
		}
		var names []string
		for _, verb := range verbs {
			names = append(names, verb.Name())
		}
		return fmt.Errorf("unknown command %q; %s", args[0], nearest.Hint(args[0], names))
	}
	return command
}
