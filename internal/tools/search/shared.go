package search

import (
	"context"
	"errors"

	"github.com/vakra-cluster/vakra/internal/memo"
)

// DefaultBudget holds some twenty collections of 20,000 passages with their vectors.
const DefaultBudget = 2 << 30

// Shared is a process's indexes. One collection is offered to many domains, so
// they are kept by content. Beyond the budget, those unused for longest are
// dropped. It is safe for concurrent use, and does no work that nobody waits for.
type Shared struct {
	embedder Embedder
	budget   int64
	indexes  *memo.Pinned[indexKey, *index]
}

type indexKey struct {
	content, model string
}

// NewShared returns an empty set of indexes. Without an embedder, a search by
// vectors is a fault.
func NewShared(embedder Embedder, budget int64) *Shared {
	return &Shared{embedder, budget, memo.NewPinned[indexKey, *index](int(budget))}
}

// search builds the index again, once, if the model's weights have changed.
func (s *Shared) search(ctx context.Context, c *collection, model, question string, n int) ([]match, error) {
	content, err := c.digest()
	if err != nil {
		return nil, err
	}
	for rebuilt := false; ; rebuilt = true {
		x, release, err := s.indexes.Hold(ctx, indexKey{content, model}, func() memo.Load[*index] { return s.build(c, model) })
		if err != nil {
			return nil, err
		}
		matches, err := x.search(ctx, question, n)
		if release(); rebuilt || !errors.Is(err, errNewWeights) {
			return matches, err
		}
		s.indexes.Forget(func(_ indexKey, kept *index) bool { return kept == x })
	}
}

// build reads the file at once, since its owner may close it when this call is over.
func (s *Shared) build(c *collection, model string) memo.Load[*index] {
	passages, err := c.passages()
	return func(ctx context.Context) (x *index, size int, _ error) {
		if err == nil {
			x, err = newIndex(ctx, passages, s.embedder, model)
		}
		if err != nil {
			return nil, 0, err
		}
		// The newest stays even if it alone is too large, or each search would build it.
		return x, int(min(x.bytes, s.budget)), nil
	}
}
