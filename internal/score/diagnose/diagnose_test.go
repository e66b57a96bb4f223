package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func call(name, arguments, response string) *vakrav1.Call {
	return &vakrav1.Call{Name: name, Arguments: arguments, Response: response, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK}
}

type episode struct {
	calls              []*vakrav1.Call
	answer, gold, rule string
	status             vakrav1.Status

	steps                  []*vakrav1.Call // first and second, if nil
	opening                *vakrav1.Call
	query, history, policy string
	optional               []string
}

var (
	first   = call("height_of", `{"hero": "Gog"}`, `{"height": 200}`)
	second  = call("heroes_by", `{"height_cm": "200", "eyes": "Blue"}`, `{"names": ["Ann", "Bob"]}`)
	other   = call("weight_of", `{}`, `{"weight": "heavy"}`)
	unknown = &vakrav1.Call{Name: "search", Response: "no such tool", Outcome: vakrav1.CallOutcome_CALL_OUTCOME_UNKNOWN_TOOL}
)

func tried(arguments string) *vakrav1.Call { return call("heroes_by", arguments, `{"names": []}`) }

func did(answer string, calls ...*vakrav1.Call) episode {
	return episode{calls: calls, answer: answer, gold: `[["Ann"], ["Bob"]]`, status: vakrav1.Status_STATUS_ANSWERED}
}

func (e episode) ending(status vakrav1.Status) episode { e.status = status; return e }
func (e episode) breaking(rule string) episode         { e.rule = rule; return e }
func (e episode) against(gold string) episode          { e.gold = gold; return e }

func (e episode) along(steps ...*vakrav1.Call) episode { e.steps = steps; return e }
func (e episode) asked(query string) episode           { e.query = query; return e }
func (e episode) after(history string) episode         { e.history = history; return e }
func (e episode) under(policy string) episode          { e.policy = policy; return e }
func (e episode) withOptional(names ...string) episode { e.optional = names; return e }

func (e episode) result() *vakrav1.Result {
	result := &vakrav1.Result{
		Key: &vakrav1.EpisodeKey{Capability: 4}, Query: e.query, Policy: e.policy, Opening: e.opening, Calls: e.calls,
		Ending:          &vakrav1.Ending{Status: e.status, Answer: e.answer},
		PolicyViolation: e.rule,
	}
	if e.steps == nil {
		e.steps = []*vakrav1.Call{first, second}
	}
	result.Evidence = score.Evidence(result, e.gold, e.steps)
	result.Evidence.History = e.history
	if e.policy != "" {
		result.Evidence.PolicyRule = new(string(suite.OnlyRetrievers))
	}
	for _, step := range result.GetEvidence().GetGoldSteps() {
		step.OptionalArguments = e.optional
	}
	return result
}

func (e episode) explain(t testing.TB) (Diagnosis, *Facets) {
	t.Helper()
	result := e.result()
	return Explain(result, must(score.Verdict(t.Context(), score.Rules(), result))(t))
}

func failing(c *vakrav1.Call) *vakrav1.Call {
	return &vakrav1.Call{Name: c.GetName(), Arguments: c.GetArguments(), Response: "Error: " + c.GetArguments(), Outcome: vakrav1.CallOutcome_CALL_OUTCOME_FAILED}
}

func injected(c *vakrav1.Call) *vakrav1.Call {
	c = failing(c)
	c.ToolFault = vakrav1.ToolFault_TOOL_FAULT_TIMEOUT
	return c
}

func retrieval(query, passage string) *vakrav1.Call {
	c := call("query_heroes", fmt.Sprintf(`{"question": %q}`, query), fmt.Sprintf(`{"results": [{"id": "7", "text": %q}]}`, passage))
	c.Retriever = true
	return c
}

// filter makes the table named to, whose content is its letters, from another.
func filter(from, column, to, letters string) *vakrav1.Call {
	c := call("filter", fmt.Sprintf(`{"table": %q, "column": %q, "value": %q}`, from, column, column+"!"), fmt.Sprintf(`{"handle": %q, "rows": 3}`, to))
	c.ContentDigest = letters
	return c
}

func listing(table, response string) *vakrav1.Call {
	return call("list", fmt.Sprintf(`{"table": %q}`, table), response)
}

// onTables is an episode whose gold filters by a, then by b, and lists what is left.
func onTables(answer string, calls ...*vakrav1.Call) episode {
	e := did(answer, calls...).along(filter("t0", "a", "t1", "a"), filter("t1", "b", "t2", "ab"), listing("t2", `["Ann", "Bob"]`))
	e.opening = call("get_data", `{}`, `{"handle": "t0"}`)
	return e
}

const right, wrong = "Ann and Bob", "Cy"

