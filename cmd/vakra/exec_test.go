//go:build unix

package main

import (
	"bufio"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

func oneTask(more ...string) []string {
	return append([]string{"run", "--domain", "ferry_line", "--capability", "2", "--limit", "1", "--out", "out"}, more...)
}

// Lines of a shell: a call of a tool that every episode of oneTask has, and one of the agent's model.
const (
	callsATool = `curl -sS -H 'Content-Type: application/json' -H 'Accept: application/json, text/event-stream' "$VAKRA_MCP_URL" ` +
		`-d '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_ports_on_island", "arguments": {"island": "Hallasay"}}}'`
	callsAModel = `curl -sSf -H "Authorization: Bearer $OPENAI_API_KEY" "$OPENAI_BASE_URL/chat/completions" -d '{"model": "any", "messages": [{"role": "user", "content": "Hi"}]}'`
)

// logged is a line of episodes.jsonl.
type logged struct {
	episode
	Log string
}

func (u *user) byAgent(out string) map[string]logged {
	episodes := map[string]logged{}
	for _, e := range readLines[logged](u.t, u.path(out, "episodes.jsonl")) {
		episodes[e.Agent] = e
	}
	return episodes
}

// lifeline is a named pipe, which a command's processes hold open for as long as any of them lives.
type lifeline struct {
	t    *testing.T
	ours *os.File // keeps reads from ending before a process has opened it
	pipe *os.File
}

// holdsOn leaves a child that ignores SIGTERM, and holds the lifeline and the standard pipes.
const holdsOn = `exec 3>lifeline; trap '' TERM; sleep 600 & echo held >&3; `

func (u *user) lifeline() lifeline {
	l, name := lifeline{t: u.t}, u.path("lifeline")
	err := syscall.Mkfifo(name, 0o600)
	if err == nil {
		l.ours, err = os.OpenFile(name, os.O_RDWR, 0)
	}
	if err == nil {
		l.pipe, err = os.Open(name)
	}
	if err != nil {
		u.t.Fatal(err)
	}
	_ = l.pipe.SetReadDeadline(time.Now().Add(stuck)) // not every system has them for such a pipe
	u.t.Cleanup(func() { _, _ = l.ours.Close(), l.pipe.Close() })
	return l
}

func (l lifeline) awaitHeld() {
	l.t.Helper()
	if _, err := bufio.NewReader(l.pipe).ReadString('\n'); err != nil {
		l.t.Fatal("no process took the lifeline: ", err)
	}
}

func (l lifeline) awaitDropped() {
	l.t.Helper()
	_ = l.ours.Close()
	if _, err := io.ReadAll(l.pipe); err != nil {
		l.t.Fatal("a process of the command is left: ", err)
	}
}

func TestHowACommandEnds(t *testing.T) {
	testkit.Program(t, "curl")
	u := newUser(t)
	cases := map[string]struct{ script, settings, status, text, log, cause string }{
		"answers":      {script: `cat; echo thinking >&2`, status: "answered", text: "List the ports on the island of Hallasay.", log: "thinking\n"},
		"has-messages": {script: `cat "$VAKRA_MESSAGES"`, status: "answered", text: `[{"content":"List the ports on the island of Hallasay.","role":"user"}]`},
		"leaves-child": {script: holdsOn + `echo done`, status: "answered", text: "done"},
		"logs-much":    {script: `yes | head -c 3000000 >&2; echo last >&2`, status: "answered", log: "y\nlast\n"},
		"cannot-skip":  {script: `curl -s "${VAKRA_MCP_URL%/mcp}/answer" -d '{"answer": "early"}'`, status: "answered", text: "only VAKRA_MCP_URL"},
		"fails":        {script: `echo partial; echo no luck >&2; exit 3`, status: "agent_error", text: "exit status 3: no luck", log: "no luck\n"},
		"crashes":      {script: `ulimit -c 0; kill -SEGV $$`, status: "agent_error", text: "segmentation fault"},
		"lacks-later":  {script: callsATool + `; no-such-program`, status: "agent_error", text: "exit status 127"},
		"floods":       {script: `yes`, status: "agent_error", text: "more than 1 MiB"},
		"loops":        {script: holdsOn + `echo looping >&2; for i in 1 2; do ` + callsATool + `; done; wait`, settings: "max_steps: 1", status: "step_limit", log: "looping\n"},
		"hangs":        {script: holdsOn + `wait`, settings: "timeout: 1s", status: "timeout"},
		"reports":      {script: `echo my provider is down >&2; exit 75`, status: "infra_error", text: "my provider is down", cause: "reported"},
		"is-killed":    {script: `kill -KILL $$`, status: "infra_error", cause: "agent_left"},
		"killed-once":  {script: `[ -e once ] || { : >once; sh -c 'kill -KILL $$'; exit; }; echo again`, status: "answered", text: "again"},
	}
	file := "agents:\n"
	for name, tc := range cases {
		writeFile(t, u.path(name+".sh"), tc.script)
		file += "- {agent: 'exec:sh " + name + ".sh', name: " + name + ", " + tc.settings + "}\n"
	}
	writeFile(t, u.path("sweep.yaml"), file)
	processes, temporary := u.lifeline(), t.TempDir()
	run := u.with("TMPDIR="+temporary).run(exitHoles, oneTask("--config", "sweep.yaml")...)
	processes.awaitDropped()
	mustContain(t, &run.stderr, "fails: its first failure: exit status 3: no luck", "is-killed: an episode is given back, since its process was killed")
	if left, _ := os.ReadDir(temporary); len(left) > 0 || strings.Contains(run.stderr.String(), "Remote agents connect") {
		t.Errorf("it left %v, and said:\n%s", left, &run.stderr)
	}
	got := u.byAgent("out")
	for name, tc := range cases {
		e := got[name]
		if e.Status != tc.status || !strings.Contains(e.Answer+e.Error, tc.text) || !strings.Contains(e.Log, tc.log) || len(e.Log) > 8<<10 || e.HoleCause != tc.cause {
			t.Errorf("%s: %s, answer %.200q, error %q, hole %q, log %.200q; want %+v", name, e.Status, e.Answer, e.Error, e.HoleCause, e.Log, tc)
		}
	}
}

func TestACommandEndsWithVakraAndItsRunResumes(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: exitInterrupted, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			u, args := newUser(t, "TMPDIR="+t.TempDir()), oneTask("--agent", "exec:sh agent.sh")
			writeFile(t, u.path("agent.sh"), `[ -e later ] && exec echo done; `+holdsOn+`wait`)
			processes, run := u.lifeline(), u.start(args...)
			processes.awaitHeld()
			run.signal(signal)
			run.wait(code)
			processes.awaitDropped()

			writeFile(t, u.path("later"), "")
			other := u.run(exitFailed, oneTask("--agent", "exec:sh agent.sh -v")...)
			mustContain(t, &other.stderr, "agent exec:agent.sh: command was sh agent.sh and is now sh agent.sh -v")
			u.run(0, args...)
			wantTally(t, u.episodes("out"), map[string]int{"exec:agent.sh answered 0": 1})
		})
	}
}

