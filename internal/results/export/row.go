package export

import (
	"encoding/json"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
)

// row is an episode as a table has it. The fields are the columns, in order, and
// a nil pointer is a null. CSV has all but the lists. Columns are only ever added.
type row struct {
	Agent           string  `parquet:"agent,dict"`
	Capability      int32   `parquet:"capability"`
	Domain          string  `parquet:"domain,dict"`
	Task            string  `parquet:"task"`
	Epoch           int32   `parquet:"epoch"`
	Status          string  `parquet:"status,dict"`
	Score           *int    `parquet:"score"`
	Strict          *int    `parquet:"strict"`
	ExactMatch      *bool   `parquet:"exact_match"`
	PolicyOK        bool    `parquet:"policy_ok"`
	Failure         *string `parquet:"failure,dict"`
	FailureStep     *int    `parquet:"failure_step"`
	FailureEvidence *string `parquet:"failure_evidence"`

	Query           string  `parquet:"query"`
	Answer          *string `parquet:"answer"`
	GoldAnswer      *string `parquet:"gold_answer"`
	Error           *string `parquet:"error"`
	Trajectory      *string `parquet:"trajectory"`
	GoldTrajectory  *string `parquet:"gold_trajectory"`
	ToolCalls       int     `parquet:"tool_calls"`
	ToolErrors      int     `parquet:"tool_errors"`
	HistoryTurns    int32   `parquet:"history_turns"`
	Policy          *string `parquet:"policy"`
	PolicyViolation *string `parquet:"policy_violation"`

	Judge         *string `parquet:"judge,dict"`
	JudgeCorrect  *bool   `parquet:"judge_correct"`
	JudgeGrounded *bool   `parquet:"judge_grounded"`
	JudgeComplete *bool   `parquet:"judge_complete"`
	JudgeError    *string `parquet:"judge_error"`

	ModelCalls        int64    `parquet:"model_calls"`
	InputTokens       int64    `parquet:"input_tokens"`
	OutputTokens      int64    `parquet:"output_tokens"`
	CachedInputTokens int64    `parquet:"cached_input_tokens"`
	CacheWriteTokens  int64    `parquet:"cache_write_tokens"`
	ReasoningTokens   int64    `parquet:"reasoning_tokens"`
	Cost              *float64 `parquet:"cost_usd"`
	JudgeCost         *float64 `parquet:"judge_cost_usd"`
	FaultsCost        *float64 `parquet:"faults_cost_usd"`
	LostAttempts      int      `parquet:"lost_attempts"`
	WallSeconds       *float64 `parquet:"wall_s"`
	AgentSeconds      *float64 `parquet:"agent_s"`
	ToolsSeconds      *float64 `parquet:"tools_s"`
	ToolsAvailable    *int     `parquet:"tools_available"`
	ToolsOffered      *int     `parquet:"tools_offered"`
	GoldToolCut       *bool    `parquet:"gold_tool_cut"`

	Experiment *string `parquet:"experiment,dict"`
	GivenSteps int     `parquet:"given_steps"`
	ToolFaults int     `parquet:"tool_faults"`

	Hops                 *int    `parquet:"analysis_hops"`
	Sources              *string `parquet:"analysis_sources,dict"`
	Toolset              *string `parquet:"analysis_toolset,dict"`
	ToolsBand            *string `parquet:"analysis_tools_offered,dict"`
	PolicyEffect         *string `parquet:"analysis_policy,dict"`
	Conduct              *string `parquet:"analysis_conduct,dict"`
	Sieve                *string `parquet:"analysis_sieve,dict"`
	SieveByName          *string `parquet:"analysis_sieve_by_name,dict"`
	Family               *string `parquet:"analysis_family,dict"`
	WrongValue           *string `parquet:"analysis_wrong_value,dict"`
	SubstitutionExpected *string `parquet:"analysis_substitution_expected"`
	SubstitutionCalled   *string `parquet:"analysis_substitution_called"`
	BlamedCall           *int    `parquet:"analysis_blamed_call"`
	FirstWrongCall       *int    `parquet:"analysis_first_wrong_call"`
	FirstWrongStep       *int    `parquet:"analysis_first_wrong_step"`
	CallsAfter           *int    `parquet:"analysis_calls_after"`
	Recovered            *bool   `parquet:"analysis_recovered"`
	GaveUp               *bool   `parquet:"analysis_gave_up"`
	WrongOrder           *bool   `parquet:"analysis_wrong_order"`
	ToolHallucination    *bool   `parquet:"analysis_tool_hallucination"`
	StateTrackingError   *bool   `parquet:"analysis_state_tracking_error"`
	RetrySucceeded       *bool   `parquet:"analysis_retry_succeeded"`

	HoleCause     *string `parquet:"hole_cause,dict"`
	HolesReported int     `parquet:"holes_reported"`

	Calls     []callItem `parquet:"calls,list"`
	GoldSteps []stepItem `parquet:"gold_steps,list"`

	// New columns go last, so that a script that counts columns finds the others in place.
	JudgeVersion *int    `parquet:"judge_version"`
	Run          string  `parquet:"run,dict"`
	Revision     *string `parquet:"revision,dict"`
	Tags         string  `parquet:"tags,dict"`
	Weight       float64 `parquet:"weight"`
	Part         *string `parquet:"part,dict"`
}

type callItem struct {
	Name      string  `parquet:"name"`
	Arguments string  `parquet:"arguments"`
	Response  string  `parquet:"response"`
	OK        bool    `parquet:"ok"`
	Given     bool    `parquet:"given"`
	ToolFault *string `parquet:"tool_fault"`
}

