package broker

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

func embedderWith(t *testing.T, name string, env map[string]string) *Embedder {
	t.Helper()
	e, err := withEnv(t, env).Embedder(name)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func embedderOn(t *testing.T, respond func(*fakemodel.EmbedRequest) fakemodel.Response) *Embedder {
	server := fakemodel.Start(t, nil)
	server.OnEmbed(respond)
	return embedderWith(t, "openai/e", map[string]string{"OPENAI_BASE_URL": server.URL})
}

func TestEmbeddingsAddressAndKey(t *testing.T) {
	main, own := fakemodel.Start(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("OK") }), fakemodel.Start(t, nil)
	for name, tc := range map[string]struct {
		model, address, key string
		server              *fakemodel.Server
		authorization       string
	}{
		"the main settings are the default":      {"openai/e", "", "", main, "Bearer main"},
		"another address never has the main key": {"openai/e", own.URL, "", own, ""},
		"it has its own":                         {"openai/e", own.URL + "/embeddings", "own", own, "Bearer own"},
		"the key alone can differ":               {"openai/e", "", "own", main, "Bearer own"},
		"ollama has neither":                     {"ollama/e", main.URL, "own", own, ""},
	} {
		t.Run(name, func(t *testing.T) {
			e := embedderWith(t, tc.model, map[string]string{
				"OPENAI_BASE_URL": main.URL, "OPENAI_API_KEY": "main", "OLLAMA_HOST": own.URL,
				"OPENAI_EMBEDDINGS_BASE_URL": tc.address, "OPENAI_EMBEDDINGS_API_KEY": tc.key,
			})
			_, err := e.Embed(t.Context(), nil, []string{"owl"})
			if got := tc.server.TakeEmbeds(); err != nil || len(got) != 1 || got[0].Header.Get("Authorization") != tc.authorization {
				t.Errorf("the server got %+v, %v; want one request with %q", got, err, tc.authorization)
			}
			chat, err := e.endpoint.broker.Endpoint("openai/e")
			if err == nil {
				_, err = chat.Probe(t.Context(), Trial{})
			}
			if got := main.Take(); err != nil || len(got) != 1 || got[0].Header.Get("Authorization") != "Bearer main" {
				t.Errorf("chat sent %+v, %v; want the main settings", got, err)
			}
		})
	}
}

func TestEmbedWaitsOutThrottlesAndOutages(t *testing.T) {
	var calls atomic.Int64
	e := embedderOn(t, func(req *fakemodel.EmbedRequest) fakemodel.Response {
		switch n := calls.Add(1); {
		case n == 1:
			return fakemodel.Response{Status: 429}
		case n < 2*maxTries:
			return fakemodel.Response{Status: 503}
		}
		return fakemodel.Embeddings(req)
	})
	if got, err := e.Embed(t.Context(), nil, []string{"owl"}); err != nil || !slices.Equal(got[0], fakemodel.Vector("owl")) {
		t.Errorf("Embed = %v, %v; want the vector", got, err)
	}
}

func TestEmbedFitsWhatTheServerTakes(t *testing.T) {
	const window = 1000
	e := embedderOn(t, func(req *fakemodel.EmbedRequest) fakemodel.Response {
		if len(req.Input) > 2 {
			return fakemodel.Fail(400, "", "no more than a pair")
		}
		if slices.ContainsFunc(req.Input, func(text string) bool { return utf8.RuneCountInString(text) > window }) {
			return fakemodel.Fail(400, "", "beyond the maximum context length")
		}
		return fakemodel.EmbedWith(req, func(text string) []float32 {
			return []float32{float32(utf8.RuneCountInString(text)), float32(strings.Count(text, "\uFFFD"))}
		})
	})
	got, err := e.Embed(t.Context(), nil, []string{"owl", strings.Repeat("鳥", maxTextBytes), "", "heron", strings.Repeat("x", window)})
	if err != nil {
		t.Fatal(err)
	}
	if cut := got[1]; cut[0] < window*0.98 || cut[1] != 0 {
		t.Errorf("the long text was cut to %v characters, %v of them broken; want nearly %d", cut[0], cut[1], window)
	}
	if lengths := []float32{got[0][0], got[2][0], got[3][0], got[4][0]}; !slices.Equal(lengths, []float32{3, 1, 5, window}) {
		t.Errorf("the others had lengths %v", lengths)
	}
}

func TestEmbedGivesUpOnAServerThatTakesNothing(t *testing.T) {
	for status, want := range map[int]model.Kind{400: model.Rejected, 413: model.ContextOverflow, 401: model.Misconfigured} {
		e := embedderOn(t, func(*fakemodel.EmbedRequest) fakemodel.Response { return fakemodel.Response{Status: status} })
		if _, err := e.Embed(t.Context(), nil, []string{"heron", "owl"}); kindOf(t, err) != want {
			t.Errorf("on %d, Embed = %#v; want kind %d", status, err, want)
		}
	}
}
