package chaos

import (
	"context"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/history"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

var agents = []string{"openai/north", "openai/south"}

// sweepArgs is the sweep that every run plays: 2 agents x 32 tasks in 4 domains.
// A run's name is a number, which reaches the model as the seed and in the judge's
// name, so that a call can be traced to its run.
func sweepArgs(run string) []string {
	return []string{
		"run", "--name", run, "--seed", run, "--judge", "openai/judge-" + run, "--model", agents[0], "--model", agents[1],
		"--capability", "2,3", "--limit", "4", "--concurrency", "3",
	}
}

// loadTasks returns the built-in suite's tasks by question.
func loadTasks() (map[string]suite.Task, error) {
	src, err := source.Location{}.Open()
	if err != nil {
		return nil, err
	}
	byQuery := map[string]suite.Task{}
	for _, domain := range src.Domains() {
		for _, capability := range []int{suite.Endpoints, suite.MultiHop} {
			tasks, err := src.Tasks(domain, capability)
			if err != nil {
				return nil, err
			}
			for _, task := range tasks {
				byQuery[task.Query] = task
			}
		}
	}
	return byQuery, nil
}

// models plays the agents and the judge. A reply depends only on the request: an
// agent makes gold's calls, but gives up before the last in a third of its episodes.
type models struct {
	tasks  map[string]suite.Task
	record *recorder
	// hurried ends the pacing, once no fault is left to come.
	hurried  atomic.Bool
	answered await.Signal

	mu      sync.Mutex
	hostage *hostage
}

type hostage struct{ taken, freed chan struct{} }

const (
	// The mean times of a reply. The judge keeps up with the agents.
	agentPace = 300 * time.Millisecond
	judgePace = 60 * time.Millisecond

	givenUp = "i gave up"
)

// signature ends each answer, and tells the judge's calls apart by episode.
var signature = regexp.MustCompile(`signed <(\S+ \S+)>`)

func (m *models) respond(req *fakemodel.Request) fakemodel.Response {
	if req.IsProbe() {
		return fakemodel.Say("OK")
	}
	if run, judging := strings.CutPrefix(req.Model, "judge-"); judging {
		return m.judge(run, req)
	}
	task, step := m.tasks[req.Question()], len(req.Observations())
	if task.Gold == nil || req.Seed == nil {
		return fakemodel.Fail(400, "invalid_request_error", "this is no call of the sweep's")
	}
	episode := episodeName("openai/"+req.Model, task.ID)
	fresh := m.record.call(history.Call{Run: fmt.Sprint(*req.Seed), Episode: episode, Request: fmt.Sprint("step ", step+1)})
	if fresh {
		m.offer(req.Context)
	}
	m.think(req.Context, agentPace, fmt.Sprint(step, episode))
	answer, steps := score.GoldText(task.Gold.Answer), len(task.Gold.Calls)
	if crc32.ChecksumIEEE([]byte(episode))%3 == 0 {
		answer, steps = givenUp, max(1, steps-1)
	}
	if step < steps {
		return fakemodel.Use(model.Alias(task.Gold.Calls[step].Name), task.Gold.Calls[step].Arguments)
	}
	m.answered.Notify()
	return fakemodel.Say(fmt.Sprintf("%s, signed <%s>", answer, episode))
}

func (m *models) judge(run string, req *fakemodel.Request) fakemodel.Response {
	prompt := req.Question()
	signed := signature.FindStringSubmatch(prompt)
	if signed == nil {
		return fakemodel.Fail(400, "invalid_request_error", "this is no answer of the sweep's")
	}
	m.record.call(history.Call{Run: run, Episode: signed[1], Judge: true, Request: "judge " + digest([]byte(prompt))})
	m.think(req.Context, judgePace, prompt)
	word, mark := "yes", 1
	if strings.Contains(prompt, givenUp) {
		word, mark = "no", 0
	}
	if strings.Contains(prompt, `"score"`) {
		return fakemodel.Say(fmt.Sprintf(`{"explanation": "So it is.", "score": %d}`, mark))
	}
	return fakemodel.Say("<conclusion>\n" + word + "\nSo it is.\n</conclusion>")
}

// think takes from half to one and a half times the pace, so that episodes drift
// apart and a fault finds them at every stage.
func (m *models) think(ctx context.Context, pace time.Duration, about string) {
	if m.hurried.Load() {
		return
	}
	share := time.Duration(50 + crc32.ChecksumIEEE([]byte(about))%100)
	_ = await.Sleep(ctx, pace*share/100) // the caller has left
}

// hold waits for an episode's first call, and keeps its reply back until free is
// called. That episode is in flight until then, however fast the machine is.
func (m *models) hold(ctx context.Context) (free func(), err error) {
	h := &hostage{make(chan struct{}), make(chan struct{})}
	m.mu.Lock()
	m.hostage = h
	m.mu.Unlock()
	free = sync.OnceFunc(func() { close(h.freed) })
	if await.Closed(ctx, h.taken) != nil {
		free()
		return nil, fmt.Errorf("waiting for an episode to begin: %w", context.Cause(ctx))
	}
	return free, nil
}

func (m *models) offer(ctx context.Context) {
	m.mu.Lock()
	h := m.hostage
	m.hostage = nil
	m.mu.Unlock()
	if h != nil {
		close(h.taken)
		_ = await.Closed(ctx, h.freed) // or the caller has left
	}
}
