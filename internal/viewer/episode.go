package viewer

import (
	"cmp"
	"fmt"
	"strings"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// What report.html keeps of one episode. Lengths are in bytes.
const (
	maxCalls    = 40
	maxName     = 200
	maxCallText = 1500
	maxText     = 4000
)

// maxBrief bounds each text of a [Brief], since a server holds them all in memory.
const maxBrief = 300

// Outcome is how an episode counts.
type Outcome string

// The outcomes of an episode.
const (
	Passed Outcome = "passed"
	// NotStrict scored 1 by VAKRA's rule and 0 by the strict one.
	NotStrict  Outcome = "not_strict"
	Failed     Outcome = "failed"
	InfraError Outcome = "infra_error"
	// These are the holes that have a cause, named as that is in episodes.jsonl.
	Reported  Outcome = "reported"
	AgentLeft Outcome = "agent_left"
	Filtered  Outcome = "content_filter"
	// NotPlayed was left by a paused agent.
	NotPlayed Outcome = "not_played"
	Unjudged  Outcome = "unjudged"
	NoGold    Outcome = "no_gold"
)

// Episode is what the viewer shows of an episode. JSON values are text here,
// because JavaScript would turn 2.0 into 2 and round long integers.
type Episode struct {
	Agent      string  `json:"agent"`
	Task       string  `json:"task"`
	Capability int     `json:"capability"`
	Domain     string  `json:"domain"`
	Epoch      int     `json:"epoch"`
	Outcome    Outcome `json:"outcome"`
	Status     string  `json:"status"`

	HistoryTurns    int            `json:"history_turns,omitempty"`
	History         []results.Turn `json:"history,omitempty"`
	Policy          string         `json:"policy,omitempty"`
	PolicyViolation string         `json:"policy_violation,omitempty"`
	// Opening loaded the task's table before the agent began. It is not among Calls.
	Opening *Call `json:"opening,omitempty"`

	Query      string `json:"query"`
	Calls      []Call `json:"calls,omitempty"`
	Answer     string `json:"answer"`
	Error      string `json:"error,omitempty"`
	Log        string `json:"log,omitempty"`
	GoldCalls  []Call `json:"gold_calls,omitempty"`
	GoldAnswer string `json:"gold_answer,omitempty"`
	ExactMatch *bool  `json:"exact_match,omitempty"`

	Judge      string    `json:"judge,omitempty"`
	Findings   []Finding `json:"findings,omitempty"`
	JudgeError string    `json:"judge_error,omitempty"`
	Failure    string    `json:"failure,omitempty"`
	// FailureStep is the first of gold's calls that the agent never achieved,
	// counting from 1; 0 is none.
	FailureStep int    `json:"failure_step,omitempty"`
	Evidence    string `json:"evidence,omitempty"`

	// ToolList is the digest of the task's tools, for a [Catalog].
	ToolList       string  `json:"-"`
	ToolsAvailable int     `json:"tools_available,omitempty"`
	ToolsOffered   int     `json:"tools_offered,omitempty"`
	GoldToolCut    bool    `json:"gold_tool_cut,omitempty"`
	Tokens         int64   `json:"tokens,omitempty"`
	Cost           float64 `json:"cost_usd,omitempty"`
	Seconds        float64 `json:"seconds,omitempty"`
	// Faults are the reasons of the attempts that were lost.
	Faults   []string  `json:"faults,omitempty"`
	Messages []Message `json:"messages,omitempty"`

	// StandsFor is zero outside a sample.
	StandsFor float64 `json:"stands_for,omitempty"`
	// Experiment is "repair" or "tool_faults" for an episode that enters no leaderboard.
	Experiment string  `json:"experiment,omitempty"`
	Repair     *Repair `json:"repair,omitempty"`

	// Facets are further columns of the [Index], by which charts count and the list filters.
	Facets map[string]any `json:"facets,omitempty"`
}

// Repair is how an episode had failed, and how much of gold it was then given.
type Repair struct {
	Failure    string `json:"failure"`
	GivenSteps int    `json:"given_steps"`
	GoldSteps  int    `json:"gold_steps"`
}

// Brief is what the list shows and searches of an episode besides its row.
type Brief struct {
	Answer string `json:"answer"`
	// Why is the evidence of its failure, or the reason for its hole.
	Why string `json:"why"`
}

// Brief returns the episode's.
func (e *Episode) Brief() Brief {
	return Brief{plain.Excerpt(e.Answer, maxBrief), plain.Excerpt(cmp.Or(e.Evidence, e.JudgeError, e.Error), maxBrief)}
}

// Message is an entry of the model's conversation.
type Message struct {
	Role    string `json:"role"`
	Thread  string `json:"thread,omitempty"`
	Content string `json:"content"`
	// Calls have only a name and arguments.
	Calls []Call `json:"calls,omitempty"`
}

// Call is a tool call of the agent or of gold.
type Call struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	Response  string `json:"response"`
	OK        bool   `json:"ok"`
	// AchievedBy is, for one of gold's, the agent's call with the same result,
	// counting from 1; 0 is none.
	AchievedBy int `json:"achieved_by,omitempty"`
	// Given marks a call that a repair made for the agent.
	Given bool `json:"given,omitempty"`
	// Fault is the kind of fault that was injected into the call.
	Fault string `json:"fault,omitempty"`
}

