package broker

import (
	"container/list"
	"context"
	"sync"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

// line lets callers to its front one at a time. Runs take turns, a call each, and
// a run's own calls go in the order they came. So a run's share of a model does not
// grow with the number of calls that it has waiting. The zero value is empty.
type line struct {
	mu sync.Mutex
	// lanes has a *lane for each run with a caller, in the order of their turns.
	// The first caller of the first lane is at the front.
	lanes list.List
	byRun map[string]*list.Element
}

// lane has a channel for each of a run's callers, which is closed at its turn.
type lane struct{ callers list.List }

// join returns once the caller is at the front, which it holds until leave.
func (l *line) join(ctx context.Context, run string) (leave func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	called := make(chan struct{})
	leave = l.add(run, called)
	if err := await.Closed(ctx, called); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

func (l *line) add(run string, called chan struct{}) (remove func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	empty := l.lanes.Len() == 0
	if l.byRun == nil {
		l.byRun = map[string]*list.Element{}
	}
	if l.byRun[run] == nil {
		l.byRun[run] = l.lanes.PushBack(&lane{})
	}
	caller := l.byRun[run].Value.(*lane).callers.PushBack(called)
	if empty {
		l.callFront()
	}
	return func() { l.remove(run, caller) }
}

func (l *line) remove(run string, caller *list.Element) {
	l.mu.Lock()
	defer l.mu.Unlock()
	place := l.byRun[run]
	callers := &place.Value.(*lane).callers
	wasFront := place == l.lanes.Front() && caller == callers.Front()
	callers.Remove(caller)
	if callers.Len() == 0 {
		l.lanes.Remove(place)
		delete(l.byRun, run)
	} else if wasFront {
		l.lanes.MoveToBack(place)
	}
	if wasFront && l.lanes.Len() > 0 {
		l.callFront()
	}
}

func (l *line) callFront() {
	close(l.lanes.Front().Value.(*lane).callers.Front().Value.(chan struct{}))
}
