package live

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	grpcstatus "google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results/writer"
	"github.com/vakra-cluster/vakra/internal/testkit/browser"
	"github.com/vakra-cluster/vakra/internal/viewer"
	"github.com/vakra-cluster/vakra/internal/viewer/host"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// stagedRun is a leader's one run, which moves only when a test says so. The tests of
// cmd/vakra show the page on a real cluster.
type stagedRun struct {
	vakrav1.RunServiceClient
	mu      sync.Mutex
	spec    *vakrav1.RunSpec
	status  *vakrav1.RunStatus
	deleted bool
	// now is the clock of the exports.
	now time.Time
}

const stagedTasks = 40

func (r *stagedRun) change(apply func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	apply()
}

// pass has the first n episodes passed, some time later.
func (r *stagedRun) pass(n int32, after time.Duration) {
	r.change(func() {
		r.status.Agents[0] = &vakrav1.AgentProgress{Agent: "careful", Total: stagedTasks, Open: stagedTasks - n, Played: n, Judged: n, Passed: n}
		r.now = r.now.Add(after)
	})
}

func (r *stagedRun) GetRun(context.Context, *vakrav1.GetRunRequest, ...grpc.CallOption) (*vakrav1.GetRunResponse, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.deleted {
		return nil, grpcstatus.Error(codes.NotFound, "there is no run night")
	}
	return proto.CloneOf(&vakrav1.GetRunResponse{Spec: r.spec, Status: r.status}), nil
}

func (r *stagedRun) export(ctx context.Context, _, dir string) (*host.Folder, error) {
	run, err := r.GetRun(ctx, nil)
	if err != nil {
		return nil, err
	}
	w, err := writer.New(dir, run.GetSpec(), run.GetStatus(), "v1")
	if err != nil {
		return nil, err
	}
	for i, task := range run.GetSpec().GetShards()[0].GetTasks() {
		record := &vakrav1.EpisodeRecord{Key: &vakrav1.EpisodeKey{Agent: "careful", Capability: 2, Domain: "port", Task: task.GetId(), Epoch: 1}}
		if i < int(run.GetStatus().GetAgents()[0].GetPassed()) {
			record.Result = &vakrav1.Result{Query: "How many berths?", Evidence: &vakrav1.Evidence{GoldAnswer: "1"}, Ending: &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED}}
			record.Verdict = &vakrav1.Verdict{Judge: "rules", Score: true, Strict: true}
		}
		_ = w.Add(record) // Close reports it
	}
	if _, err := w.Close(); err != nil {
		return nil, err
	}
	return host.Read(ctx, dir)
}

// stage opens the page of a new run, with its timers 20 times as fast.
func stage(t *testing.T, b *browser.Tab) *stagedRun {
	shard := &vakrav1.Shard{Domain: "port"}
	for i := range stagedTasks {
		shard.Tasks = append(shard.Tasks, &vakrav1.TaskRef{Capability: 2, Id: fmt.Sprintf("task-%02d", i), HasGold: true})
	}
	r := &stagedRun{
		spec:   &vakrav1.RunSpec{Name: "night", Suite: "harbours", Epochs: 1, Agents: []*vakrav1.AgentSpec{{Name: "careful"}}, Shards: []*vakrav1.Shard{shard}},
		status: &vakrav1.RunStatus{State: vakrav1.RunState_RUN_STATE_RUNNING, Agents: make([]*vakrav1.AgentProgress, 1)}, now: time.Unix(1e9, 0),
	}
	r.pass(2, 0)
	s := newSnapshots(newBackground(t.Context()), t.TempDir(), nil)
	t.Cleanup(s.work.close)
	s.export, s.now = r.export, func() (now time.Time) {
		r.change(func() { r.now = r.now.Add(time.Millisecond); now = r.now })
		return now
	}
	api := http.NewServeMux()
	api.Handle("GET /api/run", host.JSON(status{runs: r, snapshots: s}.getRun))
	api.Handle("GET /api/nodes", host.JSON(func(*http.Request) (any, error) { return []node{}, nil }))
	host.API(api, func(*http.Request) (*host.Folder, error) { return s.folder("night") })
	server := httptest.NewServer(host.Site(viewer.Live, api))
	t.Cleanup(server.Close)
	b.Open(server.URL + "/?run=night")
	b.Hurry(20)
	return r
}