func TestFailure(t *testing.T) {
	for name, tc := range map[string]struct {
		episode episode
		want    Diagnosis // of whose evidence a part is enough
	}{
		"success is no failure":       {did(right, first, second), Diagnosis{}},
		"policy comes first":          {did("", first).ending(vakrav1.Status_STATUS_TIMEOUT).breaking("used query_x"), Diagnosis{PolicyViolation, 2, "used query_x"}},
		"no answer keeps the step":    {did("", first, other).ending(vakrav1.Status_STATUS_STEP_LIMIT), Diagnosis{StepLimit, 2, "after 2 calls"}},
		"timeout":                     {did("", first, second).ending(vakrav1.Status_STATUS_TIMEOUT), Diagnosis{Timeout, 0, "no answer"}},
		"cut reply":                   {did("", first).ending(vakrav1.Status_STATUS_OUTPUT_LIMIT), Diagnosis{OutputLimit, 2, "after 1 call"}},
		"overflow":                    {did("", first).ending(vakrav1.Status_STATUS_CONTEXT_OVERFLOW), Diagnosis{ContextOverflow, 2, "after 1 call"}},
		"crash":                       {did("").ending(vakrav1.Status_STATUS_AGENT_ERROR), Diagnosis{AgentError, 1, "no answer"}},
		"answer where gold declines":  {did(wrong).against(`"I can not answer."`), Diagnosis{MissedRefusal, 1, `"Cy"`}},
		"refusal where gold answers":  {did("I cannot answer that."), Diagnosis{FalseRefusal, 1, "cannot answer"}},
		"answer from memory":          {did(right), Diagnosis{NoToolCall, 1, "without"}},
		"tool that does not exist":    {did(wrong, first, other, unknown), Diagnosis{HallucinatedTool, 2, "got search"}},
		"other tool":                  {did(wrong, unknown, first, other), Diagnosis{WrongTool, 2, "expected heroes_by, got weight_of"}},
		"later tool is not blamed":    {did(wrong, tried(`{}`), other), Diagnosis{WrongTool, 1, "got weight_of"}},
		"skipped step":                {did(wrong, second), Diagnosis{WrongTool, 1, "later step"}},
		"argument left out":           {did(wrong, first, tried(`{"eyes": "Blue", "cm": 200}`)), Diagnosis{MissingArgument, 2, "expected height_cm=200, got no such argument but cm"}},
		"arguments are not JSON":      {did(wrong, first, tried(`{"eyes": `)), Diagnosis{MissingArgument, 2, "not a JSON object"}},
		"argument made up":            {did(wrong, first, tried(`{"height_cm": 200, "eyes": "Blue", "limit": 0}`)), Diagnosis{HallucinatedArgument, 2, "got limit=0"}},
		"best try counts":             {did(wrong, first, unknown, tried(`{}`), tried(`{"height_cm": 2, "eyes": "Blue"}`)), Diagnosis{WrongValue, 2, "expected height_cm=200, got 2"}},
		"number may be a string":      {did(wrong, first, tried(`"{\"height_cm\": 200.0, \"eyes\": \"blue\"}"`)), Diagnosis{WrongValue, 2, `expected eyes="Blue", got "blue"`}},
		"finding none is no refusal":  {did("I could not find any.", first, tried(`{"height_cm": [200], "eyes": "Blue"}`)), Diagnosis{WrongValue, 2, "which returned"}},
		"right beginning, then stop":  {did(wrong, other, first, first), Diagnosis{StoppedEarly, 2, "after step 1 of 2"}},
		"evidence cut short":          {did("Ann", first, second), Diagnosis{ExtractionError, 0, `lacks "Bob"`}},
		"blank answer":                {did("", first, second), Diagnosis{ExtractionError, 0, "blank"}},
		"evidence out of the window":  {did(right, append([]*vakrav1.Call{first, second}, slices.Repeat([]*vakrav1.Call{other}, score.Window)...)...), Diagnosis{ExtractionError, 0, "last 20"}},
		"number that no response has": {did("Ann and Bob, aged 77", first, second), Diagnosis{HallucinatedAnswer, 0, "states 77"}},
		"name that no response has":   {did("Ann and Zed", first, second), Diagnosis{HallucinatedAnswer, 0, `"Zed"`}},
		"capitals in a long answer":   {did("Ann, a Notable hero. "+strings.Repeat("and so on ", 20), first, second), Diagnosis{ExtractionError, 0, "Bob"}},
		"gold needs no call either":   {did("Ann").along([]*vakrav1.Call{}...), Diagnosis{HallucinatedAnswer, 0, "Ann"}},
		"gold that does not replay":   {did(wrong, first, other).along(first, failing(second)), Diagnosis{WrongTool, 2, "gold's own step 2 fails"}},

		"a value before an optional name": {did(wrong, first, tried(`{"height_cm": 2, "limit": -1}`)).withOptional("eyes", "limit"), Diagnosis{WrongValue, 2, "height_cm=200, got 2"}},
		"only an optional name left out":  {did(wrong, first, tried(`{"height_cm": 200}`)).withOptional("eyes"), Diagnosis{MissingArgument, 2, `eyes="Blue"`}},
		"query that finds other passages": {did(wrong, retrieval("who", "Rain.")).along(retrieval("Gog", "Ann.")), Diagnosis{WrongValue, 1, "did not find gold's passages"}},
		"gold's query on another index":   {did(wrong, retrieval("Gog", "Rain.")).along(retrieval("Gog", "Ann.")), Diagnosis{WrongValue, 1, "this index"}},

		"injected fault is no wrong call":     {did(wrong, first, tried(`{}`), injected(second)), Diagnosis{StoppedEarly, 2, "injected fault"}},
		"nor is one on another tool":          {did(wrong, first, injected(other)), Diagnosis{StoppedEarly, 2, "weight_of met an injected fault"}},
		"what follows a fault is the agent's": {did(wrong, first, injected(second), other), Diagnosis{WrongTool, 2, "got weight_of"}},

		"filters in the other order":        {onTables("Ann", filter("t0", "b", "t1", "b"), filter("t1", "a", "t2", "ab"), listing("t2", `["Ann", "Bob"]`)), Diagnosis{ExtractionError, 0, "Bob"}},
		"handles are the agent's own":       {onTables(wrong, filter("t0", "z", "t1", "z"), filter("t0", "a", "t2", "a"), filter("t1", "b", "t3", "zb")), Diagnosis{WrongValue, 2, `expected table="t2", got "t1"`}},
		"one tool for two steps":            {onTables(wrong, other, filter("t0", "b", "t1", "b")), Diagnosis{WrongTool, 1, "got weight_of"}},
		"a filter left out":                 {onTables(wrong, filter("t0", "b", "t1", "b"), listing("t1", `["Cy"]`)), Diagnosis{WrongTool, 1, "later step"}},
		"loading again is not blamed first": {onTables(wrong, call("get_data", `{}`, `{"handle": "t9"}`), other), Diagnosis{WrongTool, 1, "got weight_of"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := tc.episode.explain(t)
			if got.Kind != tc.want.Kind || got.Step != tc.want.Step || !strings.Contains(got.Evidence, tc.want.Evidence) {
				t.Errorf("Failure = %+v; want %+v", got, tc.want)
			}
		})
	}
}

