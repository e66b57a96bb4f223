package console

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func running(agents ...*vakrav1.AgentProgress) *vakrav1.RunStatus {
	return &vakrav1.RunStatus{State: vakrav1.RunState_RUN_STATE_RUNNING, Agents: agents}
}

func agent(name string, open, holes int32) *vakrav1.AgentProgress {
	return &vakrav1.AgentProgress{Agent: name, Total: 100, Open: open, Holes: holes}
}

func TestTotal(t *testing.T) {
	start := time.Unix(0, 0)
	for name, tc := range map[string]struct {
		first, later *vakrav1.RunStatus
		want         string
	}{
		"the slowest agent sets the ETA": {
			running(agent("a", 100, 0), agent("b", 100, 0)), running(agent("a", 50, 0), agent("b", 90, 0)),
			"60/200 episodes done in 1:00, ETA 9:00",
		},
		"work from before a resume is not in the rate": {
			running(agent("a", 20, 0)), running(agent("a", 10, 0)), "90/100 episodes done in 1:00, ETA 1:00",
		},
		"there is no ETA without a rate": {running(agent("a", 100, 0)), running(agent("a", 100, 0)), "0/100 episodes done in 1:00"},
		"holes are not done":             {running(agent("a", 100, 0)), running(agent("a", 0, 3)), "97/100 episodes done in 1:00, 3 holes"},
	} {
		t.Run(name, func(t *testing.T) {
			var tr tracker
			tr.update(tc.first, start)
			tr.update(tc.later, start.Add(time.Minute))
			if got := tr.total(start.Add(time.Minute)); got != tc.want {
				t.Errorf("total = %q; want %q", got, tc.want)
			}
		})
	}
}

func TestAFrameFitsItsTerminal(t *testing.T) {
	status := running()
	for range 30 {
		a := agent(strings.Repeat("model", 20), 50, 0)
		a.Trouble = "HTTP 500:\n\x1b[2J" + strings.Repeat("é", 200)
		status.Agents = append(status.Agents, a)
	}
	var tr tracker
	tr.update(status, time.Unix(0, 0))
	lines := tr.frame(time.Unix(1, 0), "an executor", 40, 10)
	if len(lines) != 10 || !strings.Contains(lines[8], "episodes done") {
		t.Errorf("the frame is %q; want 10 lines that keep the total", lines)
	}
	for _, line := range lines {
		if len([]rune(line)) > 40 || strings.ContainsAny(line, "\n\x1b") {
			t.Errorf("the line %q would upset the terminal", line)
		}
	}
}

func TestALogGetsALineNowAndThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := New(&out)
		for open := range int32(26) {
			d.Update(running(agent("a", 100-open, 0)))
			time.Sleep(time.Second) // on the bubble's own clock
		}
		d.Close()
		if got := strings.Count(out.String(), "episodes done"); got != 3 {
			t.Errorf("26 seconds gave %d lines; want two and a last one:\n%s", got, &out)
		}
	})
}

func TestALogHasEachPauseAndWarningOnce(t *testing.T) {
	var out strings.Builder
	d := New(&out)
	d.Start(&vakrav1.RunSpec{BudgetNanos: 5e9}, "out", false)
	status := running(&vakrav1.AgentProgress{Agent: "a", Total: 1, Paused: "no quota", AgentNanos: 1e9, JudgeNanos: 5e8})
	status.Warnings = []string{"prompts are cut"}
	d.Update(status)
	d.Update(status)
	d.Close()
	for _, want := range []string{"a is paused: no quota", "warning: prompts are cut"} {
		if strings.Count(out.String(), want) != 1 {
			t.Errorf("want %q once in:\n%s", want, &out)
		}
	}
	if !strings.Contains(out.String(), "$1.50 of $5.00 spent") {
		t.Errorf("the log lacks the spend:\n%s", &out)
	}
}

func TestAnAgentThatDoesNotJoinIsCalledFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := New(&out)
		d.Await("late", "start late")
		d.Await("prompt", "start prompt")
		d.Update(running(agent("late", 60, 0), agent("prompt", 60, 0)))
		time.Sleep(time.Second)
		d.Update(running(agent("late", 60, 0), agent("prompt", 59, 0)))
		time.Sleep(2 * joinTime)
		d.Close()
		if got := out.String(); strings.Count(got, "start late") != 1 || strings.Contains(got, "start prompt") {
			t.Errorf("the display has\n%s", got)
		}
	})
}