func TestACommandThatCannotStartIsNotScored(t *testing.T) {
	u := newUser(t)
	mustContain(t, &u.run(exitFailed, oneTask("--agent", "exec:no-such-program")...).stderr, "there is no program no-such-program")
	if _, err := os.Stat(u.path("out")); err == nil {
		t.Error("the run was begun")
	}
	writeFile(t, u.path("agent.sh"), "./helper")
	args := oneTask("--agent", "exec:sh agent.sh")
	mustContain(t, &u.run(exitFailed, args...).stderr, "cannot be started: exit status 127", "./helper", "paused")
	writeFile(t, u.path("agent.sh"), "echo mended")
	u.run(0, args...)
	if got := u.episodes("out"); len(got) != 1 || got[0].Answer != "mended" {
		t.Errorf("episodes = %+v", got)
	}
}

func TestNoSecretReachesACommandOrItsOutputs(t *testing.T) {
	ours := []string{
		"OPENAI_API_KEY=" + testKey, "GROQ_API_KEY=plainword", "LAB_DOOR=door-value-one", "LAB_TENANT=tenant-value-two", "VAKRA_TOKEN=vakra_0perat0r5",
		"AWS_ACCESS_KEY_ID=not-of-a-known-form", "AWS_SECRET_ACCESS_KEY=bucket-s3cr3t", "GOOGLE_APPLICATION_CREDENTIALS=/lab/google.json", "COPY=is " + testKey,
	}
	given := []string{"argument-s3cr3t-1", "variable-s3cr3t-2", "passed-on-s3cr3t-3"}
	u := newUser(t, append(ours, "ORDINARY=kept", "HTTP_PROXY=http://"+closedPort(t), "MY_TOKEN="+given[2])...)
	writeFile(t, u.path("agent.sh"), `env >env.txt; env; env >&2; echo "$@"; echo "$@" >&2; [ "$FAIL" ] && exit "$FAIL"; true`)
	const agent = `{agent: "exec:sh agent.sh --token argument-s3cr3t-1", env: {MINE: variable-s3cr3t-2, THEIRS: "${MY_TOKEN}", TOOLS: "${VAKRA_MCP_URL}", FAIL: `
	writeFile(t, u.path("sweep.yaml"), "endpoints: {lab: {url: 'http://"+closedPort(t)+"', key_env: LAB_DOOR, models: {m: {headers_env: {X-Tenant: LAB_TENANT}}}}}\n"+
		"agents: ["+agent+"''}}, "+agent+"1}}, "+agent+"75}}]")
	run := u.run(exitHoles, oneTask("--config", "sweep.yaml")...)
	wantTally(t, u.episodes("out"), map[string]int{"exec:agent.sh answered 0": 1, "exec:agent.sh-2 agent_error 0": 1, "exec:agent.sh-3 infra_error -": 1})

	seen, err := os.ReadFile(u.path("env.txt"))
	for _, want := range []string{"ORDINARY=kept", "MINE=" + given[1], "THEIRS=" + given[2], "TOOLS=http://127.0.0.1:", "NO_PROXY=127.0.0.1", "ANTHROPIC_BASE_URL=http://127.0.0.1:"} {
		if !strings.Contains(string(seen), want) {
			t.Errorf("the command's variables lack %s: %v\n%s", want, err, seen)
		}
	}
	for _, variable := range ours {
		if _, value, _ := strings.Cut(variable, "="); strings.Contains(string(seen), value) {
			t.Errorf("the command got %s", variable)
		}
	}
	search := func(where, text string) {
		if i := slices.IndexFunc(given, func(s string) bool { return strings.Contains(text, s) }); i >= 0 {
			t.Errorf("%s has %s", where, given[i])
		}
	}
	search("the terminal", run.stdout.String()+run.stderr.String())
	if err := filepath.WalkDir(u.path("out"), func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(name) // or it is a folder
		search(name, string(data))
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

func TestACommandsModelIsTriedAndPriced(t *testing.T) {
	u, _ := withModels(t, func(*fakemodel.Request) fakemodel.Response {
		return fakemodel.Fail(http.StatusNotFound, "model_not_found", "The model does not exist.")
	})
	args := oneTask("--agent", "exec:cat", "--agent-model", "openai/misspelt")
	mustContain(t, &u.run(exitFailed, args...).stderr, "does not exist")
	mustContain(t, &u.run(exitFailed, append(args, "--budget", "1")...).stderr, "price")
}

func TestACommandWhoseModelDoesNotExistIsNotScored(t *testing.T) {
	testkit.Program(t, "curl")
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if req.Model == "any" {
			return fakemodel.Fail(http.StatusNotFound, "model_not_found", "The model does not exist.")
		}
		return fakemodel.Say("Ada")
	})
	writeFile(t, u.path("fails.sh"), callsAModel)
	writeFile(t, u.path("shrugs.sh"), callsAModel+" || echo sorry")
	writeFile(t, u.path("falls-back.sh"), callsAModel+" || "+strings.Replace(callsAModel, `"any"`, `"other"`, 1))
	u.run(exitHoles, oneTask("--agent", "exec:sh fails.sh", "--agent", "exec:sh shrugs.sh", "--agent", "exec:sh falls-back.sh")...)
	wantTally(t, u.episodes("out"), map[string]int{"exec:fails.sh infra_error -": 1, "exec:shrugs.sh infra_error -": 1, "exec:falls-back.sh answered 0": 1})
}

