package endpoints

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// Section is the key under which a file lists its endpoints.
const Section = "endpoints"

// config holds endpoints by name, the PROVIDER of PROVIDER/NAME.
type config map[string]*endpoint

// endpoint is a provider as the config describes it. Its settings are the
// defaults for its models.
type endpoint struct {
	preset
	settings
}

// settings can be given for an endpoint, and again for one of its models.
type settings struct {
	At yamlfile.Pos
	// ID is what the server calls the model, if not NAME.
	ID     string `yaml:"id"`
	Format string `yaml:"format"`
	URL    urls   `yaml:"url"`
	KeyEnv string `yaml:"key_env"`
	// KeyCommand prints a short-lived token.
	KeyCommand command `yaml:"key_command"`
	// HeadersEnv names, for each further header, the variable with its value.
	HeadersEnv map[string]string `yaml:"headers_env"`
	Limits     Limits            `yaml:"limits"`
	Price      *struct {
		Input       float64  `yaml:"input"`
		Output      float64  `yaml:"output"`
		CachedInput *float64 `yaml:"cached_input"`
		CacheWrite  *float64 `yaml:"cache_write"`
	} `yaml:"price"`
	Patience time.Duration `yaml:"patience"`

	// Only an endpoint has these.
	Preset string              `yaml:"preset"`
	Models map[string]settings `yaml:"models"`
}

// urls is one address, or a list of replicas.
type urls []string

func (u *urls) UnmarshalNode(n *yamlfile.Node) error {
	if n.Kind == yamlfile.Scalar {
		*u = urls{n.Text}
		return nil
	}
	return n.DecodeAs("url", (*[]string)(u))
}

var (
	endpointName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
	// Keys have dashes or small letters, so one pasted in by mistake is refused
	// without being repeated.
	variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
)

// parseConfig reads a file's endpoints. Other top-level keys are refused unless
// the file is shared with something else that reads them.
func parseConfig(path string, data []byte, shared bool) (config, error) {
	doc, err := yamlfile.Parse(path, data)
	if err != nil {
		return nil, err
	}
	var file struct {
		Endpoints map[string]settings `yaml:"endpoints"`
	}
	if section := doc.Get(Section); !shared {
		err = doc.Decode(&file)
	} else if !section.IsNull() {
		err = section.DecodeAs(Section, &file.Endpoints)
	}
	if err != nil {
		return nil, err
	}
	cfg := config{}
	for _, name := range slices.Sorted(maps.Keys(file.Endpoints)) {
		if cfg[name], err = newEndpoint(name, file.Endpoints[name]); err != nil {
			return nil, err
		}
	}
	return cfg, nil
}

func newEndpoint(name string, s settings) (*endpoint, error) {
	if !endpointName.MatchString(name) {
		return nil, s.At.Errorf("%q cannot name an endpoint; use letters, digits, dots, dashes and underscores", name)
	}
	base, known := presets[cmp.Or(s.Preset, name)]
	if !known && s.Preset != "" {
		return nil, s.At.Errorf("unknown preset %q; %s", s.Preset, nearest.Hint(s.Preset, presetNames()))
	}
	if s.ID != "" && !strings.Contains(s.ID, nameMark) {
		return nil, s.At.Errorf("an endpoint's id needs %s in it; to rename one model, put id under models", nameMark)
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	for _, model := range slices.Sorted(maps.Keys(s.Models)) {
		m := s.Models[model]
		if m.Preset != "" || m.Models != nil {
			return nil, m.At.Errorf("preset and models belong to an endpoint, not to one of its models")
		}
		if err := m.check(); err != nil {
			return nil, err
		}
	}
	if !known && len(s.URL) == 0 && len(s.Models) == 0 {
		return nil, s.At.Errorf("endpoint %s has no url; give one, or a preset (%s)", name, strings.Join(presetNames(), ", "))
	}
	return &endpoint{preset: base, settings: s}, nil
}

func (s settings) check() error {
	if s.Format != "" && !slices.Contains(formats, s.Format) {
		return s.At.Errorf("unknown format %q; %s", s.Format, nearest.Hint(s.Format, formats))
	}
	for _, address := range s.URL {
		if _, err := parseBase("url", strings.ReplaceAll(address, nameMark, "name")); err != nil {
			return s.At.Errorf("%w", err)
		}
	}
	for _, variable := range append(slices.Collect(maps.Values(s.HeadersEnv)), s.KeyEnv) {
		if variable != "" && !variableName.MatchString(variable) {
			return s.At.Errorf("key_env and headers_env take the name of a variable in capitals, such as LAB_KEY, and never the secret itself")
		}
	}
	if s.KeyEnv != "" && len(s.KeyCommand) > 0 {
		return s.At.Errorf("key_env and key_command both give the key; keep one")
	}
	numbers := []float64{float64(s.Limits.Concurrency), s.Limits.RequestsPerMinute, s.Limits.TokensPerMinute, float64(s.Limits.Tools), float64(s.Patience)}
	if price := s.price(); price != nil {
		numbers = append(numbers, price.Input, price.Output, price.CachedInput, price.CacheWrite)
	}
	if slices.ContainsFunc(numbers, func(n float64) bool { return !(n >= 0 && n < 1e18) }) {
		return s.At.Errorf("limits, prices and patience cannot be negative or infinite")
	}
	return nil
}

// over returns the endpoint's settings with a model's in their place. Limits are
// taken one by one; a price is taken whole.
func (s settings) over(base settings) settings {
	if len(s.URL) == 0 {
		s.URL = base.URL
	}
	if s.HeadersEnv == nil {
		s.HeadersEnv = base.HeadersEnv
	}
	if s.KeyEnv == "" && len(s.KeyCommand) == 0 {
		s.KeyEnv, s.KeyCommand = base.KeyEnv, base.KeyCommand
	}
	s.ID, s.Format = cmp.Or(s.ID, base.ID), cmp.Or(s.Format, base.Format)
	s.Price, s.Patience = cmp.Or(s.Price, base.Price), cmp.Or(s.Patience, base.Patience)
	s.Limits.Concurrency = cmp.Or(s.Limits.Concurrency, base.Limits.Concurrency)
	s.Limits.RequestsPerMinute = cmp.Or(s.Limits.RequestsPerMinute, base.Limits.RequestsPerMinute)
	s.Limits.TokensPerMinute = cmp.Or(s.Limits.TokensPerMinute, base.Limits.TokensPerMinute)
	s.Limits.Tools = cmp.Or(s.Limits.Tools, base.Limits.Tools)
	return s
}

// price charges cached tokens as any others unless told otherwise.
func (s settings) price() *Price {
	p := s.Price
	if p == nil {
		return nil
	}
	return &Price{Input: p.Input, Output: p.Output, CachedInput: *cmp.Or(p.CachedInput, &p.Input), CacheWrite: *cmp.Or(p.CacheWrite, &p.Input)}
}
