package endpoints

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/anthropic"
	"github.com/vakra-cluster/vakra/agentgw/model/ollama"
	"github.com/vakra-cluster/vakra/agentgw/model/openai"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// CheckName refuses a model's name that is not PROVIDER/NAME. Whether there is
// such a provider, only a gateway can say.
func CheckName(name string) error {
	provider, rest, _ := strings.Cut(name, "/")
	if provider != "" && rest != "" {
		return nil
	}
	example := "openai/" + cmp.Or(provider, rest, "NAME")
	if _, ok := presets[provider]; ok {
		example = provider + "/NAME"
	}
	return fmt.Errorf("model %q is not PROVIDER/NAME; write it as %s", name, example)
}

// lookup returns a model's endpoint, its settings and its NAME.
func (cfg config) lookup(name string) (preset, settings, string, error) {
	if err := CheckName(name); err != nil {
		return preset{}, settings{}, "", err
	}
	provider, rest, _ := strings.Cut(name, "/")
	if e := cfg[provider]; e != nil {
		p, s := e.preset, e.Models[rest].over(e.settings)
		// A provider's key goes to another address only if the config names the key,
		// or moves the whole of the endpoint that has the provider's name.
		if len(e.Models[rest].URL) > 0 || len(e.URL) > 0 && cmp.Or(e.Preset, provider) != provider {
			p.keyEnv, p.needsKey = "", false
		}
		return p, s, rest, nil
	}
	if p, ok := presets[provider]; ok {
		return p, settings{}, rest, nil
	}
	known := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(presetNames(), maps.Keys(cfg)))))
	return preset{}, settings{}, "", fmt.Errorf("unknown provider; %s. For any server that speaks OpenAI's format, write openai/%s and set OPENAI_BASE_URL, or add the endpoint to the gateway's config",
		strings.TrimSuffix(nearest.Hint(provider, known), "?"), name)
}

// agrees reports whether two configs give a model the same settings, wherever in
// their files.
func (cfg config) agrees(other config, name string) bool {
	p, s, _, err := cfg.lookup(name)
	otherP, otherS, _, otherErr := other.lookup(name)
	s.At = otherS.At
	return err == nil && otherErr == nil && p == otherP && reflect.DeepEqual(s, otherS)
}

func (c *Catalog) build(cfg config, name string, use Purpose) (*Model, error) {
	p, s, rest, err := cfg.lookup(name)
	if err != nil {
		return nil, err
	}
	if use == Embedding && p.urlEnv == "OPENAI_BASE_URL" && len(s.URL) == 0 {
		const ownAddress, ownKey = "OPENAI_EMBEDDINGS_BASE_URL", "OPENAI_EMBEDDINGS_API_KEY"
		if c.env(ownAddress) != "" {
			p.urlEnv, p.keyEnv, s.KeyEnv, s.KeyCommand = ownAddress, ownKey, "", nil // the main key is for the main address alone
		} else if c.env(ownKey) != "" {
			p.keyEnv = ownKey
		}
	}
	bases, source, err := c.addresses(p, s, rest)
	if err != nil {
		return nil, err
	}
	if len(s.KeyCommand) > 0 {
		p.keyEnv, p.needsKey, p.keyHeader = "", false, "" // Azure takes a token as a bearer's
	}
	keyEnv := cmp.Or(s.KeyEnv, p.keyEnv)
	key, err := c.secret(keyEnv, s.KeyEnv != "" || p.needsKey && source == "")
	if err != nil {
		if p.urlEnv != "" && s.KeyEnv == "" && errors.Is(err, errUnset) {
			err = fmt.Errorf("%w, or set %s to a server that needs no key", err, p.urlEnv)
		}
		return nil, err
	}
	header := http.Header{}
	for name, variable := range s.HeadersEnv {
		value, err := c.secret(variable, true)
		if err != nil {
			return nil, err
		}
		header.Set(name, value)
	}
	if source != "" && p.urlEnv != presets["azure"].urlEnv {
		p.maxTokensField = "" // a server that imitates the provider knows the older name
	}
	if len(s.KeyCommand) > 0 {
		keyEnv = "key_command"
	}
	m := &Model{Hint: hint(p, source, keyEnv, rest, use), Limits: s.Limits, Price: s.price(), Patience: s.Patience}
	id, format := strings.ReplaceAll(cmp.Or(s.ID, nameMark), nameMark, rest), cmp.Or(s.Format, p.format)
	if format == messagesFormat && use == Embedding {
		return nil, errors.New("its provider has no embeddings; use an openai/ or ollama/ model")
	}
	m.Identity = sha256.Sum256(fmt.Append(nil, id, bases))
	for _, base := range bases {
		withKey := func(key string) model.Provider {
			return provider(format, use, &openai.Client{
				HTTP: c.http, BaseURL: new(*base), Key: key, Model: id, Header: header, KeyHeader: p.keyHeader, MaxTokensField: p.maxTokensField,
				Gemini: p.url == presets["gemini"].url, TakesCacheKey: takesCacheKey(p, base),
			})
		}
		if len(s.KeyCommand) > 0 {
			m.Replicas = append(m.Replicas, &keyed{token: c.token(s.KeyCommand), build: withKey})
		} else {
			m.Replicas = append(m.Replicas, withKey(key))
		}
	}
	return m, nil
}

