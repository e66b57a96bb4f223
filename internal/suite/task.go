package suite

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
)

// Task is one question, with the dialog before it.
type Task struct {
	ID         string `json:"id"`
	Capability int    `json:"capability"`
	Query      string `json:"query"`
	// TurnID is the question's id within its dialog, which a submission repeats.
	TurnID  int    `json:"turn_id,omitempty"`
	History []Turn `json:"history,omitempty"`
	// Policy says in words which sources the agent may use.
	Policy string `json:"policy,omitempty"`
	// Rule is what the policy comes to in the task's domain.
	Rule Rule `json:"rule,omitempty"`
	// Universe is the table of a task in capability 1.
	Universe *Universe `json:"universe,omitempty"`
	// Gold is nil where the answers are private. Such a task gets no score.
	Gold *Gold `json:"gold,omitempty"`
	// WrittenBy names the model that worded the question, if one did.
	WrittenBy string `json:"written_by,omitempty"`
	// Evaluator is how the suite wants the task scored.
	Evaluator Evaluator `json:"evaluator,omitzero"`
	// LeftOut says why the task cannot be played. Runs name it, and play the others.
	LeftOut string `json:"left_out,omitempty"`
}

// Evaluator has the rules that VAKRA's evaluator gained after commit a44036a.
// The fields are those of the message EvaluatorRules, which says what they mean.
type Evaluator struct {
	LastCallsOnly   bool `json:"last_calls_only,omitempty"`
	LongMatchPasses bool `json:"long_match_passes,omitempty"`
	PassK           bool `json:"pass_k,omitempty"`
}

// What a task may hold. Each of its results repeats gold, and is held in memory whole.
const (
	MaxTaskBytes = 16 << 20 // as a line of JSON
	MaxGoldCalls = 1000
)

// LeaveOut drops all of a task but what names it and its table.
func (t *Task) LeaveOut(why string) {
	*t = Task{ID: t.ID, Capability: t.Capability, Universe: t.Universe, LeftOut: why}
}

// Playable is [Source.Tasks], with those left out that hold more than a task may.
func Playable(src Source, domain string, capability int) ([]Task, error) {
	tasks, err := src.Tasks(domain, capability)
	tasks = slices.Clone(tasks) // a source may keep its own
	for i := range tasks {
		task := &tasks[i]
		encoded, _ := json.Marshal(task) // it holds only text and numbers
		switch {
		case len(encoded) >= MaxTaskBytes:
			task.LeaveOut(fmt.Sprintf("it takes %.1f MiB, and a task may take %d", float64(len(encoded))/(1<<20), MaxTaskBytes>>20))
		case task.Gold != nil && len(task.Gold.Calls) > MaxGoldCalls:
			task.LeaveOut(fmt.Sprintf("its gold has %d calls, and the most is %d", len(task.Gold.Calls), MaxGoldCalls))
		}
	}
	return tasks, err
}

// Turn is an earlier question of a dialog, and its answer as text.
type Turn struct {
	Query  string `json:"query"`
	Answer string `json:"answer"`
}

// Gold is a task's reference solution.
type Gold struct {
	// Answer is JSON: SQL rows, a flat list, a scalar or text.
	Answer string     `json:"answer"`
	Calls  []GoldCall `json:"calls,omitempty"`
	// ResponseDigests, if there are any, are what an exact match needs in place
	// of the responses that the calls get. Each is a [ResponseDigest].
	ResponseDigests []string `json:"response_digests,omitempty"`
}

// ResponseDigest identifies a response's text, which can be megabytes.
func ResponseDigest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// GoldCall is one step of a solution. It names a live tool, unless gold is wrong.
type GoldCall struct {
	Name string `json:"name"`
	// Arguments is a JSON object. A string in it that is "$label$" stands for the
	// result of the earlier call with that label: a table's handle, or any other
	// result's value. [StartLabel] is the label of the task's own table.
	// "$label.column$" stands for the list of values in a table's column.
	Arguments string `json:"arguments"`
	Label     string `json:"label,omitempty"`
	// Passages are the texts that a retriever gave when the task was made. They,
	// and not what it gives now, are what an agent has to find.
	Passages []string `json:"passages,omitempty"`
}

// UsesBothSources reports whether gold calls both a retriever and another tool.
func (g *Gold) UsesBothSources(tools *Toolset) bool {
	if g == nil {
		return false
	}
	retrievals := 0
	for _, call := range g.Calls {
		if len(call.Passages) > 0 || slices.ContainsFunc(tools.Retrievers, func(r Retriever) bool { return r.Name == call.Name }) {
			retrievals++
		}
	}
	return retrievals > 0 && retrievals < len(g.Calls)
}

// Refusal is gold's answer to a question that the allowed tools cannot answer.
const Refusal = "I can not answer."

// StartLabel refers to the table that an episode of capability 1 begins with.
const StartLabel = "start"

// Rule says which kinds of source a task's agent may use.
type Rule string

// The rules.
const (
	AnySource      Rule = ""
	OnlyRetrievers Rule = "only_retrievers"
	NoRetrievers   Rule = "no_retrievers"
	// UnknownRule is for a policy whose wording or topic could not be placed.
	UnknownRule Rule = "unknown"
)
