package results

import (
	"encoding/json"
	"io"
	"reflect"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	"github.com/vakra-cluster/vakra/internal/viewer"
)

// writeViewer writes report.html, once the summary and tools.jsonl are whole.
func (w *Writer) writeViewer(out io.Writer) error {
	tools, err := ViewerTools(string(w.dir), &w.sample.Catalog)
	if err != nil {
		return err
	}
	return viewer.WriteReport(out, w.summary, w.sample, tools)
}

// ViewerTools reads a catalog's definitions from the output folder dir, which may have none.
func ViewerTools(dir string, catalog *viewer.Catalog) ([]viewer.Tool, error) {
	lists, err := OpenToolLists(dir)
	if err != nil {
		return nil, err
	}
	defer lists.Close()
	return catalog.Tools(func(digest string) (shown []viewer.Tool, _ error) {
		tools, _, err := lists.Get(digest)
		for _, t := range tools {
			shown = append(shown, viewer.Tool{Name: t.Name, Description: t.Description, Schema: readable(t.InputSchema)})
		}
		return shown, err
	})
}

// Show returns what the viewer shows of a line of the summary's episodes.jsonl. It
// is what report.html has of that episode, uncut.
func (s *Summary) Show(e *Episode) viewer.Episode {
	v := viewerEpisode(e, e.Gold != nil || e.Judge != nil)
	for i := range s.Agents {
		if a := &s.Agents[i]; a.Agent == e.Agent && v.Outcome == viewer.InfraError && a.Paused != nil && *a.Paused == v.Error {
			v.Outcome, v.Error = viewer.NotPlayed, "" // the leaderboard gives the reason
		}
	}
	return v
}

func viewerEpisode(e *Episode, hasGold bool) viewer.Episode {
	v := viewer.Episode{
		Agent: e.Agent, Task: e.Task, Capability: int(e.Capability), Domain: e.Domain, Epoch: int(e.Epoch),
		Outcome: outcomeOf(e, hasGold), Status: e.Status,
		Query: e.Query, Answer: e.Answer, Error: orZero(e.Error),
		HistoryTurns: int(e.HistoryTurns), Policy: orZero(e.Policy), PolicyViolation: orZero(e.PolicyViolation),
		ExactMatch: e.ExactMatch,
		Failure:    orZero(e.Failure), FailureStep: orZero(e.FailureStep), Evidence: orZero(e.FailureEvidence),
		Tokens: e.Usage.Agent.tokens(), Cost: orZero(e.Usage.Agent.cost()), Seconds: orZero(e.Timing).Wall,
		Faults: e.Faults, Messages: viewerMessages(e.Messages), Facets: viewerFacets(e.Analysis), Experiment: orZero(e.Experiment),
		ToolList: orZero(e.ToolList),
	}
	for _, turn := range e.History {
		v.History = append(v.History, viewer.Turn(turn))
	}
	if e.Repair != nil {
		showRepair(&v, e.Repair)
	}
	if e.Tools != nil {
		v.ToolsAvailable, v.ToolsOffered, v.GoldToolCut = e.Tools.Available, e.Tools.Offered, e.Tools.GoldToolCut
	}
	if e.Opening != nil {
		v.Opening = new(viewerCall(*e.Opening))
	}
	for _, c := range e.Calls {
		v.Calls = append(v.Calls, viewerCall(c))
	}
	if e.Gold != nil {
		v.GoldAnswer = readable(e.Gold.Answer)
		for _, step := range e.Gold.Steps {
			c := viewerCall(step.Call)
			if step.AchievedBy != nil {
				c.AchievedBy = int(*step.AchievedBy) + 1
			}
			v.GoldCalls = append(v.GoldCalls, c)
		}
	}
	if j := e.Judge; j != nil {
		v.Judge, v.JudgeError = j.Name, j.Error
		for _, f := range []struct {
			question string
			*Finding
			given func(goldAnswer string) string
		}{{"correct", j.Correct, score.FirstColumnText}, {"grounded", j.Grounded, nil}, {"complete", j.Complete, score.GoldText}} {
			if f.Finding == nil {
				continue
			}
			shown := viewer.Finding{Question: f.question, Pass: f.Pass, Explanation: f.Explanation, Replies: f.replies()}
			if f.given != nil && e.Gold != nil {
				shown.Gold = f.given(string(e.Gold.Answer))
			}
			v.Findings = append(v.Findings, shown)
		}
	}
	return v
}

// showRepair also gives the facets by which a [RepairSummary] counts.
func showRepair(v *viewer.Episode, r *EpisodeRepair) {
	v.Repair = &viewer.Repair{Failure: r.Failure, GivenSteps: r.GivenSteps, GoldSteps: r.GoldSteps}
	v.Facets["repaired"], v.Facets["repaired_step"], v.Facets["given"] = r.Failure, "none", "all_given"
	if r.FailureStep != nil {
		v.Facets["repaired_step"] = *r.FailureStep
	}
	if r.GivenSteps < r.GoldSteps {
		v.Facets["given"] = "steps_left"
	}
}

func outcomeOf(e *Episode, hasGold bool) viewer.Outcome {
	switch {
	case e.HoleCause != nil:
		return viewer.Outcome(*e.HoleCause)
	case e.Status == statusInfraError:
		return viewer.InfraError
	case !hasGold:
		return viewer.NoGold
	case e.Score == nil:
		return viewer.Unjudged
	case *e.Score == 0:
		return viewer.Failed
	case orZero(e.Strict) == 0:
		return viewer.NotStrict
	}
	return viewer.Passed
}

func viewerCall(c Call) viewer.Call {
	return viewer.Call{Name: c.Name, Arguments: readable(c.Arguments), Response: c.Response, OK: c.OK, Given: c.Given, Fault: c.ToolFault}
}

func (f *Finding) replies() []string {
	if len(f.Votes) == 0 && f.Raw != "" {
		return []string{f.Raw}
	}
	return f.Votes
}

func viewerMessages(messages []Message) []viewer.Message {
	shown := make([]viewer.Message, len(messages))
	for i, m := range messages {
		shown[i] = viewer.Message{Role: m.Role, Thread: m.Thread, Content: m.Content}
		for _, c := range m.ToolCalls {
			shown[i].Calls = append(shown[i].Calls, viewer.Call{Name: c.Name, Arguments: readable(c.Arguments)})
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

// viewerFacets flattens the facets that an episode has. It goes by their names in
// episodes.jsonl, so a new one is a filter of the viewer at once.
func viewerFacets(facets *diagnose.Facets) map[string]any {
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

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
