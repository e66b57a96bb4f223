package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// newSpec builds a run from settings such as "agents=a,b tasks=x:3,y:1 concurrency=2".
// Domain x then has the digest x and the tasks x1 to x3. The domain "private" has no
// gold, and the domain "served" needs an MCP server, and "huge" has a gigabyte of data.
func newSpec(settings ...string) *vakrav1.RunSpec {
	set := map[string]string{"name": "run", "agents": "a", "tasks": "x:1", "epochs": "1", "concurrency": "100", "judge": "rules"}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		set[name] = value
	}
	spec := &vakrav1.RunSpec{
		Name: set["name"], Epochs: int32(number(set["epochs"])), Concurrency: int32(number(set["concurrency"])),
		Judge: &vakrav1.JudgeSpec{Name: set["judge"]},
	}
	for name := range strings.SplitSeq(set["agents"], ",") {
		spec.Agents = append(spec.Agents, &vakrav1.AgentSpec{Name: name})
	}
	for tasks := range strings.SplitSeq(set["tasks"], ",") {
		domain, count, _ := strings.Cut(tasks, ":")
		shard := &vakrav1.Shard{Domain: domain, Digest: domain}
		if domain == "served" {
			shard.McpServers = []string{"server"}
		}
		if domain == "huge" {
			shard.Bytes = 1e9
		}
		for i := range number(count) {
			shard.Tasks = append(shard.Tasks, &vakrav1.TaskRef{Capability: 2, Id: fmt.Sprint(domain, i+1), HasGold: domain != "private"})
		}
		spec.Shards = append(spec.Shards, shard)
	}
	return spec
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return n
}

// nodes reads "e1" as a node, and "e1:x,y" as one that holds two domains. The node
// "host" allows the MCP server, and "e1-" is e1 as it drains.
func nodes(names ...string) []*vakrav1.Node {
	var nodes []*vakrav1.Node
	for _, name := range names {
		id, domains, _ := strings.Cut(name, ":")
		id, draining := strings.CutSuffix(id, "-")
		node := &vakrav1.Node{Id: id, Address: id, Domains: strings.Split(domains, ","), Draining: draining}
		if id == "host" {
			node.McpServers = []string{"server"}
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// label is "a/x1", or "a/x1#2" in the second epoch.
func label(key *vakrav1.EpisodeKey) string {
	return strings.TrimSuffix(fmt.Sprintf("%s/%s#%d", key.GetAgent(), key.GetTask(), key.GetEpoch()), "#1")
}

func keyOf(label string) *vakrav1.EpisodeKey {
	agent, rest, _ := strings.Cut(label, "/")
	task, epoch, later := strings.Cut(rest, "#")
	key := &vakrav1.EpisodeKey{Run: "run", Agent: agent, Capability: 2, Domain: strings.TrimRight(task, "0123456789"), Task: task, Epoch: 1}
	if later {
		key.Epoch = int32(number(epoch))
	}
	if agent == "other" {
		key.Run = agent
	}
	return key
}

// world is a scheduler with a clock, the gateway g and the executor e1.
type world struct {
	*Scheduler
	now        time.Time
	claims     map[string][]*Claim  // by label, oldest first
	judgements map[string]Judgement // by label, the latest
}

func newWorld() *world {
	ids := 0
	w := &world{now: time.Unix(1000, 0), claims: map[string][]*Claim{}, judgements: map[string]Judgement{}}
	w.Scheduler = New(func() string { ids++; return strconv.Itoa(ids) })
	w.SetGateways(nodes("g"))
	w.SetExecutors(nodes("e1"))
	return w
}

// play runs each script in a new world. A line is a command of [world.do], and
// after "->" its output, if it has any.
func play(t *testing.T, scripts map[string]string) {
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			for i, line := range strings.Split(strings.TrimSpace(script), "\n") {
				command, want, _ := strings.Cut(line, "->")
				words := strings.Fields(command)
				if got := w.do(words[0], words[1:]); got != strings.TrimSpace(want) {
					t.Fatalf("line %d: %s\ngot: %s", i+1, strings.TrimSpace(line), got)
				}
			}
		})
	}
}

// claimID finds an episode's latest claim, or for "old:a/x1" its first.
func (w *world) claimID(label string) string {
	if label, old := strings.CutPrefix(label, "old:"); old {
		return w.claims[label][0].ID
	}
	return w.claims[label][len(w.claims[label])-1].ID
}

