// Package openfiles keeps a process within its limit on open files, and names the
// limit when it is reached.
//
// Listeners and clients take a lack of descriptors for a passing fault and try again in
// silence, so a process that has none left hangs. It has to look for itself.
package openfiles

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

const (
	// ForRole is about what one role keeps open, with its stores and connections.
	ForRole = 20
	// forProcess leaves room for a small cluster, and for files that come and go.
	forProcess = 128

	// A process is starved once it has had no descriptor at this many looks in a row.
	looks, betweenLooks = 8, 250 * time.Millisecond
)

const remedy = "raise it, as with ulimit -n 4096 or systemd's LimitNOFILE"

// Need returns an error unless n more files could be opened now.
func Need(n int) error {
	if free := available(n); free < n {
		return fmt.Errorf("the limit of %d open files is too low: this command needs about %d; %s", limit(), limit()-free+n, remedy)
	}
	return nil
}

// available opens files, since that also counts those that the process was started with.
func available(most int) int {
	for n := range most {
		file, err := os.Open(os.DevNull)
		if errors.Is(err, syscall.EMFILE) {
			return n
		} else if err == nil {
			defer file.Close()
		}
	}
	return most
}

// ForModels is how many connections to models may be busy. Half as many may be idle.
func ForModels() int { return max(4, (limit()-forProcess)/3*2) }

// Watch returns an error once the process is starved, or nil when ctx ends.
func Watch(ctx context.Context) error {
	tick := time.Tick(betweenLooks)
	for starved := 0; starved < looks; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
		if starved++; available(1) > 0 {
			starved = 0
		}
	}
	return fmt.Errorf("the limit of %d open files is used up; %s", limit(), remedy)
}

// Explain adds the limit to an error that comes from it. It goes by the text, which is
// all that Badger and gRPC keep of a cause.
func Explain(err error) error {
	if !strings.Contains(err.Error(), syscall.EMFILE.Error()) {
		return err
	}
	return fmt.Errorf("%w\nThe limit is %d open files; %s", err, limit(), remedy)
}
