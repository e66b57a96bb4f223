package schedule

import "testing"

func TestCensusCountsOnlyWorkThatCanGoOnAsQueued(t *testing.T) {
	w := newWorld()
	want := func(when string, census Census) {
		t.Helper()
		if census.Executors, census.Gateways = 1, 1; w.Census() != census {
			t.Errorf("%s: %+v; want %+v", when, w.Census(), census)
		}
	}
	w.Load(newSpec("tasks=x:10", "concurrency=3"))
	w.SetPaused("run", false)
	want("at first", Census{Queued: 10, Startable: 3})
	claims := w.Claim("g", Want{}, 2, w.now)
	want("with two claims", Census{Queued: 8, Startable: 1, Running: 2})
	w.Played(claims[0].Key)
	want("with a result", Census{Queued: 8, Startable: 2, Running: 1, Judging: 1})
	w.SetPaused("run", true)
	want("paused", Census{Paused: 8, Running: 1, Judging: 1}) // the rules judge goes on
	w.SetPaused("run", false)
	w.Release(claims[1].ID, "no quota", ordinary, true, w.now)
	want("halted", Census{Judging: 1})
}
