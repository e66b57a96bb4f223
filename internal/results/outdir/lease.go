package outdir

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"
	"time"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/storage/archive"
)

const (
	leaseKey  = stateFolder + "/lease.json"
	leaseBeat = 3 * time.Second
	// leaseBeats is how many beats a holder may miss before it is taken for dead.
	leaseBeats = 4
	// leaseTrust is how long after a renewal began nobody else can have the lease.
	leaseTrust = (leaseBeats - 1) * leaseBeat
)

var errTakenOver = errors.New("so this one stops")

// lease keeps two embedded clusters off one archive in a bucket, where each would
// pay for the same episodes and only one's results would be kept.
//
// Its holder rewrites an object at every beat, and another command takes over when
// the object stays the same, so no two clocks are compared. Every write is conditional
// on what was read, and a lease that was lost is never taken back. On a store without
// conditional writes, two commands that start together can both take it, and one of
// them then stops at its next beat.
type lease struct {
	objects archive.Location
	shown   string
	mine    leaseRecord
	// renewed is when the last write that succeeded began.
	renewed atomic.Pointer[time.Time]
	beat    await.Signal
	// held ends, with the reason, when the lease does.
	held context.Context
	end  context.CancelCauseFunc
	done chan struct{}
}

// leaseRecord has no holder once it is released.
type leaseRecord struct {
	Format int    `json:"format"`
	Holder string `json:"holder"`
	Host   string `json:"host"`
	Beat   int64  `json:"beat"`
}

func takeLease(ctx context.Context, f *Folder, display *console.Display) (*lease, error) {
	host, _ := os.Hostname() // it is only shown
	l := &lease{objects: f.objects, shown: f.Shown, mine: leaseRecord{Format: folderFormat, Holder: rand.Text(), Host: host}, done: make(chan struct{})}
	first, version, err := l.read(ctx)
	defer display.Waiting("")
	for now, missed := first, 0; err == nil && now.Holder != "" && missed < leaseBeats; missed++ {
		display.Waiting(fmt.Sprintf("up to %s to see whether the command on %s still has %s", leaseBeats*leaseBeat, first.Host, f.Shown))
		if err = await.Sleep(ctx, leaseBeat); err == nil {
			now, version, err = l.read(ctx)
		}
		if err == nil && now != first && now.Holder != "" {
			return nil, fmt.Errorf("%w in %s, on %s", ErrBusy, f.Shown, now.Host)
		}
	}
	if err == nil {
		err = l.write(ctx, version)
	}
	if errors.Is(err, archive.ErrChanged) { // by a rival, or by a first try of that write
		if err = l.renew(ctx); errors.Is(err, errTakenOver) {
			return nil, fmt.Errorf("%w in %s", ErrBusy, f.Shown)
		}
	}
	if err != nil {
		return nil, f.errUnwritable(err)
	}
	l.held, l.end = context.WithCancelCause(context.Background())
	go l.keep()
	return l, nil
}

// read returns the zero record if there is none. The version is read first, so a
// write on it fails if the record is not the latest.
func (l *lease) read(ctx context.Context) (record leaseRecord, version string, err error) {
	if version, err = l.objects.Version(ctx, leaseKey); err != nil {
		return record, "", err
	}
	data, err := l.objects.Get(ctx, leaseKey)
	if errors.Is(err, fs.ErrNotExist) || err == nil && json.Unmarshal(data, &record) != nil {
		return leaseRecord{}, version, nil
	}
	return record, version, err
}

func (l *lease) write(ctx context.Context, version string) error {
	began := time.Now()
	l.mine.Beat++
	data, err := json.Marshal(l.mine)
	if err == nil {
		err = l.objects.PutIf(ctx, leaseKey, version, data)
	}
	if err == nil {
		l.renewed.Store(&began)
		l.beat.Notify()
	}
	return err
}

// renew takes a lease that is free for lost too: its taker has come and gone.
func (l *lease) renew(ctx context.Context) error {
	now, version, err := l.read(ctx)
	switch {
	case err != nil:
		return err
	case now.Holder == l.mine.Holder:
		return l.write(ctx, version)
	case now.Host == "":
		return fmt.Errorf("another vakra has taken over %s, or its lease was deleted, %w", l.shown, errTakenOver)
	}
	return fmt.Errorf("another vakra, on %s, has taken over %s, %w", now.Host, l.shown, errTakenOver)
}

// keep lets a failed beat pass: permit holds the run up meanwhile.
func (l *lease) keep() {
	defer close(l.done)
	for await.Sleep(l.held, leaseBeat) == nil {
		ctx, cancel := context.WithTimeout(context.Background(), leaseBeats*leaseBeat)
		if err := l.renew(ctx); errors.Is(err, errTakenOver) {
			l.end(err)
		}
		cancel()
	}
}

// permit returns once the lease is surely this command's, or with the reason why it
// is not. It comes before every model call and every write, so a command that wakes
// from a suspension does neither until it has heard from the bucket.
func (l *lease) permit(ctx context.Context) error {
	for l.held.Err() == nil {
		next := l.beat.Next()
		// Only the wall clock runs while a laptop sleeps, and only the other cannot be set back.
		if at := *l.renewed.Load(); max(time.Since(at), time.Since(at.Round(0))) < leaseTrust {
			return nil
		}
		select {
		case <-next:
		case <-l.held.Done():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return context.Cause(l.held)
}

// release spares the next command its wait. Few stores can delete on a condition, so
// the object stays.
func (l *lease) release(ctx context.Context) {
	l.end(nil)
	<-l.done
	if now, version, err := l.read(ctx); err == nil && now.Holder == l.mine.Holder {
		l.mine.Holder = ""
		_ = l.write(ctx, version)
	}
}
