package coordinator

import (
	"testing"
	"time"
)

func TestCallsInFlightAreReckonedAgainstTheBudget(t *testing.T) {
	const budget = 100
	l, now := &ledger{total: 30}, time.Unix(0, 0)
	want := func(id string, nanos int64, begins bool, why string) {
		t.Helper()
		if l.reserve(id, nanos, budget, now) != begins {
			t.Errorf("want %s: %s", why, id)
		}
	}
	want("a", 40, true, "a call that fits to begin")
	want("a", 40, true, "one that is sent twice to count once")
	want("b", 40, false, "one that does not fit beside it to wait")
	l.settle("a")
	want("b", 500, true, "any call to begin alone while money is left")
	now = now.Add(reservationLife + 1)
	want("c", 40, true, "a dead gateway's call to be forgotten")
	l.settle("c")
	l.total = budget
	want("d", 1, false, "none to begin once the budget is spent")
}
