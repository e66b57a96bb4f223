package bm25

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestBestIsTheStartOfAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOf(rapid.SampledFrom([]float64{-2, 0, 0.5, 1, 7})).Draw(t, "scores")
		k := rapid.IntRange(0, len(scores)+1).Draw(t, "k")
		var want []Hit
		for i, score := range scores {
			want = append(want, Hit{i, score})
		}
		slices.SortStableFunc(want, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
		if got, want := Best(scores, k), want[:min(k, len(want))]; !slices.Equal(got, want) {
			t.Errorf("Best = %v; want %v", got, want)
		}
	})
}
