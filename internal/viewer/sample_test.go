package viewer

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// sampled returns what a sample keeps of agents that have a letter for each task: pass, fail or hole.
func sampled(t *testing.T, episodes, size int, answer string, agents ...string) []excerpt {
	t.Helper()
	s, err := NewSample(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	s.maxEpisodes, s.maxBytes = episodes, size
	for agent, letters := range agents {
		for task, letter := range letters {
			outcome := map[rune]Outcome{'p': Passed, 'f': Failed, 'h': InfraError}[letter]
			e := &Episode{Agent: fmt.Sprint(agent), Outcome: outcome, Domain: fmt.Sprint(task * 4 / len(letters)), Task: fmt.Sprint(task), Answer: answer}
			excerpt, err := e.Excerpt()
			if err := errors.Join(err, s.Add(e, excerpt, nil)); err != nil {
				t.Fatal(err)
			}
		}
	}
	packed, packErr := s.pack(s.choose())
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err = errors.Join(packErr, err); err != nil {
		t.Fatal(err)
	}
	var kept []excerpt
	if err := json.NewDecoder(text).Decode(&kept); err != nil {
		t.Fatal(err)
	}
	return kept
}

func TestSample(t *testing.T) {
	for name, tc := range map[string]struct {
		agents []string
		answer string
		want   map[string]int
	}{
		"a small run is kept whole":       {[]string{"ppfpf"}, "", map[string]int{"0 passed": 3, "0 failed": 2}},
		"failures come first, then holes": {[]string{"pppppphhhhhhffff"}, "", map[string]int{"0 failed": 4, "0 infra_error": 2}},
		"a flip has both its sides":       {[]string{"pppppppppppp", "ppfppppfpppf"}, "", map[string]int{"0 passed": 3, "1 failed": 3}},
		"one agent's failures do not crowd out another's": {
			[]string{"fffffffffffp", "pppppppppppf"}, "", map[string]int{"0 failed": 2, "1 passed": 2, "0 passed": 1, "1 failed": 1}},
		"large episodes meet the byte limit": {[]string{"pppfff"}, strings.Repeat("x", 3500), map[string]int{"0 failed": 2}},
	} {
		t.Run(name, func(t *testing.T) {
			got := map[string]int{}
			for _, e := range sampled(t, 6, 10_000, tc.answer, tc.agents...) {
				got[e.Agent+" "+string(e.Outcome)]++
			}
			if !maps.Equal(got, tc.want) {
				t.Errorf("kept %v; want %v", got, tc.want)
			}
		})
	}
}

func TestSampleSpansTheDomainsInOrder(t *testing.T) {
	var domains []string
	for _, e := range sampled(t, 60, maxBytes, "", strings.Repeat("f", 2000)) {
		domains = append(domains, e.Domain)
	}
	if got := slices.Compact(domains); !slices.Equal(got, []string{"0", "1", "2", "3"}) {
		t.Errorf("domains = %q; want all four, in order", got)
	}
}

func TestExcerptSaysWhatItCut(t *testing.T) {
	response := "x" + strings.Repeat("é", maxCallText)
	x := excerptOf(Episode{Calls: slices.Repeat([]Call{{Response: response}}, maxCalls+3)})
	if len(x.Calls) != maxCalls || x.CallsLeftOut != 3 {
		t.Errorf("kept %d calls and left out %d; want %d and 3", len(x.Calls), x.CallsLeftOut, maxCalls)
	}
	if want := "é… [1502 more bytes in episodes.jsonl]"; !strings.HasSuffix(x.Calls[0].Response, want) {
		t.Errorf("response = %q; want it to end in %q", x.Calls[0].Response, want)
	}
}
