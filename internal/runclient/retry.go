package runclient

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/rpc"
)

// DefaultConnectTimeout is how long an address may fail to answer at first.
const DefaultConnectTimeout = 10 * time.Second

const (
	// WindDownTime bounds a call made after an interruption.
	WindDownTime = 10 * time.Second
	forever      = time.Duration(math.MaxInt64)
	// quietTime is how long a wait goes unmentioned.
	quietTime = 2 * time.Second
	// slowTime is the same for a call that has neither failed nor returned.
	slowTime = 5 * time.Second
)

// patience is how long the coordinator may be unavailable: before it has ever
// answered, when the address is probably wrong, and after, when it is probably
// restarting.
type patience struct {
	first, later time.Duration
}

// An embedded coordinator is only ever starting. If it fails, the sweep ends.
var embeddedPatience = patience{forever, forever}

// A run outlives any outage, so the command that waits for it does too.
func (c Connection) patience() patience { return patience{c.ConnectTimeout, forever} }

// ErrNoAnswer says that patience has run out.
var ErrNoAnswer = errors.New("no coordinator answers")

// plainly is why a coordinator is unavailable, without gRPC's layers of prefixes.
func plainly(err error) string {
	reason := rpc.Reason(err)
	if _, quoted, found := strings.Cut(reason, "connection error: desc = "); found {
		if text, err := strconv.Unquote(quoted); err == nil {
			return strings.TrimPrefix(strings.TrimPrefix(text, "transport: "), "Error while dialing: ")
		}
	}
	return reason
}

// remoteError keeps a status's code, and reads as its message alone.
type remoteError struct {
	error
	address string
}

func (e remoteError) Unwrap() error { return e.error }

func (e remoteError) Error() string {
	reason := rpc.Reason(e.error)
	switch status.Code(e.error) {
	case codes.Unauthenticated, codes.PermissionDenied:
		return fmt.Sprintf("the cluster at %s refuses this command: %s", e.address, reason)
	case codes.Unimplemented:
		return fmt.Sprintf("%s is no coordinator, or one of an older vakra (%s); check --cluster", e.address, reason)
	}
	return reason
}

// IsRefusal reports whether err means that the cluster did not take the run.
func IsRefusal(err error) bool {
	switch status.Code(err) {
	case codes.InvalidArgument, codes.FailedPrecondition, codes.Aborted, codes.Unauthenticated, codes.PermissionDenied, codes.Unimplemented, codes.ResourceExhausted:
		return true
	}
	return false
}

// ask is retry for a call that should end soon. It also says what it is waiting for
// when the call hangs, as it does while the leader waits for etcd.
func (c *Client) ask(ctx context.Context, purpose string, call func() error) error {
	return c.retry(ctx, purpose, func() error {
		slow := time.AfterFunc(slowTime, func() { c.Display.Waiting("for the cluster to " + purpose) })
		defer slow.Stop()
		return call()
	})
}

// call is ask for a method with one reply.
func call[Request, Reply any](ctx context.Context, c *Client, purpose string,
	method func(context.Context, Request, ...grpc.CallOption) (Reply, error), req Request,
) (reply Reply, err error) {
	err = c.ask(ctx, purpose, func() (err error) {
		reply, err = method(ctx, req)
		return err
	})
	return reply, err
}

// retry repeats a call while the coordinator is unavailable, within patience. A
// call that streams sets lastHeard as messages come. purpose completes "waiting
// for the cluster to".
func (c *Client) retry(ctx context.Context, purpose string, call func() error) error {
	defer c.Display.Waiting("")
	downSince := time.Now()
	err := rpc.Retry(ctx, func() error {
		began := time.Now()
		err := call()
		if status.Code(err) == codes.Canceled && ctx.Err() == nil {
			err = status.Error(codes.Unavailable, rpc.Reason(err)) // by a coordinator that is stopping
		}
		if status.Code(err) != codes.Unavailable {
			c.lastHeard = time.Now()
			return err
		}
		if c.lastHeard.After(began) {
			downSince = time.Now()
		}
		// A coordinator that says it has no leader is at the right address.
		c.reached = c.reached || !c.lastHeard.IsZero() || c.conn.GetState() == connectivity.Ready
		switch down := time.Since(downSince); {
		case !c.reached && down > c.patience.first:
			return fmt.Errorf("%w at %s (%s); check --cluster and that it is running, or raise --connect-timeout", ErrNoAnswer, c.address, plainly(err))
		case c.reached && down > c.patience.later, c.hurried.Load() && down > WindDownTime:
			return fmt.Errorf("%w at %s any more (%s)", ErrNoAnswer, c.address, plainly(err))
		case down > quietTime:
			c.Display.Waiting("for the cluster to " + purpose + ": " + plainly(err))
		}
		return err
	})
	if err != nil {
		return remoteError{err, c.address}
	}
	return nil
}
