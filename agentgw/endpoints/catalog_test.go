package endpoints

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/agentgw/model/anthropic"
	"github.com/vakra-cluster/vakra/agentgw/model/ollama"
	"github.com/vakra-cluster/vakra/agentgw/model/openai"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type env = map[string]string

func open(t *testing.T, config string, variables env) (*Catalog, error) {
	path := filepath.Join(t.TempDir(), "endpoints.yaml")
	if err := os.WriteFile(path, []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	return Open(Source{Path: path, Getenv: func(name string) string { return variables[name] }})
}

func resolve(t *testing.T, config string, variables env, name string, use Purpose) (*Model, error) {
	c, err := open(t, config, variables)
	if err != nil {
		return nil, err
	}
	return c.Resolve(name, use)
}

// describe gives each replica as "format address model key". None is ever called.
func describe(m *Model) string {
	var replicas []string
	for _, replica := range m.Replicas {
		switch c := replica.(type) {
		case *openai.Client:
			replicas = append(replicas, fmt.Sprint("chat ", c.BaseURL, " ", c.Model, " ", c.Key))
		case openai.Either:
			replicas = append(replicas, fmt.Sprint("either ", c.Client.BaseURL, " ", c.Client.Model, " ", c.Client.Key))
		case *ollama.Client:
			replicas = append(replicas, fmt.Sprint("ollama ", c.Chat.BaseURL, " ", c.Chat.Model, " ", c.Chat.Key))
		case openai.Responses:
			replicas = append(replicas, fmt.Sprint("responses ", c.Client.BaseURL, " ", c.Client.Model, " ", c.Client.Key))
		case *anthropic.Client:
			replicas = append(replicas, fmt.Sprint("messages ", c.BaseURL, " ", c.Model, " ", c.Key))
		}
	}
	return strings.TrimSpace(strings.Join(replicas, "; "))
}

const lab = `
endpoints:
  openai:
    models:
      thinker: {format: responses, id: o-next}
      mine: {url: http://gpu.test/v1}
  night:
    url: http://{name}.eval.test/v1
    id: checkpoint
    models:
      pair: {url: [http://a.test/v1, http://b.test/v1], key_env: LAB_KEY}
  proxy: {preset: anthropic, url: http://proxy.test/v1/messages}
`

func TestResolve(t *testing.T) {
	config := strings.Replace(lab, "id: checkpoint", "id: run/{name}", 1)
	for name, tc := range map[string]struct {
		model string
		env   env
		want  string
	}{
		"a key alone means OpenAI":           {"openai/m", env{"OPENAI_API_KEY": "k\n"}, "either https://api.openai.com/v1 m k"},
		"so does a regional address":         {"openai/m", env{"OPENAI_BASE_URL": "https://eu.api.openai.com/v1"}, "either https://eu.api.openai.com/v1 m"},
		"a lookalike stays on chat":          {"openai/m", env{"OPENAI_BASE_URL": "https://api.openai.com.test/v1"}, "chat https://api.openai.com.test/v1 m"},
		"Azure's own host has Responses":     {"azure/d", env{"AZURE_OPENAI_ENDPOINT": "https://r.openai.azure.com"}, "either https://r.openai.azure.com/openai/v1 d"},
		"but not at one deployment":          {"azure/d", env{"AZURE_OPENAI_ENDPOINT": "https://r.openai.azure.com/openai/deployments/d"}, "chat https://r.openai.azure.com/openai/deployments/d d"},
		"an address needs no key":            {"openai/org/m", env{"OPENAI_BASE_URL": "http://h.test:8000/v1/"}, "chat http://h.test:8000/v1 org/m"},
		"a full path is cut to its base":     {"openai/m", env{"OPENAI_BASE_URL": "https://h.test/v1/chat/completions?v=1"}, "chat https://h.test/v1?v=1 m"},
		"Anthropic speaks Messages":          {"anthropic/m", env{"ANTHROPIC_API_KEY": "k"}, "messages https://api.anthropic.com m k"},
		"Azure's endpoint gets its path":     {"azure/d", env{"AZURE_OPENAI_ENDPOINT": "https://r.test/", "AZURE_OPENAI_API_KEY": "k"}, "chat https://r.test/openai/v1 d k"},
		"Ollama never gets OpenAI's key":     {"ollama/m:8b", env{"OPENAI_API_KEY": "k"}, "ollama http://127.0.0.1:11434/v1 m:8b"},
		"a bare host gets Ollama's port":     {"ollama/m", env{"OLLAMA_HOST": "h.test"}, "ollama http://h.test:11434/v1 m"},
		"a bare port is on this machine":     {"ollama/m", env{"OLLAMA_HOST": ":9"}, "ollama http://127.0.0.1:9/v1 m"},
		"a bare IPv6 address is a host":      {"ollama/m", env{"OLLAMA_HOST": "::1"}, "ollama http://[::1]:11434/v1 m"},
		"a scheme brings its own port":       {"ollama/m", env{"OLLAMA_HOST": "https://h.test/llm"}, "ollama https://h.test/llm/v1 m"},
		"/v1 is not added twice":             {"ollama/m", env{"OLLAMA_HOST": "h.test:9/v1/"}, "ollama http://h.test:9/v1 m"},
		"a model has a format and id":        {"openai/thinker", env{"OPENAI_API_KEY": "k"}, "responses https://api.openai.com/v1 o-next k"},
		"a template takes any plain name":    {"night/step-500", nil, "chat http://step-500.eval.test/v1 run/step-500"},
		"a model has replicas and a key":     {"night/pair", env{"LAB_KEY": "k"}, "chat http://a.test/v1 run/pair k; chat http://b.test/v1 run/pair k"},
		"a model's own url gets no such key": {"openai/mine", env{"OPENAI_API_KEY": "k"}, "chat http://gpu.test/v1 mine"},
		"a preset's key stays with its name": {"proxy/m", env{"ANTHROPIC_API_KEY": "k"}, "messages http://proxy.test m"},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := resolve(t, config, tc.env, tc.model, Chat)
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(m); got != tc.want {
				t.Errorf("%s is\n%s; want\n%s", tc.model, got, tc.want)
			}
		})
	}
}

