package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
)

func mixed(t *testing.T) string {
	dir, _ := folder(t,
		played("gold", "t1"),
		played("a,b", "t2", failed),
		played("a,b", "t3", failed, func(e *results.Episode) { e.Score, e.Failure, e.Epoch = new(1), new("extraction_error"), 2 }),
		played("m", "t4", lost),
		played("m", "t5", func(e *results.Episode) { e.Capability, e.Domain = 3, "ferries" }),
	)
	return dir
}

func TestChoice(t *testing.T) {
	dir := mixed(t)
	for name, tc := range map[string]struct {
		choice Choice
		want   string
	}{
		"no flag takes all":              {Choice{}, "t1 t2 t3 t4 t5"},
		"agents are a list":              {Choice{Agents: []string{"gold,m"}}, "t1 t4 t5"},
		"a name may hold a comma":        {Choice{Agents: []string{"a,b"}}, "t2 t3"},
		"a domain is in any case":        {Choice{Domains: []string{"Ferries"}}, "t5"},
		"flags narrow each other":        {Choice{Agents: []string{"m"}, Capabilities: []int{2}}, "t4"},
		"task":                           {Choice{Tasks: []string{"t3", "t1"}}, "t1 t3"},
		"epoch":                          {Choice{Epochs: []int{2}}, "t3"},
		"a status need not occur":        {Choice{Statuses: []string{"timeout", "infra_error"}}, "t4"},
		"nor need a failure":             {Choice{Failures: []string{"wrong_tool", "wrong_value"}}, "t2"},
		"passing is strict":              {Choice{Passed: true}, "t1 t5"},
		"or by score":                    {Choice{Passed: true, By: "score"}, "t1 t3 t5"},
		"a hole has not failed":          {Choice{Failed: true}, "t2 t3"},
		"nor has it failed by its score": {Choice{Failed: true, By: "score"}, "t2"},
	} {
		t.Run(name, func(t *testing.T) {
			out, messages := export(t, Options{Dir: dir, Format: CSV, Choice: tc.choice})
			var tasks []string
			for _, record := range parseCSV(t, out) {
				tasks = append(tasks, record["task"])
			}
			if got := strings.Join(tasks, " "); got != tc.want || messages != "" {
				t.Errorf("got %s and the messages %q; want %s and none", got, messages, tc.want)
			}
		})
	}
}

func TestRefusalsSayWhatToDoAndWriteNothing(t *testing.T) {
	dir := mixed(t)
	for want, o := range map[string]Options{
		`"gpt"; choose from gold, a,b, m`:       {Format: CSV, Choice: Choice{Agents: []string{"gold", "gpt"}}},
		"no capability 4; choose from 2, 3":     {Format: CSV, Choice: Choice{Capabilities: []int{4}}},
		"choose from ferries, hockey":           {Format: CSV, Choice: Choice{Domains: []string{"x"}}},
		"its last is 2":                         {Format: CSV, Choice: Choice{Epochs: []int{0}}},
		"choose from answered,":                 {Format: CSV, Choice: Choice{Statuses: []string{"passed"}}},
		`task "t9"; did you mean`:               {Format: CSV, Choice: Choice{Tasks: []string{"t1", "t9"}}},
		"none fits --agent gold --failed":       {Format: Parquet, Choice: Choice{Agents: []string{"gold"}, Failed: true}},
		"left out (1 with no answer)":           {Format: Chat, Choice: Choice{Tasks: []string{"t4"}}},
		"takes --agent and not --domain hockey": {Format: Markdown, Choice: Choice{Domains: []string{"hockey"}}},
		"not both":                              {Format: CSV, Choice: Choice{Passed: true, Failed: true}},
		"--by needs":                            {Format: CSV, Choice: Choice{By: "score"}},
		"give --format":                         {Output: filepath.Join(dir, "x.xlsx")},
		`unknown --format "xml"`:                {Format: "xml"},
		"says parquet":                          {Format: CSV, Output: filepath.Join(dir, "x.parquet")},
		"is a folder":                           {Format: CSV, Output: dir},
		"make it first":                         {Output: filepath.Join(dir, "no", "x.csv")},
		"has no summary.json":                   {Format: CSV, Dir: t.TempDir()},
		"is a file; give the output folder":     {Format: CSV, Dir: filepath.Join(dir, "episodes.jsonl")},
		"copy it to the bucket":                 {Format: CSV, Output: "s3://bucket/out.csv"},
	} {
		if o.Dir == "" {
			o.Dir = dir
		}
		if out, _, err := try(t, o); err == nil || !strings.Contains(err.Error(), want) || out != "" {
			t.Errorf("got %v and %d bytes; want an error with %q and none", err, len(out), want)
		}
	}
	wantFiles(t, dir, 3)
}

