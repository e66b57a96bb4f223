package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/internal/config"
	"github.com/vakra-cluster/vakra/internal/results/compare"
	"github.com/vakra-cluster/vakra/internal/sweep"
)

func runCommand() *cobra.Command {
	o := config.New()
	command := &cobra.Command{
		Use:   "run",
		Short: "Run a sweep of agents over a suite",
		Long: `Run a sweep of agents over a suite, on an embedded cluster unless --cluster is given.

Models are PROVIDER/NAME: openai/NAME for OpenAI or any server that speaks its
format (OPENAI_BASE_URL, OPENAI_API_KEY), anthropic/NAME (ANTHROPIC_API_KEY),
ollama/NAME (OLLAMA_HOST), another preset, or an endpoint of the --config file.
The same command with the same --out resumes a run, and retries its holes.`,
		Example: `  vakra run
  vakra run --model openai/gpt-6.2-sol --model ollama/qwen3 --limit 5
  vakra run --model openai/gpt-6.2-sol --tool-faults 0.2
  vakra run --agent 'exec:python3 agent.py' --agent-model openai/gpt-6.2-sol
  vakra run --model openai/gpt-6.2-sol --sample 100
  vakra run --model vllm/step-9000 --against runs/main
  vakra run --repair runs/night
  vakra run --config sweep.yaml --dry-run
  vakra run --config sweep.yaml --cluster vakra.lab:7400 --name night --detach
  vakra run --suite ~/vakra --split train --domain hockey --model openai/gpt-6.2-sol`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return runSweep(command, o, sweep.Run) },
	}
	flags := command.Flags()
	flags.StringArrayVar(&o.Models, "model", nil, "a model for the ReAct agent, as `PROVIDER/NAME`; repeatable")
	flags.Var(o.AgentFlag(), "agent", "an `AGENT`: gold, lexical, exec:COMMAND to start a program for each episode, or remote:NAME for one that joins; repeatable (default with no model: gold and lexical)")
	flags.StringVar(&o.AgentModel, "agent-model", "", "the model of commands and remote agents, as `PROVIDER/NAME`; it gets their calls that name no provider")
	settingFlag(flags, o, "design", "run each model once per design in this `LIST`: react, facts, planner")
	settingFlag(flags, o, "temperature", "the models' temperature, or none to leave it unsent (default 0, if the model takes it)")
	settingFlag(flags, o, "max-tokens", "the most tokens in a reply (default: the server's limit, raised if it cuts a reply)")
	settingFlag(flags, o, "max-steps", "the most tool calls in an episode")
	settingFlag(flags, o, "timeout", "the model's time in an episode; waits and retries do not count")
	settingFlag(flags, o, "top-k-tools", "above this many tools a model gets a shortlist; 0 offers all")
	settingFlag(flags, o, "tool-embedder", "shortlist tools by the vectors of this `PROVIDER/NAME` (default: BM25)")
	settingFlag(flags, o, "max-response-bytes", "show a model only the first `N` bytes of a tool's response (default: all)")
	settingFlag(flags, o, "epochs", "how often each agent plays each task")
	settingFlag(flags, o, "seed", "a seed to send to the models, one higher each epoch (default: none is sent)")
	flags.IntVar(&o.Sample, "sample", 0, "play only `N` tasks, spread over capabilities and domains and weighted to estimate the score of all; a larger N on the same --out extends the run")
	flags.Int64Var(&o.SampleSeed, "sample-seed", 0, "the seed `S` that draws the sample, and the order of --against")
	flags.StringVar(&o.FailedIn, "failed-in", "", "only the tasks that an agent failed in the run in `OUT`; a biased part, which gives no score of the suite")
	flags.StringVar(&o.FailedAgent, "failed-agent", "", "with --failed-in: only the failures of the agent with this `NAME`")
	flags.StringVar(&o.Repair, "repair", "", "play the failed episodes of the run in `OUT` again, given gold's steps through the first wrong one")
	flags.StringVar(&o.ToolFaults, "tool-faults", "", "also play each agent with faults in this `RATE` of its tool calls, such as 0.2; or by kind, as timeout=0.1,error=0.05,cut=0.05")
	flags.StringVar(&o.Against.Out, "against", "", "play in a seeded order, and stop each agent once it is shown worse or better than in the run in `OUT`, or within the margin; exit with 4 if one is worse")
	flags.Float64Var(&o.Against.Margin, "margin", 2, "with --against: a difference under this many `POINTS` is none")
	flags.StringVar(&o.Against.Agent, "base-agent", "", "with --against: the `NAME` of the agent there to hold all against (default: that of the same name, or the only one)")
	flags.BoolVar(&o.DryRun, "dry-run", false, "only estimate episodes, tokens and cost")
	sweepFlags(command, o)
	flags.StringVar(&o.Embedded.AgentListen, "agent-listen", o.Embedded.AgentListen, "the `ADDR` at which the embedded cluster serves remote agents (default: a free port on loopback, with a key in its printed address)")
	agentPortFlags(flags, &o.Embedded.AgentSecurity)
	flags.StringVar(&o.Gateway, "gateway", "", "with --cluster: the `ADDR` of a gateway's agent port, for commands (default: those that the cluster names)")
	flags.StringVar(&o.AgentTokenFile, "agent-token-file", "", "the `FILE` of the agent's token, for a command at a gateway that has --tokens")
	return command
}

