// Package bi is VAKRA's table tools (capability 1): the generic set, SLOT, and
// its expanded form, SEL.
//
// An episode starts from a universe, which is one table or several joined. Every
// call that yields a table stores it under a handle and shows three rows of it.
// Where upstream's call succeeds, the response is the same to the byte, quirks
// included. Where it fails, this fails too, with a [tools.Failure] of our own.
//
// Package table does the computing. This one reads arguments, applies the tools'
// rules and words the responses.
package bi

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// limits bound a universe, an episode and a call. Passing one fails the call.
type limits struct {
	universeBytes int64
	loadTime      time.Duration
	handles       int
	handleBytes   int64
	responseBytes int
	matchTime     time.Duration // of one call's contains or like
}

var defaultLimits = limits{
	universeBytes: 2 << 30,
	loadTime:      5 * time.Minute,
	handles:       1000,
	handleBytes:   512 << 20,
	responseBytes: 32 << 20,
	matchTime:     30 * time.Second,
}

// Kind is a domain's table tools.
type Kind struct {
	def    *suite.Tables
	db     *sqlite.DB
	cache  *Cache
	limits limits
	slot   func() *toolset

	mu         sync.Mutex
	columns    map[string][]string // by table of the database
	selections map[string]*toolset // by the universe's columns
}

// NewKind serves def on db, which stays the caller's to close, after the kind.
// If db is nil, all tools but the getters are listed, and get_data fails.
func NewKind(def *suite.Tables, db *sqlite.DB, cache *Cache) *Kind {
	return &Kind{
		def: def, db: db, cache: cache, limits: defaultLimits,
		slot:    sync.OnceValue(func() *toolset { return slotTools(getDataTool(def.ResetHandles)) }),
		columns: map[string][]string{}, selections: map[string]*toolset{},
	}
}

// Open implements [tools.Kind]. It reads no rows: the first get_data does.
// Outside an episode, the first of the domain's universes is the current one.
func (k *Kind) Open(ctx context.Context, scope tools.Scope) (tools.Instance, error) {
	if scope.Capability != suite.TableTools {
		return nil, nil
	}
	in := &instance{kind: k, fixed: scope.Task != nil}
	if in.fixed {
		in.universe = scope.Task.Universe
	} else if len(k.def.Universes) > 0 {
		in.universe = &k.def.Universes[0]
	}
	var err error
	if in.toolset, err = k.toolset(ctx, in.universe); err != nil {
		return nil, err
	}
	return in, nil
}

// Close implements [tools.Kind]. It takes the domain's universes out of the cache.
func (k *Kind) Close() error {
	k.cache.Forget(func(key cacheKey, _ []*table.Column) bool { return key.db == k.db })
	return nil
}

// toolset returns a universe's tools. One that cannot load has no getters, and
// get_data says why.
func (k *Kind) toolset(ctx context.Context, u *suite.Universe) (*toolset, error) {
	if u == nil || !u.Selection {
		return k.slot(), nil
	}
	p, err := k.plan(ctx, u)
	if failure := tools.Failure(""); err != nil && !errors.As(err, &failure) {
		return nil, err
	}
	key := strings.Join(p.names, "\x00")
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.selections[key] == nil {
		k.selections[key] = selectionTools(p.names, getDataTool(k.def.ResetHandles))
	}
	return k.selections[key], nil
}