type stepItem struct {
	Name       string `parquet:"name"`
	Arguments  string `parquet:"arguments"`
	Response   string `parquet:"response"`
	AchievedBy *int32 `parquet:"achieved_by"`
}

func rowOf(e *results.Episode) row {
	used := e.Usage.Agent
	r := row{
		Agent: e.Agent, Capability: e.Capability, Domain: e.Domain, Task: e.Task, Epoch: e.Epoch, Status: e.Status, Experiment: e.Experiment,
		Score: e.Score, Strict: e.Strict, ExactMatch: e.ExactMatch, PolicyOK: e.PolicyOK,
		Failure: e.Failure, FailureStep: e.FailureStep, FailureEvidence: e.FailureEvidence,
		Query: e.Query, Error: e.Error, HistoryTurns: e.HistoryTurns, Policy: e.Policy, PolicyViolation: e.PolicyViolation,
		ModelCalls: used.ModelCalls, InputTokens: used.InputTokens, OutputTokens: used.OutputTokens,
		CachedInputTokens: used.CachedInputTokens, CacheWriteTokens: used.CacheWriteTokens, ReasoningTokens: used.ReasoningTokens,
		Cost: used.Cost(), JudgeCost: e.Usage.Judge.Cost(), FaultsCost: e.Usage.Faults.Cost(), LostAttempts: len(e.Faults),
		HoleCause: e.HoleCause, HolesReported: e.HolesReported, Weight: e.Weight,
	}
	if e.Status == results.StatusAnswered {
		r.Answer = &e.Answer
	}
	r.setCalls(e.Calls)
	if e.Gold != nil {
		r.setGold(e.Gold)
	}
	if j := e.Judge; j != nil {
		r.Judge, r.JudgeError = &j.Name, results.TextOrNil(j.Error)
		r.JudgeCorrect, r.JudgeGrounded, r.JudgeComplete = passOf(j.Correct), passOf(j.Grounded), passOf(j.Complete)
		if j.Version > 0 {
			r.JudgeVersion = &j.Version
		}
	}
	if t := e.Timing; t != nil {
		r.WallSeconds, r.AgentSeconds, r.ToolsSeconds = &t.Wall, &t.Agent, &t.Tools
	}
	if t := e.Tools; t != nil {
		r.ToolsAvailable, r.ToolsOffered, r.GoldToolCut = &t.Available, &t.Offered, &t.GoldToolCut
	}
	if e.Analysis != nil {
		r.setFacets(e.Analysis)
	}
	return r
}

func (r *row) setCalls(calls []results.Call) {
	var lines []string
	for _, c := range calls {
		r.Calls = append(r.Calls, callItem{c.Name, string(c.Arguments), c.Response, c.OK, c.Given, results.TextOrNil(c.ToolFault)})
		lines = append(lines, c.Name+" "+string(c.Arguments))
		if !c.OK {
			r.ToolErrors++
		}
		if c.Given {
			r.GivenSteps++
		}
		if c.ToolFault != "" {
			r.ToolFaults++
		}
	}
	r.ToolCalls, r.Trajectory = len(calls), results.TextOrNil(strings.Join(lines, "\n"))
}

func (r *row) setGold(gold *results.Gold) {
	var lines []string
	for _, step := range gold.Steps {
		r.GoldSteps = append(r.GoldSteps, stepItem{step.Name, string(step.Arguments), step.Response, step.AchievedBy})
		lines = append(lines, step.Name+" "+string(step.Arguments))
	}
	var answer string
	if json.Unmarshal(gold.Answer, &answer) != nil {
		answer = string(gold.Answer)
	}
	r.GoldAnswer, r.GoldTrajectory = &answer, results.TextOrNil(strings.Join(lines, "\n"))
}

func (r *row) setFacets(f *diagnose.Facets) {
	r.Hops, r.Sources, r.Toolset, r.ToolsBand = &f.Hops, &f.Sources, f.Toolset, &f.ToolsOffered
	r.PolicyEffect, r.Conduct, r.Sieve, r.SieveByName = f.Policy, f.Conduct, f.Sieve, f.SieveByName
	r.Family, r.WrongValue = f.Family, f.WrongValue
	if s := f.Substitution; s != nil {
		r.SubstitutionExpected, r.SubstitutionCalled = &s.Expected, &s.Called
	}
	r.BlamedCall, r.FirstWrongCall, r.FirstWrongStep, r.CallsAfter = f.BlamedCall, f.FirstWrongCall, f.FirstWrongStep, f.CallsAfter
	r.Recovered, r.GaveUp, r.WrongOrder = f.Recovered, f.GaveUp, f.WrongOrder
	r.ToolHallucination, r.StateTrackingError, r.RetrySucceeded = f.ToolHallucination, f.StateTrackingError, f.RetrySucceeded
}

// size is about how many bytes the row holds.
func (r *row) size() int {
	n := 1024 + len(r.Query) + len(results.OrZero(r.Answer)) + len(results.OrZero(r.GoldAnswer)) + 2*len(results.OrZero(r.Trajectory)) + 2*len(results.OrZero(r.GoldTrajectory))
	for _, c := range r.Calls {
		n += len(c.Response)
	}
	for _, step := range r.GoldSteps {
		n += len(step.Response)
	}
	return n
}

func passOf(f *results.Finding) *bool {
	if f == nil {
		return nil
	}
	return &f.Pass
}