func TestACommandIsRepairedOnlyIfItIsGivenAgain(t *testing.T) {
	u := newUser(t)
	u.run(0, oneTask("--agent", "exec:cat")...)
	mustContain(t, &u.run(exitFailed, "run", "--repair", "out").stderr, "no command is taken from a folder")
	u.run(0, "run", "--repair", "out", "--agent", "exec:cat", "--out", "again")
	if got := u.episodes("again"); len(got) != 1 || !strings.Contains(got[0].Answer, "You called get_ports_on_island with ") {
		t.Errorf("episodes = %+v; want a prompt with the given step", got)
	}
}

func TestNoMoreProcessesRunThanTheConcurrency(t *testing.T) {
	u := newUser(t)
	run, address := startRemoteRun(u, "--capability", "2", "--limit", "8")
	u.run(0, "agent", address, "mine", "--concurrency", "1", "--env", "SAY=alone", "--", "sh", "-c", `mkdir turn && cat >/dev/null && rmdir turn && echo $SAY`)
	run.wait(0)
	if got := u.episodes("out"); len(got) != 8 || slices.ContainsFunc(got, func(e episode) bool { return e.Answer != "alone" }) {
		t.Errorf("episodes = %+v", got)
	}
	mustContain(t, &u.run(exitFailed, "agent", closedPort(t), "mine", "--connect-timeout", "0s", "--", "cat").stderr, "no gateway answers")
	u.run(exitUsage, "agent", address, "--", "cat", "file")
}

