package console

import (
	"encoding/json"
	"io"
	"maps"
	"time"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// unreadable stands in for the state of a run that cannot be read.
const unreadable = "unreadable"

// The JSON is not the protos', which may change shape: every object has every
// field, with dollars and null as in summary.json.
type (
	runJSON struct {
		Name       string            `json:"name"`
		State      string            `json:"state"`
		Complete   bool              `json:"complete"`
		Suite      *string           `json:"suite"`
		Created    *time.Time        `json:"created"`
		Episodes   Figures           `json:"episodes"`
		Spent      float64           `json:"spent_usd"`
		Waiting    *string           `json:"waiting"`
		Unreadable *string           `json:"unreadable"`
		Tags       map[string]string `json:"tags"`
	}
	statusJSON struct {
		runJSON
		Judge        string      `json:"judge"`
		JudgeVersion *int        `json:"judge_version"`
		Budget       *float64    `json:"budget_usd"`
		Agents       []agentJSON `json:"agents"`
		Warnings     []string    `json:"warnings"`
	}
	agentJSON struct {
		Agent    string  `json:"agent"`
		Episodes Figures `json:"episodes"`
		Judged   int32   `json:"judged"`
		Passed   int32   `json:"passed"`
		Spent    float64 `json:"spent_usd"`
		Paused   *string `json:"paused"`
		Trouble  *string `json:"trouble"`
	}
)

func newRunJSON(run *vakrav1.RunListing) runJSON {
	if run.GetUnreadable() != "" {
		return runJSON{Name: run.GetName(), State: unreadable, Unreadable: results.TextOrNil(run.GetUnreadable())}
	}
	status, f, tags := run.GetStatus(), Sum(run.GetStatus()), map[string]string{}
	maps.Copy(tags, run.GetTags())
	return runJSON{
		Name: run.GetName(), State: StateName(status.GetState()), Complete: f.Done == f.Total, Suite: results.TextOrNil(run.GetSuite()),
		Created: new(run.GetCreated().AsTime()), Episodes: f, Spent: usd.Dollars(f.SpentNanos), Waiting: results.TextOrNil(status.GetWaiting()), Tags: tags,
	}
}

// WriteListJSON prints an array with an object per run.
func WriteListJSON(out io.Writer, runs []*vakrav1.RunListing) error {
	list := []runJSON{}
	for _, run := range runs {
		list = append(list, newRunJSON(run))
	}
	return WriteJSON(out, list)
}

// WriteStatusJSON prints a run's object of the list, with its agents and settings.
func WriteStatusJSON(out io.Writer, spec *vakrav1.RunSpec, status *vakrav1.RunStatus) error {
	run := statusJSON{runJSON: newRunJSON(Listing(spec, status)), Warnings: append([]string{}, status.GetWarnings()...)}
	var version int
	if run.Judge, version = score.SplitJudge(spec.GetJudge().GetName()); version > 0 {
		run.JudgeVersion = &version
	}
	if nanos := spec.GetBudgetNanos(); nanos > 0 {
		run.Budget = new(usd.Dollars(nanos))
	}
	for _, agent := range status.GetAgents() {
		f := new(Figures).add(agent)
		run.Agents = append(run.Agents, agentJSON{
			Agent: agent.GetAgent(), Episodes: *f, Judged: agent.GetJudged(), Passed: agent.GetPassed(), Spent: usd.Dollars(f.SpentNanos),
			Paused: results.TextOrNil(agent.GetPaused()), Trouble: results.TextOrNil(agent.GetTrouble()),
		})
	}
	return WriteJSON(out, run)
}

// WriteJSON prints a value for --json.
func WriteJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
