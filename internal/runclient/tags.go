package runclient

import (
	"errors"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/runspec"
)

// TagFilter is the value of a flag: tags that a run must all have.
type TagFilter []wantedTag

// wantedTag has no value if any will do.
type wantedTag struct{ key, value string }

// Set takes KEY=VALUE or KEY.
func (f *TagFilter) Set(text string) error {
	key, value, valued := strings.Cut(text, "=")
	tag := wantedTag{strings.TrimSpace(key), strings.TrimSpace(value)}
	if valued && tag.value == "" { // such as an unset variable, which must not choose every run
		return errors.New("the value is empty; give KEY=VALUE, or KEY for any value")
	}
	*f = append(*f, tag)
	return runspec.CheckTag(tag.key, tag.value)
}

// Type names the value in a flag's help.
func (*TagFilter) Type() string { return "tags" }

func (*TagFilter) String() string { return "" }

func (f TagFilter) keeps(tags map[string]string) bool {
	return !slices.ContainsFunc(f, func(want wantedTag) bool {
		value, has := tags[want.key]
		return !has || want.value != "" && want.value != value
	})
}
