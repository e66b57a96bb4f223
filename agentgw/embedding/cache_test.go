package embedding

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	"github.com/vakra-cluster/vakra/storage/vectorcache"
)

const name = "openai/e"

func start(t *testing.T) (*Cache, *fakemodel.Server) {
	server, store := fakemodel.Start(t, nil), vectorcache.InMemory()
	env := map[string]string{"OPENAI_BASE_URL": server.URL}
	catalog, err := endpoints.Open(endpoints.Source{Getenv: func(name string) string { return env[name] }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(catalog.Close)
	b := broker.New(broker.Config{Models: catalog})
	c := New(b, store)
	t.Cleanup(func() {
		c.Close()
		b.Close()
		_ = store.Close()
	})
	return c, server
}

// expect checks that texts get their vectors under the given weights.
func expect(t *testing.T, c *Cache, weights func(string) []float32, texts ...string) {
	t.Helper()
	got, err := c.Embed(t.Context(), name, nil, texts)
	if err != nil || !slices.EqualFunc(got, texts, func(v []float32, text string) bool { return slices.Equal(v, weights(text)) }) {
		t.Errorf("Embed(%q) gave other vectors, or %v", texts, err)
	}
}

func TestEachTextIsPaidForOnce(t *testing.T) {
	c, server := start(t)
	var texts []string
	for i := range 100 {
		texts = append(texts, fmt.Sprintf("owl %02d", i))
	}
	var callers sync.WaitGroup
	for i := range 16 {
		callers.Go(func() { expect(t, c, fakemodel.Vector, slices.Concat(texts[i:], texts[:i], texts[:3])...) })
	}
	callers.Wait()
	var paid []string
	for _, req := range server.TakeEmbeds() {
		if paid = append(paid, req.Texts()...); len(req.Input) > broker.EmbedBatch {
			t.Errorf("a batch has %d texts", len(req.Input))
		}
	}
	if slices.Sort(paid); !slices.Equal(paid, texts) {
		t.Errorf("paid for %q; want each text once", paid)
	}
	expect(t, c, fakemodel.Vector, texts...)
	if n := len(server.TakeEmbeds()); n != 0 {
		t.Errorf("known texts took %d calls", n)
	}
}

func TestNewWeightsAreNoticed(t *testing.T) {
	retrained := func(text string) []float32 { return fakemodel.Vector(text + " new new new") }
	for rule, next := range map[string]func(*Cache) []string{
		"with the first unknown text": func(*Cache) []string { return []string{"owl", "wren"} },
		"after a probe": func(c *Cache) []string {
			_, _ = c.Probe(t.Context(), name, nil)
			return []string{"owl"}
		},
		"after a while": func(c *Cache) []string {
			c.seen[name] = sighting{c.seen[name].weights, c.seen[name].at.Add(-trustFor)}
			return []string{"owl"}
		},
	} {
		t.Run(rule, func(t *testing.T) {
			c, server := start(t)
			expect(t, c, fakemodel.Vector, "owl")
			server.OnEmbed(func(req *fakemodel.EmbedRequest) fakemodel.Response { return fakemodel.EmbedWith(req, retrained) })
			expect(t, c, retrained, next(c)...)
		})
	}
}

func TestWeightsThatNeverSettleHalt(t *testing.T) {
	c, server := start(t)
	var n atomic.Int64
	server.OnEmbed(func(req *fakemodel.EmbedRequest) fakemodel.Response {
		vector := []float32{float32(n.Add(1))}
		return fakemodel.EmbedWith(req, func(string) []float32 { return vector })
	})
	var texts []string
	for i := range 2 * batchSize {
		texts = append(texts, fmt.Sprint(i))
	}
	if _, err := c.Embed(t.Context(), name, nil, texts); !broker.Halts(err) {
		t.Errorf("Embed = %v; want a halt", err)
	}
}

func TestFailureIsNotKept(t *testing.T) {
	c, server := start(t)
	expect(t, c, fakemodel.Vector, "owl")
	server.OnEmbed(func(*fakemodel.EmbedRequest) fakemodel.Response { return fakemodel.Response{Status: 400} })
	if _, err := c.Embed(t.Context(), name, nil, []string{"wren"}); err == nil {
		t.Error("a refused text got a vector")
	}
	server.OnEmbed(fakemodel.Embeddings)
	expect(t, c, fakemodel.Vector, "wren")
}

func TestCallOutlivesTheRequestThatBeganIt(t *testing.T) {
	c, server := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	server.OnEmbed(func(req *fakemodel.EmbedRequest) fakemodel.Response {
		if len(req.Texts()) > 0 {
			cancel()
			<-release
		}
		return fakemodel.Embeddings(req)
	})
	if _, err := c.Embed(ctx, name, nil, []string{"owl"}); !errors.Is(err, context.Canceled) {
		t.Errorf("Embed = %v; want it cancelled", err)
	}
	close(release)
	expect(t, c, fakemodel.Vector, "owl")
	if paid := server.TakeEmbedded(); len(paid) != 1 {
		t.Errorf("paid for %q; want one text", paid)
	}
}

func TestCloseEndsCallsInProgress(t *testing.T) {
	c, server := start(t)
	server.OnEmbed(func(req *fakemodel.EmbedRequest) fakemodel.Response {
		c.Close()
		return fakemodel.Embeddings(req)
	})
	for range 2 {
		if _, err := c.Embed(t.Context(), name, nil, []string{"owl"}); !errors.Is(err, ErrClosed) {
			t.Errorf("Embed = %v; want %v", err, ErrClosed)
		}
	}
}
