package nearest_test

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

func TestHint(t *testing.T) {
	domains := []string{"movie", "movies_4", "beer_factory"}
	for name, tc := range map[string]struct {
		typed      string
		candidates []string
		want       string
	}{
		"a slip is corrected":        {"moive", domains, `did you mean "movie"?`},
		"case does not count":        {"MOVIE", domains, `did you mean "movie"?`},
		"the closest wins":           {"movies4", domains, `did you mean "movies_4"?`},
		"part of a name finds it":    {"beer", domains, `did you mean "beer_factory"?`},
		"a far name lists choices":   {"hockey", domains, "choose from movie, movies_4, beer_factory"},
		"a long list is cut":         {"hockey", strings.Split("abcdfgijlmnpqr", ""), "choose from a, b, c, d, f, g, i, j, l, m, n, p and 2 more"},
		"no candidates is said so":   {"movie", nil, "there are none to choose from"},
		"a huge name is not matched": {strings.Repeat("a", 201), []string{strings.Repeat("a", 200)}, "choose from " + strings.Repeat("a", 200)},
	} {
		t.Run(name, func(t *testing.T) {
			if got := nearest.Hint(tc.typed, tc.candidates); got != tc.want {
				t.Errorf("Hint = %s; want %s", got, tc.want)
			}
		})
	}
}
