package broker

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// caching is a server that takes longer for tools that it has not read to the end before.
type caching struct {
	*fleet
	slots *semaphore.Weighted
	takes time.Duration
	read  map[string]bool
	calls int
}

// fleet counts what its servers have read.
type fleet struct {
	servers []*caching
	reports bool // cached tokens

	mu     sync.Mutex
	random *rand.Rand
	reads  map[string]int
	calls  int
}

func newFleet(t *testing.T, slots int64, limits endpoints.Limits, takes ...time.Duration) (*fleet, *Endpoint) {
	f := &fleet{random: rand.New(rand.NewPCG(1, 2)), reads: map[string]int{}}
	settings := &endpoints.Model{Limits: limits}
	for _, d := range takes {
		s := &caching{fleet: f, slots: semaphore.NewWeighted(slots), takes: d, read: map[string]bool{}}
		f.servers, settings.Replicas = append(f.servers, s), append(settings.Replicas, s)
	}
	e, _ := endpointOn(t, settings)
	return f, e
}

func (s *caching) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	if err := s.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.slots.Release(1)
	reply := &model.Reply{Message: &vakrav1.Message{Content: "OK"}, Usage: &vakrav1.Usage{InputTokens: 1, OutputTokens: 1}}
	if len(req.Tools) == 0 {
		return reply, await.Sleep(ctx, s.takes/10)
	}
	list := req.Tools[0].GetName()
	s.mu.Lock()
	work := s.takes/2 + time.Duration(s.random.Int64N(int64(s.takes)))
	if s.calls, s.fleet.calls = s.calls+1, s.fleet.calls+1; !s.read[list] {
		s.reads[list]++
		work += s.takes
	} else if s.reports {
		reply.Usage.CachedInputTokens = 1
	}
	s.mu.Unlock()
	err := await.Sleep(ctx, work)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.read[list] = true
	return reply, err
}

// playLists plays episodes of two calls, so many in a row with each list of tools.
func playLists(t *testing.T, e *Endpoint, episodes, perList, atOnce int) {
	var players sync.WaitGroup
	seats := make(chan struct{}, atOnce)
	for i := range episodes {
		req := &model.Request{
			Episode: &vakrav1.EpisodeKey{Task: fmt.Sprint(i)}, Messages: []*vakrav1.Message{{Content: "?"}},
			Tools: []*vakrav1.Tool{{Name: fmt.Sprint(i / perList), Description: strings.Repeat("word ", 1000)}},
		}
		seats <- struct{}{}
		time.Sleep(time.Microsecond) // so that calls arrive in the order sent
		players.Go(func() {
			defer func() { <-seats }()
			for range 2 {
				if _, _, err := e.Complete(t.Context(), req, limit); err != nil {
					t.Error(err)
				}
			}
		})
	}
	players.Wait()
}

func TestReplicasReadFewListsTwiceAndShareTheLoad(t *testing.T) {
	const episodes, many, sec = 768, 1000, time.Second
	for name, tc := range map[string]struct {
		slots           int64
		limits          endpoints.Limits
		perList, atOnce int
	}{
		"lists that many episodes share":    {many, endpoints.Limits{}, 128, 32},
		"a shortlist for each episode":      {many, endpoints.Limits{}, 1, 32},
		"as many at once as replicas":       {many, endpoints.Limits{}, 128, 4},
		"a limit below the concurrency":     {many, endpoints.Limits{Concurrency: 8}, 1, 32},
		"servers of four slots":             {4, endpoints.Limits{}, 128, 32},
		"servers of one slot, on shortlist": {1, endpoints.Limits{}, 1, 32},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, e := newFleet(t, tc.slots, tc.limits, 2*sec, 2*sec, 2*sec, 2*sec)
				for _, r := range e.replicas {
					if tc.slots < many {
						r.queue.holdTo(int(tc.slots))
					}
				}
				start := time.Now()
				playLists(t, e, episodes, tc.perList, tc.atOnce)
				again := -len(f.reads)
				for _, n := range f.reads {
					again += n
				}
				var loads []int
				for _, s := range f.servers {
					loads = append(loads, s.calls)
				}
				room := min(tc.atOnce, 4*int(tc.slots), cmp.Or(tc.limits.Concurrency, many))
				least := time.Duration(f.calls+len(f.reads)) * 2 * sec / time.Duration(room)
				if tc.perList > 1 {
					least += time.Duration(len(f.reads)) * 2 * sec // in which all wait for a list to be read
				}
				times := float64(time.Since(start)) / float64(least)
				if t.Logf("%d of %d calls read a list again; loads %v; %.2f times the least time", again, f.calls, loads, times); 100*again >= 3*f.calls || 2*slices.Min(loads) < slices.Max(loads) || times > 1.2 {
					t.Error("want under 3%, no load under half of another, and at most 1.2 times")
				}
			})
		})
	}
}

func TestAListStaysOnOneReplicaIfTheLoadAllows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, e := newFleet(t, 8, endpoints.Limits{}, time.Second, time.Second)
		if playLists(t, e, 20, 10, 1); f.reads["0"] != 1 || f.reads["1"] != 1 || f.servers[0].calls != 20 {
			t.Errorf("lists were read %v times, and one replica had %d of 40 calls; want each list on a replica of its own", f.reads, f.servers[0].calls)
		}
	})
}

func TestASlowReplicaGetsFewerEpisodes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, e := newFleet(t, 100, endpoints.Limits{Concurrency: 8}, time.Second, 10*time.Second)
		if playLists(t, e, 400, 400, 32); 4*f.servers[1].calls > f.servers[0].calls {
			t.Errorf("a replica had %d calls, and one a tenth as fast %d", f.servers[0].calls, f.servers[1].calls)
		}
	})
}

func TestOneCallReadsAListFirst(t *testing.T) {
	for name, tc := range map[string]struct {
		reports bool
		takes   time.Duration
		reads   int
	}{
		"where usage shows a cache":       {true, time.Second, 1},
		"not where it shows none":         {false, time.Second, 8},
		"nor to the end of a long answer": {true, time.Minute, 8},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, e := newFleet(t, 100, endpoints.Limits{}, tc.takes)
				f.reports = tc.reports
				playLists(t, e, 1, 1, 1)
				clear(f.reads)
				clear(f.servers[0].read)
				time.Sleep(cachedFor)
				if playLists(t, e, 8, 8, 8); f.reads["0"] != tc.reads {
					t.Errorf("the list was read %d times; want %d", f.reads["0"], tc.reads)
				}
				if r := e.replicas[0]; r.load() != 0 || len(r.cached.reading) != 0 {
					t.Errorf("an idle replica has a load of %d, and reads %v", r.load(), r.cached.reading)
				}
			})
		})
	}
}

func TestAnEpisodeLeavesAReplicaThatFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := &script{probes: []step{answers, fails}}, &script{probes: []step{answers}}
		e, _ := endpointOn(t, &endpoints.Model{Replicas: []model.Provider{first, second}})
		req := &model.Request{Episode: &vakrav1.EpisodeKey{Task: "t"}, Messages: []*vakrav1.Message{{Content: "?"}}}
		for range 4 {
			if _, _, err := e.Complete(t.Context(), req, limit); err != nil {
				t.Fatal(err)
			}
		}
		if len(first.probed) != 2 || len(second.probed) != 3 {
			t.Errorf("%d and %d calls; want one answered and one failed, and the rest at the other", len(first.probed), len(second.probed))
		}
	})
}
