package search

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type embedFunc func(ctx context.Context, texts []string) ([][]float32, error)

func (f embedFunc) Embed(ctx context.Context, _ string, texts []string) ([][]float32, error) {
	return f(ctx, texts)
}

// literal is a model whose texts are their own vectors, such as "[1, 2]".
func literal(_ context.Context, texts []string) ([][]float32, error) {
	rows := make([][]float32, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal([]byte(text), &rows[i]); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// fileOf gives texts the ids 0, 1 and so on.
func fileOf(texts ...string) sqlite.File {
	passages := make([]suite.Passage, len(texts))
	for i, text := range texts {
		passages[i] = suite.Passage{ID: fmt.Sprint(i), Text: text}
	}
	return bytes.NewReader(suite.EncodePassages(passages))
}

func kindOn(file sqlite.File, shared *Shared) *Kind {
	return NewKind([]suite.Retriever{{Name: "query_birds", Collection: "birds"}}, map[string]sqlite.File{"birds": file}, shared)
}

func call(ctx context.Context, kind *Kind, model, arguments string) (*vakrav1.Call, error) {
	session, err := tools.Open(ctx, []tools.Kind{kind}, tools.Scope{Capability: suite.MultiTurn, Embedder: model})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.Call(ctx, "query_birds", arguments)
}

func found(t *testing.T, kind *Kind, model, arguments string) (ids string, distances []float64) {
	t.Helper()
	c, err := call(t.Context(), kind, model, arguments)
	var response struct {
		Results []struct {
			ID       string
			Distance float64
		}
	}
	if err != nil || json.Unmarshal([]byte(c.GetResponse()), &response) != nil || !c.GetRetriever() {
		t.Errorf("call = %v, %v; want a retriever's results", c, err)
	}
	for _, r := range response.Results {
		ids, distances = ids+r.ID, append(distances, r.Distance)
	}
	return ids, distances
}

func TestOnlyCapability4HasRetrievers(t *testing.T) {
	for capability := 1; capability <= 4; capability++ {
		instance, err := kindOn(nil, nil).Open(t.Context(), tools.Scope{Capability: capability})
		if err != nil || (instance != nil) != (capability == 4) {
			t.Errorf("capability %d: Open = %v, %v", capability, instance, err)
		}
	}
}

func TestResponseIsPrintedAsPythonDoes(t *testing.T) {
	file := bytes.NewReader(suite.EncodePassages([]suite.Passage{
		{ID: "h_0", Text: "Héron\n<grey>", Metadata: `{"doc_id":"h","from_clapnq":false}`}, {ID: "w", Text: "Wren"},
	}))
	const want = `{
  "results": [
    {
      "id": "h_0",
      "text": "H\u00e9ron\n<grey>",
      "distance": 1.0,
      "metadata": {
        "doc_id": "h",
        "from_clapnq": false
      }
    },
    {
      "id": "w",
      "text": "Wren",
      "distance": 1.0,
      "metadata": {}
    }
  ]
}`
	if c, err := call(t.Context(), kindOn(file, nil), "", `{"question": "owl"}`); err != nil || c.GetResponse() != want {
		t.Errorf("response = %s, %v; want %s", c.GetResponse(), err, want)
	}
}

func TestNoPassagesGiveNoResults(t *testing.T) {
	for _, file := range []sqlite.File{nil, fileOf()} {
		for _, model := range []string{"", "openai/e"} {
			if c, err := call(t.Context(), kindOn(file, nil), model, `{"question": "owl"}`); err != nil || c.GetResponse() != "{\n  \"results\": []\n}" {
				t.Errorf("response = %q, %v; want no results", c.GetResponse(), err)
			}
		}
	}
}

func TestResultCount(t *testing.T) {
	kind := kindOn(fileOf(slices.Repeat([]string{"owl"}, maxResults+1)...), nil)
	const ok, failed, invalid = vakrav1.CallOutcome_CALL_OUTCOME_OK, vakrav1.CallOutcome_CALL_OUTCOME_FAILED, vakrav1.CallOutcome_CALL_OUTCOME_INVALID_ARGUMENTS
	for name, tc := range map[string]struct {
		argument string
		outcome  vakrav1.CallOutcome
		results  int
	}{
		"the default is ten":      {``, ok, 10},
		"digits are a number":     {`, "n_results": "3"`, ok, 3},
		"a whole float is too":    {`, "n_results": 2.0`, ok, 2},
		"a large count is capped": {`, "n_results": 9223372036854775807`, ok, maxResults},
		"zero fails":              {`, "n_results": 0`, failed, 0},
		"a negative count fails":  {`, "n_results": -1`, failed, 0},
		"beyond 64 bits fails":    {`, "n_results": 99999999999999999999`, failed, 0},
		"null is no count":        {`, "n_results": null`, invalid, 0},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := call(t.Context(), kind, "", `{"question": "owl"`+tc.argument+`}`)
			if n := strings.Count(c.GetResponse(), `"id"`); err != nil || c.GetOutcome() != tc.outcome || n != tc.results {
				t.Errorf("call = %v with %d results, %v; want %v with %d", c.GetOutcome(), n, err, tc.outcome, tc.results)
			}
		})
	}
}

