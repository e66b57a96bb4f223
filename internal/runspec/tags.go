package runspec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Tags are in every listing and in every row of an export, so they are few and short.
const (
	mostTags    = 32
	mostTagText = 200
)

var tagKeyPattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9._-]{0,63}$`)

// CheckTag refuses what cannot be a tag. It does not quote the value, which may be a secret.
func CheckTag(key, value string) error {
	switch {
	case !tagKeyPattern.MatchString(key):
		return fmt.Errorf("%.70q cannot name a tag; use up to 64 letters, digits, dots, dashes and underscores, starting with a letter", key)
	case utf8.RuneCountInString(value) > mostTagText:
		return fmt.Errorf("tag %s is too long; use up to %d characters", key, mostTagText)
	case !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl):
		return fmt.Errorf("tag %s has a control character, or is not UTF-8; use one line of text", key)
	}
	return nil
}

// CheckTags refuses tags that a run cannot have.
func CheckTags(spec *vakrav1.RunSpec) error {
	if n := len(Tags(spec)); n > mostTags || len(spec.GetTags())-n > mostTags {
		return fmt.Errorf("a run can have at most %d tags; give fewer, or remove one as in --tag step=", mostTags)
	}
	for _, key := range slices.Sorted(maps.Keys(spec.GetTags())) {
		if err := CheckTag(key, spec.GetTags()[key]); err != nil {
			return err
		}
	}
	return nil
}

// Tags returns a run's tags, without those that were removed. It is never nil.
func Tags(spec *vakrav1.RunSpec) map[string]string {
	tags := map[string]string{}
	for key, value := range spec.GetTags() {
		if value != "" {
			tags[key] = value
		}
	}
	return tags
}

// resumedTags keeps the tags that are not given again. A removal stays in the result, so
// that submitting the result removes the tag too.
func resumedTags(old, asked *vakrav1.RunSpec) map[string]string {
	tags := Tags(old)
	maps.Copy(tags, asked.GetTags())
	return tags
}
