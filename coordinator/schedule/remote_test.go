package schedule

import (
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	ordinary = vakrav1.HoleCause_HOLE_CAUSE_UNSPECIFIED
	reported = vakrav1.HoleCause_HOLE_CAUSE_REPORTED
	left     = vakrav1.HoleCause_HOLE_CAUSE_AGENT_LEFT
	filtered = vakrav1.HoleCause_HOLE_CAUSE_CONTENT_FILTER
)

func TestARemoteAgentsEpisodesGoOnlyToItsQueue(t *testing.T) {
	w, spec := newWorld(), newSpec("agents=local,far", "tasks=x:1")
	spec.Agents[1].Kind = &vakrav1.AgentSpec_Remote{Remote: &vakrav1.RemoteAgent{Queue: "q"}}
	mine := Want{Queue: "q"}
	if w.Finished(mine) {
		t.Error("a queue is finished before any run has it")
	}
	w.Load(spec)
	w.SetPaused(spec.GetName(), false)
	for _, want := range []Want{{Queue: "other"}, {Queue: "q", Run: "other"}} {
		if claims := w.Claim("g", want, 9, w.now); len(claims) > 0 {
			t.Errorf("%+v got %v", want, claims[0].Key)
		}
	}
	if claims := w.Claim("g", Want{}, 9, w.now); len(claims) != 1 || claims[0].Key.GetAgent() != "local" {
		t.Fatalf("the gateway's own claim got %v", claims)
	}
	for attempt := 1; attempt <= MaxAttempts; attempt++ {
		claims := w.Claim("g", mine, 9, w.now)
		if len(claims) != 1 || w.Finished(mine) {
			t.Fatalf("attempt %d got %+v", attempt, claims)
		}
		w.Begin(claims[0].ID)
		w.Release(claims[0].ID, "vanished", left, false, w.now)
	}
	if !w.Finished(mine) {
		t.Error("the queue is not finished after its last attempt")
	}
}

func TestAHoleHasTheCauseOfItsLastAttempt(t *testing.T) {
	for name, causes := range map[string][]vakrav1.HoleCause{
		"a filter gets every attempt":   {filtered, filtered, filtered},
		"so does an agent that leaves":  {ordinary, left, left},
		"an outage may hide no filter":  {filtered, filtered, ordinary},
		"a report ends the attempts":    {reported},
		"even after a fault of our own": {ordinary, reported},
	} {
		t.Run(name, func(t *testing.T) {
			w, spec := newWorld(), newSpec()
			w.Load(spec)
			w.SetPaused(spec.GetName(), false)
			for _, cause := range causes {
				c := w.Claim("g", Want{}, 1, w.now)[0]
				w.Begin(c.ID)
				w.Release(c.ID, "lost", cause, false, w.now)
			}
			holes := w.Holes(spec.GetName())
			if w.Load(spec); w.Records(spec.GetName(), 0)[0].GetHoleCause() != ordinary {
				t.Error("a retry kept the cause")
			}
			w.Restore(spec.GetName(), holes) // as a new leader does
			if got := w.Records(spec.GetName(), 0)[0]; got.GetHole() != "lost" || got.GetHoleCause() != causes[len(causes)-1] {
				t.Errorf("record = %v", got)
			}
		})
	}
}

func TestAPauseStopsOnlyAJudgeThatCostsMoney(t *testing.T) {
	for judge, want := range map[string]int{"rules": 1, "openai/judge": 0} {
		w, spec := newWorld(), newSpec("tasks=x:2")
		spec.Judge.Name = judge
		w.Load(spec)
		w.Played(keyOf("a/x1"))
		if settling := w.Settling(spec.GetName()); len(w.NextJudgements()) != want || settling != (want > 0) {
			t.Errorf("paused under %s: want %d judgements, and settling is %t", judge, want, settling)
		}
	}
}

func TestARunThatIsOnlyJudgedPlaysNothing(t *testing.T) {
	w, spec := newWorld(), newSpec("tasks=x:2")
	spec.JudgeOnly = true
	w.Load(spec)
	w.SetPaused(spec.GetName(), false)
	w.Played(keyOf("a/x1"))
	if claims, judgements := w.Claim("g", Want{}, 9, w.now), w.NextJudgements(); len(claims) != 0 || len(judgements) != 1 {
		t.Errorf("%d claims and %d judgements; want none and one", len(claims), len(judgements))
	}
}
