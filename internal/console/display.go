// Package console is what a terminal shows: a run as it goes, the runs of a cluster,
// and a run's leaderboard. Progress is redrawn in place on a terminal, and is plain
// lines anywhere else.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// plainInterval is the time between lines in a log.
	plainInterval = 10 * time.Second
	// joinTime is how long a remote agent that was started beside the run takes to join it.
	joinTime = 3 * time.Second
)

// Display is safe for concurrent use.
type Display struct {
	out  io.Writer
	size func() (width, height int) // nil if out is no terminal
	stop chan struct{}

	mu        sync.Mutex
	closed    bool
	tracker   tracker
	waiting   string
	drawn     int               // lines on the terminal that the next draw replaces
	lastLine  time.Time         // of the plain kind
	mentioned map[string]bool   // troubles since that line, by agent
	waits     map[string]bool   // reasons logged in the present wait
	said      map[string]bool   // lines that are printed only once
	awaited   map[string]string // by remote agent that has not been seen, how to start it
}

// New returns a display on out. It must be closed.
func New(out io.Writer) *Display {
	d := &Display{out: out, stop: make(chan struct{}), mentioned: map[string]bool{}, waits: map[string]bool{}, said: map[string]bool{}, awaited: map[string]string{}}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		d.size = func() (int, int) {
			if width, height, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
				return width, height
			}
			return 80, 24
		}
	}
	go d.keepTime()
	return d
}

// keepTime moves the clock on while a slow model sends no news.
func (d *Display) keepTime() {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			d.change(func() {})
		case <-d.stop:
			return
		}
	}
}

// Start says what is about to run, and into which folder if there is one.
func (d *Display) Start(spec *vakrav1.RunSpec, folder string, resumed bool) {
	tasks, _ := runspec.Tasks(spec)
	verb, size := "Running", plain.Count(len(spec.GetAgents()), "agent")+" x "+plain.Count(tasks, "task")
	if sample := results.PartOf(spec).Sample; sample != nil {
		size += fmt.Sprintf(" (a sample of %d)", sample.Of)
	}
	if run := spec.GetFailedIn(); run != "" {
		size += " that failed in run " + run
	}
	if spec.GetJudgeOnly() {
		verb = "Judging"
	} else if resumed {
		verb = "Resuming"
	}
	if spec.GetEpochs() > 1 {
		size += " x " + plain.Count(spec.GetEpochs(), "epoch")
	}
	if repair := spec.GetRepair(); repair != nil {
		size = fmt.Sprintf("a repair of %s of %s", plain.Count(len(repair.GetEpisodes()), "failed episode"), plain.Count(len(spec.GetAgents()), "agent"))
	}
	if folder != "" {
		folder = ", into " + folder
	}
	d.SetBudget(spec.GetBudgetNanos())
	d.Note(fmt.Sprintf("%s %s in %s of %s%s", verb, size, plain.Count(len(spec.GetShards()), "domain"), spec.GetSuite(), folder))
	if against := spec.GetAgainst(); against != nil && !spec.GetJudgeOnly() {
		d.Note(fmt.Sprintf("An agent stops once it is shown worse or better than in %s, or within %.4g points", against.GetOut(), 100*against.GetMargin()))
	}
}

// SetBudget has the spend shown against a budget.
func (d *Display) SetBudget(nanos int64) {
	d.change(func() { d.tracker.budgetNanos = nanos })
}

// Note prints a line that stays.
func (d *Display) Note(text string) {
	d.change(func() { d.print(text) })
}

// Warn prints a warning that stays, unless it has been printed before.
func (d *Display) Warn(text string) {
	d.change(func() { d.printOnce("warning: " + text) })
}

// Waiting says what holds the command up, until the next update or an empty what.
// A log gets each new reason at once.
func (d *Display) Waiting(what string) {
	d.change(func() {
		if d.waiting = what; what == "" {
			clear(d.waits)
		} else if d.size == nil && !d.waits[what] {
			d.waits[what], d.mentioned[""] = true, true
			d.print("waiting: " + what)
		}
	})
}

// Await has the display say how to start a remote agent, unless that soon joins.
func (d *Display) Await(agent, how string) {
	d.change(func() { d.awaited[agent] = how })
}

func (d *Display) remind(now time.Time) {
	for _, agent := range d.tracker.status.GetAgents() {
		switch name := agent.GetAgent(); {
		case d.awaited[name] == "":
		case agent.GetInFlight() > 0, agent.GetOpen() == 0, agent.GetOpen() != d.tracker.openAtStart[name]:
			delete(d.awaited, name)
		case now.Sub(d.tracker.start) >= joinTime:
			d.print("No process of " + name + " has joined yet. Start one in another shell, with a command or a Python function:")
			for line := range strings.Lines(d.awaited[name]) {
				d.print("  " + strings.TrimSpace(line))
			}
			delete(d.awaited, name)
		}
	}
}

// Update shows a new status.
func (d *Display) Update(status *vakrav1.RunStatus) {
	d.change(func() {
		d.tracker.update(status, time.Now())
		d.waiting = status.GetWaiting()
		clear(d.waits)
		for _, warning := range status.GetWarnings() {
			d.printOnce("warning: " + warning)
		}
	})
}

// Close leaves the last status on show. It can be called again.
func (d *Display) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return
	}
	d.closed, d.waiting = true, ""
	close(d.stop)
	if d.tracker.status != nil {
		d.lastLine = time.Time{}
		d.draw(time.Now())
		fmt.Fprintln(d.out)
	}
}

func (d *Display) change(apply func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return
	}
	apply()
	if d.lastLine.IsZero() {
		d.lastLine = d.tracker.start
	}
	d.remind(time.Now())
	d.draw(time.Now())
}

func (d *Display) print(text string) {
	fmt.Fprint(d.out, d.erase(), printable(text), "\n")
}

func (d *Display) printOnce(text string) {
	if !d.said[text] {
		d.said[text] = true
		d.print(text)
	}
}

func (d *Display) erase() string {
	defer func() { d.drawn = 0 }()
	if d.drawn == 0 {
		return ""
	}
	return fmt.Sprintf("\r\x1b[%dA\x1b[J", d.drawn)
}

func (d *Display) draw(now time.Time) {
	if d.size == nil {
		d.log(now)
		return
	}
	width, height := d.size()
	lines := d.tracker.frame(now, d.waiting, width-1, height-1)
	if len(lines) > 0 || d.drawn > 0 {
		fmt.Fprint(d.out, d.erase(), strings.Join(append(lines, ""), "\n"))
		d.drawn = len(lines)
	}
}

// log writes a line now and then, and an agent's trouble or pause when it first shows.
func (d *Display) log(now time.Time) {
	if now.Sub(d.lastLine) >= plainInterval && (d.tracker.status != nil || d.waiting != "" && !d.mentioned[""]) {
		if d.tracker.status != nil {
			d.print(d.tracker.total(now))
			d.lastLine = now
			clear(d.mentioned)
		}
		if d.waiting != "" {
			d.print("waiting: " + d.waiting)
			d.mentioned[""] = true
		}
	}
	for _, agent := range d.tracker.status.GetAgents() {
		if agent.GetPaused() != "" {
			d.printOnce(agent.GetAgent() + " is paused: " + agent.GetPaused())
		} else if agent.GetTrouble() != "" && agent.GetOpen() > 0 && !d.mentioned[agent.GetAgent()] {
			d.mentioned[agent.GetAgent()] = true
			d.print("retrying: " + agent.GetTrouble())
		}
	}
}
