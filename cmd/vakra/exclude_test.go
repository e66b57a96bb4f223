package main

import (
	"os"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
)

const oddTask = `2/pets/a "wrong" one; #2`

func addPets(u *user, bosAge string) {
	u.addDomain("pets", map[string]string{"tasks.yaml": ageTask + `
- {id: 'a "wrong" one; #2', query: 'How old is Tom?', calls: [{name: get_age, arguments: {name: Tom}}], answer: 61}
- {id: bo, query: 'How old is Bo?', calls: [{name: get_age, arguments: {name: Bo}}], answer: ` + bosAge + `}
- {id: count, query: 'How many are there?', table: pet, calls: [{name: aggregate_data, arguments: {key_name: name, aggregation_operation: count}}], answer: 4}
- {id: fails, query: 'Add them.', table: pet, calls: [{name: aggregate_data, arguments: {key_name: name, aggregation_operation: sum}}], answer: 1}
`})
}

func TestGoldPassesOnceWhatSuiteCheckListsIsExcluded(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.addLabSuite()
	addPets(u, "62")
	check := []string{"suite", "check", "--suite", "mine", "--domain", "pets", "--write-exclude", "mine/broken.txt"}
	for range 2 { // it replaces its own file
		p := u.run(exitHoles, check...)
		mustContain(t, &p.stdout, oddTask+": ")
		mustContain(t, &p.stderr, "with 3 tasks on which gold fails")
	}

	writeFile(t, u.path("mine", "sweep.yaml"), "suite: .\ndomain: pets\nagents: [gold]\nexclude: broken.txt\n")
	for range 2 { // and the run resumes
		mustContain(t, &u.run(0, "run", "--config", "mine/sweep.yaml", "--out", "out").stdout, "Excluded, and in no figure: 3 tasks")
	}
	summary, err := results.ReadSummary(u.path("out"))
	if err != nil {
		t.Fatal(err)
	}
	if gold := summary.Agents[0].Overall; gold.Strict.Value != 1 || gold.Coverage.Scored != 2 || len(summary.Excluded) != 3 {
		t.Errorf("gold has strict %v on %d tasks, with %v excluded", gold.Strict.Value, gold.Coverage.Scored, summary.Excluded)
	}
	mustContain(t, &u.run(exitFailed, "run", "--config", "mine/sweep.yaml", "--out", "out", "--exclude", "bo").stderr, "excluded tasks was 3 and is now 1")
	mustContain(t, &u.run(exitFailed, "run", "--suite", "mine", "--exclude", "broken.txt").stderr, "neither a file nor a task")

	const edited = "# mine now\nbo\n"
	writeFile(t, u.path("mine", "broken.txt"), edited)
	mustContain(t, &u.run(exitFailed, check...).stderr, "choose another --write-exclude")
	if kept, _ := os.ReadFile(u.path("mine", "broken.txt")); string(kept) != edited {
		t.Errorf("the edited file became %q", kept)
	}
}

func TestEveryCommandTakesATaskAsItIsPrinted(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.addLabSuite()
	addPets(u, "62")
	mustContain(t, &u.run(0, "run", "--suite", "mine", "--agent", "gold", "--task", oddTask+", 2/pets/bo", "--out", "out").stdout, oddTask)
	mustContain(t, &u.run(0, "tools", "--suite", "mine", "--task", oddTask).stdout, "get_age")
	if csv := u.run(0, "export", "out", "--format", "csv", "--task", oddTask).stdout.String(); !strings.Contains(csv, "Tom") || strings.Contains(csv, "Bo?") {
		t.Errorf("the export is:\n%s", csv)
	}
	// Both failed, and a repair takes the same names.
	u.run(0, "run", "--repair", "out", "--task", oddTask+",pets/bo", "--exclude", "2/pets/bo", "--out", "repair")
	if got := u.episodes("repair"); len(got) != 1 || "2/pets/"+got[0].Task != oddTask {
		t.Errorf("the repair has %+v", got)
	}
}

func TestOnlyAChangeOfContentIsWarnedOf(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.addLabSuite()
	run := func(out, capabilities string) {
		u.run(0, "run", "--suite", "mine", "--domain", "pets", "--agent", "gold", "--capability", capabilities, "--out", out)
	}
	addPets(u, "62")
	run("both", "1,2")
	run("same", "2")
	addPets(u, "63")
	run("edited", "2")
	run("untouched", "1")
	for out, want := range map[string]bool{"same": false, "edited": true, "untouched": false} {
		if warnings := u.run(0, "compare", "both", out).stderr.String(); strings.Contains(warnings, "content differs") != want || strings.Contains(warnings, "unseen") {
			t.Errorf("against %s: %s", out, warnings)
		}
	}
	mustContain(t, &u.run(exitHoles, "compare", "both", "same", "--fail-if-worse").stderr, "3 of the base's 5 tasks", "--min-shared 60")
	u.run(0, "compare", "both", "same", "--fail-if-worse", "--min-shared", "60")
}
