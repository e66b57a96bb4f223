package endpoints

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/machine/openfiles"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/text/secret"
)

// pollInterval is how often the config is read. Polling works where file events
// do not: on network disks, and through Kubernetes' swapped links.
const pollInterval = time.Second

// Source says where the settings come from.
type Source struct {
	// Path is the config file. With none, there are only the presets.
	Path string
	// Shared says that the file has other sections too, as sweep.yaml does.
	Shared bool
	// Getenv reads variables. The default is the process's own.
	Getenv func(string) string
}

// Catalog is a gateway's current settings. It is safe for concurrent use.
type Catalog struct {
	source Source
	http   *http.Client

	mu     sync.Mutex
	text   []byte // of the file, as last read
	config config
	models map[modelKey]*Model
	tokens map[string]*token // by command, so that models share one
}

type modelKey struct {
	name string
	use  Purpose
}

// Open reads the config. It contacts no server.
func Open(source Source) (*Catalog, error) {
	if source.Getenv == nil {
		source.Getenv = os.Getenv
	}
	c := &Catalog{source: source, models: map[modelKey]*Model{}, tokens: map[string]*token{}, http: &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         dial,
			TLSHandshakeTimeout: 10 * time.Second,
			ForceAttemptHTTP2:   true,
			// The default keeps two, and a sweep would open a connection per call.
			MaxIdleConnsPerHost: 4096,
			MaxIdleConns:        openfiles.ForModels() / 2,
			IdleConnTimeout:     time.Minute,
			// Each call in flight has one, and only headers pass through it.
			WriteBufferSize: 1 << 10,
		},
	}}
	if _, err := c.Reload(); err != nil {
		return nil, err
	}
	return c, nil
}

// Variables names those that say where a provider is, or hold its key or its headers.
func (c *Catalog) Variables() (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range presets {
		names = append(names, p.urlEnv, p.keyEnv)
	}
	for _, e := range c.config {
		for _, s := range append(slices.Collect(maps.Values(e.Models)), e.settings) {
			names = slices.AppendSeq(append(names, s.KeyEnv), maps.Values(s.HeadersEnv))
		}
	}
	return names
}

// Close drops idle connections.
func (c *Catalog) Close() { c.http.CloseIdleConnections() }

// Reload reads the config again, and reports whether it took a new one. After an
// error the old one stands. A faulty text is reported only the first time.
func (c *Catalog) Reload() (changed bool, err error) {
	if c.source.Path == "" {
		return false, nil
	}
	text, err := os.ReadFile(c.source.Path)
	if err != nil {
		return false, fmt.Errorf("read the gateway's config: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// An editor empties a file before it writes it.
	if c.config != nil && (bytes.Equal(text, c.text) || len(text) == 0) {
		return false, nil
	}
	c.text = text
	cfg, err := parseConfig(c.source.Path, text, c.source.Shared)
	if err != nil {
		return false, secret.Guess(err)
	}
	// Models that the change does not touch keep what was learned of their limits.
	maps.DeleteFunc(c.models, func(key modelKey, _ *Model) bool { return !c.config.agrees(cfg, key.name) })
	c.config = cfg
	return true, nil
}

// Watch reloads the config whenever it changes, until ctx ends.
func (c *Catalog) Watch(ctx context.Context, log *slog.Logger) error {
	for last := ""; await.Sleep(ctx, pollInterval) == nil; {
		switch changed, err := c.Reload(); {
		case changed:
			last = ""
			log.Info("reloaded the config", "path", c.source.Path)
		case err != nil && err.Error() != last:
			last = err.Error()
			log.Warn("keeping the old config", "error", err)
		}
	}
	return nil
}

// Resolve returns a model's settings: the same pointer, until they change.
// An error is of kind [model.Misconfigured].
func (c *Catalog) Resolve(name string, use Purpose) (*Model, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := modelKey{name, use}
	if m := c.models[key]; m != nil {
		return m, nil
	}
	m, err := c.build(c.config, name, use)
	if err != nil {
		return nil, &model.Error{Kind: model.Misconfigured, Message: fmt.Sprintf("%s: %v", name, err)}
	}
	c.models[key] = m
	return m, nil
}

// HasProvider reports whether a name's first part is a preset or an endpoint of the config.
func (c *Catalog) HasProvider(name string) bool {
	_, _, err := c.Terms(name)
	return err == nil
}

// Named returns the models that the config names, as PROVIDER/NAME.
func (c *Catalog) Named() (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for provider, e := range c.config {
		for name := range e.Models {
			names = append(names, provider+"/"+name)
		}
	}
	return names
}

// Terms returns a model's limits and price, which need neither address nor key.
func (c *Catalog) Terms(name string) (Limits, *Price, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, s, _, err := c.config.lookup(name)
	if err != nil {
		return Limits{}, nil, fmt.Errorf("%s: %w", name, err)
	}
	return s.Limits, s.price(), nil
}
