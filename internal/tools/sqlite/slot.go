package sqlite

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/awake"
)

// stopGrace is how long a query that was told to stop may keep its slot.
const stopGrace = 10 * time.Second

// slots bounds the process's memory for queries. There are several per core so
// that a few heavy queries do not make the light ones wait.
var slots = make(chan struct{}, 4*runtime.GOMAXPROCS(0))

var errOverdue = errors.New("an earlier query of this database is past its time limit and cannot be stopped, so no other is begun")

// slot is a query's place among those that run.
//
// SQLite stops only between its instructions, and one of those, such as instr or
// LIKE on megabytes of text, can take hours. Such a query gives up its slot, and its
// database takes no more until it ends. So one suite cannot stop the others' queries.
type slot struct {
	db *DB

	mu             sync.Mutex
	timer          *awake.Timer
	ended, overdue bool
}

func (db *DB) takeSlot(ctx context.Context) (*slot, error) {
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if db.overdue.Load() > 0 {
		<-slots
		return nil, errOverdue
	}
	return &slot{db: db}, nil
}

// stopping starts the grace.
func (s *slot) stopping() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended {
		s.timer = awake.AfterFunc(s.db.grace, s.forfeit)
	}
}

func (s *slot) forfeit() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended {
		s.overdue = true
		s.db.overdue.Add(1)
		<-slots
	}
}

func (s *slot) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended = true; s.timer != nil {
		s.timer.Stop()
	}
	if s.overdue {
		s.db.overdue.Add(-1)
	} else {
		<-slots
	}
}
