package bi

import (
	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// DefaultBudget is the memory that a process keeps for universes.
const DefaultBudget = 1 << 30

// Cache holds loaded universes for all of a process's domains and episodes.
type Cache = memo.Pinned[cacheKey, []*table.Column]

type cacheKey struct {
	db        *sqlite.DB
	statement string
}

// NewCache returns an empty cache.
func NewCache(budgetBytes int64) *Cache {
	return memo.NewPinned[cacheKey, []*table.Column](int(budgetBytes))
}
