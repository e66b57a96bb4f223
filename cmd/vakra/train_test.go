package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	"github.com/vakra-cluster/vakra/internal/testkit/pgtest"
)

var trainer = flag.String("trainer", "", "a Python with TRL, with which the training guide also trains its model")

// guideShell is a shell in a clone, with vakra on its path.
func guideShell(t *testing.T, env ...string) (*user, func(line string) *process) {
	u, bin := newUser(t, env...), t.TempDir()
	for link, target := range map[string]string{filepath.Join(bin, "vakra"): u.command().Path, u.path("examples"): filepath.Join(testkit.Root(t), "examples")} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	u.env = append(u.env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	return u, func(line string) *process { return u.startProgram(testkit.Program(t, "sh"), "-c", "exec "+line) }
}

func TestTheTrainingGuide(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "psql")
	guide, err := os.ReadFile("../../docs/guides/train.md")
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindAllSubmatch(guide, -1) {
		lines = append(lines, strings.Split(string(block[1]), "\n")...)
	}

	// The tuned model has learned the held-out tasks, and the base half of them.
	learned := make(chan pupil, 1)
	server := fakemodel.Start(t, func(req *fakemodel.Request) fakemodel.Response {
		p := <-learned
		if learned <- p; req.Model == "base" && !req.IsProbe() && len(req.Question())%2 == 0 {
			return fakemodel.Say("Seven.")
		}
		return p.respond(req)
	})
	u, shell := guideShell(t, "VLLM_BASE_URL="+server.URL, "DATABASE_URL="+pgtest.Start(t).Database(t, "bike_hire", ""))
	next := func(start string) *process {
		t.Helper()
		if len(lines) == 0 || !strings.HasPrefix(lines[0], start) {
			t.Fatalf("the guide goes on with %q; want %s", lines, start)
		}
		line := lines[0]
		lines = lines[1:]
		return shell(line)
	}

	next("psql").wait(0)
	next("vakra suite build").wait(0)
	u.run(0, "run", "--suite", "bikes", "--agent", "gold", "--out", "held")
	learned <- readLines[lesson](t, u.path("held", "episodes.jsonl"))
	next("vakra run").wait(0)
	mustContain(t, bytes.NewBufferString(u.read("runs", "base", "report.html")), "bikes (test)", "vllm/base")
	next("vakra run").wait(0)
	held, taught := u.episodes("held"), u.episodes("runs/gold")
	var built struct{ Tasks []struct{} }
	if err := json.Unmarshal([]byte(u.read("bikes", "build.json")), &built); err != nil || len(built.Tasks) != len(held)+len(taught) {
		t.Errorf("gold played %d and %d of %d tasks (%v)", len(held), len(taught), len(built.Tasks), err)
	}
	for _, part := range [][]episode{held, taught} {
		capabilities := map[int]bool{}
		for _, e := range part {
			if capabilities[e.Capability] = true; figure(e.Strict) != "1" {
				t.Errorf("gold is not strict on %s: %s", e.Task, e.Failure)
			}
		}
		if len(capabilities) != 4 {
			t.Errorf("a part has only the capabilities %v", capabilities)
		}
	}
	next("vakra export").wait(0)

	env := next("vakra env")
	for more := env.stdout.grown.Next(); env.stdout.String() == ""; more = env.stdout.grown.Next() {
		env.awaitSignal(more, "its address")
	}
	address := strings.TrimSpace(env.stdout.String())
	if served := rewardGold(t, address, readLines[lesson](t, u.path("runs", "gold", "episodes.jsonl"))); served != len(readLines[struct{}](t, u.path("gold.jsonl"))) {
		t.Errorf("%d tasks are served; want those that were exported", served)
	}

	if lines = lines[1:]; *trainer == "" { // past pip
		lines = lines[1:]
	} else {
		// The Hub's client needs the user's settings, and its cache.
		u.env = slices.Concat(os.Environ(), u.env, []string{
			"HOME=" + os.Getenv("HOME"), "ADDRESS=" + address, "HF_HUB_DISABLE_TELEMETRY=1", "PYTHONDONTWRITEBYTECODE=1", "PYTHONPATH=" + filepath.Join(testkit.Root(t), "python", "src"),
		})
		lines[0] = *trainer + strings.TrimPrefix(lines[0], "python")
		training := next(*trainer)
		<-training.exited // it may take longer than a hang is given
		training.wait(0)
		mustContain(t, &training.stdout, "'vakra/no_reward': '0'")
		mustContain(t, bytes.NewBufferString(u.read("tuned", "config.json")), "llama")
		t.Log(&training.stdout)
	}

	next("vakra run").wait(0)
	compared := next("vakra compare")
	compared.wait(0)
	if mustContain(t, &compared.stdout, "Better: "); len(lines) > 0 {
		t.Errorf("the guide's %q were not run", lines)
	}
}

// rewardGold plays each task that an environment serves as gold did, and counts them.
func rewardGold(t *testing.T, address string, gold []lesson) int {
	ask := func(method, url string, request, reply any) {
		t.Helper()
		body, _ := json.Marshal(request) // it holds only text
		req, err := http.NewRequestWithContext(t.Context(), method, url, bytes.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		response, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if err := json.NewDecoder(response.Body).Decode(reply); err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s, %v", url, response.Status, err)
		}
	}
	var list struct {
		Tasks []struct {
			Task, Query string
			Capability  int
		}
	}
	ask(http.MethodGet, address+"/v1/tasks", nil, &list)
	for _, task := range list.Tasks {
		i := slices.IndexFunc(gold, func(l lesson) bool { return l.Query == task.Query && l.Capability == task.Capability })
		if i < 0 {
			t.Fatalf("%s is served, and is not of the training part", task.Task)
		}
		var reply struct {
			Episode struct{ URL string }
			Reward  float64
		}
		ask(http.MethodPost, address+"/v1/claim", map[string]any{"task": task.Task}, &reply)
		for _, call := range gold[i].Calls {
			ask(http.MethodPost, reply.Episode.URL+"/call", map[string]any{"name": call.Name, "arguments": call.Arguments}, &reply)
		}
		if ask(http.MethodPost, reply.Episode.URL+"/answer", map[string]any{"answer": gold[i].Answer}, &reply); reply.Reward != 1 {
			t.Errorf("gold's reward on %s is %v", task.Task, reply.Reward)
		}
	}
	return len(list.Tasks)
}
