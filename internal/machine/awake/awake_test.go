package awake

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestSilenceIsLeftOut(t *testing.T) {
	for name, tc := range map[string]struct {
		readAt []time.Duration
		want   time.Duration
		stops  int
	}{
		"pulses count":                {[]time.Duration{pulse, 2 * pulse}, 2 * pulse, 0},
		"a late one does too":         {[]time.Duration{3 * pulse}, 3 * pulse, 0},
		"a suspension does not":       {[]time.Duration{time.Hour, time.Hour + pulse}, longestGap + pulse, 1},
		"readers may be out of order": {[]time.Duration{2 * pulse, pulse}, 2 * pulse, 0},
	} {
		t.Run(name, func(t *testing.T) {
			began := time.Now()
			c := &clock{readAt: began}
			for _, at := range tc.readAt {
				c.read(began.Add(at))
			}
			if c.reading != tc.want || c.stops != tc.stops {
				t.Errorf("read %v after %d suspensions; want %v after %d", c.reading, c.stops, tc.want, tc.stops)
			}
		})
	}
}

func TestTimeoutInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, start := time.Now(), Now()
		ctx, cancel := WithTimeout(t.Context(), time.Hour)
		defer cancel()
		child, stop := context.WithCancel(ctx)
		defer stop()
		<-child.Done()
		if time.Since(began) != time.Hour || Since(start) != time.Hour {
			t.Errorf("ended after %v, and %v awake; want an hour", time.Since(began), Since(start))
		}
		for _, err := range []error{ctx.Err(), context.Cause(ctx), child.Err(), context.Cause(child)} {
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("ended with %v", err)
			}
		}
	})
}

func TestHowAContextEnds(t *testing.T) {
	slow, gone := errors.New("slow"), errors.New("gone")
	for name, tc := range map[string]struct {
		limit      time.Duration
		act        func(parent context.CancelCauseFunc, own context.CancelFunc)
		err, cause error
	}{
		"no time at all":  {0, func(context.CancelCauseFunc, context.CancelFunc) {}, context.DeadlineExceeded, slow},
		"with its parent": {time.Hour, func(parent context.CancelCauseFunc, _ context.CancelFunc) { parent(gone) }, context.Canceled, gone},
		"cancelled":       {time.Hour, func(_ context.CancelCauseFunc, own context.CancelFunc) { own() }, context.Canceled, context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			parent, end := context.WithCancelCause(t.Context())
			defer end(nil)
			ctx, cancel := WithTimeoutCause(parent, tc.limit, slow)
			defer cancel()
			if tc.act(end, cancel); !errors.Is(ctx.Err(), tc.err) || !errors.Is(context.Cause(ctx), tc.cause) {
				t.Errorf("ended with %v for %v; want %v for %v", ctx.Err(), context.Cause(ctx), tc.err, tc.cause)
			}
		})
	}
}

func TestStoppedTimerDoesNotFire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		timer := AfterFunc(time.Second, func() { t.Error("it fired") })
		if !timer.Stop() || timer.Stop() {
			t.Error("only the first Stop should report that it stopped the timer")
		}
		<-time.After(time.Minute)
	})
}

func BenchmarkTimeoutAmongMany(b *testing.B) {
	for range 10_000 {
		_, cancel := WithTimeout(b.Context(), time.Hour)
		b.Cleanup(cancel)
	}
	for b.Loop() {
		_, cancel := WithTimeout(b.Context(), time.Hour)
		cancel()
	}
}
