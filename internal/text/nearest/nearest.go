// Package nearest suggests the name that a mistyped one was meant to be.
package nearest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// maxLength keeps the quadratic distance cheap when a model makes a name up.
const maxLength = 200

// Name returns the candidate most like typed, or false if none is close.
func Name(typed string, candidates []string) (string, bool) {
	if len(typed) > maxLength {
		return "", false
	}
	typed = strings.ToLower(typed)
	best, bestDistance := "", max(2, len(typed)/3)+1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(typed, lower)
		if len(typed) >= 4 && strings.Contains(lower, typed) {
			distance = min(distance, 2)
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// Hint ends an error about an unknown name: with the nearest candidate if one
// is close, and otherwise with the choices.
func Hint(typed string, candidates []string) string {
	const shown = 12
	if name, ok := Name(typed, candidates); ok {
		return fmt.Sprintf("did you mean %q?", name)
	}
	if len(candidates) == 0 {
		return "there are none to choose from"
	}
	return "choose from " + plain.Some(candidates, shown)
}
