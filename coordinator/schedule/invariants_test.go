package schedule

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// TestMain fixes the seed. -rapid.seed on the command line still overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// history is what a coordinator would have seen and committed.
type history struct {
	*world
	epochs, concurrency int
	granted             []*Claim
	asked               []Judgement // and not yet answered
	results             []*vakrav1.EpisodeKey
	verdicts            []*vakrav1.EpisodeKey
	failed              map[string]int // since the last load
}

func has(keys []*vakrav1.EpisodeKey, key *vakrav1.EpisodeKey) bool {
	return slices.ContainsFunc(keys, func(k *vakrav1.EpisodeKey) bool { return label(k) == label(key) })
}

func (h *history) reload() {
	h.do("load", []string{"agents=a,b", "tasks=x:3,y:1,private:1", fmt.Sprint("epochs=", h.epochs), fmt.Sprint("concurrency=", h.concurrency)})
	h.failed = map[string]int{}
	for _, key := range h.results {
		h.Played(key)
	}
	for _, key := range h.verdicts {
		h.Judged(key, "rules", true, true)
	}
}

func (h *history) claim(t *rapid.T, gateway string, room int) {
	claims := h.Claim(gateway, Want{}, room, h.now)
	if len(claims) > room {
		t.Fatalf("%d claims for a room of %d", len(claims), room)
	}
	for _, c := range claims {
		if has(h.results, c.Key) {
			t.Fatalf("%s has a result and was granted again", label(c.Key))
		}
	}
	h.granted = append(h.granted, claims...)
}

func (h *history) judge(t *rapid.T) {
	for _, j := range h.NextJudgements() {
		if !has(h.results, j.Key) || has(h.verdicts, j.Key) || j.Key.GetDomain() == "private" {
			t.Fatalf("%s needs no verdict and was sent to the judge", label(j.Key))
		}
		h.asked = append(h.asked, j)
	}
}

func (h *history) commitResult(key *vakrav1.EpisodeKey) {
	if !has(h.results, key) {
		h.results = append(h.results, key)
	}
	h.Played(key)
}

func (h *history) commitVerdict(key *vakrav1.EpisodeKey) {
	if !has(h.verdicts, key) {
		h.verdicts = append(h.verdicts, key)
	}
	h.Judged(key, "rules", true, true)
}

// anyClaim draws from all claims ever granted, since messages can come late or twice.
func (h *history) anyClaim(t *rapid.T) *Claim {
	if len(h.granted) == 0 {
		t.Skip()
	}
	return h.granted[len(h.granted)-1-rapid.IntRange(0, len(h.granted)-1).Draw(t, "age")]
}

func (h *history) check(t *rapid.T) {
	live, load := map[string]bool{}, map[*executor]int{}
	ended := 0
	for _, c := range h.Scheduler.claims {
		if live[label(c.Key)] || has(h.results, c.Key) || c.executor.gone || !h.gateways[c.gateway] {
			t.Fatalf("the claim on %s should be void", label(c.Key))
		}
		live[label(c.Key)] = true
		if load[c.executor]++; c.ended {
			ended++
		}
	}
	for _, a := range h.agents {
		if int(a.counts[claimed]) > 2*h.concurrency {
			t.Fatalf("%d uncommitted episodes at concurrency %d", a.counts[claimed], h.concurrency)
		}
	}
	for _, e := range h.executors {
		if e.lone != nil && e.load != 1 {
			t.Fatalf("the suspect %s shares %s", label(e.lone.Key), e.id)
		}
		if e.load != load[e] {
			t.Fatalf("%s has %d claims and a load of %d", e.id, load[e], e.load)
		}
	}
	var flying, played, judged int
	for _, a := range h.Status("run").GetAgents() {
		if int(a.GetInFlight()) > h.concurrency || a.GetHoles() < 0 || a.GetOpen() < a.GetInFlight() {
			t.Fatalf("impossible progress at concurrency %d: %v", h.concurrency, a)
		}
		flying, played, judged = flying+int(a.GetInFlight()), played+int(a.GetPlayed()), judged+int(a.GetJudged())
	}
	if flying+ended != len(live) || len(live) != h.runs["run"].load || played != len(h.results) || judged != len(h.verdicts) {
		t.Fatalf("%s; want %d flying, %d played and %d judged", describe(h.Status("run")), len(live), len(h.results), len(h.verdicts))
	}
}

