// Package runclient makes a user's calls to a coordinator, embedded or outside, and carries
// out the commands of "vakra runs" and those on pushed suites.
package runclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// pausedPoll is how often a paused run is asked whether it has been resumed.
const pausedPoll = time.Second

// Client makes calls to a coordinator. It is not safe for concurrent use.
type Client struct {
	address string
	conn    *grpc.ClientConn
	runs    vakrav1.RunServiceClient
	chunks  vakrav1.ChunkServiceClient
	suites  vakrav1.SuiteServiceClient
	// Display shows its waits, and the progress of a run that it watches.
	Display *console.Display

	patience  patience
	lastHeard time.Time
	reached   bool
	hurried   atomic.Bool
}

// ClusterVariable names the environment variable that stands in for --cluster.
const ClusterVariable = "VAKRA_CLUSTER"

// Connection is the way to a standing cluster.
type Connection struct {
	// Cluster has its coordinators' addresses, and is empty for an embedded one.
	Cluster string
	Access  rpc.Access
	// ConnectTimeout is how long they may fail to answer at first.
	ConnectTimeout time.Duration
}

// CheckCluster refuses a command that needs a cluster and names none.
func (c Connection) CheckCluster() error {
	if c.Cluster == "" {
		return errors.New("--cluster or " + ClusterVariable + " is needed: the address of a coordinator")
	}
	return nil
}

// Use calls use with a client, which shows its waits and notes on messages.
func (c Connection) Use(messages io.Writer, use func(*Client) error) error {
	display := console.New(messages)
	defer display.Close()
	client, err := c.Connect(display)
	if err != nil {
		return err
	}
	defer client.Close()
	return use(client)
}

func dial(address string, access rpc.Access, patience patience, display *console.Display) (*Client, error) {
	conn, err := access.Dial(address)
	if err != nil {
		return nil, fmt.Errorf("connect to the cluster: %w", err)
	}
	return &Client{
		address: address, conn: conn, runs: vakrav1.NewRunServiceClient(conn), chunks: vakrav1.NewChunkServiceClient(conn),
		suites: vakrav1.NewSuiteServiceClient(conn), Display: display, patience: patience,
	}, nil
}

// Connect returns a client that the caller must close.
func (c Connection) Connect(display *console.Display) (*Client, error) {
	return dial(c.Cluster, c.Access, c.patience(), display)
}

// Close drops the connection.
func (c *Client) Close() { _ = c.conn.Close() }

// Hurry cuts the client's patience short, once the user has asked to stop.
func (c *Client) Hurry() { c.hurried.Store(true) }

const tryModels = "try the models and take the run"

// Submit starts or resumes a run, whose content must have been pushed.
func (c *Client) Submit(ctx context.Context, spec *vakrav1.RunSpec, samples []*vakrav1.PromptSample) error {
	reply, err := call(ctx, c, tryModels, c.runs.SubmitRun, &vakrav1.SubmitRunRequest{Spec: spec, Samples: samples})
	for _, warning := range reply.GetWarnings() {
		c.Display.Warn(warning)
	}
	return explainRules(err)
}

// explainRules rewords the refusal of a gateway whose rules have no version. It takes
// their name for a model's, and quotes it.
func explainRules(err error) error {
	if status.Code(err) == codes.FailedPrecondition && strings.Contains(err.Error(), strconv.Quote(score.CurrentRules())) {
		return status.Errorf(codes.FailedPrecondition, "this vakra has version %d of the rules judge, and the cluster's gateway has version 1; upgrade the cluster's roles", score.RulesVersion)
	}
	return err
}

// Watch shows progress until the run is over or paused, and returns its last status.
// It also hands each status to see.
func (c *Client) Watch(ctx context.Context, run string, see func(*vakrav1.RunStatus)) (last *vakrav1.RunStatus, err error) {
	err = c.retry(ctx, "report progress", func() error {
		stream, err := c.runs.WatchRun(ctx, &vakrav1.WatchRunRequest{Run: run})
		if err != nil {
			return err
		}
		return receive(c, stream, func(reply *vakrav1.WatchRunResponse) error {
			last = reply.GetStatus()
			c.Display.Update(last)
			see(last)
			return nil
		})
	})
	return last, err
}

// Follow watches a run that exists until it is over. It sits out a pause: a job
// that ended there would be started again, and so undo the pause.
func (c *Client) Follow(ctx context.Context, run, howToResume string) (*vakrav1.RunStatus, error) {
	paused := false
	notePause := func(now *vakrav1.RunStatus) {
		was := paused
		if paused = now.GetState() == vakrav1.RunState_RUN_STATE_PAUSED; paused && !was {
			c.Display.Note(fmt.Sprintf("run %s was paused by another command; waiting for: %s", run, howToResume))
		}
	}
	for {
		last, err := c.Watch(ctx, run, notePause)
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

// Pause stops new episodes of a run from starting.
func (c *Client) Pause(ctx context.Context, run string) error {
	_, err := call(ctx, c, "pause the run", c.runs.PauseRun, &vakrav1.PauseRunRequest{Run: run})
	return err
}

// Get returns a run's settings and status.
func (c *Client) Get(ctx context.Context, run string) (*vakrav1.GetRunResponse, error) {
	return call(ctx, c, "find the run", c.runs.GetRun, &vakrav1.GetRunRequest{Run: run})
}

// Gateways returns those that are registered. It tries once and shows nothing, so it may be
// called beside the client's other methods.
func (c *Client) Gateways(ctx context.Context) ([]*vakrav1.Node, error) {
	reply, err := c.runs.ListGateways(ctx, &vakrav1.ListGatewaysRequest{})
	return reply.GetGateways(), err
}

func (c *Client) list(ctx context.Context) ([]*vakrav1.RunListing, error) {
	reply, err := call(ctx, c, "list its runs", c.runs.ListRuns, &vakrav1.ListRunsRequest{})
	return reply.GetRuns(), err
}

// receive is [rpc.Each], and notes that the coordinator was heard from.
func receive[T any](c *Client, stream grpc.ServerStreamingClient[T], use func(*T) error) error {
	return rpc.Each(stream, func(message *T) error {
		c.lastHeard = time.Now()
		return use(message)
	})
}
