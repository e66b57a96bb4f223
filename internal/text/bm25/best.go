package bm25

import (
	"cmp"
	"slices"
)

// Hit is a text's position and its score.
type Hit struct {
	Text  int
	Score float64
}

// Best returns the k highest scores, best first, and by position among equals.
// Rankings by vectors use it too, so that all break ties alike.
//
// It keeps at most 2k candidates, and passes over any score that k of them
// already match, so a large collection is not sorted.
func Best(scores []float64, k int) []Hit {
	if k = min(k, len(scores)); k <= 0 {
		return nil
	}
	hits, trimmed := make([]Hit, 0, min(2*k, len(scores))), false
	for i, score := range scores {
		if trimmed && score <= hits[k-1].Score {
			continue
		}
		if hits = append(hits, Hit{i, score}); len(hits) == 2*k {
			slices.SortFunc(hits, byRank)
			hits, trimmed = hits[:k], true
		}
	}
	slices.SortFunc(hits, byRank)
	return hits[:k]
}

func byRank(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Text, b.Text))
}
