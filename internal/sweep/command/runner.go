package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"

	"github.com/vakra-cluster/vakra/client"
	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

const (
	// pause is the wait before a gateway is asked again.
	pause = 500 * time.Millisecond
	// checkTime bounds the first call to a gateway, which a firewall may leave unanswered.
	checkTime = 5 * time.Second
)

// These say why a [Runner] could not connect.
var (
	ErrNoGateway = errors.New("no gateway answers")
	ErrRefused   = errors.New("the gateway refuses the agent")
)

// Credentials reads an agent's. flag is the one that named the token's file.
func Credentials(access rpc.Access, flag string) (client.Credentials, error) {
	c := client.Credentials{CA: access.TLS.CA, Token: access.Token, Insecure: access.Insecure}
	if access.TokenFile == "" {
		return c, nil
	}
	token, err := os.ReadFile(access.TokenFile)
	if c.Token = string(token); err == nil {
		_, err = auth.NewSecret(c.Token)
	}
	if err != nil {
		return c, fmt.Errorf("%s: %w", flag, err)
	}
	return c, nil
}

// DefaultConcurrency is a process for each core, from 4 to 16. An agent mostly waits for its
// model, but takes hundreds of megabytes, and the time that it waits for a core is its own.
func DefaultConcurrency() int { return min(max(runtime.GOMAXPROCS(0), 4), 16) }

// Runner claims a queue's episodes, and starts a process for each.
type Runner struct {
	Player     *Player
	Queue, Run string
	// Gateways returns the addresses of the agents' ports, of which any will do. It is asked
	// again when one is lost.
	Gateways    func(context.Context) ([]string, error)
	Credentials client.Credentials
	Concurrency int
	// Patience is how long no gateway may answer.
	Patience time.Duration
	// Forever has it wait for more when the queue is finished, and for a gateway that was lost.
	Forever bool
	// Drain is how long processes may go on once it is asked to stop.
	Drain time.Duration
	Warn  func(string)

	gateway *client.Client
}

// Connect finds a gateway that lets the agent in. The caller must then call Close.
func (r *Runner) Connect(ctx context.Context) error {
	for began := awake.Now(); ; {
		addresses, err := r.Gateways(ctx)
		if err != nil {
			return err
		}
		for _, i := range rand.Perm(len(addresses)) {
			if err = r.dial(ctx, addresses[i]); err == nil || !errors.Is(err, ErrNoGateway) {
				return err
			}
		}
		if awake.Since(began) >= r.Patience {
			return cmp.Or(err, ErrNoGateway)
		}
		if err := await.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// Join is Connect, but with Forever it does not give up.
func (r *Runner) Join(ctx context.Context) error {
	for {
		err := r.Connect(ctx)
		if !r.Forever || !errors.Is(err, ErrNoGateway) {
			return err
		}
		if r.Warn(err.Error() + "; waiting for one"); await.Sleep(ctx, pause) != nil {
			return ctx.Err()
		}
	}
}

func (r *Runner) dial(ctx context.Context, address string) error {
	// A lost machine closes no connection, and a claim may wait for hours.
	gateway, err := r.Credentials.Dial(address, grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second, Timeout: 30 * time.Second}))
	if err != nil {
		return err
	}
	brief, cancel := awake.WithTimeout(ctx, checkTime)
	defer cancel()
	if err = gateway.Check(brief); err == nil {
		r.gateway = gateway
		return nil
	}
	if _ = gateway.Close(); client.Gone(err) || brief.Err() != nil {
		return fmt.Errorf("%w (%s)", ErrNoGateway, rpc.Reason(err))
	}
	return fmt.Errorf("%w: %s", ErrRefused, rpc.Reason(err))
}

// Close drops the connection.
func (r *Runner) Close() {
	if r.gateway != nil {
		_ = r.gateway.Close()
	}
}

// Play plays until ctx ends, the queue is finished or the command cannot be started. No
// process outlives it, and an episode whose process it ends is given back.
func (r *Runner) Play(ctx context.Context) error {
	playing, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	claiming, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var processes sync.WaitGroup
	defer processes.Wait()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(r.Drain, stop) })()

	room := semaphore.NewWeighted(int64(r.Concurrency))
	for room.Acquire(claiming, 1) == nil {
		ep, release, err := r.claim(claiming, playing)
		if err != nil {
			fail(err)
			break
		}
		gateway := r.gateway
		processes.Go(func() {
			defer room.Release(1)
			defer release()
			if err := r.Player.play(playing, gateway, ep, r.Warn); err != nil {
				fail(err)
			}
		})
	}
	if ctx.Err() != nil {
		processes.Wait()
		return nil
	}
	if stop(); errors.Is(context.Cause(claiming), client.ErrFinished) {
		return nil
	}
	return context.Cause(claiming)
}

// claim waits for an episode until waiting ends. The episode is held until playing ends, or
// release is called.
func (r *Runner) claim(waiting, playing context.Context) (*client.Episode, func(), error) {
	for {
		held, release := context.WithCancel(playing)
		keep := context.AfterFunc(waiting, release)
		ep, err := r.gateway.Claim(held, client.Queue{Name: r.Queue, Run: r.Run, Shortlist: true, SendsLog: true})
		if keep() && err == nil {
			return ep, release, nil
		}
		release()
		lost := client.Gone(err) || errors.Is(err, client.ErrStopping)
		if !lost && (!r.Forever || !errors.Is(err, client.ErrFinished)) && waiting.Err() == nil {
			return nil, nil, plainly(err)
		}
		if err = await.Sleep(waiting, pause); err == nil && lost {
			err = r.reconnect(waiting)
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

func plainly(err error) error {
	if errors.Is(err, client.ErrFinished) {
		return err
	}
	return fmt.Errorf("%w: %s", ErrRefused, rpc.Reason(errors.Unwrap(err)))
}

// reconnect keeps a gateway that still answers, as one does that only lacks a coordinator.
func (r *Runner) reconnect(ctx context.Context) error {
	if r.gateway.Check(ctx) == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	r.Close()
	err := r.Join(ctx)
	if errors.Is(err, ErrNoGateway) { // as when the run that served the port has ended
		r.Warn("the gateway has gone away")
		return client.ErrFinished
	}
	return err
}
