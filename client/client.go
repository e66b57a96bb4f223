// Package client is for Go programs that play VAKRA episodes as a remote agent.
//
// [Client.Play] is the whole loop. [Client.Claim] and [Episode] are its parts,
// for a program that wants its own. Errors from the gateway carry the gRPC codes
// that AgentService documents.
package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var (
	// ErrFinished means that no more episodes will come from this gateway.
	ErrFinished = errors.New("no more episodes will come")
	// ErrStopping is an [ErrFinished] from a gateway that is stopping. Another
	// may still have work.
	ErrStopping = fmt.Errorf("the gateway is stopping: %w", ErrFinished)
	// ErrHole is for an agent to wrap, when it could not play through no fault of its
	// own: fmt.Errorf("%w: %w", client.ErrHole, outage). The episode is not scored, and is
	// shown as a hole that the agent reported. A retry of the run offers it again.
	ErrHole = errors.New("could not play")
)

// Gone reports whether err means that the gateway went away or cannot be reached,
// as opposed to refusing the agent.
func Gone(err error) bool { return status.Code(err) == codes.Unavailable }

// Client is a connection to one gateway. It is safe for concurrent use.
type Client struct {
	conn    *grpc.ClientConn
	service vakrav1.AgentServiceClient
	keys    *auth.TLS // nil without TLS
	token   string
	idle    idleClaims
}

// Dial returns a client for a gateway's agent port, given as HOST:PORT, or as the
// HOST:PORT/KEY that vakra run prints. It connects on first use, without TLS or a token;
// [Credentials.Dial] has both.
func Dial(address string, options ...grpc.DialOption) (*Client, error) {
	address, key := cutKey(address)
	if bearer, err := auth.NewSecret(key); err == nil {
		options = append(options, grpc.WithPerRPCCredentials(bearer))
	}
	conn, err := grpc.NewClient(address, append([]grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)), // a tool may return a whole table
	}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("dial %s: %w", address, err)
	}
	return &Client{conn: conn, service: vakrav1.NewAgentServiceClient(conn)}, nil
}

// cutKey leaves gRPC's own kinds of target, such as dns:///HOST:PORT, as they are.
func cutKey(address string) (target, key string) {
	if target, key, _ = strings.Cut(address, "/"); auth.Loopback(target) {
		return target, key
	}
	return address, ""
}

// Close gives back any episodes that are still held.
func (c *Client) Close() error { return c.conn.Close() }

// Check returns nil if the gateway answers, and lets this client in.
func (c *Client) Check(ctx context.Context) error {
	// Health is open to strangers, so this asks for an episode that cannot exist.
	if _, err := c.service.CallTool(ctx, &vakrav1.CallToolRequest{}); status.Code(err) != codes.NotFound {
		return err
	}
	return nil
}

// Queue says which episodes to claim.
type Queue struct {
	// Name is the NAME of --agent remote:NAME.
	Name string
	// Run, if set, keeps to that run.
	Run string
	// Shortlist says that the agent offers its model only the episode's shortlist, as the
	// built-in loop does. The episode's MCP URL then lists only those tools.
	Shortlist bool
	// SendsLog promises an answer even after [Episode.Done], so that an episode that a limit
	// ended has its log too. The result waits up to 10 s for it.
	SendsLog bool
}

// Claim waits for an episode, or returns [ErrFinished]. The episode is held until
// it is over or closed, or until ctx ends.
func (c *Client) Claim(ctx context.Context, queue Queue) (*Episode, error) {
	streaming, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	answered := c.idle.add(ctx, hangUp)
	stream, err := c.service.Claim(streaming, &vakrav1.ClaimRequest{Queue: queue.Name, Run: queue.Run, Shortlist: queue.Shortlist, SendsLog: queue.SendsLog})
	var reply *vakrav1.ClaimResponse
	if err == nil {
		reply, err = stream.Recv()
	}
	if answered(); reply.GetEpisode() != nil {
		return c.hold(ctx, reply.GetEpisode(), stream, hangUp), nil
	}
	hangUp()
	if err != nil && ctx.Err() != nil {
		err = status.FromContextError(ctx.Err()).Err()
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("claim from %s: %w", c.conn.Target(), err)
	case reply.GetStopping():
		return nil, ErrStopping
	}
	return nil, ErrFinished
}

func (c *Client) hold(ctx context.Context, offer *vakrav1.RemoteEpisode, stream vakrav1.AgentService_ClaimClient, hangUp func()) *Episode {
	ep := &Episode{RemoteEpisode: offer, service: c.service}
	ep.held, ep.release = context.WithCancel(ctx)
	context.AfterFunc(ep.held, func() {
		if !ep.Over() {
			c.idle.awaitWithdrawals()
		}
		hangUp()
	})
	go func() {
		_, err := stream.Recv() // it returns when the episode is over, for whatever reason
		ep.over.Store(errors.Is(err, io.EOF))
		ep.release()
	}()
	return ep
}

// Agent answers one episode. Its context ends when the episode does, and its
// error is scored as agent_error, unless it wraps [ErrHole].
type Agent func(ctx context.Context, ep *Episode) (answer string, err error)

// Play has agent play episodes one after another, and returns nil when no more
// will come. Call it from several goroutines to play several at once. If ctx
// ends, the episode in play is given back.
func (c *Client) Play(ctx context.Context, queue Queue, agent Agent) error {
	for {
		ep, err := c.Claim(ctx, queue)
		if errors.Is(err, ErrFinished) {
			return nil
		}
		if err != nil {
			return err
		}
		// An episode that was given back is not the agent's trouble.
		if err := play(ctx, ep, agent); err != nil && status.Code(err) != codes.Aborted && status.Code(err) != codes.NotFound {
			return fmt.Errorf("answer task %s: %w", ep.GetKey().GetTask(), err)
		}
	}
}

func play(ctx context.Context, ep *Episode, agent Agent) error {
	defer ep.Close()
	answer, err := agent(ep.held, ep)
	switch {
	case err == nil:
		_, err = ep.Answer(ctx, answer)
	case ep.held.Err() != nil && !ep.Over():
		return nil // the loss may have caused the error, and the gateway may not know of it yet
	default:
		_, err = ep.Fail(ctx, err)
	}
	return err
}