func TestAModelJudgeSeesInventionsThatTheRulesDoNot(t *testing.T) {
	verdict := &vakrav1.Verdict{Grounded: &vakrav1.Finding{Explanation: "Nothing says they are twins."}}
	got, _ := Explain(did("The twins Ann and Bob", first, second).result(), verdict)
	if want := (Diagnosis{HallucinatedAnswer, 0, "Nothing says they are twins."}); got != want {
		t.Errorf("Failure = %+v; want %+v", got, want)
	}
}

func TestNoVerdictIsNoFailure(t *testing.T) {
	if got, _ := Explain(did("Cy").result(), nil); got != (Diagnosis{}) {
		t.Errorf("Failure = %+v", got)
	}
}

func TestAJudgeKnowsARefusalThatThePatternDoesNot(t *testing.T) {
	verdict := &vakrav1.Verdict{Correct: &vakrav1.Finding{Pass: true}, Grounded: &vakrav1.Finding{Explanation: "No."}}
	if got, _ := Explain(did("Je ne sais pas.", other).against(`"I can not answer."`).result(), verdict); got.Kind == MissedRefusal {
		t.Errorf("Failure = %+v", got)
	}
}

// Calls come from models, and evidence from an archive.
func FuzzExplain(f *testing.F) {
	f.Add("filter", `{"table": "t0", "value": [[], null]}`, `{"handle": "t1"}`, "Ann", int32(0))
	f.Add("list", `"{`, `{"handle": "\ud800`, "", int32(-3))
	f.Add("get_data", `null`, `{"results": [1]}`, "I cannot answer", int32(9))
	f.Fuzz(func(t *testing.T, name, arguments, response, answer string, by int32) {
		odd := call(name, arguments, response)
		odd.Retriever = by%2 != 0
		result := onTables(answer, odd, filter("t0", "a", "t1", "a"), odd).result()
		result.Evidence.GoldSteps = append(result.Evidence.GoldSteps, &vakrav1.GoldStep{Call: odd, AchievedBy: &by}, &vakrav1.GoldStep{Call: odd})
		got, facets := Explain(result, &vakrav1.Verdict{Correct: &vakrav1.Finding{}})
		if got.Kind == "" || got.Evidence == "" || len(got.Evidence) > 8<<10+2*len(name) || facets.Family == nil {
			t.Errorf("Explain = %+v, %+v", got, facets)
		}
	})
}

func BenchmarkExplain(b *testing.B) {
	result := did(wrong, first, other, tried(`{}`), tried(`{"height_cm": 2, "eyes": "Blue"}`)).result()
	for b.Loop() {
		Explain(result, &vakrav1.Verdict{})
	}
}
