package plan

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/writer"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builtin"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// askingSuite has the tasks of [asked].
type askingSuite struct{ idSuite }

var asked = map[part][]suite.Task{
	{1, "zoo"}:      {{ID: "a", Query: "How old is Émile?"}, {ID: "b", Query: "Who is the keeper?"}},
	{2, "zoo"}:      {{ID: "a2", Query: " how  OLD is\ne\u0301mile ?"}, {ID: "c", Query: "How old is Tom?"}},
	{4, "zoo"}:      {{ID: "d", Query: "And his father?", History: []suite.Turn{{Query: "How old is Émile"}}}},
	{2, "aquarium"}: {{ID: "b2", Query: "Who is the keeper"}, {ID: "e", Query: "Which eel is longest?"}},
}

func (askingSuite) Tasks(domain string, capability int) ([]suite.Task, error) {
	tasks := slices.Clone(asked[part{capability, domain}])
	for i := range tasks {
		tasks[i].Capability = capability
	}
	return tasks, nil
}

// outcome is a task of a run, and what came of it: P passed, F failed, H a hole, . not reached.
type outcome struct {
	results.Task
	query  string
	letter byte
}

func outcomes(script string) (all []outcome) {
	for word := range strings.FieldsSeq(script) {
		id, letter, _ := strings.Cut(word, ":")
		for p, tasks := range asked {
			if i := slices.IndexFunc(tasks, func(t suite.Task) bool { return t.ID == id }); i >= 0 {
				all = append(all, outcome{results.Task{Capability: p.capability, Domain: p.domain, ID: id}, tasks[i].Query, letter[0]})
			}
		}
	}
	return all
}

// outputOf writes the folder of a run of one agent.
func outputOf(t *testing.T, played []outcome) string {
	t.Helper()
	spec := &vakrav1.RunSpec{Name: "before", Epochs: 1, Agents: []*vakrav1.AgentSpec{{Name: "m"}}}
	slices.SortStableFunc(played, func(a, b outcome) int { return strings.Compare(a.Name(), b.Name()) })
	var records []*vakrav1.EpisodeRecord
	for _, o := range played {
		spec.Shards = append(spec.Shards, &vakrav1.Shard{Domain: o.Domain, Tasks: []*vakrav1.TaskRef{{Capability: int32(o.Capability), Id: o.ID, HasGold: true}}})
		key := &vakrav1.EpisodeKey{Agent: "m", Capability: int32(o.Capability), Domain: o.Domain, Task: o.ID, Epoch: 1}
		record := &vakrav1.EpisodeRecord{Key: key}
		if o.letter == 'H' {
			record.Hole = "provider: 503"
		} else if o.letter != '.' {
			record.Result = &vakrav1.Result{Key: key, Query: o.query, Ending: &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED}, Evidence: &vakrav1.Evidence{GoldAnswer: "1"}}
			record.Verdict = &vakrav1.Verdict{Key: key, Judge: "rules", Score: o.letter == 'P', Strict: o.letter == 'P'}
		}
		records = append(records, record)
	}
	dir := t.TempDir()
	w, err := writer.New(dir, spec, nil, "v1")
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		_ = w.Add(record) // Close returns the error
	}
	if _, err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return dir
}

func chosenBy(t *testing.T, r Request, src suite.Source) (tasks []Task, err error) {
	r.Spec = runspec.Default()
	domains, err := r.chooseWork(t.Context(), src, func(string) {})
	for _, d := range domains {
		for i := range d.chosen {
			tasks = append(tasks, Task{d.name, &d.chosen[i]})
		}
	}
	return tasks, err
}

