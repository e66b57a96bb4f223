package viewer

import (
	"encoding/json"
	"reflect"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
)

// Show returns what the viewer shows of a line of episodes.jsonl, which is what
// report.html has of it, uncut. Its agent was paused for the reason, if there is one.
func Show(e *results.Episode, paused string) Episode {
	v := Episode{
		Agent: e.Agent, Task: e.Task, Capability: int(e.Capability), Domain: e.Domain, Epoch: int(e.Epoch),
		Outcome: outcomeOf(e), Status: e.Status,
		Query: e.Query, Answer: e.Answer, Error: results.OrZero(e.Error), Log: e.Log,
		HistoryTurns: int(e.HistoryTurns), History: e.History, Policy: results.OrZero(e.Policy), PolicyViolation: results.OrZero(e.PolicyViolation),
		ExactMatch: e.ExactMatch,
		Failure:    results.OrZero(e.Failure), FailureStep: results.OrZero(e.FailureStep), Evidence: results.OrZero(e.FailureEvidence),
		Tokens: e.Usage.Agent.Tokens(), Cost: results.OrZero(e.Usage.Agent.Cost()), Seconds: results.OrZero(e.Timing).Wall,
		Faults: e.Faults, Messages: showMessages(e.Messages), Facets: showFacets(e.Analysis), Experiment: results.OrZero(e.Experiment),
		ToolList: results.OrZero(e.ToolList), StandsFor: e.StandsFor,
	}
	if e.LeftByPause(paused) {
		v.Outcome, v.Error = NotPlayed, "" // the leaderboard gives the reason
	}
	if e.Repair != nil {
		showRepair(&v, e.Repair)
	}
	if e.Tools != nil {
		v.ToolsAvailable, v.ToolsOffered, v.GoldToolCut = e.Tools.Available, e.Tools.Offered, e.Tools.GoldToolCut
	}
	if e.Opening != nil {
		v.Opening = new(showCall(*e.Opening))
	}
	for _, c := range e.Calls {
		v.Calls = append(v.Calls, showCall(c))
	}
	if e.Gold != nil {
		v.GoldAnswer = readable(e.Gold.Answer)
		for _, step := range e.Gold.Steps {
			c := showCall(step.Call)
			if step.AchievedBy != nil {
				c.AchievedBy = int(*step.AchievedBy) + 1
			}
			v.GoldCalls = append(v.GoldCalls, c)
		}
	}
	if j := e.Judge; j != nil {
		v.Judge, v.JudgeError = results.JudgeLabel(j.Name, j.Version), j.Error
		for _, f := range []struct {
			question string
			*results.Finding
			given func(goldAnswer string) string
		}{{"correct", j.Correct, score.FirstColumnText}, {"grounded", j.Grounded, nil}, {"complete", j.Complete, score.GoldText}} {
			if f.Finding == nil {
				continue
			}
			shown := Finding{Question: f.question, Pass: f.Pass, Explanation: f.Explanation, Replies: replies(f.Finding)}
			if f.given != nil && e.Gold != nil {
				shown.Gold = f.given(string(e.Gold.Answer))
			}
			v.Findings = append(v.Findings, shown)
		}
	}
	return v
}

// showRepair also gives the facets by which a [results.RepairSummary] counts.
func showRepair(v *Episode, r *results.EpisodeRepair) {
	v.Repair = &Repair{Failure: r.Failure, GivenSteps: r.GivenSteps, GoldSteps: r.GoldSteps}
	v.Facets["repaired"], v.Facets["repaired_step"], v.Facets["given"] = r.Failure, results.NoStep, "all_given"
	if r.FailureStep != nil {
		v.Facets["repaired_step"] = *r.FailureStep
	}
	if r.GivenSteps < r.GoldSteps {
		v.Facets["given"] = "steps_left"
	}
}

func outcomeOf(e *results.Episode) Outcome {
	switch {
	case e.HoleCause != nil:
		return Outcome(*e.HoleCause)
	case e.Status == results.StatusInfraError:
		return InfraError
	case e.Gold == nil && e.Judge == nil:
		return NoGold
	case e.Score == nil:
		return Unjudged
	case *e.Score == 0:
		return Failed
	case results.OrZero(e.Strict) == 0:
		return NotStrict
	}
	return Passed
}

func showCall(c results.Call) Call {
	return Call{Name: c.Name, Arguments: readable(c.Arguments), Response: c.Response, OK: c.OK, Given: c.Given, Fault: c.ToolFault}
}

func replies(f *results.Finding) []string {
	if len(f.Votes) == 0 && f.Raw != "" {
		return []string{f.Raw}
	}
	return f.Votes
}

func showMessages(messages []results.Message) []Message {
	shown := make([]Message, len(messages))
	for i, m := range messages {
		shown[i] = Message{Role: m.Role, Thread: m.Thread, Content: m.Content}
		for _, c := range m.ToolCalls {
			shown[i].Calls = append(shown[i].Calls, Call{Name: c.Name, Arguments: readable(c.Arguments)})
		}
	}
	return shown
}

// facetNames are the JSON names of the fields of [diagnose.Facets].
var facetNames = func() (names []string) {
	for field := range reflect.TypeFor[diagnose.Facets]().Fields() {
		names = append(names, field.Tag.Get("json"))
	}
	return names
}()

// showFacets flattens the facets that an episode has. It goes by their names in
// episodes.jsonl, so a new one is a filter of the viewer at once.
func showFacets(facets *diagnose.Facets) map[string]any {
	flat := map[string]any{}
	if facets == nil {
		return flat
	}
	for i, name := range facetNames {
		value := reflect.Indirect(reflect.ValueOf(facets).Elem().Field(i))
		if value.IsValid() && value.Kind() != reflect.Struct && value.Comparable() {
			flat[name] = value.Interface()
		}
	}
	if s := facets.Substitution; s != nil {
		flat["expected"], flat["instead"] = s.Expected, s.Called
	}
	return flat
}

// readable is a JSON string's own text, or any other value's JSON.
func readable(value json.RawMessage) string {
	var text string
	if len(value) > 0 && value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}
