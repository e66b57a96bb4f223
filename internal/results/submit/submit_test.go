package submit

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results/writer"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	model   = "openai/gpt"
	dialogs = "capability_4_multiturn/zoo.json"
)

// run is two epochs of two agents, on two tasks in each of capabilities 2 and 4.
type run struct {
	spec    *vakrav1.RunSpec
	records []*vakrav1.EpisodeRecord
}

func newRun() *run {
	shard := &vakrav1.Shard{Domain: "zoo", Tasks: []*vakrav1.TaskRef{{Capability: 2, Id: "a"}, {Capability: 2, Id: "b"}, {Capability: 4, Id: "a"}, {Capability: 4, Id: "c"}}}
	r := &run{spec: &vakrav1.RunSpec{
		Suite: "VAKRA (test)", Epochs: 2, Embedder: "openai/granite-embedding-english-r2", Shards: []*vakrav1.Shard{shard},
		Agents: []*vakrav1.AgentSpec{{Name: model}, {Name: "oracle", Kind: &vakrav1.AgentSpec_Gold{Gold: &vakrav1.GoldAgent{}}}},
	}}
	for _, agent := range r.spec.Agents {
		for _, task := range shard.Tasks {
			for epoch := range r.spec.Epochs {
				key := &vakrav1.EpisodeKey{Agent: agent.Name, Capability: task.Capability, Domain: "zoo", Task: task.Id, Epoch: epoch + 1}
				r.records = append(r.records, &vakrav1.EpisodeRecord{Key: key, Result: &vakrav1.Result{
					Key: key, Calls: []*vakrav1.Call{{Name: "count", Arguments: "{}"}},
					Ending: &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: "Two."},
				}})
			}
		}
	}
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *run) export(t *testing.T) string {
	out := t.TempDir()
	w, err := writer.New(out, r.spec, nil, "v1")
	must(t, err)
	for _, record := range r.records {
		must(t, w.Add(record))
	}
	_, err = w.Close()
	must(t, err)
	return out
}

func TestArchiveHoldsTheSubmissionAloneAndRepeats(t *testing.T) {
	var archives [][]byte
	for _, strays := range [][]string{nil, {"._zoo.json", "zoo_tools.json", "run.log"}} {
		r := newRun()
		r.records[0].Result.Ending = &vakrav1.Ending{Status: vakrav1.Status_STATUS_TIMEOUT}
		out := r.export(t)
		dir := filepath.Join(out, "submission", "openai_gpt")
		for _, name := range strays {
			must(t, os.WriteFile(filepath.Join(dir, "capability_4_multiturn", name), []byte("?"), 0o666))
		}
		var said strings.Builder
		must(t, Package(Options{Out: out, Agent: model}, &said, &said))
		for _, want := range []string{"Tasks: 4, of which 1 ended with no answer", "it lacks 1, 3", "leaderboard_submission.yml"} {
			if !strings.Contains(said.String(), want) {
				t.Errorf("no %q in:\n%s", want, &said)
			}
		}
		data, err := os.ReadFile(filepath.Join(out, "openai_gpt.zip"))
		must(t, err)
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		must(t, err)
		var names []string
		for _, file := range archive.File {
			got, err := fs.ReadFile(archive, file.Name)
			must(t, err)
			if want, _ := os.ReadFile(filepath.Join(dir, file.Name)); !bytes.Equal(got, want) || !file.Modified.Equal(zipEpoch) {
				t.Errorf("%s has other content, or the time %v", file.Name, file.Modified)
			}
			names = append(names, file.Name)
		}
		if want := []string{"capability_2_dashboard_apis/zoo.json", dialogs}; !slices.Equal(names, want) {
			t.Errorf("the archive has %q; want %q", names, want)
		}
		archives = append(archives, data)
	}
	if !bytes.Equal(archives[0], archives[1]) {
		t.Error("the same submission gave two archives")
	}
}

func TestAnArchiveReplacesNoFileOfTheUsers(t *testing.T) {
	o := Options{Out: newRun().export(t), Agent: model, CacheDir: t.TempDir()}
	path := filepath.Join(o.Out, "openai_gpt.zip")
	must(t, Package(o, io.Discard, io.Discard))
	r := newRun()
	r.records[0].Result.Ending = &vakrav1.Ending{Status: vakrav1.Status_STATUS_TIMEOUT}
	o.Out, o.Output = r.export(t), path
	must(t, Package(o, io.Discard, io.Discard))

	must(t, os.WriteFile(path, []byte("mine"), 0o666))
	err := Package(o, io.Discard, io.Discard)
	if left, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "was changed since") || string(left) != "mine" {
		t.Errorf("Package = %v, and left %.20q", err, left)
	}
}

// lose makes a hole of a record.
func (r *run) lose(i int, cause vakrav1.HoleCause) {
	record := r.records[i]
	record.Result, record.Hole, record.HoleCause = nil, "refused for account 42", cause
	record.Faults = []*vakrav1.Fault{{Reason: "an outage"}, {Reason: record.Hole, Cause: cause, Query: "Who bites?", TurnId: 3}}
}

