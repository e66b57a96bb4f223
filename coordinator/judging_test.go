package coordinator

import (
	"testing"

	"google.golang.org/grpc/codes"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestAJudgesFaultIsNeverAScore(t *testing.T) {
	const judged, unjudged = "1 answer=right rules=true", "1 answer=right hole=not judged: no verdict"
	for name, tc := range map[string]struct {
		failures []codes.Code
		want     string
	}{
		"one failure earns another try":       {[]codes.Code{codes.Aborted}, judged},
		"two leave the result unjudged":       {[]codes.Code{codes.Aborted, codes.Aborted}, unjudged},
		"an absent gateway costs no try":      {[]codes.Code{codes.Unavailable, codes.Aborted}, judged},
		"a judge that is down is not retried": {[]codes.Code{codes.FailedPrecondition}, unjudged},
	} {
		t.Run(name, func(t *testing.T) {
			n := newSite(t).lead()
			n.gateway.failJudging(tc.failures...)
			check(t, n.submit(newSpec(1)))
			check(t, n.commit("1", "right"))
			n.wantEnd(tc.want)
			check(t, n.submit(newSpec(1)))
			n.wantEnd(judged)
		})
	}
}

func TestEachJudgesVerdictsAreKept(t *testing.T) {
	n := newSite(t).lead()
	check(t, n.submit(newSpec(1)))
	check(t, n.commit("1", "right"))
	n.wantEnd("1 answer=right rules=true")

	other := newSpec(1)
	other.Judge.Name = "openai/j"
	check(t, n.submit(other))
	n.wantEnd("1 answer=right openai/j=true")

	n.gateway.failJudging(codes.FailedPrecondition)
	check(t, n.submit(newSpec(1)))
	n.wantEnd("1 answer=right rules=true")
}

func TestARunOfEarlierRulesIsJudgedAgainWhenItGoesOn(t *testing.T) {
	for name, goOn := range map[string]func(*node) error{
		"resumed":   (*node).resume,
		"retried":   (*node).retry,
		"submitted": func(n *node) error { return n.submit(newSpec(2)) },
	} {
		t.Run(name, func(t *testing.T) {
			n, old := newSite(t).lead(), newSpec(2)
			old.Judge.Name = "rules"
			check(t, n.submit(old))
			check(t, n.commit("1", "right"))
			n.status(func(s *vakrav1.RunStatus) bool { return s.GetAgents()[0].GetJudged() == 1 })
			check(t, n.pause())

			check(t, goOn(n))
			check(t, n.commit("2", "wrong"))
			n.wantEnd("1 answer=right rules=true", "2 answer=wrong rules=false")
		})
	}
}
