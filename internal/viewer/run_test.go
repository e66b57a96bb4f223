package viewer_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/internal/results/writer"
	"github.com/vakra-cluster/vakra/internal/viewer/host"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// madeUpRun is a run of seeded episodes, in which each agent errs more than the one before.
type madeUpRun struct {
	agents                 []string
	domains, tasks, epochs int // tasks are for each domain and capability
	// suffix ends every text that a model, a tool or a user would write.
	suffix string
	// plan may change the run before it starts.
	plan func(*vakrav1.RunSpec)
	// status has the run's ledger, if it has one.
	status *vakrav1.RunStatus
	// edit may change an episode before it is written.
	edit func(*vakrav1.EpisodeRecord)
}

// write exports it as a real run's output folder.
func (r madeUpRun) write(t testing.TB, dir string) {
	t.Helper()
	spec := &vakrav1.RunSpec{Name: "nightly" + r.suffix, Suite: "harbours" + r.suffix, Epochs: int32(r.epochs)}
	for _, agent := range r.agents {
		spec.Agents = append(spec.Agents, &vakrav1.AgentSpec{Name: agent + r.suffix})
	}
	for d := range r.domains {
		shard := &vakrav1.Shard{Domain: fmt.Sprintf("port_%02d", d), Digest: fmt.Sprintf("port_%02d", d)}
		for n := range 4 * r.tasks {
			shard.Tasks = append(shard.Tasks, &vakrav1.TaskRef{Capability: int32(n/r.tasks + 1), Id: fmt.Sprintf("task-%02d-%04d", d, n), HasGold: true})
		}
		spec.Shards = append(spec.Shards, shard)
	}
	if r.plan != nil {
		r.plan(spec)
	}
	w, err := writer.New(dir, spec, r.status, "v1.2.3")
	check(t, err)
	defer w.Abort()
	for _, shard := range spec.GetShards() {
		var list vakrav1.ToolList
		for tool := range r.tasks * 3 {
			list.Tools = append(list.Tools, &vakrav1.Tool{
				Name: r.toolName(shard.GetDomain(), tool), Description: "Lists a harbour's berths." + r.suffix,
				InputSchema: fmt.Sprintf(`{"properties": {"year": {"type": "integer", "description": %q}}, "required": ["year"]}`, "Of the survey."+r.suffix),
			})
		}
		w.AddToolList(shard.GetDigest(), &list)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for a, agent := range spec.GetAgents() {
		for capability := range 4 {
			for d, shard := range spec.GetShards() {
				for i := range r.tasks * r.epochs {
					n := capability*r.tasks + i/r.epochs
					key := &vakrav1.EpisodeKey{
						Agent: agent.GetName(), Capability: int32(capability + 1), Domain: shard.GetDomain(), Task: shard.GetTasks()[n].GetId(), Epoch: int32(i%r.epochs + 1),
					}
					// Every agent fails a domain's second task.
					record := r.episode(key, d*4*r.tasks+n, a, n == 1 || random.IntN(len(r.agents)+2) <= a, random)
					if r.edit != nil {
						r.edit(record)
					}
					check(t, w.Add(record))
				}
			}
		}
	}
	_, err = w.Close()
	check(t, err)
}

func (r madeUpRun) toolName(domain string, tool int) string {
	return fmt.Sprintf("get_%s_berths_%d%s", domain, tool%(r.tasks*3), r.suffix)
}

func (r madeUpRun) episode(key *vakrav1.EpisodeKey, task, agent int, fails bool, random *rand.Rand) *vakrav1.EpisodeRecord {
	call := func(tool, year int) *vakrav1.Call {
		return &vakrav1.Call{
			Name: r.toolName(key.GetDomain(), tool), Arguments: fmt.Sprintf(`{"year": %d.0}`, year), Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK,
			Response: fmt.Sprintf(`{"berths": [%s%d]}%s`, strings.Repeat(fmt.Sprintf(`"Quay %d-%d", `, tool, year), 25), task, r.suffix),
		}
	}
	tokens := 2000 + random.Int64N(9000)
	result := &vakrav1.Result{
		Key: key, ToolsAvailable: 30, ToolList: key.GetDomain(), WallTime: durationpb.New(time.Duration(tokens) * time.Millisecond),
		Query:    fmt.Sprintf("How many berths did the harbour with the registry number %d have in the year of its last survey?%s", task, r.suffix),
		Evidence: &vakrav1.Evidence{GoldAnswer: fmt.Sprintf("[[%d]]", task), ExactMatch: !fails},
		Ending: &vakrav1.Ending{
			Status: vakrav1.Status_STATUS_ANSWERED, Answer: fmt.Sprintf("It had %d berths in all.%s", task, r.suffix),
			Usage: &vakrav1.Usage{ModelCalls: 3, InputTokens: tokens, CostNanos: tokens * 9000 / int64(1+3*agent)},
		},
	}
	say := func(m *vakrav1.Message) { result.Ending.Transcript = append(result.Ending.Transcript, m) }
	say(&vakrav1.Message{Role: vakrav1.Role_ROLE_USER, Content: result.GetQuery()})
	for step, hops := 0, 1+task%4; step < hops; step++ {
		gold := &vakrav1.GoldStep{Call: call(task/2+step, 1990+step), AchievedBy: new(int32(step))}
		own := gold.GetCall()
		if fails && step == hops-1 {
			// Another tool, or gold's with another value.
			own, gold.AchievedBy = call(task/2+step+random.IntN(2), 1890), nil
			result.Ending.Answer = fmt.Sprintf("There were no fewer than %d.%s", random.IntN(1e6), r.suffix)
		}
		result.Calls, result.Evidence.GoldSteps = append(result.Calls, own), append(result.Evidence.GoldSteps, gold)
		say(&vakrav1.Message{Role: vakrav1.Role_ROLE_ASSISTANT, Content: "Let me look that up." + r.suffix, ToolCalls: []*vakrav1.ToolCall{{Name: own.GetName(), Arguments: own.GetArguments()}}})
		say(&vakrav1.Message{Role: vakrav1.Role_ROLE_TOOL, ResponseOfCall: new(int32(step))})
	}
	verdict := &vakrav1.Verdict{Key: key, Judge: "rules", Score: !fails, Strict: !fails, Grounded: &vakrav1.Finding{Pass: true, Explanation: "It is in a response." + r.suffix}}
	if fails {
		verdict.Grounded, verdict.Correct = nil, &vakrav1.Finding{Explanation: "It lacks gold's value." + r.suffix, Raw: "No." + r.suffix}
	}
	return &vakrav1.EpisodeRecord{Key: key, Result: result, Verdict: verdict}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reportURL(dir string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(dir, "report.html"))}).String()
}

// serve is "vakra view" until the test ends. It returns the page's address.
func serve(t testing.TB, dir string) string {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		out.CloseWithError(host.View(ctx, host.Options{Out: dir}, out, io.Discard))
	}()
	t.Cleanup(func() { stop(); <-done })
	address, err := bufio.NewReader(printed).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(address)
}