func TestBM25DistanceFallsAsTheScoreRises(t *testing.T) {
	ids, distances := found(t, kindOn(fileOf("wren", "owl"), nil), "", `{"question": "owls"}`)
	if want := 1 / (1 + math.Ln2); ids != "10" || math.Abs(distances[0]-want) > 1e-12 || distances[1] != 1 {
		t.Errorf("found %s at %v; want 10 at %v and 1", ids, distances, want)
	}
}

// By cosine, passage 0 would be first.
func TestVectorsRankBySquaredDistanceThenPosition(t *testing.T) {
	kind := kindOn(fileOf("[9, 0]", "[1, 2]", "[1, -2]", "[1, 0.5]"), NewShared(embedFunc(literal), DefaultBudget))
	if ids, distances := found(t, kind, "e", `{"question": "[1, 0]"}`); ids != "3120" || !slices.Equal(distances, []float64{0.25, 4, 4, 64}) {
		t.Errorf("found %s at %v", ids, distances)
	}
}

func TestSquaredDistanceFollowsTheFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var a, b []float32
		want := 0
		for range rapid.IntRange(0, 13).Draw(t, "width") {
			x, y := rapid.IntRange(-99, 99).Draw(t, "x"), rapid.IntRange(-99, 99).Draw(t, "y")
			a, b, want = append(a, float32(x)), append(b, float32(y)), want+(x-y)*(x-y)
		}
		if got := squaredDistance(a, b); got != float32(want) {
			t.Errorf("distance = %v; want %v", got, want)
		}
	})
}

func TestOurFaultsAreNotTheToolsComplaint(t *testing.T) {
	short := embedFunc(func(context.Context, []string) ([][]float32, error) { return nil, nil })
	down := embedFunc(func(context.Context, []string) ([][]float32, error) { return nil, errors.New("server down") })
	for want, kind := range map[string]*Kind{
		"no gateway":       kindOn(fileOf("[1]"), nil),
		"server down":      kindOn(fileOf("[1]"), NewShared(down, DefaultBudget)),
		"gave 0 vectors":   kindOn(fileOf("[1]"), NewShared(short, DefaultBudget)),
		"differ in length": kindOn(fileOf("[1, 2]"), NewShared(embedFunc(literal), DefaultBudget)),
		"read passage 1":   kindOn(strings.NewReader("{"), nil),
		"is damaged":       kindOn(strings.NewReader(`{"text": "[1]", "metadata": "{"}`), NewShared(embedFunc(literal), DefaultBudget)),
	} {
		if c, err := call(t.Context(), kind, "e", `{"question": "[1]"}`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("call = %v, %v; want a fault with %q", c, err, want)
		}
	}
}

// BenchmarkSearch has 20,000 passages of 120 words, and vectors of 768 numbers.
func BenchmarkSearch(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	zipf := rand.NewZipf(random, 1.1, 4, 100_000)
	sentence := func(words int) string {
		var text strings.Builder
		for range words {
			fmt.Fprintf(&text, "w%d ", zipf.Uint64())
		}
		return text.String()
	}
	texts, row := make([]string, 20_000), make([]float32, 768)
	for i := range texts {
		texts[i], row[i%len(row)] = sentence(120), random.Float32()
	}
	embedder := embedFunc(func(_ context.Context, texts []string) ([][]float32, error) {
		return slices.Repeat([][]float32{row}, len(texts)), nil
	})
	file, arguments := fileOf(texts...), `{"question": "`+sentence(10)+`"}`
	for _, ranking := range [][2]string{{"bm25", ""}, {"vectors", "e"}} {
		var kind *Kind
		search := func(b *testing.B) {
			if _, err := call(b.Context(), kind, ranking[1], arguments); err != nil {
				b.Fatal(err)
			}
		}
		b.Run(ranking[0]+"/first", func(b *testing.B) {
			for b.Loop() {
				kind = kindOn(file, NewShared(embedder, DefaultBudget))
				search(b)
			}
			_, _, size := kind.shared.indexes.Count()
			b.ReportMetric(float64(size)/(1<<20), "MiB")
		})
		b.Run(ranking[0]+"/later", func(b *testing.B) {
			kind = kindOn(file, NewShared(embedder, DefaultBudget))
			for search(b); b.Loop(); {
				search(b)
			}
		})
	}
}
