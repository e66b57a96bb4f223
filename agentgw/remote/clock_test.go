package remote

import (
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Time in these tests is synctest's, so nothing really waits.
func TestClock(t *testing.T) {
	pass := func(seconds time.Duration) { <-time.After(seconds * time.Second) }
	for name, tc := range map[string]struct {
		events  func(*clock)
		expires time.Duration
	}{
		"the agent's own time counts": {func(*clock) { pass(4) }, 10},
		"a pause does not":            {func(c *clock) { at := c.pause(); pass(60); c.resume(at) }, 70},
		"the model's share of one does": {func(c *clock) {
			at := c.pause()
			pass(60)
			c.resume(at + 3*time.Second)
		}, 67},
		"calls side by side cost the longest": {func(c *clock) {
			a, b := c.pause(), c.pause()
			pass(5)
			c.resume(a + 5*time.Second)
			c.resume(b + 4*time.Second)
		}, 10},
		"a request holds a lease, then renews it": {func(c *clock) { pass(9); c.pause(); pass(60); c.renew() }, 79},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began, expired := time.Now(), make(chan time.Time, 1)
				c := newClock(10*time.Second, func() { expired <- time.Now() })
				c.resume(0)
				tc.events(c)
				if got := (<-expired).Sub(began); got != tc.expires*time.Second {
					t.Errorf("expired after %v; want %ds", got, tc.expires)
				}
			})
		})
	}
}

func TestASilentAgentTimesOutOnlyIfItIsAlive(t *testing.T) {
	for name, tc := range map[string]struct {
		lease    time.Duration
		requests []time.Duration // the silence before each
		want     vakrav1.Status
	}{
		"it dies shortly before its time is up": {4, []time.Duration{3, 3, 3}, vakrav1.Status_STATUS_UNSPECIFIED},
		"it is heard from afterwards":           {4, []time.Duration{3, 3, 3, 3}, vakrav1.Status_STATUS_TIMEOUT},
		"its stream stays open":                 {0, nil, vakrav1.Status_STATUS_TIMEOUT},
		"it owed no request":                    {60, nil, vakrav1.Status_STATUS_TIMEOUT},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := &gateway{commit: func() error { return nil }, claims: make(chan *vakrav1.Claim, 1), outcomes: make(chan outcome, 1)}
				g.add(func(c *vakrav1.Claim) { c.Agent.GetRemote().Timeout = durationpb.New(10 * time.Second) })
				s := NewServer(g, nil)
				defer s.stop()
				e := s.begin(newEpisode(s.backend, s.backend, <-g.claims, tc.lease*time.Second, nil), s.playInRun)
				for _, silence := range tc.requests {
					<-time.After(silence * time.Second)
					_, leave, err := s.visit(t.Context(), e.token)
					if err != nil {
						t.Fatal(err)
					}
					leave()
				}
				if got := <-g.outcomes; got.ending.GetStatus() != tc.want {
					t.Errorf("outcome = %v; want %v", got, tc.want)
				}
			})
		})
	}
}
