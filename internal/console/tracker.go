package console

import (
	"fmt"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// tracker turns statuses into text. It reads no clock and does no I/O.
type tracker struct {
	status      *vakrav1.RunStatus
	start       time.Time
	budgetNanos int64
	// openAtStart keeps what an earlier command did out of the rate.
	openAtStart map[string]int32
}

func (t *tracker) update(status *vakrav1.RunStatus, now time.Time) {
	if t.status == nil {
		t.start, t.openAtStart = now, map[string]int32{}
		for _, agent := range status.GetAgents() {
			t.openAtStart[agent.GetAgent()] = agent.GetOpen()
		}
	}
	t.status = status
}

// left estimates an agent's remaining time from its rate so far. It reports
// false until there is a rate.
func (t *tracker) left(agent *vakrav1.AgentProgress, now time.Time) (time.Duration, bool) {
	done := t.openAtStart[agent.GetAgent()] - agent.GetOpen()
	if done <= 0 {
		return 0, agent.GetOpen() == 0
	}
	return time.Duration(float64(now.Sub(t.start)) * float64(agent.GetOpen()) / float64(done)), true
}

// total is the whole run in a line. Agents run side by side, so the slowest decides.
func (t *tracker) total(now time.Time) string {
	var all, open, holes int32
	var spent int64
	longest, known := time.Duration(0), true
	for _, agent := range t.status.GetAgents() {
		all, open, holes = all+agent.GetTotal(), open+agent.GetOpen(), holes+agent.GetHoles()
		spent += agent.GetAgentNanos() + agent.GetJudgeNanos()
		if agent.GetPaused() == "" {
			left, ok := t.left(agent, now)
			longest, known = max(longest, left), known && ok
		}
	}
	line := fmt.Sprintf("%d/%d episodes done in %s", all-open-holes, all, clock(now.Sub(t.start)))
	if holes > 0 {
		line += ", " + plain.Count(holes, "hole")
	}
	if t.budgetNanos > 0 {
		line += fmt.Sprintf(", %s of %s spent", usd.FormatNanos(spent), usd.FormatNanos(t.budgetNanos))
	} else if spent > 0 {
		line += ", " + usd.FormatNanos(spent) + " spent"
	}
	if longest > 0 && known && t.status.GetState() == vakrav1.RunState_RUN_STATE_RUNNING {
		line += ", ETA " + clock(longest)
	}
	return line
}

// frame is what a terminal of the given size shows. No line may wrap or scroll
// away, or it could not be erased.
func (t *tracker) frame(now time.Time, waiting string, width, height int) []string {
	var lines []string
	nameWidth := 0
	for _, agent := range t.status.GetAgents() {
		nameWidth = min(max(nameWidth, len([]rune(agent.GetAgent()))), width/3)
	}
	for _, agent := range t.status.GetAgents() {
		lines = append(lines, t.agentLine(agent, now, nameWidth))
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

func (t *tracker) agentLine(agent *vakrav1.AgentProgress, now time.Time, nameWidth int) string {
	const barWidth = 20
	done := agent.GetTotal() - agent.GetOpen() - agent.GetHoles()
	filled := int(int64(done) * barWidth / int64(max(1, agent.GetTotal())))
	total := fmt.Sprint(agent.GetTotal())
	line := fmt.Sprintf("%-*s  %s%s  %*d/%s", nameWidth, cut(agent.GetAgent(), nameWidth),
		strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), len(total), done, total)
	if agent.GetJudged() > 0 {
		line += fmt.Sprintf("  %5.1f%%", 100*float64(agent.GetPassed())/float64(agent.GetJudged()))
	}
	if agent.GetHoles() > 0 {
		line += "  " + plain.Count(agent.GetHoles(), "hole")
	}
	if agent.GetAgentNanos() > 0 {
		line += "  " + usd.FormatNanos(agent.GetAgentNanos())
	}
	if left, ok := t.left(agent, now); ok && agent.GetOpen() > 0 && agent.GetPaused() == "" && t.status.GetState() == vakrav1.RunState_RUN_STATE_RUNNING {
		line += "  ETA " + clock(left)
	}
	return line
}

func clock(d time.Duration) string {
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
