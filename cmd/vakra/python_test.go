package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

var tasksEach = flag.Int("tasks-each", 3, "how many tasks of each capability the examples play against the built-in loop; 0 is the whole suite")

// pythonExamples are examples/python/NAME_agent.py.
var pythonExamples = []string{"langgraph", "openai", "anthropic"}

// python returns a command that runs Python with the working tree's package.
func python(t *testing.T, packages ...string) []string {
	program := testkit.Python(t, append(packages, "grpc", "google.protobuf")...)
	return []string{testkit.Program(t, "env"), "PYTHONPATH=" + filepath.Join(testkit.Root(t), "python", "src"), program}
}

func pythonExample(t *testing.T, name string) []string {
	needs := map[string][]string{"langgraph": {"langchain", "langchain_openai"}, "openai": {"agents"}, "anthropic": {"anthropic"}}
	return append(python(t, needs[name]...), filepath.Join(testkit.Root(t), "examples", "python", name+"_agent.py"))
}

// upstreamsAgent gives what goes before and after the address, to play the checkout's own agent.
func upstreamsAgent(u *user) (program, agent []string) {
	checkout := testkit.Checkout(u.t)
	// Its module imports PyTorch by way of this one, for a shortlist that the run makes here.
	writeFile(u.t, u.path("sentence_transformers.py"), "SentenceTransformer = None\n")
	program = python(u.t, "langchain", "langchain_openai", "mcp")
	program[1] += string(os.PathListSeparator) + checkout
	return append(program, "-B", "-m", "vakra"), []string{"agents.agent_interface:LangGraphReActAgent"}
}

// lesson is an episode of the gold agent.
type lesson struct {
	Query, Answer, Policy string
	Capability            int
	History               []struct{ Query string }
	Calls                 []struct {
		Name      string
		Arguments json.RawMessage
	}
}

// pupil plays a model that repeats what the gold agent did, if it is told all of the task
// and offered the tools. On a third of the tasks it begins with a call that lacks its arguments.
type pupil []lesson

func newPupil(t *testing.T, selection []string) pupil {
	u := newUser(t)
	u.run(0, append([]string{"run", "--agent", "gold", "--out", "gold"}, selection...)...)
	return readLines[lesson](t, u.path("gold", "episodes.jsonl"))
}

func (p pupil) respond(req *fakemodel.Request) fakemodel.Response {
	said := map[string][]string{}
	for _, m := range req.Messages {
		said[m.Role] = append(said[m.Role], m.Content)
	}
	system := strings.Join(said["system"], "")
	at := slices.IndexFunc(p, func(l lesson) bool {
		return l.Query == req.Question() && len(l.History) == len(said["user"])-1 && (l.Capability == 1) == strings.Contains(system, "handle") &&
			(l.Policy == "") == (l.Capability == 1 || system == "") && strings.Contains(system, strings.TrimSpace(l.Policy))
	})
	if at < 0 {
		return fakemodel.Say("OK")
	}
	calls := p[at].Calls
	if len(calls) > 0 && crc32.ChecksumIEEE([]byte(req.Question()))%3 == 0 && req.Model != "sure" {
		calls = append(calls[:1:1], calls...)
		calls[0].Arguments = json.RawMessage("{}")
	}
	step := len(req.Observations())
	if step >= len(calls) {
		return fakemodel.Say(p[at].Answer)
	}
	name := model.Alias(calls[step].Name)
	if !slices.ContainsFunc(req.Tools, func(tool fakemodel.Call) bool { return tool.Function.Name == name }) {
		return fakemodel.Say("I lack a tool for that.")
	}
	return fakemodel.Use(name, string(calls[step].Arguments))
}

