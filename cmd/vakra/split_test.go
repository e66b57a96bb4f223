package main

import (
	"slices"
	"strings"
	"testing"
)

func TestEachCommandTakesItsPartOfASplitSuite(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	writeFile(t, u.path("s", "suite.yaml"), "format: 2\nsplit: true\n")
	for domain, parts := range map[string][]string{"both": {"train", "test"}, "taught": {"train"}} {
		tasks := ""
		for _, part := range parts {
			tasks += "- {id: " + domain + "-" + part + ", split: " + part + ", query: Who, calls: [{name: get_name}], answer: Ada}\n"
		}
		writeFile(t, u.path("s", domain, "tasks.yaml"), tasks)
		writeFile(t, u.path("s", domain, "tools.yaml"), "- {name: get_name, description: The name, sql: SELECT name FROM person}")
		writeFile(t, u.path("s", domain, "database.sql"), "CREATE TABLE person (name); INSERT INTO person VALUES ('Ada');")
	}
	run := func(code int, command string) *process {
		t.Helper()
		return u.run(code, strings.Fields(command)...)
	}
	played := func(out, suite string, want ...string) {
		t.Helper()
		var got []string
		for _, e := range u.episodes(out) {
			got = append(got, e.Task)
		}
		if slices.Sort(got); !slices.Equal(got, want) || !strings.Contains(u.read(out, "summary.json"), `"`+suite+`"`) {
			t.Errorf("%s played %v; want %v, of %s", out, got, want, suite)
		}
	}
	run(0, "run --suite s --agent gold --out test")
	played("test", "s (test)", "both-test")
	run(0, "run --suite s --agent gold --split train --out train")
	played("train", "s (train)", "both-train", "taught-train")

	mustContain(t, &run(exitFailed, "run --suite s --agent gold --split train --out test").stderr, "other settings")
	mustContain(t, &run(exitFailed, "compare train test").stderr, "no task was scored on both sides")
	mustContain(t, &run(exitFailed, "run --suite s --domain taught").stderr, "use --split train")
	mustContain(t, &run(exitFailed, "run --suite s --task both-train").stderr, "in --split test")
	mustContain(t, &run(exitFailed, "run --suite s --split dev").stderr, "train or test")
	mustContain(t, &run(0, "export test -o test.jsonl").stderr, "held out")
	if checked := run(0, "suite check --suite s --json").stdout.String(); !strings.Contains(checked, `"sound": 2`) {
		t.Errorf("suite check does not read both parts:\n%s", checked)
	}

	run(0, "run --suite s --agent exec:echo --split train --out failed")
	run(0, "run --repair failed --agent exec:echo --out repaired")
	played("repaired", "s (train)", "both-train", "taught-train")

	cluster := " --cluster " + startStanding(newUser(t), "executor").address
	mustContain(t, &run(0, "suite push held --suite s"+cluster).stderr, "only the suite's test part")
	run(0, "run --suite cluster:held --agent gold --out pushed"+cluster)
	played("pushed", "s (test)", "both-test")
}
