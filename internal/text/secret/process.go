package secret

import (
	"io"
	"os"
	"slices"
	"strings"
	"sync"
)

// remembered has a []value for each source.
var remembered sync.Map

// Remember makes keys secrets of the whole process, in place of their source's earlier ones.
// Those in the environment need no call.
func Remember(source string, keys ...string) {
	var s Set
	for _, key := range keys {
		s.Key(key)
	}
	remembered.Store(source, s.values)
}

var ofEnvironment = sync.OnceValue(func() []value { return fromVariables(os.Environ()) })

// IsVariable reports whether a variable holds a secret, to judge by its name or its value.
func IsVariable(name, text string) bool {
	return name != "PWD" && namesSetting(name) || IsCredential(text)
}

// fromVariables takes every variable that is named as a secret, whether or not vakra reads
// it, since a key_command inherits them all; and the addresses that libraries quote.
func fromVariables(variables []string) []value {
	var s Set
	for _, variable := range variables {
		switch name, text, _ := strings.Cut(variable, "="); {
		case strings.HasPrefix(name, "OTEL_") && strings.HasSuffix(name, "_HEADERS"):
			s.Address("?" + strings.NewReplacer(",", "&", " ", "&", "%20", "&").Replace(text))
		case strings.HasPrefix(name, "OTEL_") && strings.HasSuffix(name, "_ENDPOINT"), name == "HF_ENDPOINT", strings.HasSuffix(strings.ToUpper(name), "_PROXY"):
			s.Address(urlInText.FindString(text))
		case name != "PWD" && namesSetting(name) && !isFile(text):
			s.add(strings.TrimSpace(text), false)
		}
	}
	return slices.DeleteFunc(s.values, func(v value) bool { return isWord(v.text) })
}

func ofProcess() []value {
	all := slices.Clip(ofEnvironment())
	for _, values := range remembered.Range {
		all = append(all, values.([]value)...)
	}
	return all
}

// Hide is [Set.InError] with only the secrets of the process.
func Hide(text string) string { return new(Set).InError(text) }

// Lines returns a writer that applies [Hide]. A secret must not span two writes, as it
// does not with the handlers of package slog.
func Lines(w io.Writer) io.Writer { return lines{w} }

type lines struct{ w io.Writer }

func (l lines) Write(p []byte) (int, error) {
	if _, err := io.WriteString(l.w, Hide(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
