package config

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
)

var pathFlags = []string{"suite", "data", "out", "repair", "against", "failed-in", "exclude-run", "agent-token-file"}

func (o *Options) readFile(flags, runFlags *pflag.FlagSet) error {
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
	return secret.Guess(o.parseFile(data, flags, runFlags))
}

func (o *Options) parseFile(data []byte, flags, runFlags *pflag.FlagSet) error {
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
	ofRepaired := o.Repair != "" && root.Get("repair").IsNull()
	for _, f := range root.Fields {
		switch key := keyOf(f); {
		case ofRepaired && !f.Value.IsNull() && (key == "agents" || key == "agent"):
			err = o.readRepairedAgents(f)
		case f.Value.IsNull() && key != "temperature", ofRepaired && ofTheRun(key) && (key != "judge" || !o.typed[key]):
		case key == "out" && o.Answers != nil: // that folder is the sweep's, which a check of its judge is not
		case key == endpoints.Section:
			o.places[key] = f.Pos // package endpoints reads it
		case key == "tag":
			err = o.readTags(f)
		case key == "judge":
			err = o.readJudge(f, flags)
		case flags.Lookup("model") == nil && (key == "agents" || key == "defaults"):
		case key == "tool_faults" && f.Value.Kind == yamlfile.Mapping:
			err = o.readToolFaults(f, flags)
		case key == "agents":
			o.listed, err = readAgents(f)
		case key == "defaults":
			o.defaults, err = readLayer(f.Value, f.Key, defaultsKeys)
		default:
			err = o.setFlag(flags.Lookup(flagOf(f)), f)
		}
		if err != nil {
			return err
		}
	}
	if ofRepaired { // so that where the run says its suite was comes first
		delete(o.places, "suite")
		delete(o.places, "data")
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
	if flag == nil || o.typed[flag.Name] {
		return nil
	}
	if at, ok := o.places[flag.Name]; ok {
		return f.Errorf("%s is already set on line %d; remove one", f.Key, at.Line)
	}
	o.places[flag.Name] = f.Pos
	if _, ok := flag.Value.(*settingFlag); ok {
		value := *f.Value // nodes may be shared
		value.Text, f.Value = strings.TrimSpace(value.Text), &value
		o.topLevel = append(o.topLevel, f)
		return layer{f}.check()
	}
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
	case "stringArray", "server", "agents":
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

// words reads a list, or text with commas as on the command line.
func words(f yamlfile.Field) ([]string, error) {
	items, err := texts(f)
	var all []string
	for _, item := range items {
		for word := range strings.SplitSeq(item, ",") {
			all = append(all, strings.TrimSpace(word))
		}
	}
	return all, err
}

// texts reads a list, or its only item.
func texts(f yamlfile.Field) (items []string, err error) {
	if f.Value.Kind == yamlfile.Scalar {
		return []string{f.Value.Text}, nil
	}
	err = f.Value.DecodeAs(f.Key, &items)
	return items, err
}
