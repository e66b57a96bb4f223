package search

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/bm25"
)

// Embedder gives each text its vector. The vectors of one call come from the
// same weights.
type Embedder interface {
	Embed(ctx context.Context, model string, texts []string) ([][]float32, error)
}

const (
	// embedBatch keeps a request and its reply to a few megabytes.
	embedBatch = 512
	// maxDrift is how far one text's vectors may lie apart, as a share of their
	// length, and still come from the same weights: two gateways each ask the model.
	maxDrift = 0.03
)

// vectors is a collection's vectors, as the model gave them. They are not
// normalised, since VAKRA's are not.
//
// An index outlives a run, and the model behind a name can change. So every
// request also asks for the first passage, the witness, whose vector shows that.
type vectors struct {
	embedder Embedder
	model    string
	witness  string
	width    int
	values   []float32 // a row of width for each passage
}

// embedAll needs at least one text.
func embedAll(ctx context.Context, embedder Embedder, model string, texts []string) (*vectors, error) {
	v := &vectors{embedder: embedder, model: model, witness: texts[0]}
	for batch := range slices.Chunk(texts, embedBatch) {
		rows, err := v.embed(ctx, batch)
		if err != nil {
			return nil, err
		}
		if v.values == nil {
			v.width = len(rows[0])
			v.values = make([]float32, 0, len(texts)*v.width)
		}
		for _, row := range rows {
			v.values = append(v.values, row...)
		}
	}
	return v, nil
}

// embed returns vectors that can be compared with those held.
func (v *vectors) embed(ctx context.Context, texts []string) ([][]float32, error) {
	rows, err := v.embedder.Embed(ctx, v.model, slices.Concat(texts, []string{v.witness}))
	if err != nil {
		return nil, err
	}
	if len(rows) != len(texts)+1 {
		return nil, fmt.Errorf("%s gave %d vectors for %d texts", v.model, len(rows), len(texts)+1)
	}
	witness := rows[len(texts)]
	if slices.ContainsFunc(rows, func(row []float32) bool { return len(row) == 0 || len(row) != len(witness) }) {
		return nil, fmt.Errorf("%s gave vectors that are empty or differ in length", v.model)
	}
	if v.values != nil && !alike(v.values[:v.width], witness) {
		return nil, errNewWeights
	}
	return rows[:len(texts)], nil
}

// nearest searches exactly. A hit's score is its distance, negated.
func (v *vectors) nearest(ctx context.Context, question string, n int) ([]bm25.Hit, error) {
	rows, err := v.embed(ctx, []string{question})
	if err != nil {
		return nil, err
	}
	scores := make([]float64, 0, len(v.values)/v.width)
	for row := range slices.Chunk(v.values, v.width) {
		scores = append(scores, -float64(squaredDistance(row, rows[0])))
	}
	return bm25.Best(scores, n), nil
}

func alike(a, b []float32) bool {
	return len(a) == len(b) && squaredDistance(a, b) <= maxDrift*maxDrift*squaredDistance(a, make([]float32, len(a)))
}

// squaredDistance is Chroma's default, "l2", and like it has 32 bits.
//
// Four sums let the additions overlap. The conversions forbid a fused
// multiply-add, which only some CPUs have, so that all executors agree.
func squaredDistance(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		d0, d1, d2, d3 := a[0]-b[0], a[1]-b[1], a[2]-b[2], a[3]-b[3]
		s0, s1, s2, s3 = s0+float32(d0*d0), s1+float32(d1*d1), s2+float32(d2*d2), s3+float32(d3*d3)
	}
	for i := range a {
		d := a[i] - b[i]
		s0 += float32(d * d)
	}
	return min(s0+s1+s2+s3, math.MaxFloat32) // JSON has no infinity
}
