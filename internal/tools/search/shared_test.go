package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

const (
	asked     = "[0]"
	arguments = `{"question": "` + asked + `"}`
)

// counting counts requests for passages, and has each pass through before.
func counting(builds *atomic.Int64, before func(context.Context) error) embedFunc {
	return func(ctx context.Context, texts []string) ([][]float32, error) {
		if !slices.Contains(texts, asked) {
			builds.Add(1)
			if before != nil {
				if err := before(ctx); err != nil {
					return nil, err
				}
			}
		}
		return literal(ctx, texts)
	}
}

func TestIndexesAreSharedByContentAndModel(t *testing.T) {
	var builds atomic.Int64
	shared := NewShared(counting(&builds, nil), DefaultBudget)
	for i, step := range []struct {
		text, model string
		builds      int64
	}{{"[1]", "e", 1}, {"[1]", "e", 1}, {"[2]", "e", 2}, {"[1]", "f", 3}, {"[1]", "e", 3}} {
		if found(t, kindOn(fileOf(step.text), shared), step.model, arguments); builds.Load() != step.builds {
			t.Errorf("%d builds after step %d; want %d", builds.Load(), i, step.builds)
		}
	}
}

func TestBudgetDropsTheIndexUnusedForLongest(t *testing.T) {
	const size = passageBytes + 8
	for name, tc := range map[string]struct {
		budget int64
		order  []int
		builds int64
	}{
		"the one in use stays":       {2 * size, []int{1, 2, 1, 3, 1}, 3},
		"the other is built again":   {2 * size, []int{1, 2, 1, 3, 2}, 4},
		"one above the budget stays": {1, []int{1, 1}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			var builds atomic.Int64
			shared := NewShared(counting(&builds, nil), tc.budget)
			for _, n := range tc.order {
				found(t, kindOn(fileOf(fmt.Sprintf("[%d]", n)), shared), "e", arguments)
			}
			if builds.Load() != tc.builds {
				t.Errorf("%d builds; want %d", builds.Load(), tc.builds)
			}
		})
	}
}

func TestBuildLastsWhileAnyoneWaits(t *testing.T) {
	for name, tc := range map[string]struct {
		stayers int
		builds  int64
	}{"the first caller's cancel spoils nothing": {3, 1}, "a build that all have left ends": {0, 2}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var builds atomic.Int64
				release := make(chan struct{})
				kind := kindOn(fileOf("[1]"), NewShared(counting(&builds, func(ctx context.Context) error {
					select {
					case <-release:
					case <-ctx.Done():
					}
					return ctx.Err()
				}), DefaultBudget))
				ctx, cancel := context.WithCancel(t.Context())
				go func() {
					if _, err := call(ctx, kind, "e", arguments); !errors.Is(err, context.Canceled) {
						t.Errorf("the cancelled call ended with %v", err)
					}
				}()
				synctest.Wait()
				for range tc.stayers {
					go found(t, kind, "e", arguments)
				}
				synctest.Wait()
				cancel()
				synctest.Wait()
				close(release)
				synctest.Wait()
				if ids, _ := found(t, kind, "e", arguments); ids != "0" || builds.Load() != tc.builds {
					t.Errorf("found %q after %d builds; want 0 after %d", ids, builds.Load(), tc.builds)
				}
			})
		})
	}
}

func TestFailedBuildIsTriedAgain(t *testing.T) {
	var builds atomic.Int64
	fault := errors.New("server down")
	kind := kindOn(fileOf("[1]"), NewShared(counting(&builds, func(context.Context) error { return fault }), DefaultBudget))
	if _, err := call(t.Context(), kind, "e", arguments); !errors.Is(err, fault) {
		t.Fatalf("call = %v; want %v", err, fault)
	}
	fault = nil
	if ids, _ := found(t, kind, "e", arguments); ids != "0" {
		t.Errorf("found %q; want 0", ids)
	}
}

func TestIndexFollowsTheWeights(t *testing.T) {
	var scale float32
	kind := kindOn(fileOf(slices.Repeat([]string{"[2]"}, embedBatch+1)...), NewShared(embedFunc(func(ctx context.Context, texts []string) ([][]float32, error) {
		rows, err := literal(ctx, texts)
		for _, row := range rows {
			row[0] *= scale
		}
		return rows, err
	}), DefaultBudget))
	// Rounding keeps the index, and other weights replace it.
	for _, step := range [][2]float32{{1, 4}, {1.01, 4}, {3, 36}} {
		scale = step[0]
		if _, distances := found(t, kind, "e", arguments); distances[0] != float64(step[1]) {
			t.Errorf("at scale %v the distance is %v; want %v", scale, distances[0], step[1])
		}
	}
}
