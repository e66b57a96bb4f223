package config

import (
	"errors"
	"reflect"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// Setting returns the value of a flag that is named after a field of the run, or of its
// agents. The type, default and range come from there.
func (o *Options) Setting(flag string) pflag.Value {
	f := yamlfile.Field{Key: flag}
	initial, ok := runspec.Find(runspec.DefaultAgent("react"), keyOf(f))
	if !ok {
		initial, _ = runspec.Find(runspec.Default(), keyOf(f))
	}
	return &settingFlag{o: o, key: f.Key, initial: initial}
}

type settingFlag struct {
	o       *Options
	key     string
	initial runspec.Setting
	texts   []string
}

func (s *settingFlag) Type() string {
	return strings.ToLower(strings.TrimRight(reflect.TypeOf(s.initial.Value()).Name(), "2346"))
}

func (s *settingFlag) String() string {
	if s.initial.Optional() {
		return ""
	}
	return s.initial.String()
}

func (s *settingFlag) Set(text string) error {
	if s.texts = append(s.texts, text); s.initial.Name() == "design" { // the one list, which grows
		text = strings.Join(s.texts, ",")
	}
	typed := layer{{Key: s.key, Value: &yamlfile.Node{Text: text, Quoted: true}}}
	s.o.commandLine = append(s.o.commandLine, typed...)
	return errors.Unwrap(typed.check()) // which leaves out the place in a file
}
