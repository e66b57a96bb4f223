package schedule

import (
	"math/rand/v2"
	"slices"
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// heldWorld holds agent a against a base that passed 600 tasks and lacks x1. They are played from the last.
func heldWorld(settings ...string) *world {
	spec, base := newSpec(append(settings, "tasks=x:301,y:300")...), &vakrav1.BaseAgent{Agents: []string{"a"}}
	for i := int32(600); i > 0; i-- {
		base.Tasks, base.Weights, base.Score, base.Strict = append(base.Tasks, i), append(base.Weights, 1), append(base.Score, 1), append(base.Strict, 1)
	}
	spec.Against = &vakrav1.Against{Margin: 0.02, Bases: []*vakrav1.BaseAgent{base}}
	w := newWorld()
	w.SetExecutors(nodes("e1", "e2"))
	w.Load(spec)
	w.SetPaused("run", false)
	return w
}

// Every fifth task fails strict.
func (w *world) finish(key *vakrav1.EpisodeKey) {
	w.Played(key)
	w.Judged(key, "rules", true, number(key.GetTask()[1:])%5 != 0)
}

// playOut ends episodes in a random order until there is no more to claim, all but those that hang.
func (w *world) playOut(seed uint64, end func(*Claim) bool) (ended []*vakrav1.EpisodeKey, hanging []*Claim) {
	random := rand.New(rand.NewPCG(seed, 0))
	var flying []*Claim
	for {
		if flying = append(flying, w.Claim("g", Want{}, 1000, w.now)...); len(flying) == 0 {
			return ended, hanging
		}
		i := random.IntN(len(flying))
		if c := flying[i]; end(c) {
			ended = append(ended, c.Key)
		} else {
			hanging = append(hanging, c)
		}
		flying = slices.Delete(flying, i, i+1)
	}
}

func (w *world) progress() *vakrav1.AgentProgress { return w.Status("run").GetAgents()[0] }

func TestTheStopIsTheSameHoweverEpisodesEnd(t *testing.T) {
	var want int32
	for seed, settings := range [][]string{{"concurrency=1"}, {"concurrency=7"}, {"concurrency=32"}, {"concurrency=32", "epochs=3"}, {"concurrency=1", "epochs=2"}} {
		w := heldWorld(settings...)
		ended, _ := w.playOut(uint64(seed), func(c *Claim) bool { w.finish(c.Key); return true })
		spec, got := w.Spec("run"), w.progress()
		if seed == 0 {
			want = got.GetStanding().GetCounted()
		}
		if most := (want+want/8+1)*spec.GetEpochs() + spec.GetConcurrency(); got.GetStanding().GetShown() != "worse" || got.GetStanding().GetCounted() != want ||
			want > 60 || got.GetPlayed() > most || got.GetHoles() != 0 || w.State("run") != vakrav1.RunState_RUN_STATE_FINISHED {
			t.Errorf("with %v: %v; want worse after %d tasks, with at most %d played", settings, got, want, most)
		}
		w.Load(spec)
		for _, key := range slices.Backward(ended) {
			w.finish(key)
		}
		if again := w.progress(); again.String() != got.String() {
			t.Errorf("with %v, a new leader has %v; want %v", settings, again, got)
		}
	}
}

func TestASlowEpisodeHoldsUpTheCountAndThePlay(t *testing.T) {
	w := heldWorld("concurrency=8")
	end := func(c *Claim) bool { w.finish(c.Key); return true }
	ended, slow := w.playOut(1, func(c *Claim) bool { return c.Key.GetTask() != "y298" && end(c) })
	if got := w.progress().GetStanding(); got.GetCounted() != 2 || len(ended) != 9 {
		t.Fatalf("%v with %d ended; want 2 counted, and 7 more played", got, len(ended))
	}
	end(slow[0])
	if w.playOut(1, end); w.progress().GetStanding().GetShown() != "worse" {
		t.Errorf("got %v", w.progress())
	}
}

func TestHolesShowNothing(t *testing.T) {
	w := heldWorld("concurrency=8")
	w.playOut(1, func(c *Claim) bool {
		if number(c.Key.GetTask()[1:])%5 != 0 {
			w.finish(c.Key)
		} else {
			w.Release(w.Begin(c.ID).ID, "outage", ordinary, false, w.now)
		}
		return true
	})
	if got := w.progress(); got.GetStanding().GetShown() != "" || got.GetHoles() != 120 || got.GetTotal() != 600 || got.GetOpen() != 0 {
		t.Errorf("got %v; want every task that the base has played, and no finding", got)
	}
}

func TestASuspectIsPlayedWhenTheCountWaitsForIt(t *testing.T) {
	w, crashed := heldWorld("concurrency=4"), false
	end := func(c *Claim) bool {
		if c.Key.GetTask() == "y299" && !crashed {
			crashed = true
			w.Lose(w.Begin(c.ID).ID, "gone", true, w.now)
		} else {
			w.finish(c.Key)
		}
		return true
	}
	if w.playOut(1, end); w.progress().GetStanding().GetShown() != "worse" {
		t.Errorf("got %v", w.progress())
	}
}

func TestAHeldAgentEndsWithItsJudge(t *testing.T) {
	w := heldWorld("concurrency=4")
	w.playOut(1, func(c *Claim) bool { w.Played(c.Key); return true })
	for _, j := range w.NextJudgements() {
		w.JudgeFailed(j, Down, "no quota")
	}
	if got := w.progress(); w.State("run") != vakrav1.RunState_RUN_STATE_FINISHED || got.GetPaused() != "no quota" {
		t.Errorf("got %v; want the run to end, since no verdict can come", got)
	}
}
