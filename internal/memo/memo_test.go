package memo

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestTwinsShareOnlyWhatTheWorkAllows(t *testing.T) {
	for name, tc := range map[string]struct {
		size            int
		err             error
		together, later int32 // executions for five twins, and for one more caller
	}{
		"a kept value":      {10, nil, 1, 0},
		"an unkept value":   {Unkept, nil, 1, 1},
		"too large to keep": {1 << 20, nil, 1, 1},
		"an unshared value": {Unshared, nil, 5, 1},
		"an error":          {10, errors.New("mine"), 5, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m, release := New[string, int](1000), make(chan struct{})
				var runs atomic.Int32
				get := func() {
					got, err := m.Get(t.Context(), "k", func() (int, int, error) {
						runs.Add(1)
						<-release
						return 7, tc.size, tc.err
					})
					if got != 7 || !errors.Is(err, tc.err) {
						t.Errorf("Get = %d, %v", got, err)
					}
				}
				var twins sync.WaitGroup
				for range 5 {
					twins.Go(get)
				}
				synctest.Wait()
				close(release)
				twins.Wait()
				together := runs.Swap(0)
				if get(); together != tc.together || runs.Load() != tc.later {
					t.Errorf("%d executions, then %d; want %d, then %d", together, runs.Load(), tc.together, tc.later)
				}
			})
		})
	}
}

func TestAWaiterCanLeaveAndOtherKeysDoNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, release := New[string, int](1000), make(chan struct{})
		defer close(release)
		go m.Value("slow", func() (int, int) { <-release; return 1, 1 })
		synctest.Wait()
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := m.Get(ctx, "slow", nil); !errors.Is(err, context.Canceled) || m.Value("quick", func() (int, int) { return 2, 1 }) != 2 {
			t.Errorf("the waiter got %v", err)
		}
	})
}

func TestTheLeastRecentlyUsedGoesFirst(t *testing.T) {
	m, worked := New[rune, int](2*(entryBytes+1)), ""
	for _, key := range "abacab" {
		m.Value(key, func() (int, int) { worked += string(key); return 0, 1 })
	}
	if worked != "abcb" {
		t.Errorf("worked on %s; want abcb", worked)
	}
}

func TestAValueTooLargeToKeepEvictsNothing(t *testing.T) {
	m := New[string, int](1000)
	m.Value("small", func() (int, int) { return 1, 10 })
	m.Value("large", func() (int, int) { return 2, 1000 })
	if got := m.Value("small", func() (int, int) { return 3, 10 }); got != 1 {
		t.Errorf("the small value is %d; want the 1 that was kept", got)
	}
}
