package upstream

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// These tests read real files, to catch shapes that our own fixtures lack.

func TestMiniDatasetLoadsWithoutACheckout(t *testing.T) {
	src, err := Open(testkit.Shared(t, "vakra-mini"), "", "")
	check(t, err)
	got := map[int][2]int{}
	for capability := range capabilityNames {
		var all, withGold int
		for _, domain := range src.Domains() {
			tasks, err := src.Tasks(domain, capability)
			check(t, err)
			all += len(tasks)
			withGold += len(slices.DeleteFunc(tasks, func(task suite.Task) bool { return task.Gold == nil }))
		}
		got[capability] = [2]int{all, withGold}
	}
	if want := (map[int][2]int{1: {309, 298}, 2: {763, 763}, 3: {81, 81}, 4: {56, 56}}); !maps.Equal(got, want) {
		t.Errorf("tasks, and those with gold = %v; want %v", got, want)
	}
}

// tasksOfGold loads a file of gold as a dataset would hold it, with questions made from it.
func tasksOfGold(t *testing.T, path string, capability int) []suite.Task {
	t.Helper()
	var questions []any
	check(t, readRecords(path, datasetFix, func(uuid string, record *pyjson.Object) error {
		questions = append(questions, pyjson.NewObject("uuid", uuid, "dialogue", pyjson.NewObject("turns", record.Value("output"))))
		return nil
	}))
	gold, err := yamlfile.ReadText(path)
	check(t, err)
	tasks, err := zooCheckout.with(taskData(capability, pyjson.Dumps(questions), gold)).open(t).Tasks("zoo", capability)
	if err != nil || len(tasks) == 0 {
		t.Fatalf("%s has %d tasks: %v", path, len(tasks), err)
	}
	return tasks
}

func TestSampleGoldLoads(t *testing.T) {
	for capability := range capabilityNames {
		path := testkit.Shared(t, "vakra-mini", "samples", fmt.Sprintf("gold_capability_%d.json", capability))
		for _, task := range tasksOfGold(t, path, capability) {
			if task.Gold == nil || len(task.Gold.Calls) == 0 || task.Rule == suite.UnknownRule || (task.Universe != nil) != (capability == suite.TableTools) {
				t.Errorf("task = %+v with gold %+v", task, task.Gold)
			}
		}
	}
}

func TestCheckoutsTableSampleReplays(t *testing.T) {
	task := tasksOfGold(t, filepath.Join(testkit.Checkout(t), "sample_data", "capability_1_bi_apis", "output.json"), suite.TableTools)[0]
	src, err := Open(testkit.Shared(t, "vakra-mini"), "", "")
	check(t, err)
	if got := replayTables(t, src, "beer_factory", []suite.Task{task}); !slices.Equal(got, []string{"23"}) {
		t.Errorf("gold ends with %v; want its answer, 23", got)
	}
}

func TestMiniTableGoldReplays(t *testing.T) {
	src, err := Open(testkit.Shared(t, "vakra-mini"), "", "")
	check(t, err)
	replayed := 0
	for _, domain := range src.Domains() {
		if tasks, err := src.Tasks(domain, suite.TableTools); err != nil {
			t.Error(err)
		} else if len(tasks) > 0 {
			replayed += len(replayTables(t, src, domain, tasks))
		}
	}
	if replayed != 298 {
		t.Errorf("%d tasks replayed; want 298", replayed)
	}
}

func TestMiniRetrievalsAreInItsDocumentsAndItsPoliciesAreRead(t *testing.T) {
	src, err := Open(testkit.Shared(t, "vakra-mini"), "", "")
	check(t, err)
	passages, err := src.Documents("video_games")
	check(t, err)
	tasks, err := src.Tasks("video_games", suite.MultiTurn)
	check(t, err)
	rules, retrievals := map[suite.Rule]bool{}, 0
	for _, task := range tasks {
		rules[task.Rule] = true
		for _, c := range task.Gold.Calls {
			if (c.Name == "query_video_games") != (len(c.Passages) > 0) {
				t.Errorf("%s: call %+v", task.ID, c)
			}
			for _, text := range c.Passages {
				if retrievals++; !slices.ContainsFunc(passages, func(p suite.Passage) bool { return p.Text == text }) {
					t.Errorf("%s: %q is in no document", task.ID, text)
				}
			}
		}
	}
	if retrievals == 0 || len(rules) != 3 || rules[suite.UnknownRule] {
		t.Errorf("%d passages, and rules %v; want some, and the three known rules", retrievals, rules)
	}
}

func TestCheckoutsOlderSampleNamesLiveTools(t *testing.T) {
	checkout, data := testkit.Checkout(t), files{}
	for _, part := range []string{"input", "output"} {
		text, err := yamlfile.ReadText(filepath.Join(checkout, "sample_data", "capability_4_multiturn", part+".json"))
		check(t, err)
		data["train/capability_4_multiturn/"+part+"/olympics.json"] = text
	}
	src, err := Open(checkout, data.write(t), "")
	check(t, err)
	tasks, err := src.Tasks("olympics", suite.MultiTurn)
	check(t, err)
	if task := tasks[0]; len(task.History) != 1 || task.Policy == "" || task.Gold.Calls[0].Name != "get_male_to_female_ratio_by_game" {
		t.Errorf("task = %+v with gold %+v", task, task.Gold)
	}
}

func TestCheckoutsPromptsHaveTheirFields(t *testing.T) {
	src, err := Open(testkit.Checkout(t), "", "")
	check(t, err)
	prompts, err := src.JudgePrompts()
	check(t, err)
	for prompt, fields := range map[string][]string{
		prompts.Correctness:  {"{question}", "{answer}", "{prediction}"},
		prompts.Groundedness: {"{doc}", "{response}"},
	} {
		for _, field := range fields {
			if !strings.Contains(prompt, field) {
				t.Errorf("a prompt lacks %s", field)
			}
		}
	}
}

func TestEveryMiniSubmissionLoads(t *testing.T) {
	lists, err := filepath.Glob(filepath.Join(testkit.Shared(t, "vakra-mini", "predictions"), "*", "expected.jsonl"))
	if len(lists) == 0 {
		t.Fatalf("no submissions: %v", err)
	}
	for _, list := range lists {
		predictions, err := ReadPredictions(filepath.Dir(list))
		if want := len(readLines(t, list)); err != nil || len(predictions) != want {
			t.Errorf("%s: %d predictions, %v; want %d", filepath.Dir(list), len(predictions), err, want)
		}
	}
}
