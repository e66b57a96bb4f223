package await

import (
	"context"
	"errors"
	"testing"
)

func TestRunAll(t *testing.T) {
	broken := errors.New("broken")
	for name, tc := range map[string]struct {
		part func(stop func()) error
		want error
	}{
		"the first error is kept, not those it causes": {func(func()) error { return broken }, broken},
		"returning early is a fault":                   {func(func()) error { return nil }, errStoppedEarly},
		"errors after being asked to stop are none":    {func(stop func()) error { stop(); return broken }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			waited := false
			err := RunAll(ctx,
				func(context.Context) error { return tc.part(stop) },
				func(ctx context.Context) error { <-ctx.Done(); waited = true; return ctx.Err() })
			if !errors.Is(err, tc.want) || !waited {
				t.Errorf("RunAll = %v, waited %v; want %v, having waited", err, waited, tc.want)
			}
		})
	}
}

func TestASignalWakesOnlyThoseWhoAskedBefore(t *testing.T) {
	closed := func(c <-chan struct{}) bool {
		select {
		case <-c:
			return true
		default:
			return false
		}
	}
	var s Signal
	s.Notify()
	first, second := s.Next(), s.Next()
	if closed(first) {
		t.Fatal("an earlier Notify woke a later waiter")
	}
	s.Notify()
	if !closed(first) || !closed(second) || closed(s.Next()) {
		t.Error("Notify must wake both waiters, and no later one")
	}
}

func TestUntilMissesNoChangeAndEndsWithItsContext(t *testing.T) {
	var s Signal
	looks := 0
	if err := s.Until(t.Context(), func() bool { looks++; s.Notify(); return looks == 3 }); err != nil {
		t.Errorf("with a change during each look: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := s.Until(ctx, func() bool { cancel(); return false }); !errors.Is(err, context.Canceled) {
		t.Errorf("with no change: %v", err)
	}
}