// shown lists, in sorted order, all that a model was shown but for ids and schemas.
func shown(requests []*fakemodel.Request) (all []string) {
	for _, req := range slices.DeleteFunc(requests, (*fakemodel.Request).IsProbe) {
		var text strings.Builder
		for _, m := range req.Messages {
			fmt.Fprintf(&text, "%s: %s\n", m.Role, m.Content)
		}
		for _, tool := range req.Tools {
			fmt.Fprint(&text, tool.Function.Name, " ")
		}
		all = append(all, text.String())
	}
	slices.Sort(all)
	return all
}

// bench is a run of the built-in loop, for other agents to match.
type bench struct {
	*user
	server *fakemodel.Server
	model  string
	args   []string
	want   []episode
	shown  []string
}

func newBench(t *testing.T, model string) *bench {
	var selection []string
	if *tasksEach > 0 {
		selection = []string{"--domain", "ferry_line", "--limit", fmt.Sprint(*tasksEach)}
	}
	b := &bench{model: model, args: append([]string{"run", "--top-k-tools", "6"}, selection...)}
	b.user, b.server = withModels(t, newPupil(t, selection).respond)
	b.run(0, append(b.args, "--model", model, "--out", "built-in")...)
	b.want, b.shown = b.episodes("built-in"), shown(b.server.Take())
	return b
}

// play has a program play the same tasks, given the address and queue between its two parts.
func (b *bench) play(t *testing.T, program []string, more ...string) []episode {
	u, out := &user{t: t, dir: b.dir, env: b.env}, filepath.Base(t.Name())
	b.server.Take()
	run := u.start(append(b.args, "--agent", "remote:mine", "--agent-model", b.model, "--out", out)...)
	u.startProgram(slices.Concat(program, []string{run.await("Remote agents connect to "), "mine"}, more)...).wait(0)
	run.wait(0)
	return u.episodes(out)
}

func (b *bench) wantTheSame(t *testing.T, got []episode, counts func(episode) bool) {
	t.Helper()
	outcome := func(e episode) string {
		return fmt.Sprintln(e.Task, e.Status, e.Error, e.Faults, figure(e.Score), figure(e.Strict), e.Answer, e.Tools, e.Calls)
	}
	if len(got) != len(b.want) {
		t.Fatalf("%d episodes; want %d", len(got), len(b.want))
	}
	passed, compared := map[int]int{}, map[int]int{}
	for i, want := range b.want {
		if !counts(want) {
			continue
		}
		if outcome(got[i]) != outcome(want) {
			t.Errorf("an episode is\n%s\nand in the built-in loop\n%s", outcome(got[i]), outcome(want))
		}
		compared[want.Capability]++
		passed[want.Capability] += *want.Strict
	}
	t.Logf("strict, by capability: %v of %v", passed, compared)
	if len(compared) != 4 || !slices.ContainsFunc(b.want, func(e episode) bool { return *e.Strict == 0 }) {
		t.Errorf("want all four capabilities, and a task that the shortlist loses")
	}
	for capability, n := range passed {
		if n == 0 {
			t.Errorf("no task of capability %d passes, so it shows nothing", capability)
		}
	}
}

func TestExamplesPlayAsTheBuiltInLoopDoes(t *testing.T) {
	b := newBench(t, "openai/pupil")
	want := func(t *testing.T, episodes []episode) {
		b.wantTheSame(t, episodes, func(episode) bool { return true })
		got := shown(b.server.Take())
		if len(got) != len(b.shown) {
			t.Fatalf("the model got %d requests; want the built-in loop's %d", len(got), len(b.shown))
		}
		for i := range got {
			if got[i] != b.shown[i] {
				t.Fatalf("the model was shown\n%s\nand in the built-in loop\n%s", got[i], b.shown[i])
			}
		}
	}
	for _, name := range pythonExamples {
		t.Run(name, func(t *testing.T) { want(t, b.play(t, pythonExample(t, name))) })
	}
	t.Run("command", func(t *testing.T) {
		testkit.Program(t, "curl")
		testkit.Program(t, "jq")
		u := &user{t: t, dir: b.dir, env: b.env}
		b.server.Take()
		u.run(0, append(b.args, "--agent", "exec:"+filepath.Join(testkit.Root(t), "examples", "command", "agent.sh"), "--agent-model", b.model, "--out", "command")...)
		want(t, u.episodes("command"))
	})
}

