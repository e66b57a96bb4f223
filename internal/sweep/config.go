package sweep

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// config is what a sweep file says beyond flags, and where each flag was given.
type config struct {
	typed  map[string]bool         // flags on the command line
	places map[string]yamlfile.Pos // flags that the file set, and its endpoints

	defaults      *yamlfile.Node
	agents        []entry
	judgeSampling *vakrav1.Sampling
	rejudging     bool
}

var pathFlags = []string{"suite", "data", "out", "repair"}

func (c *config) given(flag string) bool {
	_, inFile := c.places[flag]
	return inFile || c.typed[flag]
}

// blame puts the file's line before an error about a flag that the file set.
func (c *config) blame(flag string, err error) error {
	if at, ok := c.places[flag]; ok && err != nil {
		return at.Errorf("%w", err)
	}
	return err
}

// A key is a flag's name, with underscores or with its dashes.
func keyOf(f yamlfile.Field) string  { return strings.ReplaceAll(f.Key, "-", "_") }
func flagOf(f yamlfile.Field) string { return strings.ReplaceAll(f.Key, "_", "-") }

// ReadConfig completes the options from the file named by Config, if any. flags
// are the command's, bound to o and parsed. The file may hold any of runFlags,
// those of "vakra run", so that one file serves every command; a command passes
// over those that it lacks.
func (o *Options) ReadConfig(flags, runFlags *pflag.FlagSet) error {
	o.config.typed, o.config.places = map[string]bool{}, map[string]yamlfile.Pos{}
	flags.Visit(func(flag *pflag.Flag) { o.config.typed[flag.Name] = true })
	if o.Config == "" {
		return nil
	}
	if info, err := os.Stat(o.Config); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--config: %s is not a regular file; the gateway reads it again as the run goes, so save it as one", o.Config)
	}
	data, err := os.ReadFile(o.Config)
	if err != nil {
		return fmt.Errorf("--config: %w; give a sweep's YAML file", err)
	}
	return secret.Guess(o.parseConfig(data, flags, runFlags))
}

func (o *Options) parseConfig(data []byte, flags, runFlags *pflag.FlagSet) error {
	root, err := yamlfile.Parse(o.Config, data)
	if err != nil {
		return err
	}
	if root.IsNull() {
		return root.Errorf("the file has no settings; fill it in, or leave out --config")
	}
	known := []string{"agents", "defaults", endpoints.Section}
	runFlags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "config" && flag.Name != "help" {
			known = append(known, strings.ReplaceAll(flag.Name, "-", "_"))
		}
	})
	if err := checkKeys(root, "the file", known); err != nil {
		return err
	}
	for _, f := range root.Fields {
		switch key := keyOf(f); {
		case f.Value.IsNull() && key != "temperature":
		case key == endpoints.Section:
			o.config.places[key] = f.Pos // package endpoints reads it
		case key == "judge":
			err = o.readJudge(f, flags)
		case flags.Lookup("model") == nil && (key == "agents" || key == "defaults"):
		case key == "tool_faults" && f.Value.Kind == yamlfile.Mapping:
			err = o.readToolFaults(f, flags)
		case key == "agents":
			err = o.readAgents(f)
		case key == "defaults":
			o.config.defaults, err = f.Value, o.checkSettings(f.Value, f.Key, defaultsKeys)
		default:
			err = o.setFlag(flags.Lookup(flagOf(f)), f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkKeys refuses all but a mapping with some of the known keys, each once.
func checkKeys(n *yamlfile.Node, what string, known []string) error {
	if n.Kind != yamlfile.Mapping {
		return n.Errorf("%s is not a mapping; write key: value, with keys such as %s", what, strings.Join(known[:3], ", "))
	}
	lines := map[string]int{}
	for _, f := range n.Fields {
		if !slices.Contains(known, keyOf(f)) {
			return f.Unknown("key", known)
		}
		if line, ok := lines[keyOf(f)]; ok {
			return f.Errorf("%s is already set on line %d; remove one", f.Key, line)
		}
		lines[keyOf(f)] = f.Line
	}
	return nil
}

// setFlag gives a flag the field's value, unless the command line has given it one.
func (o *Options) setFlag(flag *pflag.Flag, f yamlfile.Field) error {
	if flag == nil || o.config.typed[flag.Name] {
		return nil
	}
	if at, ok := o.config.places[flag.Name]; ok {
		return f.Errorf("%s is already set on line %d; remove one", f.Key, at.Line)
	}
	o.config.places[flag.Name] = f.Pos
	values, err := flagValues(flag.Value.Type(), f)
	if err != nil {
		return err
	}
	for _, value := range values {
		if slices.Contains(pathFlags, flag.Name) && (flag.Name != "suite" || !strings.HasPrefix(value, source.PushedPrefix)) {
			value = o.fromConfig(value)
		}
		// The flag set's own Set would quote the value, which may hold a secret.
		if err := flag.Value.Set(value); err != nil {
			return f.Errorf("%s: %w", f.Key, err)
		}
	}
	return nil
}

// flagValues writes a field as it would be typed for a flag of the given type.
func flagValues(kind string, f yamlfile.Field) ([]string, error) {
	switch kind {
	case "int", "int64":
		return retype[int64](f)
	case "bool":
		return retype[bool](f)
	case "duration":
		return retype[time.Duration](f)
	case "stringArray", "server":
		return texts(f)
	case "stringSlice":
		return words(f)
	case "intSlice":
		items, err := words(f)
		for i := 0; i < len(items) && err == nil; i++ {
			var n int64
			err = (&yamlfile.Node{Pos: f.Pos, Text: items[i], Quoted: true}).DecodeAs(f.Key, &n)
			items[i] = fmt.Sprint(n)
		}
		return items, err
	}
	if f.Value.IsNull() {
		return []string{"none"}, nil // only temperature comes this far
	}
	return retype[string](f)
}

func retype[T any](f yamlfile.Field) ([]string, error) {
	var value T
	err := f.Value.DecodeAs(f.Key, &value)
	return []string{strings.TrimSpace(fmt.Sprint(value))}, err
}

// fromConfig resolves a path in the file, where no shell has expanded a tilde.
func (o *Options) fromConfig(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || filepath.IsAbs(path) || strings.Contains(path, "://") {
		return path
	}
	return filepath.Join(filepath.Dir(o.Config), path)
}
