package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/writer"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/version"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// pausedPoll is how often a paused run is asked whether it has been resumed.
const pausedPoll = time.Second

// client makes a sweep's calls to the coordinator.
type client struct {
	address string
	conn    *grpc.ClientConn
	runs    vakrav1.RunServiceClient
	chunks  vakrav1.ChunkServiceClient
	display *console.Display

	patience  patience
	lastHeard time.Time
	reached   bool
	// hurried is set once the user has asked to stop, and cuts patience short.
	hurried atomic.Bool
}

func connect(address string, access rpc.Access, patience patience, display *console.Display) (*client, error) {
	conn, err := access.Dial(address)
	if err != nil {
		return nil, fmt.Errorf("connect to the cluster: %w", err)
	}
	return &client{
		address: address, conn: conn, runs: vakrav1.NewRunServiceClient(conn), chunks: vakrav1.NewChunkServiceClient(conn),
		display: display, patience: patience,
	}, nil
}

func (c Connection) connect(display *console.Display) (*client, error) {
	return connect(c.Cluster, c.Access, c.patience(), display)
}

func (c *client) close() { _ = c.conn.Close() }

// push sends the chunks that the cluster lacks.
func (c *client) push(ctx context.Context, sources *chunk.Sources) error {
	return c.retry(ctx, "take the suite", func() error {
		missing, err := c.chunks.FindMissingChunks(ctx, &vakrav1.FindMissingChunksRequest{Digests: sources.Digests()})
		if err != nil || len(missing.GetDigests()) == 0 {
			return err
		}
		upload := startUpload(c.display, sources.Size(missing.GetDigests()))
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := c.chunks.PushChunks(ctx)
		if err != nil {
			return err
		}
		for _, digest := range missing.GetDigests() {
			piece, err := sources.Read(digest)
			if err != nil {
				return err
			}
			if stream.Send(&vakrav1.PushChunksRequest{Chunk: piece}) != nil {
				break // closing says why
			}
			upload.add(len(piece.GetData()))
			c.lastHeard = time.Now()
			c.display.Waiting("")
		}
		_, err = stream.CloseAndRecv()
		return err
	})
}

func (c *client) submit(ctx context.Context, spec *vakrav1.RunSpec, samples []*vakrav1.PromptSample) error {
	return c.ask(ctx, "try the models and take the run", func() error {
		reply, err := c.runs.SubmitRun(ctx, &vakrav1.SubmitRunRequest{Spec: spec, Samples: samples})
		for _, warning := range reply.GetWarnings() {
			c.display.Warn(warning)
		}
		return err
	})
}

// watch shows progress until the run is over or paused, and returns its last status.
// It also hands each status to see.
func (c *client) watch(ctx context.Context, run string, see func(*vakrav1.RunStatus)) (last *vakrav1.RunStatus, err error) {
	err = c.retry(ctx, "report progress", func() error {
		stream, err := c.runs.WatchRun(ctx, &vakrav1.WatchRunRequest{Run: run})
		if err != nil {
			return err
		}
		return receive(c, stream, func(reply *vakrav1.WatchRunResponse) error {
			last = reply.GetStatus()
			c.display.Update(last)
			see(last)
			return nil
		})
	})
	return last, err
}

// follow watches a run that exists until it is over. It sits out a pause: a job
// that ended there would be started again, and so undo the pause.
func (c *client) follow(ctx context.Context, run, howToResume string) (*vakrav1.RunStatus, error) {
	paused := false
	notePause := func(now *vakrav1.RunStatus) {
		was := paused
		if paused = now.GetState() == vakrav1.RunState_RUN_STATE_PAUSED; paused && !was {
			c.display.Note(fmt.Sprintf("run %s was paused by another command; waiting for: %s", run, howToResume))
		}
	}
	for {
		last, err := c.watch(ctx, run, notePause)
		if status.Code(err) == codes.NotFound {
			return nil, errDeleted(run)
		}
		if err != nil || !paused {
			return last, err
		}
		if err := await.Sleep(ctx, pausedPoll); err != nil {
			return last, err
		}
	}
}

func (c *client) pause(ctx context.Context, run string) error {
	return c.ask(ctx, "pause the run", func() error {
		_, err := c.runs.PauseRun(ctx, &vakrav1.PauseRunRequest{Run: run})
		return err
	})
}

// get returns a run's settings and status.
func (c *client) get(ctx context.Context, run string) (reply *vakrav1.GetRunResponse, err error) {
	err = c.ask(ctx, "find the run", func() (err error) {
		reply, err = c.runs.GetRun(ctx, &vakrav1.GetRunRequest{Run: run})
		return err
	})
	return reply, err
}

func (c *client) list(ctx context.Context) (runs []*vakrav1.RunListing, err error) {
	err = c.ask(ctx, "list its runs", func() error {
		reply, err := c.runs.ListRuns(ctx, &vakrav1.ListRunsRequest{})
		runs = reply.GetRuns()
		return err
	})
	return runs, err
}

// export writes the output folder, and returns the run's state at that time.
func (c *client) export(ctx context.Context, run string, to *folder) (summary *results.Summary, state vakrav1.RunState, err error) {
	defer os.RemoveAll(to.staging())
	// The survey comes first, so that results which are overtaken never replace newer ones.
	var found survey
	stored, err := c.get(ctx, run)
	if err == nil {
		found, err = to.survey(ctx, stored.GetSpec().GetAgents())
	}
	if err == nil {
		summary, state, err = c.stage(ctx, run, to.staging())
	}
	if err == nil {
		err = to.publish(ctx, found, c.display)
	}
	if status.Code(err) == codes.NotFound {
		return nil, state, errDeleted(run)
	} else if err != nil {
		return nil, state, fmt.Errorf("write the results of run %s, which are safe in the archive: %w", run, err)
	}
	return summary, state, nil
}

// stage writes a run's export into dir, in place of what an earlier try left there.
func (c *client) stage(ctx context.Context, run, dir string) (summary *results.Summary, state vakrav1.RunState, err error) {
	err = c.ask(ctx, "send the results", func() error {
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := c.runs.ExportRun(ctx, &vakrav1.ExportRunRequest{Run: run})
		if err != nil {
			return err
		}
		first, err := stream.Recv()
		if err != nil {
			return err
		}
		w, err := writer.New(dir, first.GetSpec(), first.GetStatus(), version.String())
		if err != nil {
			return err
		}
		defer w.Abort()
		state = first.GetStatus().GetState()
		err = receive(c, stream, func(reply *vakrav1.ExportRunResponse) error {
			w.AddToolList(reply.GetEpisode().GetResult().GetToolList(), reply.GetToolList())
			return w.Add(reply.GetEpisode())
		})
		if err == nil {
			summary, err = w.Close()
		}
		return err
	})
	return summary, state, err
}

// receive hands each message of a stream to use, until the stream ends.
func receive[T any](c *client, stream grpc.ServerStreamingClient[T], use func(*T) error) error {
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		c.lastHeard = time.Now()
		if err := use(message); err != nil {
			return err
		}
	}
}
