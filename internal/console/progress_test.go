package console

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func running(agents ...*vakrav1.AgentProgress) *vakrav1.RunStatus {
	return &vakrav1.RunStatus{State: vakrav1.RunState_RUN_STATE_RUNNING, Agents: agents}
}

func agent(name string, open, holes int32) *vakrav1.AgentProgress {
	return &vakrav1.AgentProgress{Agent: name, Total: 100, Open: open, Holes: holes}
}

func TestTotal(t *testing.T) {
	start := time.Date(2026, 1, 2, 3, 4, 5, 0, time.Local)
	for want, change := range map[string]func(*tracker){
		"47/100 episodes done in 1:00, 3 holes":                func(*tracker) {},
		"3 holes, ETA 9:00":                                    func(tr *tracker) { tr.status.TimeLeft = durationpb.New(9 * time.Minute) },
		"3 holes, no progress since 2026-01-02 03:04:05":       func(tr *tracker) { tr.status.StalledSince = timestamppb.New(start) },
		"3 holes, no word from the coordinator since 03:04:05": func(tr *tracker) { tr.status.TimeLeft, tr.heard = durationpb.New(time.Minute), start },
		"$1.00 of $1.00 spent ($0.004 over)":                   func(tr *tracker) { tr.budgetNanos, tr.status.Agents[0].AgentNanos = 1e9, 1004e6 },
	} {
		var tr tracker
		tr.update(running(agent("a", 50, 3)), start)
		tr.update(tr.status, start.Add(time.Minute))
		change(&tr)
		if got := tr.total(start.Add(time.Minute)); !strings.HasSuffix(got, want) {
			t.Errorf("total = %q; want it to end in %q", got, want)
		}
	}
}

func TestCutNamesStayApart(t *testing.T) {
	for want, names := range map[string][]string{
		"a  |bcd":                   {"a", "bcd"},
		"host…ep-1000|host…ep-2000": {"hosted/lab/model-step-1000", "hosted/lab/model-step-2000"},
		"hosted/a…uct|hosted/b…uct": {"hosted/a-large-model-instruct", "hosted/b-large-model-instruct"},
		"1 host…truct|2 host…truct": {"hosted/by/a/lab/a-large-model-instruct", "hosted/by/a/lab/b-large-model-instruct"},
	} {
		if got := strings.Join(fitNames(names, 12), "|"); got != want {
			t.Errorf("%q became %q; want %q", names, got, want)
		}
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
