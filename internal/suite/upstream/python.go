package upstream

import (
	"errors"
	"fmt"

	"github.com/vakra-cluster/vakra/internal/suite/upstream/pysrc"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

const checkoutFix = "undo any edits to the file, or use commit a44036a of IBM/vakra, which is known to work"

// readPython gives the source of a checkout's file to read, and adds the path
// and the remedy to its complaint.
func readPython[T any](path string, read func(source string) (T, error)) (T, error) {
	source, err := yamlfile.ReadText(path)
	if err != nil {
		var none T
		return none, fmt.Errorf("read the checkout: %w", err)
	}
	result, err := read(source)
	if fault, ok := errors.AsType[*pysrc.Error](err); ok {
		return result, fmt.Errorf("%s:%d: %s; %s", path, fault.Line, fault.Problem, checkoutFix)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w; %s", path, err, checkoutFix)
	}
	return result, nil
}
