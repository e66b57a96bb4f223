package main

import (
	"strings"
	"testing"
)

func TestAFinishedRunIsTaggedAndFoundByItsTags(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	run := func(out string, tags ...string) {
		u.run(0, append([]string{"run", "--agent", "gold", "--domain", "ferry_line", "--capability", "2", "--limit", "1", "--out", out}, tags...)...)
	}
	run("runs/first", "--tag", "recipe=sft", "--tag", "typo=1")
	run("runs/first", "--tag", "step=1000", "--tag", "typo=")
	run("runs/second", "--tag", "recipe=rl")
	wantTally(t, u.episodes("runs/first"), map[string]int{"gold answered 1": 1})

	list := u.run(0, "runs", "list", "--tag", "recipe=sft", "--tag", "step").stdout.String()
	if !strings.HasSuffix(list, "  recipe=sft, step=1000\n") || strings.Contains(list, "second") {
		t.Errorf("the list has other runs or tags than the first's two:\n%s", list)
	}
	mustContain(t, &u.run(0, "runs", "list", "--json", "--tag", "recipe=rl").stdout, `"recipe": "rl"`)
	mustContain(t, &u.run(0, "runs", "list", "--tag", "typo").stderr, "Of 2 runs, none has those tags")
	mustContain(t, &u.run(exitUsage, "runs", "list", "--tag", "step=").stderr, "KEY for any value")
}