func wantFiles(t *testing.T, dir string, want int) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != want {
		t.Errorf("%s holds %v (%v); want %d files", dir, entries, err, want)
	}
}

func TestTheExtensionGivesTheFormat(t *testing.T) {
	dir := mixed(t)
	for name, start := range map[string]string{"x.CSV": byteOrderMark + "agent,", "x.parquet": "PAR1", "x.md": "## ", "x.jsonl": `{"messages":`} {
		out, messages := export(t, Options{Dir: dir, Output: filepath.Join(dir, name)})
		if got := read(t, dir, name); !strings.HasPrefix(got, start) || out != "" || !strings.HasPrefix(messages, "Wrote ") {
			t.Errorf("%s starts %.20q, with %q on standard output and %q on standard error", name, got, out, messages)
		}
	}
	wantFiles(t, dir, 7)
}

func TestNoOutputFolderLosesAFile(t *testing.T) {
	dir, other, links := mixed(t), mixed(t), t.TempDir()
	check(t, os.MkdirAll(filepath.Join(dir, "submission", "gold"), 0o777))
	targets := []string{
		filepath.Join(dir, "episodes.jsonl"), filepath.Join(dir, "Tools.JSONL"), filepath.Join(dir, "summary.json"),
		filepath.Join(dir, "submission", "gold", "x"), dir + "/submission/../report.html", filepath.Join(other, "episodes.jsonl"),
	}
	if os.Symlink(targets[0], filepath.Join(links, "file")) == nil && os.Symlink(dir, filepath.Join(links, "dir")) == nil {
		targets = append(targets, filepath.Join(links, "file"), filepath.Join(links, "dir", "report.html"))
	}
	before := read(t, targets[0])
	for _, target := range targets {
		if _, _, err := try(t, Options{Dir: dir, Format: Chat, Output: target}); err == nil || !strings.Contains(err.Error(), "belongs to the output folder") {
			t.Errorf("writing %s gave %v", target, err)
		}
	}
	if read(t, targets[0]) != before {
		t.Error("episodes.jsonl changed")
	}
}

func TestAnExportThatFailsLeavesTheOldFile(t *testing.T) {
	dir, to := mixed(t), t.TempDir()
	write(t, to, "x.csv", "old")
	o := Options{Dir: dir, Format: CSV, Output: filepath.Join(to, "x.csv")}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := Run(stopped, o, io.Discard, io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("a stopped export gave %v", err)
	}
	write(t, dir, "episodes.jsonl", read(t, dir, "episodes.jsonl")+`{"agent": "cut sho`)
	_, _, err := try(t, o)
	mustContain(t, fmt.Sprint(err), "episodes.jsonl, line 6", "vakra runs export")
	if got := read(t, o.Output); got != "old" {
		t.Errorf("the file is now %q", got)
	}
	wantFiles(t, to, 1)
}

func TestMissingLinesAreNoticed(t *testing.T) {
	dir := mixed(t)
	first, _, _ := strings.Cut(read(t, dir, "episodes.jsonl"), "\n")
	write(t, dir, "episodes.jsonl", first)
	_, messages := export(t, Options{Dir: dir, Format: CSV})
	mustContain(t, messages, "has 1 line and summary.json counts 5")
}