// sweepFlags adds the flags that run and score share.
func sweepFlags(command *cobra.Command, o *config.Options) {
	flags := command.Flags()
	taskFlags(flags, o)
	judgingFlags(command, o, "rules")
	settingFlag(flags, o, "embedder", "rank passages by the vectors of this `PROVIDER/NAME` (default: BM25)")
	settingFlag(flags, o, "concurrency", "episodes in flight per agent; unless it is given, a command has one process per core, from 4 to 16")
	flags.StringVar(&o.Out, "out", "", "the output `DIR`, or s3://BUCKET/PREFIX (default: a new one under runs/)")
	flags.StringVar(&o.Name, "name", "", "the `RUN`'s name, which is its identity on a cluster")
	flags.StringArrayVar(&o.Tags, "tag", nil, "label the run with `KEY=VALUE`, such as step=1000, also when resuming it; KEY= removes one; repeatable")
	flags.BoolVar(&o.Detach, "detach", false, "with --cluster: submit the run, print its name and leave; see vakra runs")
	flags.IntVar(&o.Embedded.Executors, "executors", o.Embedded.Executors, "executors in the embedded cluster")
	mcpFlag(flags, &o.Embedded.MCP)
}

// taskFlags adds the flags that choose a suite's tasks.
func taskFlags(flags *pflag.FlagSet, o *config.Options) {
	suiteFlags(flags, &o.Location)
	flags.Lookup("suite").Usage += "; or cluster:NAME for one that was pushed"
	narrowFlags(flags, &o.Capabilities, &o.Domains)
	flags.Var(taskNames{&o.Tasks}, "task", "only the task with this `ID`, or CAPABILITY/DOMAIN/ID; repeatable")
	flags.StringArrayVar(&o.Exclude, "exclude", nil, "leave out these `TASKS`: ids, or a file of them such as suite check writes; repeatable")
	flags.StringSliceVar(&o.ExcludeDomains, "exclude-domain", nil, "leave out this `LIST` of domains, and any task that repeats one of their questions")
	flags.StringArrayVar(&o.ExcludeRuns, "exclude-run", nil, "leave out the tasks of the run in `OUT`, and any that repeats one of their questions; repeatable")
	flags.IntVar(&o.Limit, "limit", 0, "only the first `N` tasks of each capability in each domain")
}

// judgingFlags adds the flags of every command that submits a run.
func judgingFlags(command *cobra.Command, o *config.Options, defaultJudge string) {
	flags := command.Flags()
	flags.StringVar(&o.Judge, "judge", "", "rules, or a model as PROVIDER/NAME (default: "+defaultJudge+")")
	flags.IntVar(&o.JudgeVotes, "judge-votes", o.JudgeVotes, "ask a model judge `N` separate times, an odd number, and take the majority")
	flags.Var(dollars{&o.Spec.BudgetNanos}, "budget", "pause the run once it has spent this many `USD` in all, at the config's prices")
	flags.StringVar(&o.Config, "config", "", "a sweep's YAML `FILE`: flags, agents, judge and endpoints")
	clusterFlags(flags, &o.Connection)
	patienceFlag(flags, &o.Embedded.Patience)
}

func runSweep(command *cobra.Command, o *config.Options, run func(context.Context, *config.Options, io.Writer, io.Writer) error) error {
	if err := o.Read(command.Flags(), runCommand().Flags()); err != nil {
		return err
	}
	o.Embedded.CacheDir = cacheDir()
	err := run(command.Context(), o, command.OutOrStdout(), command.ErrOrStderr())
	if errors.Is(err, compare.ErrWhichAgents) {
		return err
	}
	return work(err)
}
