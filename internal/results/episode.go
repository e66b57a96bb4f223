package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The statuses that are no failure of the agent's.
const (
	StatusAnswered   = "answered"
	StatusInfraError = "infra_error"
)

// Episode is a line of episodes.jsonl. Counts and the viewer are made from it
// too, so no output can disagree with that file.
type Episode struct {
	Agent      string  `json:"agent"`
	Task       string  `json:"task"`
	Capability int32   `json:"capability"`
	Domain     string  `json:"domain"`
	Epoch      int32   `json:"epoch"`
	Status     string  `json:"status"`
	Calls      []Call  `json:"calls"`
	Answer     string  `json:"answer"`
	ExactMatch *bool   `json:"exact_match"`
	PolicyOK   bool    `json:"policy_ok"`
	Score      *int    `json:"score"`
	Strict     *int    `json:"strict"`
	Failure    *string `json:"failure"`

	FailureStep     *int    `json:"failure_step"`
	FailureEvidence *string `json:"failure_evidence"`
	Query           string  `json:"query"`
	HistoryTurns    int32   `json:"history_turns"`
	History         []Turn  `json:"history"`
	ToolList        *string `json:"tool_list"`
	Policy          *string `json:"policy"`
	PolicyViolation *string `json:"policy_violation"`
	Opening         *Call   `json:"opening"`
	Error           *string `json:"error"`
	// Log is the end of what a remote agent logged.
	Log      string    `json:"log,omitempty"`
	Gold     *Gold     `json:"gold"`
	Judge    *Judgment `json:"judge"`
	Usage    Spend     `json:"usage"`
	Faults   []string  `json:"faults"`
	Timing   *Timing   `json:"timing"`
	Tools    *ToolUse  `json:"tools"`
	Messages []Message `json:"messages"`
	Weight   float64   `json:"weight"` // how often the task counts in its capability
	// StandsFor is, in a sample, how many selected tasks this one does. Weight includes it.
	StandsFor float64 `json:"stands_for,omitempty"`

	// HoleCause is nil unless the episode has no result, for a cause such as [HoleReported].
	HoleCause *string `json:"hole_cause"`
	// HolesReported is how many of its faults the agent reported itself.
	HolesReported int `json:"holes_reported"`

	// Experiment is as in [AgentSummary], and Repair is nil outside a repair.
	Experiment *string        `json:"experiment"`
	Repair     *EpisodeRepair `json:"repair"`

	// Analysis is nil unless the episode was scored.
	Analysis *diagnose.Facets `json:"analysis"`
}

// Turn is an earlier question of a dialog, and its answer.
type Turn struct {
	Query  string `json:"query"`
	Answer string `json:"answer"`
}

// Call is a tool call as the executor ran it.
type Call struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	Response  string          `json:"response"`
	OK        bool            `json:"ok"`
	// ToolFault is "timeout", "error" or "cut" if one was injected. Given marks a
	// step of gold's in a repair.
	ToolFault string `json:"tool_fault,omitempty"`
	Given     bool   `json:"given,omitempty"`
}

// Gold is a task's answer, and its calls as replayed.
type Gold struct {
	Answer json.RawMessage `json:"answer"`
	Steps  []GoldStep      `json:"steps"`
}

// GoldStep is one of gold's calls, with the index of the agent's call that had its result.
type GoldStep struct {
	Call
	AchievedBy *int32 `json:"achieved_by"`
}

// Judgment is what a judge found, or why it found nothing.
type Judgment struct {
	Name string `json:"name"`
	// Version is that of the rules, and left out for a model.
	Version  int      `json:"version,omitempty"`
	Correct  *Finding `json:"correct"`
	Grounded *Finding `json:"grounded"`
	Complete *Finding `json:"complete"`
	// Error is why there is no verdict.
	Error string `json:"error,omitempty"`
}

// UnmarshalJSON gives the rules their version where a line has only their name.
func (j *Judgment) UnmarshalJSON(data []byte) error {
	type fields Judgment
	err := json.Unmarshal(data, (*fields)(j))
	name, version := score.SplitJudge(j.Name)
	j.Name, j.Version = name, cmp.Or(j.Version, version)
	return err
}

// Finding is a judge's answer to one question.
type Finding struct {
	Pass        bool     `json:"pass"`
	Explanation string   `json:"explanation"`
	Raw         string   `json:"raw,omitempty"`
	Votes       []string `json:"votes,omitempty"`
}

// Timing is in seconds.
type Timing struct {
	Wall  float64 `json:"wall_s"`
	Agent float64 `json:"agent_s"`
	Tools float64 `json:"tools_s"`
}

// ToolUse is which tools an agent was offered.
type ToolUse struct {
	Available   int      `json:"available"`
	Offered     int      `json:"offered"`
	Shortlist   []string `json:"shortlist"`
	GoldToolCut bool     `json:"gold_tool_cut"`
}