// finish lets a healthy cluster work until the scheduler has nothing more for it.
func (h *history) finish(t *rapid.T) {
	h.do("gateways", []string{"fresh"})
	h.do("executors", []string{"e1", "e2"})
	h.do("unpause", nil)
	h.do("wait", []string{"2"})
	for busy := true; busy; h.check(t) {
		h.granted = nil
		h.claim(t, "fresh", 9)
		h.judge(t)
		busy = len(h.granted)+len(h.asked) > 0
		for _, c := range h.granted {
			h.commitResult(c.Key)
		}
		for _, j := range h.asked {
			h.commitVerdict(j.Key)
		}
		h.asked = nil
	}
	if h.State("run") != vakrav1.RunState_RUN_STATE_FINISHED {
		t.Fatalf("the run hangs: %s", describe(h.Status("run")))
	}
}

func TestAnyHistoryKeepsTheCountsAndCanFinish(t *testing.T) {
	some := func(names ...string) *rapid.Generator[[]string] {
		return rapid.SliceOfDistinct(rapid.SampledFrom(names), rapid.ID)
	}
	rapid.Check(t, func(t *rapid.T) {
		h := &history{world: newWorld(), epochs: 1, concurrency: rapid.IntRange(1, 4).Draw(t, "concurrency")}
		h.reload()
		t.Repeat(map[string]func(*rapid.T){
			"":      h.check,
			"claim": func(t *rapid.T) { h.claim(t, "g", rapid.IntRange(0, 9).Draw(t, "room")) },
			"begin": func(t *rapid.T) { h.Begin(h.anyClaim(t).ID) },
			"end":   func(t *rapid.T) { h.End(h.anyClaim(t).ID) },
			"release": func(t *rapid.T) {
				c := h.anyClaim(t)
				if c.begun && h.Scheduler.claims[c.ID] != nil {
					// One more can have begun before the last load.
					if h.failed[label(c.Key)]++; h.failed[label(c.Key)] > MaxAttempts+1 {
						t.Fatalf("%s failed too often", label(c.Key))
					}
				}
				h.Release(c.ID, "fault", vakrav1.HoleCause(rapid.Int32Range(0, 3).Draw(t, "cause")), rapid.IntRange(0, 9).Draw(t, "halt") == 9, h.now)
			},
			"lose": func(t *rapid.T) {
				c := h.anyClaim(t)
				h.Lose(c.ID, "lost", rapid.Bool().Draw(t, "suspect"), h.now)
			},
			"result": func(t *rapid.T) { h.commitResult(h.anyClaim(t).Key) },
			"judge":  h.judge,
			"answer": func(t *rapid.T) {
				if len(h.asked) == 0 {
					t.Skip()
				}
				if fault := rapid.IntRange(-1, int(Down)).Draw(t, "fault"); fault < 0 {
					h.commitVerdict(h.asked[0].Key)
				} else {
					h.JudgeFailed(h.asked[0], JudgeFault(fault), "fault")
				}
				h.asked = h.asked[1:]
			},
			"wait":      func(t *rapid.T) { h.do("wait", []string{rapid.SampledFrom([]string{"1", "30"}).Draw(t, "seconds")}) },
			"pause":     func(t *rapid.T) { h.SetPaused("run", rapid.Bool().Draw(t, "paused")) },
			"executors": func(t *rapid.T) { h.do("executors", some("e1", "e2:x", "e3:x,y").Draw(t, "executors")) },
			"gateway restarts": func(*rapid.T) {
				h.SetGateways(nil)
				h.SetGateways(nodes("g"))
			},
			"reload": func(t *rapid.T) {
				h.epochs = rapid.IntRange(h.epochs, 2).Draw(t, "epochs")
				h.reload()
			},
		})
		h.finish(t)
		h.reload()
		h.finish(t)
		if len(h.results) != 2*5*h.epochs || len(h.verdicts) != 2*4*h.epochs {
			t.Fatalf("a reload left holes: %s", describe(h.Status("run")))
		}
	})
}
