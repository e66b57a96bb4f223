package fetch

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/vakra-cluster/vakra/internal/suite/hub"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

const (
	liveInterval  = 250 * time.Millisecond
	plainInterval = 10 * time.Second
	// speedWindow is how far back the speed, and so the ETA, looks.
	speedWindow = 20 * time.Second
	clearLine   = "\r\x1b[K"
)

// display redraws one line on a terminal, and writes plain lines anywhere else.
type display struct {
	mu   sync.Mutex
	out  io.Writer
	live bool
}

func newDisplay(out io.Writer) *display {
	file, ok := out.(*os.File)
	return &display{out: out, live: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

// note prints a line that stays.
func (d *display) note(text string) { d.print(text + "\n") }

func (d *display) print(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.live {
		text = clearLine + text
	}
	fmt.Fprint(d.out, text)
}

// follow shows progress until stop is called, which leaves the last status on show.
func (d *display) follow(progress *hub.Progress, total amount) (stop func()) {
	interval, show := plainInterval, d.note
	if d.live {
		interval, show = liveInterval, d.print
	}
	m := meter{total: total, samples: []sample{{at: time.Now()}}}
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case now := <-ticker.C:
				show(m.status(progress, now))
			case <-done:
				d.note(m.status(progress, time.Now()))
				return
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}

// meter words the progress. Its speed is the network's: bytes that were on disk
// would make a resumed fetch look fast.
type meter struct {
	total   amount
	samples []sample
}

type sample struct {
	at       time.Time
	received int64
}

func (m *meter) status(progress *hub.Progress, now time.Time) string {
	done, received := progress.Bytes.Load(), progress.Received.Load()
	for len(m.samples) > 1 && now.Sub(m.samples[1].at) >= speedWindow {
		m.samples = m.samples[1:]
	}
	first := m.samples[0]
	m.samples = append(m.samples, sample{now, received})
	text := fmt.Sprintf("%d/%d files, %s of %s", progress.Files.Load(), m.total.files, size(done), size(m.total.bytes))
	if left := m.total.bytes - done; left > 0 && received > first.received && now.After(first.at) {
		speed := float64(received-first.received) / now.Sub(first.at).Seconds()
		eta := time.Duration(min(float64(left)/speed, 1000*time.Hour.Seconds())) * time.Second
		text += fmt.Sprintf(", %s/s, ETA %s", size(int64(speed)), eta)
	}
	return text
}

type amount struct {
	files int
	bytes int64
}

func (a *amount) add(bytes int64) { a.files, a.bytes = a.files+1, a.bytes+bytes }

func (a amount) String() string { return plain.Count(a.files, "file") + " (" + size(a.bytes) + ")" }

// size uses powers of ten, as the Hub's pages do.
func size(bytes int64) string {
	value, units := float64(bytes), []string{"B", "kB", "MB", "GB", "TB"}
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", value, units[0])
}