const filter = vakrav1.HoleCause_HOLE_CAUSE_CONTENT_FILTER

func TestFilteredTasksAreListedAndSubmittedWithNoAnswer(t *testing.T) {
	r := newRun()
	for _, i := range []int{1, 4, 6} { // a second epoch, and all of one file
		r.lose(i, filter)
	}
	out := r.export(t)
	var said strings.Builder
	must(t, Package(Options{Out: out, Agent: model}, &said, io.Discard))
	if want := "form:\n  4/zoo/a\n  4/zoo/c\nSHA"; !strings.Contains(said.String(), want) {
		t.Errorf("no %q in:\n%s", want, &said)
	}
	data, err := os.ReadFile(filepath.Join(out, "submission", "openai_gpt", dialogs))
	must(t, err)
	for text, want := range map[string]int{`"status": "error"`: 2, `"error": "content_filter`: 2, `"turn_id": 3`: 2, "Who bites?": 2, "account 42": 0} {
		if got := strings.Count(string(data), text); got != want {
			t.Errorf("%s is there %d times; want %d:\n%s", text, got, want, data)
		}
	}
}

func TestRefusals(t *testing.T) {
	const submitted = "submission/openai_gpt/" + dialogs
	for name, tc := range map[string]struct {
		agent string
		edit  func(*run)
		// file has old replaced by new, or is removed if old is empty.
		file, old, new string
		want           string
	}{
		"several agents are listed":   {want: "has:\n  openai/gpt\n  oracle"},
		"a mistyped agent is guessed": {agent: "openai/gtp", want: `did you mean "openai/gpt"?`},
		"gold under any name":         {agent: "oracle", want: "the gold baseline"},
		"another suite":               {agent: model, edit: func(r *run) { r.spec.Suite = "VAKRA-like" }, want: "takes only VAKRA's"},
		"tool faults": {agent: model, edit: func(r *run) {
			r.spec.Agents[0].ToolFaults, r.spec.Agents[0].CleanAgent = &vakrav1.ToolFaults{Cut: 1}, "oracle"
		}, want: "played with tool faults"},
		"a lost episode": {agent: model, edit: func(r *run) { r.records[0].Result, r.records[0].Hole = nil, "no server bpo" }, want: "1 x no server bpo"},
		"a hole beside a filter's": {agent: model, edit: func(r *run) {
			r.lose(0, filter)
			r.lose(2, vakrav1.HoleCause_HOLE_CAUSE_REPORTED)
		}, want: "1 reported as holes by the agent, 1 stopped by a content filter"},
		"a stop by --against":      {agent: model, file: "summary.json", old: `"folder"`, new: `"against": {"saved_episodes": 2}, "folder"`, want: "--against left 2"},
		"an unplayed episode":      {agent: model, edit: func(r *run) { r.records[0].Result = nil }, want: "1 not played"},
		"an unfit retriever":       {agent: "openai_gpt", edit: func(r *run) { r.spec.Embedder = "" }, want: "--embedder PROVIDER/granite"},
		"no run":                   {agent: model, file: "summary.json", want: "give the --out folder"},
		"a later format":           {agent: model, file: "summary.json", old: `"format": 1`, new: `"format": 2`, want: "has format 2"},
		"a folder outside the run": {agent: model, file: "summary.json", old: `"openai_gpt"`, new: `"../x"`, want: "not the name of an agent's folder"},
		"a line that is gone":      {agent: model, file: "episodes.jsonl", old: model, new: "other", want: "3 episodes in the first epoch"},
		"a file that is gone":      {agent: model, file: submitted, want: `lacks task "a" of zoo in capability 4`},
		"a task twice":             {agent: model, file: submitted, old: `"c"`, new: `"a"`, want: `task "a" twice`},
		"a task of another place":  {agent: model, file: submitted, old: `"c"`, new: `"b"`, want: `task "b", which the run does not`},
		"a record off the schema":  {agent: model, file: submitted, old: `"Two."`, new: "null", want: "zoo.json: records[0].output[0].answer"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun()
			if tc.edit != nil {
				tc.edit(r)
			}
			out := r.export(t)
			if path := filepath.Join(out, tc.file); tc.old != "" {
				data, err := os.ReadFile(path)
				must(t, err)
				must(t, os.WriteFile(path, bytes.Replace(data, []byte(tc.old), []byte(tc.new), 1), 0o666))
			} else if tc.file != "" {
				must(t, os.Remove(path))
			}
			if got := fmt.Sprint(Package(Options{Out: out, Agent: tc.agent}, io.Discard, io.Discard)); !strings.Contains(got, tc.want) {
				t.Errorf("got %s; want %q", got, tc.want)
			}
			if written, _ := filepath.Glob(filepath.Join(out, "*.zip*")); len(written) > 0 {
				t.Errorf("it wrote %v", written)
			}
		})
	}
}
