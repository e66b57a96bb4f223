package viewer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// batch is some episodes of one agent that are alike.
type batch struct {
	agent   string
	outcome Outcome
	n       int
	answer  string
}

func (s *Sample) addAll(batches []batch) {
	for _, b := range batches {
		for i := range b.n {
			s.Add(Episode{Agent: b.agent, Outcome: b.outcome, Domain: fmt.Sprint(i * 4 / b.n), Task: fmt.Sprint(b.outcome, i), Answer: b.answer})
		}
	}
}

func kept(t *testing.T, s *Sample) []excerpt {
	t.Helper()
	all := make([]excerpt, len(s.episodes()))
	for i, encoded := range s.episodes() {
		if err := json.Unmarshal(encoded, &all[i]); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func TestSample(t *testing.T) {
	large := strings.Repeat("x", 3500)
	for name, tc := range map[string]struct {
		batches []batch
		want    map[string]int
		leftOut int
	}{
		"a small run is kept whole": {
			[]batch{{"a", Passed, 3, ""}, {"a", Failed, 2, ""}}, map[string]int{"a passed": 3, "a failed": 2}, 0},
		"failures come first, then holes": {
			[]batch{{"a", Passed, 20, ""}, {"a", InfraError, 20, ""}, {"a", Failed, 7, ""}}, map[string]int{"a failed": 7, "a infra_error": 3}, 37},
		"one agent's failures do not crowd out another": {
			[]batch{{"a", Failed, 50, ""}, {"b", Passed, 50, ""}}, map[string]int{"a failed": 10, "b passed": 10}, 80},
		"large episodes meet the byte limit, and no pass takes a failure's room": {
			[]batch{{"a", Failed, 5, large}, {"a", Passed, 5, ""}}, map[string]int{"a failed": 2}, 8},
	} {
		t.Run(name, func(t *testing.T) {
			s := NewSample(2)
			s.episodesEach, s.bytesEach = 10, 10_000
			s.addAll(tc.batches)
			got := map[string]int{}
			for _, e := range kept(t, s) {
				got[e.Agent+" "+string(e.Outcome)]++
			}
			if !maps.Equal(got, tc.want) || s.leftOut() != tc.leftOut {
				t.Errorf("kept %v and left out %d; want %v and %d", got, s.leftOut(), tc.want, tc.leftOut)
			}
		})
	}
}

func TestSampleSpansTheDomainsInOrder(t *testing.T) {
	s := NewSample(50)
	s.addAll([]batch{{"a", Failed, 2000, ""}})
	var domains []string
	for _, e := range kept(t, s) {
		domains = append(domains, e.Domain)
	}
	if got := slices.Compact(domains); !slices.Equal(got, []string{"0", "1", "2", "3"}) {
		t.Errorf("domains = %q; want all four, in order", got)
	}
}

func TestExcerptSaysWhatItCut(t *testing.T) {
	response := "x" + strings.Repeat("é", maxCallText)
	x := excerptOf(Episode{Calls: slices.Repeat([]Call{{Response: response}}, maxCalls+3)}, 0)
	if len(x.Calls) != maxCalls || x.CallsLeftOut != 3 {
		t.Errorf("kept %d calls and left out %d; want %d and 3", len(x.Calls), x.CallsLeftOut, maxCalls)
	}
	if want := "é… [1502 more bytes in episodes.jsonl]"; !strings.HasSuffix(x.Calls[0].Response, want) {
		t.Errorf("response = %q; want it to end in %q", x.Calls[0].Response, want)
	}
}
