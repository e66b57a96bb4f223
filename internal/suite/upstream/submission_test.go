package upstream

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type episode = *vakrav1.EpisodeRecord

// answered returns an episode with one call and no gold, after any changes.
func answered(capability int32, domain, task string, changes ...func(episode)) episode {
	e := &vakrav1.EpisodeRecord{
		Key: &vakrav1.EpisodeKey{Agent: "m", Capability: capability, Domain: domain, Task: task, Epoch: 1},
		Result: &vakrav1.Result{
			Query:  "Q?",
			TurnId: 1,
			Calls:  []*vakrav1.Call{{Name: "pens", Arguments: `{"n":2.0}`, Response: "[]"}},
			Ending: &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: "7", AgentTime: durationpb.New(2 * time.Second)},
		},
	}
	for _, change := range changes {
		change(e)
	}
	return e
}

func hole(e episode)             { e.Result, e.Hole = nil, "provider down" }
func secondEpoch(e episode)      { e.Key.Epoch = 2 }
func timedOut(e episode)         { e.Result.Ending.Status = vakrav1.Status_STATUS_TIMEOUT }
func badArguments(e episode)     { e.Result.Calls[0].Arguments = "[1]" }
func opensWithGetData(e episode) { e.Result.Opening = &vakrav1.Call{Name: "get_data"} }
func callsGetData(e episode)     { e.Result.Calls[0].Name = "get_data" }

type episodeWriter interface {
	Add(episode) error
	Close() error
}

func writeAll(t *testing.T, w episodeWriter, episodes ...episode) {
	t.Helper()
	for _, e := range episodes {
		check(t, w.Add(e))
	}
	check(t, w.Close())
}

func filesUnder(t *testing.T, dir string) (paths []string) {
	t.Helper()
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func readJSON(t *testing.T, path ...string) any {
	t.Helper()
	text, err := yamlfile.ReadText(filepath.Join(path...))
	check(t, err)
	v, err := pyjson.Parse(text)
	check(t, err)
	return v
}

// at follows keys and indexes into a JSON value.
func at(v any, steps ...any) any {
	for _, step := range steps {
		if key, ok := step.(string); ok {
			v = v.(*pyjson.Object).Value(key)
		} else {
			v = v.([]any)[step.(int)]
		}
	}
	return v
}

func TestSubmissionRecords(t *testing.T) {
	const head = `[{"uuid": "u", "domain": "zoo", `
	const turn = `"duration_s": 2.0, "output": [{"turn_id": 1, "query": "Q?", `
	const success = head + `"status": "success", "error": "", ` + turn + `"answer": "7", "sequence": {"tool_call": [{"name": "pens", "arguments": `
	for name, tc := range map[string]struct {
		episode episode
		want    string
	}{
		"an answer has its calls":        {answered(2, "zoo", "u"), success + `{"n": 2.0}}]}}]}]`},
		"arguments are always an object": {answered(2, "zoo", "u", badArguments), success + `{}}]}}]}]`},
		"opening get_data is left out":   {answered(1, "zoo", "u", opensWithGetData), success + `{"n": 2.0}}]}}]}]`},
		"the agent's own get_data stays": {answered(1, "zoo", "u", opensWithGetData, callsGetData), strings.Replace(success, "pens", "get_data", 1) + `{"n": 2.0}}]}}]}]`},
		"no answer means no calls":       {answered(2, "zoo", "u", timedOut), head + `"status": "error", "error": "timeout", ` + turn + `"answer": "", "sequence": {"tool_call": []}}]}]`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			writeAll(t, NewSubmissionWriter(dir), tc.episode)
			if got := pyjson.Dumps(readJSON(t, dir, filesUnder(t, dir)[0])); got != tc.want {
				t.Errorf("file = %s\nwant   %s", got, tc.want)
			}
		})
	}
}

func TestSubmissionHoldsOnlyResultsOfTheFirstEpoch(t *testing.T) {
	dir := t.TempDir()
	writeAll(t, NewSubmissionWriter(dir),
		answered(2, "farm", "a", hole), answered(2, "farm", "a", secondEpoch),
		answered(2, "zoo", "b"), answered(2, "zoo", "b", secondEpoch), answered(2, "zoo", "c", hole), answered(2, "zoo", "d"),
		answered(4, "zoo", "e"))
	if got, want := filesUnder(t, dir), []string{"capability_2_dashboard_apis/zoo.json", "capability_4_multiturn/zoo.json"}; !slices.Equal(got, want) {
		t.Errorf("files = %v; want %v", got, want)
	}
	predictions, err := ReadPredictions(dir)
	check(t, err)
	var tasks string
	for _, p := range predictions {
		tasks += p.Task
	}
	if tasks != "bde" {
		t.Errorf("tasks read back = %s; want b, d and e", tasks)
	}
}

func TestSubmissionRefusesWhatWouldWriteTheWrongFile(t *testing.T) {
	for want, e := range map[string]episode{
		"out of order":       answered(2, "farm", "c"),
		"an episode of n":    answered(2, "zoo", "c", func(e episode) { e.Key.Agent = "n" }),
		"cannot name a file": answered(2, "../zoo", "c"),
		"no capability 5":    answered(5, "zoo", "c"),
	} {
		w := NewSubmissionWriter(t.TempDir())
		check(t, w.Add(answered(2, "farm", "a")))
		check(t, w.Add(answered(2, "zoo", "b")))
		wantError(t, w.Add(e), want)
	}
}

func TestSubmissionPassesUpstreamsValidator(t *testing.T) {
	validator := filepath.Join(testkit.Checkout(t), "validate_output.py")
	python := cmp.Or(os.Getenv("VAKRA_PYTHON"), "python3")
	if err := exec.Command(python, "-c", "from pydantic import model_validator").Run(); err != nil {
		t.Skipf("needs a Python with pydantic 2, as python3 or in VAKRA_PYTHON: %v", err)
	}
	dir := t.TempDir()
	writeAll(t, NewSubmissionWriter(dir),
		answered(1, "zoo", "a", opensWithGetData), answered(2, "farm", "b", hole), answered(2, "zoo", "c", timedOut),
		answered(3, "zoo", "d", badArguments), answered(4, "zoo", "e", func(e episode) { e.Result.Ending = nil }))
	out, err := exec.Command(python, "-X", "utf8", validator, "--all", "--output-dir", dir).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "4 file(s) valid") {
		t.Errorf("validator: %v\n%s", err, out)
	}
}
