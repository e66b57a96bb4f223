package export

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/testkit"
)

func TestInspectReadsItsLogs(t *testing.T) {
	python := testkit.Python(t, "inspect_ai", "pandas", "pyarrow")
	unruly := func(e *results.Episode) {
		e.Status, e.Answer, e.Calls[0].OK = "step_limit", "", false
		e.Usage.Agent = results.Usage{ModelCalls: 1, InputTokens: 100, CachedInputTokens: 60, OutputTokens: 5}
		e.Messages = []results.Message{
			{Role: "unspecified", Content: "<b>Zoë</b>", Thread: "worker"},
			{Role: assistant, ToolCalls: []results.MessageCall{{ID: "c", Name: "count_teams", Arguments: json.RawMessage(`"year=1"`)}}},
			{Role: tool, ToolCallID: "c", Content: e.Calls[0].Response},
		}
	}
	dir, summary := folder(t,
		played("openai/m", "t1", detailed), played("openai/m", "t1", failed, unruly, func(e *results.Episode) { e.Epoch = 2 }),
		played("holed", "t1"), played("holed", "t2", lost))
	summary.Manifest.Tags, summary.Manifest.Settings.Now = map[string]string{"step": "1000"}, new(time.Unix(1e9, 0))
	whole, holed := &summary.Agents[0], &summary.Agents[1]
	whole.Overall.Score = &results.Estimate{Value: 0.625, Low: 0.25, High: 0.75}
	holed.Folder, holed.Overall.Coverage.InfraErrors = "b", 1
	holed.Overall.Score, holed.Overall.ScoreBounds = &results.Estimate{Value: 1}, &results.Bounds{Lower: 0.5, Upper: 1}
	writeSummary(t, dir, summary)

	logs := filepath.Join(t.TempDir(), "logs")
	export(t, Options{Dir: dir, Format: Inspect, Output: logs, CacheDir: t.TempDir()})
	export(t, Options{Dir: dir, Output: filepath.Join(logs, "part.eval"), CacheDir: t.TempDir(), Choice: Choice{Agents: []string{"openai/m"}, Failed: true}})
	read := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "read_inspect.py"), logs)
	read.Env = []string{"HOME=" + t.TempDir(), "PYTHONUTF8=1"}
	out, err := read.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	mustContain(t, string(out),
		"night_a.eval success openai/m ['step=1000'] {'accuracy': 0.625, 'ci_high': 0.75, 'ci_low': 0.25}\n"+
			"  2/hockey/t1 1 score=1 target=[[21]] error=None tokens=[(7, 0, 7)]\n"+
			"    user: How many teams?\n    assistant: count_teams {'year': 1990, 'scale': 2.0}\n    tool: {\"teams\": 21}\n    assistant: =1+1",
		"  2/hockey/t1 2 score=0 target= error=None tokens=[(40, 60, 105)]\n"+
			"    user: <b>Zoë</b>\n    assistant: count_teams {}\n    tool: failed {\"teams\": 21}\n",
		"night_b.eval error holed ['step=1000'] {'at_least': 0.5, 'at_most': 1}\n", "  2/hockey/t2 1 score=None target= error=503",
		"part.eval success openai/m ['step=1000'] {}\n  2/hockey/t1 2 ",
		"3 logs and 5 samples as dataframes")
}

func TestAnInspectLogIsOfOneAgent(t *testing.T) {
	dir, logs := mixed(t), t.TempDir()
	for output, want := range map[string]string{"all.eval": "choose an --agent from gold, a,b, m", "log.json": "ends in .eval"} {
		if _, _, err := try(t, Options{Dir: dir, Format: Inspect, Output: filepath.Join(logs, output)}); err == nil {
			t.Errorf("%s was written", output)
		} else {
			mustContain(t, err.Error(), want)
		}
	}
	_, messages := export(t, Options{Dir: dir, Format: Inspect, Output: logs, CacheDir: t.TempDir(), Choice: Choice{Failed: true}})
	mustContain(t, messages, "Wrote 2 episodes", "no overall figures")
}