func (w *world) do(command string, args []string) string {
	var out []string
	switch command {
	case "worked": // for so many seconds
		w.Worked(&vakrav1.Result{Key: keyOf(args[0]), Calls: []*vakrav1.Call{{Duration: &durationpb.Duration{Seconds: int64(number(args[1]))}}}})
	case "load":
		spec := newSpec(args...)
		w.Load(spec)
		w.SetPaused(spec.GetName(), false)
	case "pause", "unpause":
		w.SetPaused("run", command == "pause")
	case "give-up":
		w.GiveUp("run", args[0])
	case "executors":
		w.SetExecutors(nodes(args...))
	case "gateways":
		w.SetGateways(nodes(args...))
	case "wait":
		w.now = w.now.Add(time.Duration(number(args[0])) * time.Second)
		w.Expire(w.now)
	case "claim": // ROOM [GATEWAY]
		for _, c := range w.Claim(append(args, "g")[1], Want{}, number(args[0]), w.now) {
			w.claims[label(c.Key)] = append(w.claims[label(c.Key)], c)
			out = append(out, label(c.Key)+"@"+c.ExecutorAddress)
		}
	case "claim-for": // AGENT, as if it were remote
		for _, a := range w.agents {
			if a.spec.GetName() == args[0] {
				c := w.grant(a, "g", w.now)
				w.claims[label(c.Key)] = append(w.claims[label(c.Key)], c)
				out = append(out, label(c.Key)+"@"+c.ExecutorAddress)
			}
		}
	case "begin":
		if w.Begin(w.claimID(args[0])) == nil {
			return "refused"
		}
	case "end":
		for _, label := range args {
			w.End(w.claimID(label))
		}
	case "release", "halt": // EPISODE [REASON]
		w.Release(w.claimID(args[0]), strings.Join(args[1:], " "), ordinary, command == "halt", w.now)
	case "fail": // EPISODE [REASON], after it began
		return w.do("begin", args) + w.do("release", args)
	case "lose", "crash": // EPISODE [REASON], after it began; in a crash it is a suspect
		refused := w.do("begin", args)
		w.Lose(w.claimID(args[0]), strings.Join(args[1:], " "), command == "crash", w.now)
		return refused
	case "take-back": // EPISODE [REASON], after it began
		refused := w.do("begin", args)
		w.TakeBack(w.claimID(args[0]), strings.Join(args[1:], " "))
		return refused
	case "cancel":
		w.Cancel("run")
	case "remove":
		w.Remove(args[0])
	case "new-leader": // EPISODE..., which have results
		holes, spec := w.Holes("run"), w.Spec("run")
		w.Remove("run")
		w.Load(spec)
		w.do("played", args)
		w.Restore("run", holes)
		w.SetPaused("run", false)
	case "played":
		for _, label := range args {
			w.Played(keyOf(label))
		}
	case "judge":
		for _, j := range w.NextJudgements() {
			w.judgements[label(j.Key)] = j
			out = append(out, label(j.Key))
		}
	case "verdict": // EPISODE JUDGE pass|fail
		w.Judged(keyOf(args[0]), args[1], args[2] == "pass", args[2] == "pass")
	case "unreachable", "unanswered", "down": // EPISODE [REASON]
		faults := map[string]JudgeFault{"unreachable": Unreachable, "unanswered": Unanswered, "down": Down}
		w.JudgeFailed(w.judgements[args[0]], faults[command], strings.Join(args[1:], " "))
	case "status":
		return describe(w.Status("run"))
	case "records":
		for _, record := range w.Records("run", 0) {
			out = append(out, strings.TrimSuffix(label(record.GetKey())+"="+record.GetHole(), "="))
		}
	default:
		panic("no such command: " + command)
	}
	return strings.Join(out, " ")
}

// describe prints a status without its zeros.
func describe(status *vakrav1.RunStatus) string {
	words := []string{strings.TrimPrefix(status.GetState().String(), "RUN_STATE_")}
	for _, a := range status.GetAgents() {
		words = append(words, a.GetAgent()+":",
			fmt.Sprint("open=", a.GetOpen()), fmt.Sprint("flying=", a.GetInFlight()), fmt.Sprint("played=", a.GetPlayed()),
			fmt.Sprint("judged=", a.GetJudged()), fmt.Sprint("passed=", a.GetPassed()), fmt.Sprint("holes=", a.GetHoles()),
			"trouble="+a.GetTrouble())
	}
	return strings.Join(slices.DeleteFunc(append(words, "waiting="+status.GetWaiting()), func(word string) bool {
		return strings.HasSuffix(word, "=0") || strings.HasSuffix(word, "=")
	}), " ")
}
