package outdir

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/storage/archive"
)

func TestALeaseHasOneHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, f, display := t.Context(), &Folder{Shown: "s3://b/night", objects: archive.Folder(t.TempDir())}, console.New(io.Discard)
		defer display.Close()
		take := func(wait time.Duration) *lease {
			t.Helper()
			began := time.Now()
			l, err := takeLease(ctx, f, display)
			if err != nil || time.Since(began) != wait {
				t.Fatalf("taking the lease took %v, with error %v; want %v", time.Since(began), err, wait)
			}
			return l
		}
		first := take(0)
		if _, err := takeLease(ctx, f, display); !errors.Is(err, ErrBusy) {
			t.Errorf("a live lease gave %v; want a refusal", err)
		}
		first.release(ctx)

		killed := take(0)
		killed.end(nil)
		<-killed.done
		heir := take(leaseBeats * leaseBeat)

		// The one that was taken for dead wakes, also after its heir has gone.
		for range 2 {
			if err := killed.renew(ctx); !errors.Is(err, errTakenOver) {
				t.Errorf("renewing a lease that was lost gave %v", err)
			}
			heir.release(ctx)
		}

		// A holder that has not heard from the bucket for a while asks it first.
		woken := take(0)
		woken.renewed.Store(new(time.Now().Add(-leaseTrust)))
		rival := &lease{objects: f.objects, mine: leaseRecord{Format: folderFormat, Holder: "rival", Host: "node-2"}}
		_, version, _ := rival.read(ctx)
		if err := rival.write(ctx, version); err != nil {
			t.Fatal(err)
		}
		err := woken.permit(ctx)
		woken.release(ctx)
		if now, _, _ := woken.read(ctx); now != rival.mine || !strings.Contains(fmt.Sprint(err), "node-2") {
			t.Errorf("the lease is %+v, and its loser was told %q; want it left to node-2", now, err)
		}
	})
}
