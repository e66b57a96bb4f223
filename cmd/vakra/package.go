package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/results/submit"
)

func packageCommand() *cobra.Command {
	var o submit.Options
	command := &cobra.Command{
		Use:   "package OUT",
		Short: "Validate a run and zip its submission for VAKRA's leaderboard",
		Long: `Validate one agent's submission in a run's output folder, and zip it for VAKRA's leaderboard.

It refuses an agent with holes, capability 4 on other retrievers than the
leaderboard's, the gold baseline, and any suite but VAKRA's. Tasks that a content
filter stopped are listed, and submitted with no answer. It uploads nothing.`,
		Example: `  vakra package runs/gpt --agent openai/gpt-6.2-sol`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("one folder is needed: the --out of a run")
			}
			if o.Output != "" && !strings.EqualFold(filepath.Ext(o.Output), ".zip") {
				return fmt.Errorf("--output %s must end in .zip", o.Output)
			}
			o.Out, o.CacheDir = args[0], cacheDir()
			err := submit.Package(o, command.OutOrStdout(), command.ErrOrStderr())
			if errors.Is(err, submit.ErrWhichAgent) {
				return err
			}
			return work(err)
		},
	}
	command.Flags().StringVar(&o.Agent, "agent", "", "the agent's `NAME`, if the run has several")
	command.Flags().StringVar(&o.Output, "output", "", "the `FILE.zip` to write (default: in OUT, named after the agent)")
	return command
}
