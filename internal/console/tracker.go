package console

import (
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// silence is how long without a status makes the last one out of date. A leader repeats it sooner.
const silence = 10 * time.Second

// tracker turns statuses into text. It reads no clock and does no I/O.
type tracker struct {
	status      *vakrav1.RunStatus
	start       time.Time
	budgetNanos int64
	// heard is when the status came.
	heard time.Time
	// openAtStart tells what has been done since from what an earlier command did.
	openAtStart map[string]int32
}

func (t *tracker) update(status *vakrav1.RunStatus, now time.Time) {
	if t.status == nil {
		t.start, t.openAtStart = now, map[string]int32{}
		for _, agent := range status.GetAgents() {
			t.openAtStart[agent.GetAgent()] = agent.GetOpen()
		}
	}
	t.status, t.heard = status, now
}

// total is the whole run in a line.
func (t *tracker) total(now time.Time) string {
	f := Sum(t.status)
	line := fmt.Sprintf("%d/%d episodes done in %s", f.Done, f.Total, Clock(now.Sub(t.start)))
	if f.Holes > 0 {
		line += ", " + plain.Count(f.Holes, "hole")
	}
	if t.budgetNanos > 0 {
		line += fmt.Sprintf(", %s of %s spent%s", usd.FormatNanos(f.SpentNanos), usd.FormatNanos(t.budgetNanos), Excess(f.SpentNanos, t.budgetNanos))
	} else if f.SpentNanos > 0 {
		line += ", " + usd.FormatNanos(f.SpentNanos) + " spent"
	}
	return line + t.outlook(now, ", ", t.status.GetTimeLeft(), t.status.GetStalledSince())
}

// outlook ends a line with the time to go or a stall, if there is either.
func (t *tracker) outlook(now time.Time, separator string, left *durationpb.Duration, stalled *timestamppb.Timestamp) string {
	switch {
	case t.status.GetState() == vakrav1.RunState_RUN_STATE_RUNNING && now.Sub(t.heard) > silence:
		return separator + "no word from the coordinator since " + t.heard.Local().Format(time.TimeOnly)
	case stalled != nil:
		return separator + noProgress(stalled)
	case left != nil:
		return separator + "ETA " + Clock(left.AsDuration())
	}
	return ""
}

func noProgress(since *timestamppb.Timestamp) string {
	return "no progress since " + since.AsTime().Local().Format(time.DateTime)
}

// frame is what a terminal of the given size shows. No line may wrap or scroll
// away, or it could not be erased.
func (t *tracker) frame(now time.Time, waiting string, width, height int) []string {
	var lines []string
	var names []string
	for _, agent := range t.status.GetAgents() {
		names = append(names, agent.GetAgent())
	}
	names = fitNames(names, width/3)
	for i, agent := range t.status.GetAgents() {
		lines = append(lines, t.agentLine(agent, names[i], now))
		if agent.GetPaused() != "" {
			lines = append(lines, "  paused: "+agent.GetPaused())
		} else if agent.GetTrouble() != "" && agent.GetOpen() > 0 {
			lines = append(lines, "  ! "+agent.GetTrouble())
		}
	}
	if room := max(1, height-2); len(lines) > room {
		lines = append(lines[:room-1], "...")
	}
	if t.status != nil {
		lines = append(lines, t.total(now))
	}
	if waiting != "" {
		lines = append(lines, "waiting: "+waiting)
	}
	for i, line := range lines {
		lines[i] = cut(printableLine(line), width)
	}
	return lines
}

func (t *tracker) agentLine(agent *vakrav1.AgentProgress, name string, now time.Time) string {
	const barWidth = 20
	done := agent.GetTotal() - agent.GetOpen() - agent.GetHoles()
	filled := int(int64(done) * barWidth / int64(max(1, agent.GetTotal())))
	total := fmt.Sprint(agent.GetTotal())
	line := fmt.Sprintf("%s  %s%s  %*d/%s", name,
		strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), len(total), done, total)
	if agent.GetJudged() > 0 {
		line += fmt.Sprintf("  %6s", Percent(float64(agent.GetPassed())/float64(agent.GetJudged())))
	}
	if agent.GetHoles() > 0 {
		line += "  " + plain.Count(agent.GetHoles(), "hole")
	}
	if agent.GetAgentNanos() > 0 {
		line += "  " + usd.FormatNanos(agent.GetAgentNanos())
	}
	return line + t.outlook(now, "  ", agent.GetTimeLeft(), agent.GetStalledSince())
}

// Clock writes a time as minutes and seconds, with hours if it has any.
func Clock(d time.Duration) string {
	seconds := int(d.Round(time.Second).Seconds())
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

func cut(text string, width int) string {
	if runes := []rune(text); len(runes) > width && width > 0 {
		return string(runes[:width-1]) + "…"
	}
	return text
}
