package agent

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/bm25"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Embed gives each text its vector, all of one length.
type Embed func(ctx context.Context, texts []string) ([][]float32, error)

// Shortlist returns at most limit tools for a question, in the list's own order
// so that a tool's place gives no hint. Retrievers are always kept, even beyond
// the limit, because no question has words in common with their descriptions.
//
// The rest are ranked by embed, or by BM25 if it is nil. If embed fails so does
// Shortlist: another ranking would be another agent under the same name.
func (t *Tools) Shortlist(ctx context.Context, question string, limit int, embed Embed) ([]*vakrav1.Tool, error) {
	if limit <= 0 || len(t.List) <= limit {
		return t.List, nil
	}
	var kept []int
	for i, tool := range t.List {
		if tool.GetRetriever() {
			kept = append(kept, i)
		}
	}
	if len(kept) < limit {
		hits, err := t.rankBy(ctx, question, embed)
		if err != nil {
			return nil, fmt.Errorf("shortlist the tools: %w", err)
		}
		for _, hit := range hits {
			if len(kept) < limit && !t.List[hit.Text].GetRetriever() {
				kept = append(kept, hit.Text)
			}
		}
	}
	slices.Sort(kept)
	shortlist := make([]*vakrav1.Tool, len(kept))
	for i, position := range kept {
		shortlist[i] = t.List[position]
	}
	return shortlist, nil
}

// rankBy embeds the text that VAKRA's agent does. The tools are asked for with
// each question, so that both have vectors from the same weights.
func (t *Tools) rankBy(ctx context.Context, question string, embed Embed) ([]bm25.Hit, error) {
	if embed == nil {
		return t.Rank(question), nil
	}
	texts := make([]string, len(t.List), len(t.List)+1)
	for i, tool := range t.List {
		texts[i] = tool.GetName() + ": " + tool.GetDescription()
	}
	vectors, err := embed(ctx, append(texts, question))
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(texts))
	for i := range scores {
		scores[i] = cosine(vectors[i], vectors[len(texts)])
	}
	return bm25.Best(scores, len(scores)), nil
}

// cosine is 0 for a vector of zeros. Products of 32-bit numbers are exact in 64
// bits, so it is the same on CPUs with and without a fused multiply-add.
func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	if ab == 0 {
		return 0
	}
	return ab / math.Sqrt(aa*bb)
}

// Typical returns a shortlist for no question in particular: the retrievers, and
// others from all over the list.
func Typical(list []*vakrav1.Tool, limit int) []*vakrav1.Tool {
	if limit <= 0 || len(list) <= limit {
		return list
	}
	others := slices.DeleteFunc(slices.Clone(list), (*vakrav1.Tool).GetRetriever)
	kept := slices.DeleteFunc(slices.Clone(list), func(t *vakrav1.Tool) bool { return !t.GetRetriever() })
	for i, n := 0, limit-len(kept); i < n; i++ {
		kept = append(kept, others[i*len(others)/n])
	}
	return kept
}