func TestPartsThatFollowFromAnotherRunOrDomain(t *testing.T) {
	without := func(script string) Selection { return Selection{ExcludeRuns: []string{outputOf(t, outcomes(script))}} }
	failedIn := func(script string) Selection { return Selection{FailedIn: outputOf(t, outcomes(script))} }
	cut := without("a:P b:P")
	if err := os.Truncate(filepath.Join(cut.ExcludeRuns[0], results.EpisodesFile), 0); err != nil {
		t.Fatal(err)
	}
	foreign := results.Task{Capability: 3, Domain: "farm", ID: "x"}
	for name, tc := range map[string]struct {
		s    Selection
		want string
	}{
		"a repeat is held out whatever its spelling, also from a dialog": {without("a:P"), "b2 e b c"},
		"and in another domain":                  {without("b:F"), "e a a2 c d"},
		"a hole's question is in the suite":      {without("a:H"), "b2 e b c"},
		"a run of another suite has questions":   {Selection{ExcludeRuns: []string{outputOf(t, []outcome{{foreign, "how old is tom", 'P'}})}}, "b2 e a b a2 d"},
		"but its holes have none":                {Selection{ExcludeRuns: []string{outputOf(t, []outcome{{foreign, "", 'H'}})}}, "has only holes for 3/farm/x"},
		"a stopped run's tasks are not known":    {without("a:P b:."), "repeat its command to finish it"},
		"nor are those of a file that was cut":   {cut, "has 0 episodes, and its summary counts 2"},
		"something must be left of the tasks":    {without("a:P b:P c:P e:P"), "--exclude-run leaves none"},
		"a domain takes its repeats with it":     {Selection{ExcludeDomains: []string{"Zoo"}}, "e"},
		"also those of other capabilities":       {Selection{ExcludeDomains: []string{"aquarium"}, Capabilities: []int{1}}, "a"},
		"a slip in a domain is refused":          {Selection{ExcludeDomains: []string{"zo"}}, "--exclude-domain: "},
		"something must be left of the domains":  {Selection{Domains: []string{"zoo"}, ExcludeDomains: []string{"zoo"}}, "leaves none of the selected domains"},
		"a hole is no failure":                   {failedIn("a:F b:H c:P e:F"), "e a"},
		"a run without failures gives no tasks":  {failedIn("a:P"), "nothing to play"},
		"nor do failures outside the selection":  {Selection{FailedIn: failedIn("a:F").FailedIn, Capabilities: []int{2}}, "none of the selected tasks failed"},
		"a slip in the agent's name is not none": {Selection{FailedIn: failedIn("a:F").FailedIn, FailedAgent: "n"}, `has no "n"; did you mean "m"?`},
	} {
		t.Run(name, func(t *testing.T) {
			tasks, err := chosenBy(t, Request{Selection: tc.s}, askingSuite{})
			var ids []string
			for _, task := range tasks {
				ids = append(ids, task.ID)
			}
			if got := strings.Join(ids, " "); err == nil && got != tc.want || err != nil && (len(tc.want) < 15 || !strings.Contains(err.Error(), tc.want)) {
				t.Errorf("got %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func TestVAKRAsRepeatedQuestionsAreHeldOut(t *testing.T) {
	src, err := source.Location{Suite: testkit.Checkout(t), Data: testkit.Shared(t, "vakra-mini", "data")}.Open()
	if err != nil {
		t.Fatal(err)
	}
	first, err := chosenBy(t, Request{Selection: Selection{Capabilities: []int{1}}}, src)
	if err != nil {
		t.Fatal(err)
	}
	plainly := func(task Task) string { return strings.Join(strings.Fields(strings.ToLower(task.Query)), "") }
	var played []outcome
	seen := map[string]bool{}
	for _, task := range first {
		played, seen[plainly(task)] = append(played, outcome{results.Task{Capability: 1, Domain: task.Domain, ID: task.ID}, task.Query, 'P'}), true
	}
	rest, err := chosenBy(t, Request{Selection: Selection{ExcludeRuns: []string{outputOf(t, played)}}}, src)
	if repeats := slices.ContainsFunc(rest, func(task Task) bool { return seen[plainly(task)] }); err != nil || repeats || len(first) != 309 || len(rest) != 1209-309-286 {
		t.Errorf("%d tasks leave %d, with repeats: %t, %v", len(first), len(rest), repeats, err)
	}
}

func TestASampleGrowsAndTakesOnlyItsDomains(t *testing.T) {
	src, err := builtin.Open()
	if err != nil {
		t.Fatal(err)
	}
	plan := func(n int, seed int64, capabilities ...int) *Plan {
		r := Request{Spec: runspec.Default(), Selection: Selection{Capabilities: capabilities}, Sample: n, SampleSeed: seed}
		p, err := Make(t.Context(), r, src, console.New(io.Discard))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(p.Close)
		return p
	}
	if two := plan(2, 0, 2, 3); len(two.databases) > 2 || len(two.databases) != len(two.Spec.GetShards()) {
		t.Errorf("two tasks in %d domains take the databases %v", len(two.Spec.GetShards()), slices.Sorted(maps.Keys(two.databases)))
	}
	small, large, all := plan(5, 0).Spec, plan(60, 0).Spec, plan(0, 0).Spec
	_, total := runspec.Tasks(all)
	for name, tc := range map[string]struct {
		old, asked *vakrav1.RunSpec
		refusal    string
	}{
		"the same":          {large, large, ""},
		"a larger":          {small, large, ""},
		"all":               {small, all, ""},
		"all, by number":    {all, plan(total, 3).Spec, ""},
		"a smaller":         {large, small, "sample was 60 and is now 5, but can only grow"},
		"a part of all":     {all, large, fmt.Sprintf("sample was unset, for all %d tasks, and is now 60", total)},
		"another seed":      {small, plan(60, 1).Spec, "sample-seed was 0 and is now 1"},
		"another selection": {plan(5, 0, 2).Spec, all, "the sample was drawn from"},
	} {
		if _, err := runspec.Resume(tc.old, tc.asked, nil); (err == nil) != (tc.refusal == "") || err != nil && !strings.Contains(err.Error(), tc.refusal) {
			t.Errorf("%s: got %v; want %q", name, err, tc.refusal)
		}
	}
	if _, err := chosenBy(t, Request{Sample: 4}, src); err == nil || !strings.Contains(err.Error(), "give at least 5") {
		t.Errorf("a sample with no room for the tasks that count double: %v", err)
	}
}
