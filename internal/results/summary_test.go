package results_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestOverall(t *testing.T) {
	for name, tc := range map[string]struct {
		script   string
		score    *float64
		bounds   *results.Bounds
		coverage results.Coverage
	}{
		"capabilities count the same whatever their size": {"P | P F F F", new(0.625), nil, results.Coverage{Total: 5, Scored: 5}},
		"a task's epochs are averaged":                    {"PF PP", new(0.75), nil, results.Coverage{Total: 4, Scored: 4}},
		"holes give bounds and are not failures":          {"P H H H", new(1.0), &results.Bounds{Lower: 0.25, Upper: 1}, results.Coverage{Total: 4, Scored: 1, InfraErrors: 3}},
		"unjudged and unplayed episodes are holes":        {"P F U .", new(0.5), &results.Bounds{Lower: 0.25, Upper: 0.75}, results.Coverage{Total: 4, Scored: 2, Unjudged: 1, Pending: 1}},
		"a task with a lost epoch keeps its weight":       {"PH FF", new(0.5), &results.Bounds{Lower: 0.25, Upper: 0.5}, results.Coverage{Total: 4, Scored: 3, InfraErrors: 1}},
		"an unscored capability leaves no mean":           {"P | .", nil, &results.Bounds{Lower: 0.5, Upper: 1}, results.Coverage{Total: 2, Scored: 1, Pending: 1}},
		"no gold is no score":                             {"n n", nil, nil, results.Coverage{Total: 2, NoGold: 2}},
		"a capability without gold is left out":           {"P F | n", new(0.5), nil, results.Coverage{Total: 3, Scored: 2, NoGold: 1}},
		"a hole without gold cannot move the score":       {"P h", new(1.0), nil, results.Coverage{Total: 2, Scored: 1, InfraErrors: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			summary := newRun("a", tc.script).export(t, t.TempDir())
			got := summary.Agents[0].Overall
			if (got.Score == nil) != (tc.score == nil) || results.OrZero(got.Score).Value != results.OrZero(tc.score) {
				t.Errorf("score = %+v; want %v", got.Score, results.OrZero(tc.score))
			}
			if !reflect.DeepEqual(got.ScoreBounds, tc.bounds) || got.Coverage != tc.coverage {
				t.Errorf("got %+v, %+v; want %+v, %+v", got.ScoreBounds, got.Coverage, tc.bounds, tc.coverage)
			}
			if want := tc.coverage.Scored+tc.coverage.NoGold == tc.coverage.Total; summary.Complete() != want {
				t.Errorf("Complete = %v; want %v", summary.Complete(), want)
			}
		})
	}
}

func TestTasksWithBothSources(t *testing.T) {
	for name, tc := range map[string]struct {
		script string // its first task uses both
		score  *results.Estimate
		bounds *results.Bounds
		domain float64
	}{
		"count double in capability 4, as one sample": {"|||P F F", &results.Estimate{Value: 0.5, Low: 0.0477}, nil, 1.0 / 3},
		"count once in another capability":            {"||P F F F", &results.Estimate{Value: 0.25, Low: 0.0128}, nil, 0.25},
		"widen the bounds twice as much when lost":    {"|||H P F", &results.Estimate{Value: 0.5, Low: 0.0256}, &results.Bounds{Lower: 0.25, Upper: 0.75}, 0.5},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun("a", tc.script)
			r.spec.Shards[0].Tasks[0].BothSources = true
			agent := r.export(t, t.TempDir()).Agents[0]
			for _, got := range []results.Figures{agent.Overall, agent.Capabilities[0].Figures} {
				if got.Score.Value != tc.score.Value || math.Abs(got.Score.Low-tc.score.Low) > 1e-4 || *got.Strict != *got.Score || !reflect.DeepEqual(got.ScoreBounds, tc.bounds) {
					t.Errorf("got %+v within %+v; want %+v within %+v", got.Score, got.ScoreBounds, tc.score, tc.bounds)
				}
			}
			if got := agent.Capabilities[0].Domains[0].Score.Value; got != tc.domain {
				t.Errorf("the domain's score is %v; want %v", got, tc.domain)
			}
		})
	}
}

func TestEpochsThatAgreeDoNotNarrowTheInterval(t *testing.T) {
	once := newRun("a", "P F P").export(t, t.TempDir()).Agents[0].Overall.Score
	repeated := newRun("a", "PPPP FFFF PPPP").export(t, t.TempDir()).Agents[0].Overall.Score
	if *once != *repeated {
		t.Errorf("four epochs give %+v; one gives %+v", repeated, once)
	}
}

func TestDomainsThatDifferWidenTheInterval(t *testing.T) {
	overall := func(domainOf func(task int) int) results.Figures {
		r := newRun("a", strings.Repeat("P ", 40)+strings.Repeat("F ", 40))
		tasks := r.spec.Shards[0].Tasks
		r.spec.Shards = []*vakrav1.Shard{{Domain: "a"}, {Domain: "b"}, {Domain: "c"}, {Domain: "d"}}
		for i, task := range tasks {
			shard := r.spec.Shards[domainOf(i)]
			shard.Tasks, r.records[i].Key.Domain = append(shard.Tasks, task), shard.Domain
		}
		slices.SortStableFunc(r.records, func(a, b *vakrav1.EpisodeRecord) int { return strings.Compare(a.Key.Domain, b.Key.Domain) })
		return r.export(t, t.TempDir()).Agents[0].Overall
	}
	alike, unlike := overall(func(i int) int { return i % 4 }), overall(func(i int) int { return i / 20 })
	if alike.Score.Low < 0.39 || unlike.Score.Low > 0.1 || unlike.ScoredDomains != 4 {
		t.Errorf("like domains give %+v, and %d unlike ones %+v", alike.Score, unlike.ScoredDomains, unlike.Score)
	}
}

func TestComparable(t *testing.T) {
	judge := func(name string) *vakrav1.JudgeSpec {
		return &vakrav1.JudgeSpec{Name: name, CorrectnessPrompt: "c", GroundednessPrompt: "g"}
	}
	for name, tc := range map[string]struct {
		suite, script string
		judge         *vakrav1.JudgeSpec
		want          bool
	}{
		"the leaderboard's own setting is":   {"VAKRA test", "P|P|P|P", judge("groq/openai/gpt-oss-120b"), true},
		"a provider may respell the judge":   {"VAKRA test", "P|P|P|P", judge("ollama/gpt-oss:120b"), true},
		"another suite is not":               {"built-in", "P|P|P|P", judge("openai/gpt-oss-120b"), false},
		"another judge is not":               {"VAKRA test", "P|P|P|P", judge("openai/gpt-oss-20b"), false},
		"the judge with our prompts is not":  {"VAKRA test", "P|P|P|P", &vakrav1.JudgeSpec{Name: "openai/gpt-oss-120b"}, false},
		"three of four capabilities are not": {"VAKRA test", "P|P|P", judge("openai/gpt-oss-120b"), false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun("a", tc.script)
			r.spec.Suite, r.spec.Judge, r.spec.Embedder = tc.suite, tc.judge, "openai/granite-embedding-english-r2"
			if got := r.export(t, t.TempDir()); got.Comparable != tc.want {
				t.Errorf("Comparable = %v, with notes %q", got.Comparable, got.Notes)
			}
		})
	}
}
