package search

import (
	"context"
	"errors"
	"fmt"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/bm25"
)

// passageBytes is the size of a passage without its texts.
const passageBytes = 48

// index is a collection, ready to search in one way. It never changes.
type index struct {
	passages []suite.Passage
	words    *bm25.Index // nil if it ranks by vectors
	vectors  *vectors
	bytes    int64
}

type match struct {
	suite.Passage
	distance float64
}

// newIndex ranks by model's vectors, or by BM25 if model is empty.
func newIndex(ctx context.Context, passages []suite.Passage, embedder Embedder, model string) (*index, error) {
	x := &index{passages: passages}
	texts := make([]string, len(passages))
	for i, p := range passages {
		texts[i] = p.Text
		x.bytes += int64(passageBytes + len(p.ID) + len(p.Text) + len(p.Metadata))
	}
	if model == "" || len(passages) == 0 {
		x.words = bm25.New(texts)
		x.bytes += x.words.Bytes()
		return x, nil
	}
	if embedder == nil {
		return nil, fmt.Errorf("this process has no gateway to ask for the vectors of %s", model)
	}
	var err error
	if x.vectors, err = embedAll(ctx, embedder, model, texts); err != nil {
		return nil, err
	}
	x.bytes += 4 * int64(cap(x.vectors.values))
	return x, nil
}

// errNewWeights means that vectors from before and after cannot be compared.
var errNewWeights = errors.New("the embedding model's weights changed; keep one model behind its name during a run")

// search returns the n nearest passages, nearest first.
func (x *index) search(ctx context.Context, question string, n int) ([]match, error) {
	var matches []match
	if x.words != nil {
		for _, hit := range x.words.Top(question, n) {
			matches = append(matches, match{x.passages[hit.Text], 1 / (1 + hit.Score)})
		}
		return matches, nil
	}
	hits, err := x.vectors.nearest(ctx, question, n)
	for _, hit := range hits {
		matches = append(matches, match{x.passages[hit.Text], -hit.Score})
	}
	return matches, err
}
