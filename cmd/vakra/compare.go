package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/results/compare"
	"github.com/vakra-cluster/vakra/internal/runclient"
)

func compareCommand() *cobra.Command {
	var o compare.Options
	var by string
	var asJSON bool
	var minShared int
	command := &cobra.Command{
		Use:   "compare BASE [NEW]",
		Short: "Test whether two runs, or two agents, really differ",
		Long: `Test whether two runs, or two agents, really differ, on the tasks that both scored.

BASE and NEW are output folders, on disk or in a bucket. Their agents are paired by
name, or else the only agent of each is taken. With one folder, its agents are
compared with each other.

With --fail-if-worse the exit code is 4 if a new side is worse in score or in strict
(p below 0.05), and otherwise 3 if a side has holes or too few of the base's tasks
were compared.

Folders that two versions of the rules judged are refused, and with --fail-if-worse
those of any two judges.`,
		Example: `  vakra compare runs/main runs/branch --fail-if-worse
  vakra compare runs/sweep --base-agent openai/gpt-6.2-sol --new-agent openai/gpt-6.1-terra`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 || slices.Contains(args, "") {
				return errors.New("one or two folders are needed, each the --out of a run")
			}
			if by != "task" && by != "domain" {
				return fmt.Errorf("--by is task or domain, not %q", by)
			}
			if minShared < 0 || minShared > 100 {
				return fmt.Errorf("--min-shared is %d; want a percentage from 0 to 100", minShared)
			}
			o.Base, o.ByDomain = args[0], by == "domain"
			if len(args) == 2 {
				o.New = args[1]
			}
			result, err := compare.Run(command.Context(), o)
			switch {
			case command.Context().Err() != nil:
				return runclient.ErrInterrupted
			case errors.Is(err, compare.ErrWhichAgents):
				return err
			case err != nil:
				return work(err)
			}
			write := result.WriteText
			if asJSON {
				write = result.WriteJSON
			}
			err = write(command.OutOrStdout())
			result.WriteWarnings(command.ErrOrStderr())
			if err == nil && o.Gating {
				err = result.Gate(minShared)
			}
			return work(err)
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.BaseAgent, "base-agent", "", "the `NAME` of the agent to compare against")
	flags.StringVar(&o.NewAgent, "new-agent", "", "the `NAME` of the agent to compare with it")
	flags.BoolVar(&o.Score, "score", false, "compare only score (default: score and strict)")
	flags.BoolVar(&o.Strict, "strict", false, "compare only strict")
	flags.StringVar(&by, "by", "task", "the verdict's `UNIT`: task, for these domains, or domain, for others too")
	flags.BoolVar(&o.Gating, "fail-if-worse", false, "exit with 4 if a new side is worse, or 3 if holes or missing tasks could hide that")
	flags.IntVar(&minShared, "min-shared", compare.DefaultMinShared, "the least `PERCENT` of the base's tasks on which --fail-if-worse passes")
	flags.BoolVar(&o.MixedJudges, "mixed-judges", false, "compare folders even if their judges, or their rules' versions, differ")
	flags.BoolVar(&asJSON, "json", false, "print the result with every flipped task, as JSON")
	return command
}
