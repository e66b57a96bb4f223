// Package bm25 ranks texts by the English words they share with a query.
//
// It is Okapi BM25 with Lucene's constants and IDF. A ranking depends only on
// the texts, their order and the query, which a run's repeatability relies on.
// The index is in memory and cannot be changed.
package bm25

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

const (
	k1 = 1.2
	b  = 0.75
)

// Index is safe for concurrent use.
type Index struct {
	postings map[string][]posting
	lengths  []int32
	mean     float64
}

type posting struct {
	text, count int32
}

// New indexes texts.
func New(texts []string) *Index {
	x := &Index{postings: map[string][]posting{}, lengths: make([]int32, len(texts))}
	stems := map[string]string{} // stemming is most of the cost, and words repeat
	for i, text := range texts {
		terms := terms(text, stems)
		x.lengths[i] = int32(len(terms))
		x.mean += float64(len(terms))
		for _, term := range terms {
			if list := x.postings[term]; len(list) > 0 && list[len(list)-1].text == int32(i) {
				list[len(list)-1].count++
			} else {
				x.postings[term] = append(list, posting{int32(i), 1})
			}
		}
	}
	x.mean /= float64(max(1, len(texts)))
	return x
}

// Bytes estimates the index's memory.
func (x *Index) Bytes() int64 {
	const perTerm = 64 // a map entry with its two headers
	size := 4 * len(x.lengths)
	for term, list := range x.postings {
		size += perTerm + len(term) + 8*cap(list)
	}
	return int64(size)
}

// Rank returns all texts, best first, and in their own order among equals.
func (x *Index) Rank(query string) []Hit {
	return x.Top(query, len(x.lengths))
}

// Top returns the first k of [Index.Rank]. A text that shares no term scores 0.
func (x *Index) Top(query string, k int) []Hit {
	scores := make([]float64, len(x.lengths))
	for _, term := range Terms(query) {
		list := x.postings[term]
		idf := math.Log(1 + (float64(len(scores)-len(list))+0.5)/(float64(len(list))+0.5))
		for _, p := range list {
			count := float64(p.count)
			// The conversion forbids a fused multiply-add, which only some CPUs have.
			norm := float64(k1 * (1 - b + b*float64(x.lengths[p.text])/x.mean))
			scores[p.text] += idf * count * (k1 + 1) / (count + norm)
		}
	}
	return Best(scores, k)
}

// Terms returns the stems of a text's words, without the commonest words.
// Underscores part words, so a tool's name reads as words too.
func Terms(text string) []string {
	return terms(text, map[string]string{})
}

func terms(text string, stems map[string]string) []string {
	var terms []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		stem, known := stems[word]
		if !known && !slices.Contains(stopWords, word) {
			env := snowballstem.NewEnv(strings.Clone(word)) // or a term would keep its whole text alive
			english.Stem(env)
			stem = env.Current()
		}
		if stems[word] = stem; stem != "" {
			terms = append(terms, stem)
		}
	}
	return terms
}

var stopWords = strings.Fields(`a an and are as at be by did do does for from has have how in is it its
	me of on or please s that the their there these this to was were what which who whose with`)
