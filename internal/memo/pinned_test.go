package memo

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

func TestPinnedEvictsTheLeastRecentlyUsedThatIsIdle(t *testing.T) {
	cache, loaded := NewPinned[string, int](20), ""
	hold := func(name string) (release func()) {
		_, release, err := cache.Hold(t.Context(), name, func() Load[int] {
			return func(context.Context) (int, int, error) {
				loaded += name
				return 0, 10, nil
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		return release
	}
	for _, name := range "abacab" {
		hold(string(name))()
	}
	if loaded != "abcb" {
		t.Errorf("loaded %s, want abcb", loaded)
	}

	loaded = ""
	releases := []func(){hold("x"), hold("y"), hold("z"), hold("x")}
	if loaded != "xyz" || cache.bytes != 30 {
		t.Errorf("loaded %s and holds %d bytes; want all three kept while in use", loaded, cache.bytes)
	}
	for _, release := range releases {
		release()
	}
	if cache.bytes != 20 {
		t.Errorf("holds %d bytes when idle, want the budget", cache.bytes)
	}
	if cache.Forget(func(string, int) bool { return true }); cache.bytes != 0 || cache.idle.Len() != 0 {
		t.Errorf("holds %d bytes that are stale", cache.bytes)
	}
}

func TestCallersShareALoadUntilTheLastCancels(t *testing.T) {
	for name, lastCancels := range map[string]bool{"the first cancels": false, "both cancel": true} {
		synctest.Test(t, func(t *testing.T) {
			cache, finish, started, running := NewPinned[string, int](100), make(chan struct{}), 0, false
			load := func(ctx context.Context) (int, int, error) {
				started, running = started+1, true
				defer func() { running = false }()
				select {
				case <-finish:
					return 0, 1, nil
				case <-ctx.Done():
					return 0, 0, ctx.Err()
				}
			}
			wait := func() (context.CancelFunc, chan error) {
				ctx, cancel := context.WithCancel(t.Context())
				result := make(chan error)
				go func() {
					_, _, err := cache.Hold(ctx, "", func() Load[int] { return load })
					result <- err
				}()
				synctest.Wait()
				return cancel, result
			}
			cancelFirst, first := wait()
			cancelLast, last := wait()
			if cancelFirst(); !errors.Is(<-first, context.Canceled) {
				t.Errorf("%s: the first caller did not stop", name)
			}
			if synctest.Wait(); lastCancels {
				cancelLast()
			} else {
				close(finish)
			}
			if err := <-last; (err != nil) != lastCancels || started != 1 || running || (len(cache.entries) == 0) != lastCancels {
				t.Errorf("%s: got %v after %d loads; still loading: %t; kept: %d", name, err, started, running, len(cache.entries))
			}
		})
	}
}