func TestAnEmbeddingServerNeverGetsTheMainKey(t *testing.T) {
	m, err := resolve(t, "", env{"OPENAI_API_KEY": "k", "OPENAI_EMBEDDINGS_BASE_URL": "http://e.test/v1/embeddings"}, "openai/e", Embedding)
	if err != nil || describe(m) != "chat http://e.test/v1 e" {
		t.Errorf("Resolve = %v, %v", m, err)
	}
}

func TestWhatIsWrongIsNamedAndNoSecretIs(t *testing.T) {
	for name, tc := range map[string]struct {
		config, model string
		env           env
		want          string
	}{
		"no provider":            {"", "o-next", nil, "write it as openai/o-next"},
		"no name":                {"", "ollama/", nil, "write it as ollama/NAME"},
		"a mistyped provider":    {"", "olama/m", nil, `did you mean "ollama"`},
		"no key or address":      {"", "openai/m", nil, "OPENAI_API_KEY is not set"},
		"no address for Azure":   {"", "azure/m", nil, "AZURE_OPENAI_ENDPOINT is not set"},
		"a key of two lines":     {"", "openai/m", env{"OPENAI_API_KEY": "s3cret\ns3cret"}, "line break"},
		"no scheme":              {"", "openai/m", env{"OPENAI_BASE_URL": "me:s3cret@h.test/v1"}, "OPENAI_BASE_URL is not an address"},
		"a named key is needed":  {"endpoints: {a: {url: http://h.test, key_env: LAB_KEY}}", "a/m", nil, "LAB_KEY is not set"},
		"a name cannot steer":    {"endpoints: {a: {url: 'http://{name}.h.test'}}", "a/other.test#", nil, "only letters"},
		"an unknown key":         {"endpoints:\n  a:\n    limit: {}\n", "", nil, `endpoints.yaml:3`},
		"an unknown section":     {"endpoint: {}\n", "", nil, `did you mean "endpoints"`},
		"an unknown preset":      {"endpoints: {a: {preset: grok}}", "", nil, `did you mean "groq"`},
		"an unknown format":      {"endpoints: {openai: {format: response}}", "", nil, `did you mean "responses"`},
		"a key in place of name": {"endpoints: {openai: {key_env: sk-s3cret}}", "", nil, "never the secret"},
		"no url":                 {"endpoints: {a: {key_env: K}}", "", nil, "has no url"},
		"a negative price":       {"endpoints: {openai: {price: {input: -1}}}", "", nil, "negative"},
		"one id for all models":  {lab, "", nil, "needs {name}"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := resolve(t, tc.config, tc.env, tc.model, Chat)
			if err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "s3cret") {
				t.Errorf("the error is %v; want %q and no secret", err, tc.want)
			}
		})
	}
}

