package plan

import (
	"context"
	"errors"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// What an estimate assumes where only playing would tell. Sizes are in tokens.
const (
	bytesPerToken  = 4
	callTokens     = 50
	responseTokens = 300
	answerTokens   = 50
	factTokens     = 50
	verdictTokens  = 150
	// guessedSteps is the length of a task without gold.
	guessedSteps = 3
)

func tokensIn(texts ...string) int64 {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	return int64((size + bytesPerToken - 1) / bytesPerToken)
}

// offer is the size of what a task gives a model besides its question.
type offer struct {
	list                        []*vakrav1.Tool
	tools, retrievers           int64
	toolTokens, retrieverTokens int64
	tableTokens                 int64
}

// shortlisted is the tokens of the tools sent with a call. Retrievers are always
// kept, and the tools chosen beside them are taken to be of the mean size.
func (o offer) shortlisted(limit int64) int64 {
	if limit == 0 || o.tools+o.retrievers <= limit || o.tools == 0 {
		return o.toolTokens + o.retrieverTokens
	}
	return o.retrieverTokens + o.toolTokens*max(0, limit-o.retrievers)/o.tools
}

func goldSteps(task *suite.Task) int64 {
	if task.Gold == nil {
		return guessedSteps
	}
	return int64(len(task.Gold.Calls))
}

// estimateEpisode adds the usage of a model that makes as many calls as gold, one
// at a time, and then answers.
func estimateEpisode(total *vakrav1.Usage, agent *vakrav1.AgentSpec, task *suite.Task, o offer) {
	react := agent.GetReact()
	ask := func(input, output int64) {
		total.ModelCalls++
		total.InputTokens += input
		total.OutputTokens += output
	}
	tools := o.shortlisted(int64(react.GetTopKTools()))
	opening := o.tableTokens + tokensIn(react.GetSystemPrompt(), task.Policy, task.Query)
	for _, turn := range task.History {
		opening += tokensIn(turn.Query, turn.Answer)
	}
	var past int64 // what earlier steps have added to the conversation
	for range min(goldSteps(task), int64(agent.GetMaxSteps())) {
		switch react.GetDesign() {
		case vakrav1.Design_DESIGN_PLANNER:
			// The planner hands over the step; a new worker calls, then reports.
			ask(opening+past, callTokens)
			ask(tools+opening+callTokens, callTokens)
			ask(tools+opening+2*callTokens+responseTokens, answerTokens)
			past += callTokens + answerTokens
		case vakrav1.Design_DESIGN_FACTS:
			ask(tools+opening+past, callTokens+factTokens)
			past += callTokens + responseTokens + 2*factTokens // as written, and in the record
		default:
			ask(tools+opening+past, callTokens)
			past += callTokens + responseTokens
		}
	}
	if react.GetDesign() == vakrav1.Design_DESIGN_PLANNER {
		tools = 0
	}
	ask(tools+opening+past, answerTokens)
}

// estimateVerdict adds the usage of judging a right answer, which takes two
// questions. The judge builds its real prompts, and is stopped as it would ask.
func estimateVerdict(ctx context.Context, total *vakrav1.Usage, spec *vakrav1.JudgeSpec, task *suite.Task) {
	votes := int64(max(1, spec.GetVotes()))
	once := &vakrav1.JudgeSpec{CorrectnessPrompt: spec.GetCorrectnessPrompt(), GroundednessPrompt: spec.GetGroundednessPrompt()}
	judge := score.Panel(once, func(_ context.Context, prompt string, _ int, _ func(string) bool) (string, error) {
		total.ModelCalls += votes
		total.InputTokens += votes * (tokensIn(prompt) + answerTokens)
		total.OutputTokens += votes * verdictTokens
		return "", errors.New("only counting")
	})
	c := score.Case{Question: task.Query, Answer: "answer", Gold: score.ParseGold(task.Gold.Answer)}
	_, _ = judge.Complete(ctx, c)
	_, _ = judge.Grounded(ctx, c)
	total.InputTokens += votes * goldSteps(task) * responseTokens
}
