// Package bytesize reads the sizes that users give, such as 20GiB.
package bytesize

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Parse reads a size in the units of Kubernetes (20Gi, 500M) or the usual ones
// (20GiB, 500 MB). It refuses a bare number, which is seldom meant as bytes.
func Parse(text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > 1<<60 || !strings.ContainsFunc(text, unicode.IsLetter) {
		return 0, fmt.Errorf("%.40q is not a size; write one above zero with its unit, such as 20GiB or 500MB", text)
	}
	return int64(size), nil
}

// Flag is a flag's value, in bytes.
type Flag int64

// NewFlag sets size to its default, and returns it as a flag's value.
func NewFlag(size *int64, byDefault int64) *Flag {
	*size = byDefault
	return (*Flag)(size)
}

// Set implements pflag.Value.
func (f *Flag) Set(text string) error {
	size, err := Parse(text)
	if err == nil {
		*f = Flag(size)
	}
	return err
}

func (f *Flag) String() string {
	return strings.NewReplacer(".0 ", "", " ", "").Replace(humanize.IBytes(uint64(*f)))
}

// Type implements pflag.Value.
func (*Flag) Type() string { return "size" }
