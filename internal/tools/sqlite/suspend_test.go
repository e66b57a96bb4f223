//go:build unix

package sqlite

import (
	"fmt"
	"os"
	osexec "os/exec"
	"testing"
	"time"
)

func TestAQueryIsNotChargedForASuspension(t *testing.T) {
	clock := &shareClock{cores: 1}
	ctx, stop := clock.limit(t.Context(), 3*time.Second)
	defer stop()
	// It stops this very process, so it must not be run beside a test that has limits on the wall clock.
	script := fmt.Sprintf("kill -STOP %[1]d; sleep 4; kill -CONT %[1]d; sleep 0.1", os.Getpid())
	if out, err := osexec.Command("sh", "-c", script).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if ctx.Err() != nil {
		t.Error("the query was stopped")
	}
	<-ctx.Done() // its own time still runs out
}
