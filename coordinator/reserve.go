package coordinator

import "time"

// reservationLife frees what a gateway reserved and then died with.
const reservationLife = 5 * time.Minute

// reservation is what a call in flight is likely to cost. It is never stored: a new
// leader reckons only the calls that begin under it.
type reservation struct {
	nanos int64
	until time.Time
}

// reserve reports whether a call may begin beside those in flight. With none, one may
// while any budget is left, so a run overshoots by about one call.
func (l *ledger) reserve(id string, nanos, budget int64, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drop(id) // it may have been sent twice
	if l.total+l.reserved+nanos > budget {
		for id, r := range l.reservations {
			if now.After(r.until) {
				l.drop(id)
			}
		}
	}
	if l.total >= budget || l.reserved > 0 && l.total+l.reserved+nanos > budget {
		return false
	}
	if l.reservations == nil {
		l.reservations = map[string]reservation{}
	}
	l.reservations[id], l.reserved = reservation{nanos, now.Add(reservationLife)}, l.reserved+nanos
	return true
}

func (l *ledger) settle(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drop(id)
}

func (l *ledger) drop(id string) {
	l.reserved -= l.reservations[id].nanos
	delete(l.reservations, id)
}
