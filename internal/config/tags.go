package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// readTags takes a mapping, or what the flag takes.
func (o *Options) readTags(f yamlfile.Field) error {
	var items []string
	for _, tag := range f.Value.Fields {
		if tag.Value.Kind != yamlfile.Scalar {
			return tag.Errorf("tag %s is not text or a number; write it as step: 1000", tag.Key)
		} else if tag.Value.IsNull() {
			items = append(items, tag.Key+"=")
		} else {
			items = append(items, tag.Key+"="+tag.Value.Text)
		}
	}
	var err error
	if f.Value.Kind != yamlfile.Mapping {
		if items, err = texts(f); err != nil {
			return err
		}
	}
	if err := o.addTags(items); err != nil {
		return f.Errorf("%s: %w", f.Key, err)
	}
	return nil
}

// fillTags puts the command line's tags over the file's, key by key.
func (o *Options) fillTags() error {
	if err := o.addTags(o.Tags); err != nil {
		return fmt.Errorf("--tag: %w", err)
	}
	return runspec.CheckTags(o.Spec)
}

func (o *Options) addTags(items []string) error {
	seen := map[string]bool{}
	for _, item := range items {
		key, value, ok := strings.Cut(item, "=")
		if !ok {
			return errors.New("a tag has no equals sign; write step=1000 to set one, or step= to remove it")
		}
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		switch err := runspec.CheckTag(key, value); {
		case err != nil:
			return err
		case seen[key]:
			return fmt.Errorf("tag %s is given twice; give it once", key)
		case secret.Is(key, value):
			return fmt.Errorf("tag %s looks like a secret, and tags are written to every output; leave it out", key)
		}
		if seen[key] = true; o.Spec.Tags == nil {
			o.Spec.Tags = map[string]string{}
		}
		o.Spec.Tags[key] = value
	}
	return nil
}
