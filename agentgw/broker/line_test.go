package broker

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
)

func TestRunsTakeTurns(t *testing.T) {
	// A caller is its run's letter and a number. One that starts with - gives up
	// while the first call is with the model; the second is at the front by then.
	for name, tc := range map[string]struct{ came, want string }{
		"one run keeps its order":             {"a1 a2 a3 a4", "a1 a2 a3 a4"},
		"a late run waits for one call":       {"a1 a2 a3 a4 a5 b1 b2", "a1 a2 b1 a3 b2 a4 a5"},
		"three runs go round":                 {"a1 a2 a3 a4 b1 b2 b3 c1", "a1 a2 b1 c1 a3 b2 a4 b3"},
		"giving up costs the run no turn":     {"a1 a2 a3 -b1 b2 c1", "a1 a2 b2 c1 a3"},
		"giving up at the front passes it on": {"a1 -a2 a3 b1", "a1 b1 a3"},
		"a run that left is not waited for":   {"a1 a2 -b1 a3", "a1 a2 a3"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e, _ := endpointOn(t, limited(&script{calls: []step{answers}}, endpoints.Limits{Concurrency: 1}))
				impatient, giveUp := context.WithCancel(t.Context())
				var went []string
				var group sync.WaitGroup
				for caller := range strings.FieldsSeq(tc.came) {
					ctx := t.Context()
					caller, leaves := strings.CutPrefix(caller, "-")
					if leaves {
						ctx = impatient
					}
					group.Go(func() {
						req := &model.Request{Run: caller[:1], Meter: permit(func() error { went = append(went, caller); return nil })}
						if _, _, err := e.Complete(ctx, req, limit); (err != nil) != leaves {
							t.Errorf("%s: %v", caller, err)
						}
					})
					synctest.Wait()
				}
				giveUp()
				if group.Wait(); strings.Join(went, " ") != tc.want {
					t.Errorf("callers went in the order %v; want %s", went, tc.want)
				}
				if len(e.line.byRun) != 0 || e.line.lanes.Len() != 0 {
					t.Errorf("the line still holds %v", e.line.byRun)
				}
			})
		})
	}
}

func TestALargeRunDoesNotStarveASmallOne(t *testing.T) {
	for name, limits := range map[string]endpoints.Limits{"concurrency": {Concurrency: 4}, "rate": {RequestsPerMinute: 240}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e, _ := endpointOn(t, limited(&script{calls: []step{answers}}, limits))
				ctx, stop := context.WithTimeout(t.Context(), 5*time.Minute)
				defer stop()
				var mu sync.Mutex
				var group sync.WaitGroup
				answered := map[string]int{}
				for _, episodes := range []int{500, 8} {
					run := fmt.Sprint(episodes)
					for range episodes {
						group.Go(func() {
							for {
								if _, _, err := e.Complete(ctx, &model.Request{Run: run}, limit); err != nil {
									return
								}
								mu.Lock()
								answered[run]++
								mu.Unlock()
							}
						})
					}
					synctest.Wait()
				}
				// Both limits allow 1,200 calls.
				if group.Wait(); answered["8"] < 540 || answered["500"] < 540 {
					t.Errorf("calls answered, by episodes in flight: %v; want about 600 each", answered)
				}
			})
		})
	}
}
