package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/config"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/sweep"
)

func runsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "runs",
		Short: "List, follow, control and export runs",
		Long: `List, follow, control and export runs.

RUN is a run's name on the cluster that --cluster or VAKRA_CLUSTER gives, or an
output folder. With a cluster, write a folder with a slash, as in ./out.`,
		Example: `  vakra run --cluster vakra.lab:7400 --name night --detach
  vakra runs watch night --cluster vakra.lab:7400
  vakra runs status runs/try-1`,
	}
	withVerbs(command,
		listCommand(),
		statusCommand(),
		onRun("watch", "Show a run's progress until it ends, and exit with its code", `
The code is 0 if it is complete, 1 if it failed or was cancelled, and 3 if it has
holes. A pause or an outage is waited out. Ctrl-C leaves the run going.`, runclient.Runs.Watch),
		onRun("pause", "Stop new episodes of a run from starting", `
Those in flight finish.`, runclient.Runs.Pause),
		onRun("resume", "Let a paused run go on", `
Its holes stay; see retry.`, runclient.Runs.Resume),
		onRun("cancel", "End a run, and keep its results", `
Episodes in flight are stopped. All that is left becomes holes, which retry reopens.`, runclient.Runs.Cancel),
		onRun("retry", "Play a run's holes again", `
It returns once the cluster has taken the run; see watch.`, runclient.Runs.Retry),
		exportCommand(),
		deleteCommand(),
		rejudgeCommand(),
	)
	for _, sub := range command.Commands() {
		sub.Flags().SortFlags = false
	}
	return command
}

// withRuns completes a command that needs the way to a cluster.
func withRuns(command *cobra.Command, do func(r runclient.Runs, args []string) error) *cobra.Command {
	var r runclient.Runs
	clusterFlags(command.Flags(), &r.Connection)
	command.RunE = func(command *cobra.Command, args []string) error {
		r.Results, r.Messages = command.OutOrStdout(), command.ErrOrStderr()
		return work(do(r, args))
	}
	return command
}

// onRun makes a command that takes one run.
func onRun(verb, short, more string, do func(runclient.Runs, context.Context, string) error) *cobra.Command {
	command := &cobra.Command{Use: verb + " RUN", Short: short, Long: short + ".\n" + more, Args: oneRun}
	return withRuns(command, func(r runclient.Runs, args []string) error { return do(r, command.Context(), args[0]) })
}

func oneRun(_ *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return errors.New("give one run: its name on the cluster, or its output folder; vakra runs list shows them")
	}
	return nil
}

func listCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the cluster's runs, or with no cluster those under runs/", Args: cobra.NoArgs}
	asJSON := command.Flags().Bool("json", false, "print JSON")
	var filter runclient.TagFilter
	command.Flags().Var(&filter, "tag", "only runs with this `KEY=VALUE`, or with any value of KEY; if repeated, with all of them")
	return withRuns(command, func(r runclient.Runs, _ []string) error { return r.List(command.Context(), filter, *asJSON) })
}

func statusCommand() *cobra.Command {
	var asJSON bool
	command := onRun("status", "Show where a run stands, agent by agent", `
It exits with 0 whatever the run's state; watch exits with the run's code.`,
		func(r runclient.Runs, ctx context.Context, run string) error { return r.Status(ctx, run, asJSON) })
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func exportCommand() *cobra.Command {
	var out string
	command := onRun("export", "Write a run's output folder, even while it runs", `
It is the folder that vakra run writes. The suite's files are not needed.
To turn it into CSV, Parquet, Markdown, chat or an Inspect log, see vakra export.`,
		func(r runclient.Runs, ctx context.Context, run string) error { return r.Export(ctx, run, out) })
	command.Flags().StringVar(&out, "out", "", "the output `DIR`, or s3://BUCKET/PREFIX (default: RUN if that is a folder, or else runs/RUN)")
	command.PreRunE = func(*cobra.Command, []string) error { return outdir.Check(out) }
	return command
}

func deleteCommand() *cobra.Command {
	var confirm func(context.Context, string) error
	command := onRun("delete", "Remove a run and its results from the cluster, for good", `
Its content goes too, unless a suite or another run names it. A running run is
refused. Exported folders stay.`,
		func(r runclient.Runs, ctx context.Context, run string) error { return r.Delete(ctx, run, confirm) })
	confirm = yesFlag(command)
	return command
}

func rejudgeCommand() *cobra.Command {
	o := config.New()
	o.Rejudging = true
	command := &cobra.Command{
		Use:   "rejudge RUN",
		Short: "Judge a run's unjudged episodes, or all of them with another judge",
		Long: `Judge a run's unjudged episodes, or all of them with another judge, and write its
output folder again. For a run given by name, that is runs/RUN.

No agent runs, and the suite's files are not needed. Every judge's verdicts are
kept, so going back to an earlier judge costs nothing.`,
		Example: `  vakra runs rejudge runs/night
  vakra runs rejudge runs/night --judge groq/openai/gpt-oss-120b --judge-votes 3`,
		Args: oneRun,
		RunE: func(command *cobra.Command, args []string) error {
			o.Out = args[0]
			return runSweep(command, o, sweep.Rejudge)
		},
	}
	judgingFlags(command, o, "the run's own")
	return command
}
