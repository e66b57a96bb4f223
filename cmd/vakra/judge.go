package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/config"
	"github.com/vakra-cluster/vakra/internal/sweep/judgecheck"
)

func judgeCommand() *cobra.Command {
	return withVerbs(&cobra.Command{Use: "judge", Short: "Find how far a judge can be trusted"},
		judgeCheckCommand())
}

func judgeCheckCommand() *cobra.Command {
	o, check := config.New(), &judgecheck.Check{}
	o.Answers = check
	command := &cobra.Command{
		Use:   "check",
		Short: "Measure a judge's agreement with labelled answers",
		Long: `Measure a judge's agreement with answers that are labelled right or wrong.

Each answer is judged as an episode that made gold's calls and then gave it, and its
strict is held against the label. With no --labels, the answers are generated from the
suite's gold. A labels file has a JSON object on each line:

  {"task": "ID", "domain": "NAME", "answer": "It is 12.", "right": true, "kind": "plain"}

The exit code is 3 if an answer got no verdict. Disagreements do not change it.`,
		Example: `  vakra judge check
  vakra judge check --judge openai/gpt-oss-120b --judge-votes 3
  vakra judge check --suite ~/vakra --split train --labels labels.jsonl --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			switch given := command.Flags().Changed; {
			case given("labels") && check.Labels == "":
				return errors.New("--labels is empty; name a file, or leave it out to have answers generated")
			case given("labels") && (given("answers") || given("answer-seed")):
				return errors.New("--answers and --answer-seed are for generated answers, so they cannot go with --labels; narrow those with --domain, --task or --limit")
			case check.Answers < 2 || check.Answers > judgecheck.MostAnswers:
				return fmt.Errorf("--answers is %d; want 2 to %d", check.Answers, judgecheck.MostAnswers)
			}
			return runSweep(command, o, check.Run)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&check.Labels, "labels", "", "the labelled answers, as a `FILE` (default: generate them)")
	flags.IntVar(&check.Answers, "answers", judgecheck.DefaultAnswers, "generate at most `N` answers, half of them right")
	flags.Int64Var(&check.Seed, "answer-seed", 1, "the `SEED` of the generated answers")
	flags.BoolVar(&check.JSON, "json", false, "print the figures and every disagreement, as JSON")
	taskFlags(flags, o)
	judgingFlags(command, o, "rules")
	settingFlag(flags, o, "embedder", "rank passages by the vectors of this `PROVIDER/NAME` (default: BM25)")
	settingFlag(flags, o, "concurrency", "answers in flight")
	flags.StringVar(&o.Out, "out", "", "keep the verdicts in this `DIR`, or s3://BUCKET/PREFIX (default: for a model judge, a new one under runs/)")
	mcpFlag(flags, &o.Embedded.MCP)
	return command
}