func TestTheLivePageInABrowser(t *testing.T) {
	tab := browser.Start(t)
	b := tab.For(t)
	r := stage(t, b)
	step := func(name string, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			b = tab.For(t)
			b.Go("#progress")
			test(t)
		})
	}

	step("the time to go and the spend are the terminal's", func(t *testing.T) {
		var terminal strings.Builder
		r.change(func() {
			r.spec.BudgetNanos, r.status.Agents[0].AgentNanos, r.status.TimeLeft = 1e9, 1625e6, durationpb.New(4000*time.Second)
			check(t, console.WriteStatus(&terminal, r.spec, r.status))
		})
		for _, figure := range []string{"1:06:40", "$1.62", "$1.00 ($0.62 over)"} {
			if b.AwaitText(figure); !strings.Contains(terminal.String(), figure) {
				t.Errorf("the terminal lacks %q:\n%s", figure, &terminal)
			}
		}
	})

	step("Progress goes on under a selection, and keeps it", func(*testing.T) {
		browser.Eval[bool](b, `!getSelection().selectAllChildren(document.querySelector(".agent"))`)
		r.pass(3, 0)
		b.AwaitText("3 of 40 episodes")
		b.Await(`String(getSelection()) === "careful" && !getSelection().removeAllRanges()`)
	})

	step("a stall is shown with its beginning, on every tab", func(*testing.T) {
		r.change(func() { r.status.TimeLeft, r.status.StalledSince = nil, timestamppb.New(time.Unix(1e9, 0)) })
		since := "No progress since " + browser.Eval[string](b, `new Date(1e12).toLocaleString()`)
		b.AwaitText(since)
		b.Await(`document.querySelector(".title").innerText.includes("No progress")`)
		b.Go("#failures")
		b.AwaitText(since)
		r.change(func() { r.status.StalledSince = nil })
		b.Await(`!document.body.innerText.includes("No progress")`)
	})

	step("a count leads to its own episodes, though the exports rest", func(*testing.T) {
		for _, n := range []int32{5, 9} {
			r.pass(n, 0)
			b.Go("#progress")
			b.AwaitText(fmt.Sprint(n, " of 40 episodes"))
			b.Click(`a[href*="outcome=passed"]`)
			b.Await(`document.querySelector(".list")`)
			b.Want("[role=status]", fmt.Sprint(n, " episodes"))
		}
	})

	step("newer results leave a search as it was typed", func(*testing.T) {
		b.Go("#episodes")
		b.Press("/berhs" + kb.ArrowLeft + kb.ArrowLeft)
		b.AwaitView("#episodes?search=berhs")
		r.pass(12, time.Hour)
		b.AwaitText("Show newer ones")
		b.Press("x") // the server refuses a search of the older results
		b.AwaitText("0 of 12 episodes")
		b.Press(kb.Backspace + "t")
		b.AwaitView("#episodes?search=berths")
		b.Want("[role=status]", "12 episodes")
	})

	step("a repair has its own start", func(*testing.T) {
		r.change(func() {
			r.spec.Now, r.spec.Created = timestamppb.New(time.Unix(1e9, 0)), timestamppb.New(time.Unix(2e9, 0))
		})
		b.AwaitText("Started " + browser.Eval[string](b, `new Date(2e12).toLocaleString()`))
	})

	step("a deleted run leaves only a notice", func(t *testing.T) {
		b.Go("#episodes")
		r.change(func() { r.deleted = true })
		b.AwaitText("The run “night” was deleted")
		if rest := browser.Eval[string](b, `[...document.querySelectorAll(".title, .tabs, .banner, footer")].map((part) => part.innerText).join("")`); rest != "" {
			t.Errorf("the page still shows %q", rest)
		}
	})
}