func TestCommandsOnASecuredCluster(t *testing.T) {
	testkit.Program(t, "curl")
	u, _ := withModels(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("Ada") })
	u.run(0, "credentials", "init", "secrets")
	for _, name := range []string{"exec-agent.sh", "mine"} {
		writeFile(t, u.path(name+".token"), u.run(0, "credentials", "token", "secrets/tokens.yaml", "--agent", name, "--model", "openai/careful").stdout.String())
	}
	writeFile(t, u.path("agent.sh"), "[ ! -e stall ] || { "+holdsOn+"wait; }\n"+callsATool+" >&2 && "+callsAModel)
	c, agents := startSecured(u)
	on := func(out, agent string, more ...string) []string {
		return oneTask(append([]string{"--out", out, "--agent", agent, "--agent-model", "openai/careful",
			"--cluster", c.address, "--tls-ca", "secrets/ca.crt", "--token-file", "secrets/operator.token"}, more...)...)
	}
	wantPlayed := func(out string, faults int) {
		t.Helper()
		if got := u.episodes(out); len(got) != 1 || !strings.Contains(got[0].Answer, "Ada") || len(got[0].Calls) != 1 || !got[0].Calls[0].OK || len(got[0].Faults) > faults {
			t.Errorf("episodes = %+v; want an answer after a call of a tool and of the model", got)
		}
	}
	const command = "exec:sh agent.sh"
	mustContain(t, &u.run(exitUsage, on("first", command, "--detach")...).stderr, "a cluster starts no command")
	mustContain(t, &u.run(exitFailed, on("first", command)...).stderr, "has no token", "--agent-token-file", "--agent exec-agent.sh")
	u.run(0, on("first", command, "--agent-token-file", "exec-agent.sh.token")...)
	wantPlayed("first", 0)

	// A model that the token does not grant is the operator's slip.
	u.run(exitHoles, on("denied", command, "--agent-token-file", "exec-agent.sh.token", "--gateway", agents, "--agent-model", "openai/other")...)
	if e := u.episodes("denied")[0]; e.Score != nil || !strings.Contains(e.Error, "is not granted the model") {
		t.Errorf("episode = %+v", e)
	}

	// A standing agent loses its gateway in mid-episode, and plays on at the next.
	writeFile(t, u.path("stall"), "")
	processes := u.lifeline()
	agent := u.start("agent", agents, "mine", "--forever", "--tls-ca", "secrets/ca.crt", "--token-file", "mine.token", "--", "sh", "agent.sh")
	run := u.start(on("second", "remote:mine")...)
	processes.awaitHeld()
	gateway := c.roles["gateway"]
	gateway.kill()
	processes.awaitDropped()
	if err := os.Remove(u.path("stall")); err != nil {
		t.Fatal(err)
	}
	u.start(gateway.cmd.Args[1:]...)
	run.wait(0)
	wantPlayed("second", 1)
	agent.signal(syscall.SIGTERM)
	agent.wait(0)
}
