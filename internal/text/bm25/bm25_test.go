package bm25

import (
	"math"
	"slices"
	"testing"
)

func TestTerms(t *testing.T) {
	for name, tc := range map[string]struct {
		text string
		want []string
	}{
		"underscores part words":      {"get_team_id", []string{"get", "team", "id"}},
		"forms of a word meet":        {"Playing played PLAYS", []string{"play", "play", "play"}},
		"the commonest words go":      {"What is the coach's name?", []string{"coach", "name"}},
		"numbers and any script stay": {"1999 東京", []string{"1999", "東京"}},
		"punctuation is no term":      {"?! _", nil},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Terms(tc.text); !slices.Equal(got, tc.want) {
				t.Errorf("Terms(%q) = %q; want %q", tc.text, got, tc.want)
			}
		})
	}
}

func TestRank(t *testing.T) {
	for name, tc := range map[string]struct {
		texts []string
		query string
		want  []int
	}{
		"a rare word outweighs a common one": {[]string{"team name", "team city", "goalie age"}, "team goalie", []int{2, 0, 1}},
		"the shorter text wins":              {[]string{"team name city year", "team name"}, "team", []int{1, 0}},
		"two words outweigh one repeated":    {[]string{"team team team", "team city year", "city city city"}, "team city", []int{1, 0, 2}},
		"equals keep their order":            {[]string{"x", "team", "y", "team"}, "teams", []int{1, 3, 0, 2}},
		"empty texts are listed too":         {[]string{"", ""}, "team", []int{0, 1}},
		"no texts give no hits":              {nil, "team", nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got []int
			for _, hit := range New(tc.texts).Rank(tc.query) {
				got = append(got, hit.Text)
			}
			if !slices.Equal(got, tc.want) {
				t.Errorf("order = %v; want %v", got, tc.want)
			}
		})
	}
}

func TestScoreFollowsTheFormula(t *testing.T) {
	hits := New([]string{"team team city", "goalie"}).Rank("team")
	// The term is in one text of two, twice in three words; the mean length is two.
	want := math.Log(2) * 2 * 2.2 / (2 + 1.2*(0.25+0.75*3/2))
	if math.Abs(hits[0].Score-want) > 1e-12 || hits[1].Score != 0 {
		t.Errorf("hits = %v; want scores %v and 0", hits, want)
	}
}
