package fetch

import (
	"strings"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/suite/hub"
)

func TestStatus(t *testing.T) {
	start := time.Unix(1000, 0)
	m := meter{total: amount{3, 2e9}, samples: []sample{{at: start}}}
	for _, step := range []struct {
		rule            string
		seconds         time.Duration
		bytes, received int64
		want            string
	}{
		{"bytes on disk give no speed", 1, 1e9, 0, "0/3 files, 1 GB of 2 GB"},
		{"the ETA is of what is left", 10, 1.1e9, 1e8, "0/3 files, 1.1 GB of 2 GB, 10 MB/s, ETA 1m30s"},
		{"an old speed is forgotten", 40, 1.13e9, 1.3e8, "0/3 files, 1.13 GB of 2 GB, 1 MB/s, ETA 14m30s"},
		{"the end has no ETA", 50, 2e9, 1e9, "0/3 files, 2 GB of 2 GB"},
	} {
		var progress hub.Progress
		progress.Bytes.Store(step.bytes)
		progress.Received.Store(step.received)
		if got := m.status(&progress, start.Add(step.seconds*time.Second)); got != step.want {
			t.Errorf("%s: got %q; want %q", step.rule, got, step.want)
		}
	}
}

func TestOnlyATerminalIsRedrawn(t *testing.T) {
	for _, live := range []bool{true, false} {
		var out strings.Builder
		d := &display{out: &out, live: live}
		d.follow(&hub.Progress{}, amount{1, 5})()
		if got := out.String(); strings.Contains(got, clearLine) != live || !strings.HasSuffix(got, "0 B of 5 B\n") {
			t.Errorf("live %v gives %q", live, got)
		}
	}
}
