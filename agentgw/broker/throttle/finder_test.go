package throttle

import (
	"testing"
	"time"
)

// A server takes two calls and turns the rest away, but its replies overtake the overloads.
func TestLateOverloadsLeaveTheWindowAtWhatWasTaken(t *testing.T) {
	const sent, taken = 32, 2
	c, now := New(time.Second), time.Unix(0, 0)
	tries := make([]*Try, sent)
	for i := range tries {
		tries[i], _ = c.Admit(now, Size{})
	}
	now = now.Add(20 * time.Millisecond)
	for _, try := range tries[:taken] {
		c.Done(now, try, Result{Outcome: Answered})
	}
	for i := sent - 1; i >= taken; i-- {
		c.Done(now, tries[i], Result{Outcome: Overloaded})
	}
	if got := c.Concurrency(); got != taken {
		t.Errorf("the window is %v, want %d", got, taken)
	}
}

// A call that was sent second reaches the server third, and the first ends while its
// overload travels back. One call is then in flight, and one was when it was sent.
func TestAnOvertakenCallLeavesTheWindowAtWhatWasTaken(t *testing.T) {
	c, now := New(time.Second), time.Unix(0, 0)
	admit := func() *Try {
		try, _ := c.Admit(now, Size{})
		return try
	}
	first, overtaken, _ := admit(), admit(), admit()
	for range 12 {
		c.Done(now, admit(), Result{Outcome: Overloaded})
		if c.Concurrency() != unlimited {
			break
		}
	}
	c.Done(now, first, Result{Outcome: Answered})
	c.Done(now, overtaken, Result{Outcome: Overloaded})
	if got := c.Concurrency(); got != 2 {
		t.Errorf("the window is %v, want 2", got)
	}
}