func TestUpstreamsOwnAgentPlaysUnedited(t *testing.T) {
	testkit.Checkout(t)
	b := newBench(t, "openai/sure")
	program, agent := upstreamsAgent(b.user)
	// That agent shows its model a policy only if there are earlier turns.
	untold := map[string]bool{}
	for _, l := range readLines[lesson](t, b.path("built-in", "episodes.jsonl")) {
		untold[l.Query] = untold[l.Query] || l.Policy != "" && len(l.History) == 0
	}
	b.wantTheSame(t, b.play(t, program, agent...), func(e episode) bool { return !untold[e.Query] })
}

// crowd holds its first 200 episodes for ever, half of them in threads.
const crowd = `
import asyncio, itertools, sys, threading, vakra
arrivals = itertools.count(1)

def agent(episode):
    episode.call("no_such_tool")
    if (n := next(arrivals)) > 200:
        return f"{episode.task} {episode.epoch}"
    if n == 200:
        sys.stderr.write("all are held\n")
    return asyncio.Event().wait() if n % 2 else threading.Event().wait()

vakra.main(agent)
`

func Test200PythonAgentsSurviveAGatewaysRestart(t *testing.T) {
	for how, end := range map[string]func(*standing){
		"stopped": func(c *standing) { c.stop("gateway-agents") },
		"killed":  func(c *standing) { c.roles["gateway-agents"].kill() },
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel() // a killed gateway's lease must run out
			program, u, address := python(t), newUser(t), freeAddress(t)
			c := startStanding(u, "executor")
			c.start("gateway-agents", "--agent-listen", address, "--drain", "100ms")
			agents := u.startProgram(append(program, "-c", crowd, address, "mine", "--concurrency", "200")...)
			run := u.start("run", "--cluster", c.address, "--agent", "remote:mine", "--capability", "2", "--epochs", "2", "--concurrency", "200", "--out", "out")
			agents.await("all are held")
			end(c)
			c.start("gateway-agents", "--agent-listen", address)
			agents.wait(0)
			run.wait(0)
			mustContain(t, &agents.stderr, "no more episodes; played: 240 answered, 200 given_back")
			got := u.episodes("out")
			for _, e := range got {
				if e.Status != "answered" || e.Answer != fmt.Sprint(e.Task, " ", e.Epoch) || len(e.Calls) != 1 {
					t.Fatalf("episode = %+v; want its own answer, after one call", e)
				}
			}
			if len(got) != 240 || strings.Contains(agents.stderr.String(), "Traceback") {
				t.Errorf("%d episodes; want 240, and no error\n%s", len(got), &agents.stderr)
			}
		})
	}
}

// The package's own tests are pytest's. They get this binary as vakra.
func TestThePythonPackage(t *testing.T) {
	program := python(t, "pytest", "pandas", "langchain_openai", "agents")
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if req.Model != "m" {
			return fakemodel.Fail(http.StatusNotFound, "model_not_found", "The model does not exist.")
		}
		if req.Temperature != nil {
			return fakemodel.Fail(http.StatusBadRequest, "unsupported_value", "Unsupported value: 'temperature' does not support 0 with this model.")
		}
		return fakemodel.Say("Ada")
	})
	u.env = append(slices.Concat(os.Environ(), u.env), "VAKRA_PROGRAM="+u.command().Path) // pip needs its settings
	p := u.startProgram(append(program, "-m", "pytest", "-q", "-rs", "--durations=5", "--basetemp", u.path("tests"), filepath.Join(testkit.Root(t), "python"))...)
	p.wait(0)
	t.Log(&p.stdout)
}