// NewEpisode describes a record that has a result or a hole. judge is the name in the run's spec.
func NewEpisode(record *vakrav1.EpisodeRecord, hasGold bool, judge string) *Episode {
	key, result := record.GetKey(), record.GetResult()
	e := &Episode{
		Agent: key.GetAgent(), Task: key.GetTask(), Capability: key.GetCapability(), Domain: key.GetDomain(), Epoch: key.GetEpoch(),
		Calls:    []Call{},
		PolicyOK: result.GetPolicyViolation() == "",
		Usage:    SpendOf(record),
		Faults:   []string{},
		History:  []Turn{},
		Messages: messagesOf(result),
	}
	for _, fault := range record.GetFaults() {
		e.Faults = append(e.Faults, fault.GetReason())
		e.Query = cmp.Or(fault.GetQuery(), e.Query)
		if fault.GetCause() == vakrav1.HoleCause_HOLE_CAUSE_REPORTED {
			e.HolesReported++
		}
	}
	if result == nil {
		e.Status, e.Error = StatusInfraError, TextOrNil(record.GetHole())
		e.HoleCause = TextOrNil(nameOf(record.GetHoleCause(), "HOLE_CAUSE_"))
		return e
	}
	e.setResult(result)
	if !hasGold {
		return e
	}
	if evidence := result.GetEvidence(); evidence != nil {
		e.ExactMatch, e.Gold = new(evidence.GetExactMatch()), goldOf(evidence)
	}
	if verdict := record.GetVerdict(); verdict != nil {
		e.setVerdict(result, verdict)
	} else if hole := record.GetHole(); hole != "" {
		e.Judge = &Judgment{Error: hole}
		e.Judge.Name, e.Judge.Version = score.SplitJudge(judge)
	}
	return e
}

func (e *Episode) setResult(result *vakrav1.Result) {
	ending := result.GetEnding()
	e.Status = strings.ToLower(strings.TrimPrefix(ending.GetStatus().String(), "STATUS_"))
	e.Query, e.Answer, e.Error, e.Log = result.GetQuery(), ending.GetAnswer(), TextOrNil(ending.GetError()), ending.GetLog()
	e.HistoryTurns, e.Policy, e.PolicyViolation = result.GetHistoryTurns(), TextOrNil(result.GetPolicy()), TextOrNil(result.GetPolicyViolation())
	if opening := result.GetOpening(); opening != nil {
		e.Opening = new(callOf(opening))
	}
	for _, turn := range result.GetHistory() {
		e.History = append(e.History, Turn{turn.GetQuery(), turn.GetAnswer()})
	}
	e.Tools, e.ToolList = toolUseOf(result), TextOrNil(result.GetToolList())
	var inTools time.Duration
	for _, c := range result.GetCalls() {
		e.Calls = append(e.Calls, callOf(c))
		inTools += c.GetDuration().AsDuration()
	}
	e.Timing = &Timing{
		Wall:  result.GetWallTime().AsDuration().Seconds(),
		Agent: ending.GetAgentTime().AsDuration().Seconds(),
		Tools: inTools.Seconds(),
	}
}

func (e *Episode) setVerdict(result *vakrav1.Result, verdict *vakrav1.Verdict) {
	e.Score, e.Strict = point(verdict.GetScore()), point(verdict.GetStrict())
	e.Judge = &Judgment{
		Correct:  findingOf(verdict.GetCorrect()),
		Grounded: findingOf(verdict.GetGrounded()),
		Complete: findingOf(verdict.GetComplete()),
	}
	e.Judge.Name, e.Judge.Version = score.SplitJudge(verdict.GetJudge())
	diagnosis, facets := diagnose.Explain(result, verdict)
	e.Analysis = facets
	e.Failure, e.FailureEvidence = TextOrNil(diagnosis.Kind), TextOrNil(diagnosis.Evidence)
	if diagnosis.Step > 0 {
		e.FailureStep = &diagnosis.Step
	}
}

func callOf(c *vakrav1.Call) Call {
	return Call{
		Name:      c.GetName(),
		Arguments: objectOrText(c.GetArguments()),
		Response:  c.GetResponse(),
		OK:        c.GetOutcome() == vakrav1.CallOutcome_CALL_OUTCOME_OK,
		ToolFault: nameOf(c.GetToolFault(), "TOOL_FAULT_"),
		Given:     c.GetGiven(),
	}
}

func goldOf(evidence *vakrav1.Evidence) *Gold {
	g := &Gold{Answer: goldAnswer(evidence.GetGoldAnswer()), Steps: []GoldStep{}}
	for _, step := range evidence.GetGoldSteps() {
		g.Steps = append(g.Steps, GoldStep{callOf(step.GetCall()), step.AchievedBy})
	}
	return g
}

func findingOf(f *vakrav1.Finding) *Finding {
	if f == nil {
		return nil
	}
	return &Finding{Pass: f.GetPass(), Explanation: f.GetExplanation(), Raw: f.GetRaw(), Votes: f.GetVotes()}
}

func toolUseOf(result *vakrav1.Result) *ToolUse {
	available, shortlist := int(result.GetToolsAvailable()), result.GetEnding().GetShortlist()
	if len(shortlist) == 0 {
		return &ToolUse{Available: available, Offered: available}
	}
	cut := slices.ContainsFunc(result.GetEvidence().GetGoldSteps(), func(step *vakrav1.GoldStep) bool {
		// A tool that gold names and the task lacks was never the shortlist's to keep.
		exists := step.GetCall().GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_UNKNOWN_TOOL
		return exists && !slices.Contains(shortlist, step.GetCall().GetName())
	})
	return &ToolUse{Available: available, Offered: len(shortlist), Shortlist: shortlist, GoldToolCut: cut}
}

func point(pass bool) *int {
	if pass {
		return new(1)
	}
	return new(0)
}

// TextOrNil writes empty text as null.
func TextOrNil(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// OrZero reads a field that may be null.
func OrZero[T any](field *T) (value T) {
	if field != nil {
		value = *field
	}
	return value
}

// nameOf spells an enum's value as outputs do: lower case, without its prefix. No value is "".
func nameOf(value fmt.Stringer, prefix string) string {
	return strings.TrimSuffix(strings.ToLower(strings.TrimPrefix(value.String(), prefix)), "unspecified")
}
