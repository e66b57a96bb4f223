package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/vakra-cluster/vakra/internal/results/export"
	"github.com/vakra-cluster/vakra/internal/runclient"
)

var binaryFormats = map[string]string{export.Parquet: ".parquet", export.Inspect: ".eval"}

func exportFileCommand() *cobra.Command {
	var o export.Options
	command := &cobra.Command{
		Use:   "export OUT",
		Short: "Write a run's results as CSV, Parquet, Markdown, chat for fine-tuning or an Inspect AI log",
		Long: `Write the results in a run's output folder as one file:

  csv        .csv       a row per episode, safe to open in a spreadsheet
  parquet    .parquet   the same with types and nulls, and every call and response
  markdown   .md        leaderboard, coverage and top failures, for a pull request
  chat       .jsonl     a conversation per episode, in OpenAI's fine-tuning format
  inspect    .eval      one agent's log for Inspect AI; or, in a folder, each agent's

An episode is chosen if it fits every flag given. Markdown takes only --agent.
To get the output folder of a run on a cluster, see vakra runs export.

VAKRA's data is for non-commercial use, and a model trained on a suite's
episodes can no longer be measured on that suite.`,
		Example: `  vakra export runs/night -o night.csv
  vakra export runs/night --format markdown | gh pr comment --body-file -
  vakra export runs/night --agent openai/gpt-6.2-sol --passed -o train.jsonl
  vakra export runs/night --format inspect -o logs/`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("one folder is needed: the --out of a run; the file to write goes after --output")
			}
			o.Dir, o.CacheDir = args[0], cacheDir()
			if err := o.Resolve(); err != nil {
				return err
			}
			if o.Format != export.Chat && (command.Flags().Changed("max-tools") || o.Experiments) {
				return errors.New("--max-tools and --experiments are only for chat")
			}
			if extension, binary := binaryFormats[o.Format]; binary && o.Output == "" && term.IsTerminal(int(os.Stdout.Fd())) {
				return fmt.Errorf("a terminal cannot show the format %s; give --output FILE%s", o.Format, extension)
			}
			err := export.Run(command.Context(), o, command.OutOrStdout(), command.ErrOrStderr())
			if err != nil && command.Context().Err() != nil {
				return fmt.Errorf("%w before the export was whole", runclient.ErrInterrupted)
			}
			return work(err)
		},
	}
	flags, c := command.Flags(), &o.Choice
	flags.StringVarP(&o.Output, "output", "o", "", "the `FILE` to write (default: standard output)")
	flags.StringVar(&o.Format, "format", "", "the `FORMAT`: csv, parquet, markdown, chat or inspect (default: by the extension of --output)")
	flags.StringArrayVar(&c.Agents, "agent", nil, "only these agents, as a `LIST`")
	narrowFlags(flags, &c.Capabilities, &c.Domains)
	flags.Var(taskNames{&c.Tasks}, "task", "only these tasks, as a `LIST` of ids or of CAPABILITY/DOMAIN/ID")
	flags.IntSliceVar(&c.Epochs, "epoch", nil, "only these epochs, as a `LIST`, counting from 1")
	flags.StringSliceVar(&c.Statuses, "status", nil, "only these statuses, as a `LIST` such as timeout,step_limit")
	flags.StringSliceVar(&c.Failures, "failure", nil, "only these kinds of failure, as a `LIST` such as wrong_tool")
	flags.BoolVar(&c.Passed, "passed", false, "only episodes that passed")
	flags.BoolVar(&c.Failed, "failed", false, "only episodes that were scored and did not pass")
	flags.StringVar(&c.By, "by", "", "the `FIGURE` that says what passed: strict or score (default: strict)")
	flags.IntVar(&o.MaxTools, "max-tools", export.DefaultMaxTools, "in chat, at most `N` tool definitions a line; 0 for all")
	flags.BoolVar(&o.Experiments, "experiments", false, "in chat, also take repaired episodes and those under tool faults")
	return command
}