// Finding is the judge's answer to one question: correct, grounded or complete.
type Finding struct {
	Question    string `json:"question"`
	Pass        bool   `json:"pass"`
	Explanation string `json:"explanation"`
	// Gold is what the judge was given of gold's answer for this question.
	Gold string `json:"gold,omitempty"`
	// Replies are a model's own words, one for each time that it was asked.
	Replies []string `json:"replies,omitempty"`
}

// excerpt is an episode cut to what report.html keeps.
type excerpt struct {
	Episode
	CallsLeftOut     int `json:"calls_left_out,omitempty"`
	GoldCallsLeftOut int `json:"gold_calls_left_out,omitempty"`
	MessagesLeftOut  int `json:"messages_left_out,omitempty"`
	// AnswerCut keeps a reader from labelling a part of the answer as the whole.
	AnswerCut bool `json:"answer_cut,omitempty"`
}

// Excerpt returns what report.html would keep of the episode, for [Sample.Add].
func (e *Episode) Excerpt() ([]byte, error) { return fastjson.Marshal(new(excerptOf(*e))) }

func excerptOf(e Episode) excerpt {
	x := excerpt{Episode: e, MessagesLeftOut: len(e.Messages), AnswerCut: len(e.Answer) > maxText}
	x.Messages, x.Faults = nil, cutAll(e.Faults)
	for _, text := range []*string{&x.Query, &x.Answer, &x.Error, &x.GoldAnswer, &x.JudgeError, &x.Evidence, &x.Policy, &x.PolicyViolation} {
		*text = cut(*text, maxText)
	}
	x.Log = strings.ToValidUTF8(e.Log[max(0, len(e.Log)-maxText):], "") // its end says most
	if e.Opening != nil {
		x.Opening = new(cutCall(*e.Opening))
	}
	x.Calls, x.CallsLeftOut = cutCalls(e.Calls)
	x.GoldCalls, x.GoldCallsLeftOut = cutCalls(e.GoldCalls)
	x.History, x.Findings = nil, nil
	for _, turn := range e.History[max(0, len(e.History)-maxCalls):] {
		x.History = append(x.History, results.Turn{Query: cut(turn.Query, maxCallText), Answer: cut(turn.Answer, maxCallText)})
	}
	for _, f := range e.Findings {
		f.Explanation, f.Gold, f.Replies = cut(f.Explanation, maxText), cut(f.Gold, maxText), cutAll(f.Replies)
		x.Findings = append(x.Findings, f)
	}
	return x
}

func cutCalls(calls []Call) (kept []Call, leftOut int) {
	for _, c := range calls[:min(len(calls), maxCalls)] {
		kept = append(kept, cutCall(c))
	}
	return kept, len(calls) - len(kept)
}

func cutCall(c Call) Call {
	c.Name, c.Arguments, c.Response = cut(c.Name, maxName), cut(c.Arguments, maxCallText), cut(c.Response, maxCallText)
	return c
}

func cutAll(texts []string) (kept []string) {
	for _, text := range texts {
		kept = append(kept, cut(text, maxCallText))
	}
	return kept
}

// cut says how much is missing.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	kept := plain.Head(text, limit)
	return fmt.Sprintf("%s… [%d more bytes in episodes.jsonl]", kept, len(text)-len(kept))
}
