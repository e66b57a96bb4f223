package chaos

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/history"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	pollInterval = 300 * time.Millisecond
	// overlap is how long a poll may take before the next begins beside it.
	overlap = 2 * time.Second
	// callTimeout ends a try at a process that is silent. It is tried again.
	callTimeout = 20 * time.Second
)

// observer is a client of one coordinator, which notes all that it is told.
type observer struct {
	from       string
	runs       vakrav1.RunServiceClient
	record     *recorder
	background *sync.WaitGroup
}

// observe polls and watches both coordinators until ctx ends. A leader that has
// been replaced is asked too, since a user could be asking it.
func (t *trial) observe(ctx context.Context) error {
	access := rpc.Access{TLS: auth.Files{CA: t.secret("ca.crt")}, TokenFile: t.secret("operator.token")}
	for _, n := range t.all(roleCoordinator) {
		conn, err := access.Dial(n.ip+rolePort, t.fromHub())
		if err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		o := observer{n.name, vakrav1.NewRunServiceClient(conn), t.record, &t.background}
		t.observers = append(t.observers, o)
		for _, ask := range []func(context.Context){o.poll, o.watch} {
			t.background.Go(func() {
				for await.Sleep(ctx, pollInterval) == nil {
					ask(ctx)
				}
			})
		}
	}
	return nil
}

func (o observer) poll(ctx context.Context) {
	ctx, done := context.WithTimeout(ctx, callTimeout)
	o.background.Go(func() {
		defer done()
		for _, run := range o.record.openRuns() {
			_, _ = o.export(ctx, run) // to be told nothing breaks no rule
		}
	})
	_ = await.Sleep(ctx, overlap) // or until done
}

// export takes a snapshot. A run that is not found has an empty one.
func (o observer) export(ctx context.Context, run string) ([]history.Record, error) {
	s := history.Snapshot{Run: run, From: o.from, Start: o.record.now()}
	stream, err := o.runs.ExportRun(ctx, &vakrav1.ExportRunRequest{Run: run})
	complete := true
	for err == nil {
		var reply *vakrav1.ExportRunResponse
		if reply, err = stream.Recv(); reply.GetEpisode() != nil {
			r := exported(reply.GetEpisode())
			if complete = complete && r.Verdict != ""; r.Result != "" || r.Hole != "" {
				s.Records = append(s.Records, r)
			}
		}
	}
	if !errors.Is(err, io.EOF) && status.Code(err) != codes.NotFound {
		return nil, err
	}
	s.End = o.record.now()
	o.record.snapshot(s, complete && len(s.Records) > 0)
	return s.Records, nil
}

// watch hears of a commit at once, where a poll could miss one that is reported
// and then lost.
func (o observer) watch(ctx context.Context) {
	run := o.record.currentRun()
	stream, err := o.runs.WatchRun(ctx, &vakrav1.WatchRunRequest{Run: run})
	for last := (history.Count{}); err == nil; {
		var reply *vakrav1.WatchRunResponse
		reply, err = stream.Recv()
		count := history.Count{Run: run, From: o.from, At: o.record.now()}
		for _, agent := range reply.GetStatus().GetAgents() {
			count.Played, count.Judged = count.Played+int(agent.GetPlayed()), count.Judged+int(agent.GetJudged())
		}
		if count.Played > last.Played || count.Judged > last.Judged {
			last = count
			o.record.update(func() { o.record.Counts = append(o.record.Counts, count) })
		}
	}
}