// provider is the one place that knows the wire formats.
func provider(format string, use Purpose, client *openai.Client) model.Provider {
	if ownHosts.MatchString(client.BaseURL.Hostname()) {
		client.MaxTokensField = "max_completion_tokens"
	}
	switch {
	case use == Embedding:
	case format == messagesFormat:
		client.BaseURL.Path = strings.TrimSuffix(client.BaseURL.Path, "/v1")
		return &anthropic.Client{HTTP: client.HTTP, BaseURL: client.BaseURL, Key: client.Key, Model: client.Model, Header: client.Header}
	case format == responsesFormat:
		return openai.Responses{Client: client}
	case format == ollamaFormat:
		return ollama.New(client)
	case format == "" && hasResponses(client.BaseURL):
		return openai.Either{Client: client}
	}
	return client
}

// addresses also returns the setting that they came from, or "" for a preset's own.
func (c *Catalog) addresses(p preset, s settings, name string) (bases []*url.URL, source string, err error) {
	list := s.URL
	switch {
	case len(list) > 0:
		source = "the url at " + s.At.String()
		if s.At.File == "" {
			source = "the endpoint's url"
		}
	case c.env(p.urlEnv) != "" && p.urlEnv == ollamaVariable:
		list, source = urls{ollamaURL(c.env(p.urlEnv))}, p.urlEnv
	case c.env(p.urlEnv) != "":
		list, source = urls{c.env(p.urlEnv)}, p.urlEnv
	case p.url != "":
		list = urls{p.url}
	case p.urlEnv != "":
		return nil, "", fmt.Errorf("%s is not set; set it to the server's address", p.urlEnv)
	default:
		return nil, "", errors.New("its endpoint has no url for it; add one to the gateway's config")
	}
	for _, address := range list {
		if address, err = fillTemplate(address, name); err != nil {
			return nil, "", err
		}
		base, err := parseBase(source, address)
		if err != nil {
			return nil, "", err
		}
		if !strings.HasSuffix(base.Path, p.path) && !strings.Contains(base.Path, "/deployments/") {
			base.Path = strings.TrimSuffix(base.Path, "/openai") + p.path
		}
		bases = append(bases, base)
	}
	return bases, source, nil
}

var errUnset = errors.New("is not set; set it where the gateway runs")

func (c *Catalog) secret(variable string, required bool) (string, error) {
	value := c.env(variable)
	switch {
	case value == "" && required:
		return "", fmt.Errorf("%s %w", variable, errUnset)
	case strings.ContainsFunc(value, unicode.IsControl):
		// No request could carry it, which would pass for an outage.
		return "", fmt.Errorf("%s holds a line break or another control character; set it to the key alone", variable)
	}
	return value, nil
}

// env trims a variable: a key read from a file often ends in a newline.
func (c *Catalog) env(name string) string {
	if name == "" {
		return ""
	}
	return strings.TrimSpace(c.source.Getenv(name))
}

func hint(p preset, source, keyEnv, name string, use Purpose) string {
	if p.urlEnv == ollamaVariable {
		return "check " + cmp.Or(source, p.urlEnv) + ", and run: ollama pull " + name
	}
	text := "check the model's name"
	if keyEnv != "" {
		text += ", " + keyEnv
	}
	if source = cmp.Or(source, p.urlEnv); source != "" {
		text += " and " + source
	}
	if source == "OPENAI_BASE_URL" {
		text += " (which usually ends in /v1)"
		if use == Embedding {
			text += ", or set OPENAI_EMBEDDINGS_BASE_URL if another server has the embedding model"
		}
	}
	return text
}
