package broker

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// step is what a scripted provider does with one call.
type step struct {
	takes time.Duration
	fault *model.Error
}

var (
	answers = step{takes: time.Second}
	hangs   = step{takes: 1000 * time.Hour}
	fails   = refuses(model.Passing, 0)
)

func refuses(kind model.Kind, retryAfter time.Duration) step {
	return step{fault: &model.Error{Kind: kind, Message: "the server's words", RetryAfter: retryAfter}}
}

// script is a provider without a socket, which synctest's clock needs. Calls and
// probes each follow their own steps, and the last step repeats.
type script struct {
	calls, probes []step

	mu             sync.Mutex
	called, probed []time.Time
}

func (s *script) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	steps, log := s.calls, &s.called
	if len(req.Messages) > 0 { // the tests' own requests are empty
		steps, log = s.probes, &s.probed
	}
	s.mu.Lock()
	next := steps[min(len(*log), len(steps)-1)]
	*log = append(*log, time.Now())
	s.mu.Unlock()
	if err := await.Sleep(ctx, next.takes); err != nil {
		return nil, err
	}
	if next.fault != nil {
		return nil, next.fault
	}
	return &model.Reply{Message: &vakrav1.Message{Content: "OK"}, Usage: &vakrav1.Usage{ModelCalls: 1, InputTokens: 100, OutputTokens: 1}, Warning: "odd"}, nil
}

func (s *script) endpoint(t *testing.T) *Endpoint {
	e, _ := endpointOn(t, &endpoints.Model{Replicas: []model.Provider{s}})
	return e
}

// reloadable is a config of one model, which a test can replace.
type reloadable struct {
	atomic.Pointer[endpoints.Model]
}

func (r *reloadable) Resolve(string, endpoints.Purpose) (*endpoints.Model, error) {
	return r.Load(), nil
}

func endpointOn(t *testing.T, settings *endpoints.Model) (*Endpoint, *reloadable) {
	config := &reloadable{}
	config.Store(settings)
	b := New(Config{Models: config})
	t.Cleanup(b.Close)
	e, err := b.Endpoint("test/m")
	if err != nil {
		t.Fatal(err)
	}
	return e, config
}

type env = map[string]string

// withEnv returns a broker on the real providers.
func withEnv(t *testing.T, variables env) *Broker {
	catalog, err := endpoints.Open(endpoints.Source{Getenv: func(name string) string { return variables[name] }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(catalog.Close)
	b := New(Config{Models: catalog, Backoff: time.Microsecond})
	t.Cleanup(b.Close)
	return b
}

// replied stands for no error where a kind is expected.
const replied model.Kind = -1

func kindOf(t *testing.T, err error) model.Kind {
	t.Helper()
	if fault, ok := errors.AsType[*model.Error](err); ok {
		return fault.Kind
	}
	if err != nil {
		t.Errorf("%v is not a model.Error", err)
	}
	return replied
}

// permit is a meter that is only asked.
type permit func() error

func (permit) Limited() bool                                    { return false }
func (p permit) Reserve(context.Context, int64) (string, error) { return "", p() }
func (permit) Charge(string, int64)                             {}
