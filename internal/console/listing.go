package console

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Figures count episodes. Each is done, open or a hole, and those in flight are open.
type Figures struct {
	Total    int32 `json:"total"`
	Done     int32 `json:"done"`
	Open     int32 `json:"open"`
	InFlight int32 `json:"in_flight"`
	Holes    int32 `json:"holes"`
	// SpentNanos includes judging.
	SpentNanos int64 `json:"-"`
}

func (f *Figures) add(a *vakrav1.AgentProgress) *Figures {
	f.Total, f.Open, f.InFlight, f.Holes = f.Total+a.GetTotal(), f.Open+a.GetOpen(), f.InFlight+a.GetInFlight(), f.Holes+a.GetHoles()
	f.Done = f.Total - f.Open - f.Holes
	f.SpentNanos += a.GetAgentNanos() + a.GetJudgeNanos()
	return f
}

// Sum adds up a run's agents.
func Sum(status *vakrav1.RunStatus) (f Figures) {
	for _, agent := range status.GetAgents() {
		f.add(agent)
	}
	return f
}

// StateName is a state as users and programs read it, such as "running".
func StateName(state vakrav1.RunState) string {
	return strings.ToLower(strings.TrimPrefix(state.String(), "RUN_STATE_"))
}

// Listing is what a list shows of a run.
func Listing(spec *vakrav1.RunSpec, status *vakrav1.RunStatus) *vakrav1.RunListing {
	return &vakrav1.RunListing{Name: spec.GetName(), Suite: spec.GetSuite(), Created: runspec.Created(spec), Status: status, Tags: runspec.Tags(spec)}
}

// Headline is a run in a line.
func Headline(name string, status *vakrav1.RunStatus) string {
	f := Sum(status)
	line := fmt.Sprintf("Run %s is %s: %d/%d episodes done", name, StateName(status.GetState()), f.Done, f.Total)
	if f.InFlight > 0 {
		line += fmt.Sprintf(", %d in flight", f.InFlight)
	}
	if f.Holes > 0 {
		line += ", " + plain.Count(f.Holes, "hole")
	}
	return line
}

// table writes rows in columns, and notes below them. Cells come from a server, so
// none may break a line or steer the terminal.
func table(out io.Writer, rows [][]any, notes []string) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printableLine(fmt.Sprint(cell))
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	if len(notes) > 0 {
		fmt.Fprintln(w)
	}
	for _, note := range notes {
		fmt.Fprintln(w, printableLine(note))
	}
	return w.Flush()
}

// money leaves out a zero, which may only mean that the models have no price.
func money(nanos int64) string {
	if nanos == 0 {
		return "-"
	}
	return usd.FormatNanos(nanos)
}

func when(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func tagsText(tags map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		pairs = append(pairs, key+"="+tags[key])
	}
	return cmp.Or(strings.Join(pairs, ", "), "-")
}

// WriteList prints a table with a row per run.
func WriteList(out io.Writer, runs []*vakrav1.RunListing) error {
	rows := [][]any{{"RUN", "STATE", "DONE", "HOLES", "AGENTS", "SPENT", "CREATED", "SUITE"}}
	if slices.ContainsFunc(runs, func(run *vakrav1.RunListing) bool { return len(run.GetTags()) > 0 }) {
		rows[0] = append(rows[0], "TAGS")
	}
	columns := len(rows[0])
	var notes []string
	for _, run := range runs {
		if run.GetUnreadable() != "" {
			rows = append(rows, []any{run.GetName(), unreadable, "-", "-", "-", "-", "-", "-", "-"}[:columns])
			notes = append(notes, run.GetName()+": "+run.GetUnreadable())
			continue
		}
		status, f := run.GetStatus(), Sum(run.GetStatus())
		rows = append(rows, []any{
			run.GetName(), StateName(status.GetState()), fmt.Sprintf("%d/%d", f.Done, f.Total), f.Holes, len(status.GetAgents()),
			money(f.SpentNanos), when(run.GetCreated().AsTime()), run.GetSuite(), tagsText(run.GetTags()),
		}[:columns])
		if status.GetWaiting() != "" {
			notes = append(notes, run.GetName()+" is waiting: "+status.GetWaiting())
		}
	}
	return table(out, rows, notes)
}

// WriteStatus prints a run with a row per agent, and then whatever holds it up.
func WriteStatus(out io.Writer, spec *vakrav1.RunSpec, status *vakrav1.RunStatus) error {
	about := fmt.Sprintf("Created %s. Suite: %s. Judge: %s.", when(runspec.Created(spec).AsTime()), spec.GetSuite(), results.JudgeLabel(score.SplitJudge(spec.GetJudge().GetName())))
	if spent := Sum(status).SpentNanos; spec.GetBudgetNanos() > 0 {
		about += fmt.Sprintf(" Spent %s of %s%s.", usd.FormatNanos(spent), usd.FormatNanos(spec.GetBudgetNanos()), Excess(spent, spec.GetBudgetNanos()))
	} else if spent > 0 {
		about += " Spent " + usd.FormatNanos(spent) + "."
	}
	if part := results.PartOf(spec).Describe(); part != "" {
		about += " It is " + part + "."
	}
	if tags := runspec.Tags(spec); len(tags) > 0 {
		about += " Tags: " + tagsText(tags) + "."
	}
	fmt.Fprintf(out, "%s\n%s\n\n", Headline(spec.GetName(), status), printable(about))

	rows := [][]any{{"AGENT", "DONE", "IN FLIGHT", "HOLES", "PASSED", "SPENT"}}
	var notes []string
	if status.GetWaiting() != "" {
		notes = append(notes, "waiting: "+status.GetWaiting())
	}
	if left := status.GetTimeLeft(); left != nil {
		notes = append(notes, "ETA "+Clock(left.AsDuration()))
	}
	for _, agent := range status.GetAgents() {
		if since := agent.GetStalledSince(); since != nil {
			notes = append(notes, agent.GetAgent()+" has made "+noProgress(since))
		}
		f := new(Figures).add(agent)
		rows = append(rows, []any{
			agent.GetAgent(), fmt.Sprintf("%d/%d", f.Done, f.Total), f.InFlight, f.Holes,
			fmt.Sprintf("%d/%d", agent.GetPassed(), agent.GetJudged()), money(f.SpentNanos),
		})
		if standing := agent.GetStanding(); standing.GetShown() != "" {
			notes = append(notes, fmt.Sprintf("%s stopped after %d tasks against %s: %s", agent.GetAgent(), standing.GetCounted(), spec.GetAgainst().GetOut(), standing.GetShown()))
		}
		if agent.GetPaused() != "" {
			notes = append(notes, agent.GetAgent()+" plays no more: "+agent.GetPaused())
		} else if agent.GetTrouble() != "" && f.Done < f.Total {
			notes = append(notes, agent.GetAgent()+"'s latest fault: "+agent.GetTrouble())
		}
	}
	for _, warning := range status.GetWarnings() {
		notes = append(notes, "warning: "+warning)
	}
	return table(out, rows, notes)
}
