package builder_test

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/builder"
)

func (b built) part(name string) (tasks []task) {
	for _, id := range slices.Sorted(maps.Keys(b.tasks)) {
		if b.tasks[id].Split == name {
			tasks = append(tasks, b.tasks[id])
		}
	}
	return tasks
}

func TestNoHeldOutTaskIsTaughtByATrainingTask(t *testing.T) {
	o := orchard(t)
	o.HoldOut, o.Variants, o.Generate = 30, 2, 60
	b := build(t, o)
	train, test := b.part("train"), b.part("test")
	if len(train)+len(test) != len(b.tasks) || !strings.HasPrefix(files(b.dir)["suite.yaml"], "format: 2\n") {
		t.Fatalf("%d and %d of %d tasks are in the parts of:\n%s", len(train), len(test), len(b.tasks), files(b.dir)["suite.yaml"])
	}
	for i, held := range b.Split.Test {
		if share := 100 * held / (held + b.Split.Train[i]); share < 20 || share > 40 {
			t.Errorf("capability %d has %d%% held out; want about 30%%", i+1, share)
		}
	}
	if b.Split.Overlapping == 0 {
		t.Error("no training task was left out, so the test no longer reaches that rule")
	}
	origins := map[string]builder.Origin{}
	for _, origin := range b.Tasks {
		origins[origin.Task] = origin
	}
	tools := func(of task) (names string) {
		for _, c := range of.Calls {
			names += c.Name + " "
		}
		return names
	}
	for _, held := range test {
		calls := strings.Trim(fmt.Sprint(held.Calls), "[]")
		for _, trained := range train {
			from, other := origins[held.ID], origins[trained.ID]
			endpoints := held.Capability > 1 && calls != ""
			for what, leaks := range map[string]bool{
				"its question":    from.Line != 0 && from.Line == other.Line,
				"its SQL":         slices.Equal(from.SQL, other.SQL),
				"its tools":       endpoints && tools(held) == tools(trained),
				"its calls":       endpoints && strings.Contains(fmt.Sprint(trained.Calls), calls),
				"an earlier turn": slices.ContainsFunc(trained.History, func(turn struct{ Query, Answer string }) bool { return turn.Query == held.Query }),
			} {
				if leaks {
					t.Errorf("%s is held out, and %s has %s", held.ID, trained.ID, what)
				}
			}
		}
	}
}

func TestTheSplitFollowsTheSeed(t *testing.T) {
	o := orchard(t, 2)
	o.Generate, o.Replace = 0, true
	if whole := files(build(t, o).dir); !strings.HasPrefix(whole["suite.yaml"], "format: 1\n") || strings.Contains(fmt.Sprint(whole), "split:") {
		t.Errorf("a suite without parts is not in format 1:\n%s", whole["suite.yaml"])
	}
	o.HoldOut = 40
	first, again := fmt.Sprint(build(t, o).part("test")), fmt.Sprint(build(t, o).part("test"))
	o.Seed++
	if other := fmt.Sprint(build(t, o).part("test")); first != again || first == other {
		t.Errorf("held out %s, then %s, and with another seed %s", first, again, other)
	}
	for _, o.HoldOut = range []int{1, 99} {
		if b := build(t, o); len(b.part("train")) == 0 || len(b.part("test")) == 0 {
			t.Errorf("--hold-out %d leaves a part empty: %v", o.HoldOut, b.Split)
		}
	}
}

func TestADomainIsHeldOutWhole(t *testing.T) {
	o := orchard(t, 3)
	database := must(os.ReadFile(o.Databases))
	o.Databases, o.Questions, o.Generate = filepath.Dir(o.Databases), "", 4
	write(t, filepath.Join(o.Databases, "pears.sqlite"), string(database))
	for want, names := range map[string][]string{`no domain "pear"`: {"pear"}, "no domain to train on": {"pears", "Apple Orchard"}} {
		o.HoldOutDomains = names
		if _, err := builder.Run(t.Context(), o, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("holding out %q: %v; want %s", names, err, want)
		}
	}
	o.HoldOutDomains = []string{"Pears"}
	b := build(t, o)
	for _, origin := range b.Tasks {
		if (origin.Split == "test") != strings.HasPrefix(origin.Task, "pears") {
			t.Errorf("%s is in the part %q", origin.Task, origin.Split)
		}
	}
	if b.Split.Train[2] != 4 || b.Split.Test[2] != 4 {
		t.Errorf("the parts are %v; want 4 tasks each", b.Split)
	}
}