func TestAModelsTermsOverrideItsEndpoints(t *testing.T) {
	c, err := open(t, `
endpoints:
  openai:
    limits: {concurrency: 8, requests_per_minute: 60}
    models:
      m: {limits: {concurrency: 2}, price: {input: 2, cached_input: 0.5, output: 10}}
`, nil)
	if err != nil {
		t.Fatal(err)
	}
	limits, price, err := c.Terms("openai/m")
	usage := &vakrav1.Usage{ModelCalls: 1, InputTokens: 1000, CachedInputTokens: 600, CacheWriteTokens: 100, OutputTokens: 50}
	price.Apply(usage)
	// 400 at $2, 600 at $0.50 and 50 at $10 a million.
	if err != nil || limits != (Limits{Concurrency: 2, RequestsPerMinute: 60}) || usage.GetCostNanos() != 1_600_000 {
		t.Errorf("limits %+v, cost %d, %v", limits, usage.GetCostNanos(), err)
	}
	_, price, _ = c.Terms("openai/other")
	if price.Apply(usage); usage.GetUnpricedCalls() != 1 {
		t.Error("a call without a price passes for priced")
	}
}

func TestReloadKeepsTheOldConfigOverABadOne(t *testing.T) {
	c, err := open(t, "endpoints: {a: {url: http://one.test}}", nil)
	if err != nil {
		t.Fatal(err)
	}
	last, _ := c.Resolve("a/m", Chat)
	for _, step := range []struct {
		text, host   string
		changed, bad bool
	}{
		{"endpoints: {a: {url: http://one.test}}", "one", false, false},
		{"endpoints: {a: {ulr: http://two.test}}", "one", false, true},
		{"", "one", false, false},
		{"# a comment\nendpoints: {a: {url: http://one.test}, b: {url: http://b.test}}", "one", true, false},
		{"endpoints: {a: {url: http://two.test}}", "two", true, false},
	} {
		if err := os.WriteFile(c.source.Path, []byte(step.text), 0o644); err != nil {
			t.Fatal(err)
		}
		changed, err := c.Reload()
		m, _ := c.Resolve("a/m", Chat)
		if changed != step.changed || (err != nil) != step.bad || (m != last) != (step.host == "two") || !strings.Contains(describe(m), step.host) {
			t.Errorf("after %q: changed %t, %v, %s", step.text, changed, err, describe(m))
		}
		last = m
	}
}

func FuzzParseConfig(f *testing.F) {
	f.Add([]byte(strings.Replace(lab, "id: checkpoint", "price: {input: 1}", 1)), "night/pair")
	f.Fuzz(func(t *testing.T, text []byte, name string) {
		cfg, err := parseConfig("endpoints.yaml", text, false)
		if err != nil {
			return
		}
		c := &Catalog{source: Source{Getenv: func(string) string { return "" }}}
		if m, err := c.build(cfg, name, Chat); err == nil && len(m.Replicas) == 0 {
			t.Errorf("%s has no server", name)
		}
	})
}

func TestACacheKeyGoesOnlyWhereItIsTaken(t *testing.T) {
	for address, want := range map[string]bool{
		"openai https://api.openai.com/v1": true, "azure https://proxy.test/openai/v1": true,
		"openai http://gpu.test/v1": false, "azure https://r.openai.azure.com/openai/deployments/d?api-version=2024-10-21": false,
	} {
		name, address, _ := strings.Cut(address, " ")
		if base, _ := url.Parse(address); takesCacheKey(presets[name], base) != want {
			t.Errorf("%s at %s: want %t", name, address, want)
		}
	}
}
