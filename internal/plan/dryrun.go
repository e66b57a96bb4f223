package plan

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var method = fmt.Sprintf("Method: a model makes as many calls as gold (%d without gold), one at a time, and is sent the task's tools, up to its "+
	"shortlist limit, and the conversation so far each time. A token is %d bytes; a call or an answer is %d tokens and a tool's response %d. "+
	"The judge is asked two questions per episode, each with all of its votes, and replies in %d tokens. Wrong turns and reasoning cost more, and a prompt cache less. "+
	"Embeddings and the calls of remote agents are not counted, and neither what a resumed run has done nor the steps that a repair gives are deducted.",
	guessedSteps, bytesPerToken, callTokens, responseTokens, verdictTokens)

// Estimate forecasts a run from the suite alone.
func Estimate(ctx context.Context, r Request, src suite.Source, warn func(string), out io.Writer) error {
	domains, err := r.chooseWork(ctx, src, warn)
	if err != nil {
		return err
	}
	for _, d := range domains {
		if len(d.tools.Servers) > 0 {
			warn(fmt.Sprintf("the tools of domain %s that come from MCP servers are not counted, since a dry run starts none", d.name))
		}
	}
	judge := r.Spec.GetJudge()
	played, judged, err := estimateWork(ctx, src, r.Spec, domains)
	if err != nil {
		return err
	}
	forecast := console.Forecast{BudgetNanos: r.Spec.GetBudgetNanos(), Method: method}
	add := func(name, model string, l load) {
		if l.usage != nil {
			price, _ := r.Prices(model) // an agent without a model has no price, and no calls
			price.Apply(l.usage)
		}
		forecast.Rows = append(forecast.Rows, console.ForecastRow{Name: name, Episodes: l.episodes, Usage: l.usage})
	}
	for i, agent := range r.Spec.GetAgents() {
		add(agent.GetName(), agent.GetReact().GetModel(), played[i])
		forecast.Episodes += played[i].episodes
	}
	name, _ := score.SplitJudge(judge.GetName())
	add("judge: "+name, runspec.JudgeModel(judge), judged)
	if sample := r.Spec.GetSample(); sample != nil {
		_, selected := runspec.Tasks(r.Spec)
		forecast.Method = fmt.Sprintf("It is for a sample of %d of %d tasks. ", r.Sample, selected) + method
	}
	return forecast.Write(out)
}

// load is what an agent or the judge will do. Its usage is nil where it cannot be known.
type load struct {
	episodes int64
	usage    *vakrav1.Usage
}

func (l *load) add(episodes int64, each *vakrav1.Usage) {
	if l.episodes += episodes; l.usage != nil {
		l.usage.ModelCalls += episodes * each.GetModelCalls()
		l.usage.InputTokens += episodes * each.GetInputTokens()
		l.usage.OutputTokens += episodes * each.GetOutputTokens()
	}
}

// estimateWork returns each agent's load, and the judge's.
func estimateWork(ctx context.Context, src suite.Source, spec *vakrav1.RunSpec, domains []*domain) (played []load, judged load, err error) {
	agents, judge := spec.GetAgents(), spec.GetJudge()
	played, judged.usage = make([]load, len(agents)), &vakrav1.Usage{}
	for i, agent := range agents {
		if agent.GetRemote() == nil {
			played[i].usage = &vakrav1.Usage{}
		}
	}
	hasModel := slices.ContainsFunc(agents, isModel)
	plays := timesPlayed(spec)
	for _, d := range domains {
		for _, capability := range suite.Capabilities {
			tasks := d.chosenIn(capability)
			var offers []offer
			if hasModel && len(tasks) > 0 {
				if offers, err = measureOffers(ctx, src, d.name, tasks); err != nil {
					return nil, judged, fmt.Errorf("list the tools of %s: %w", d.name, err)
				}
			}
			for t := range tasks {
				verdict := &vakrav1.Usage{}
				if tasks[t].Gold != nil && !score.IsRules(judge.GetName()) {
					estimateVerdict(ctx, verdict, judge, &tasks[t])
				}
				for i, agent := range agents {
					episode, times := &vakrav1.Usage{}, plays(agent.GetName(), results.Task{Capability: capability, Domain: d.name, ID: tasks[t].ID})
					if agent.GetReact() != nil {
						estimateEpisode(episode, agent, &tasks[t], offers[t*len(offers)/len(tasks)])
					}
					if played[i].add(times, episode); tasks[t].Gold != nil {
						judged.add(times, verdict)
					}
				}
			}
		}
	}
	return played, judged, ctx.Err()
}

func isModel(agent *vakrav1.AgentSpec) bool { return agent.GetReact() != nil }
