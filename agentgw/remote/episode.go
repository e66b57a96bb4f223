package remote

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/serve"
	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/telemetry"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var errStopping = errors.New("the gateway is stopping")

// episode is one attempt, played by an outside process. It is open, then over,
// then settled. The first ending stands, except that a fault in a call that was
// already under way overrules it.
type episode struct {
	backend      Backend // nil in an environment, which brokers no model
	shortlister  Shortlister
	claim        *vakrav1.Claim
	token        string
	leaseTime    time.Duration
	asked        *vakrav1.ClaimRequest
	clock, lease *clock
	suspended    func() bool // whether the gateway was, since the claim

	offer   chan *vakrav1.RemoteEpisode // filled by Play
	log     chan string                 // filled by the first answer
	over    chan struct{}               // closed at the first ending
	settled chan struct{}               // closed once the result is durable, or never will be
	// calling bounds model calls. They outlive their requests: an agent that tires
	// of a provider's outage must not be scored for it.
	calling context.Context
	hangUp  context.CancelFunc
	calls   sync.WaitGroup
	turn    sync.Mutex                   // held for a tool call
	memory  atomic.Pointer[serve.Memory] // nil once it is settled
	refused atomic.Pointer[model.Error]  // by the run's model, if no call has had a reply since

	mu         sync.Mutex
	task       *agent.Episode
	offered    []*vakrav1.Tool
	ending     *vakrav1.Ending // its accounts are kept as the episode goes
	fault      error
	judged     *vakrav1.AnswerResponse // only in an environment, once it is settled
	isOver     bool
	models     map[string]agent.Model
	unsent     map[unsentKey][]string // the settings that each model refuses
	steps      int32
	modelCalls int64
	responses  map[[sha256.Size]byte]int32 // the step that gave each
}

func newEpisode(backend Backend, shortlister Shortlister, claim *vakrav1.Claim, lease time.Duration, asked *vakrav1.ClaimRequest) *episode {
	e := &episode{
		backend: backend, shortlister: shortlister, claim: claim, token: rand.Text(), leaseTime: lease, asked: asked, suspended: awake.Watch(),
		offer: make(chan *vakrav1.RemoteEpisode, 1), log: make(chan string, 1), over: make(chan struct{}), settled: make(chan struct{}),
		ending: &vakrav1.Ending{}, models: map[string]agent.Model{}, unsent: map[unsentKey][]string{}, responses: map[[sha256.Size]byte]int32{},
	}
	e.memory.Store(serve.NewMemory())
	e.calling, e.hangUp = context.WithCancel(context.Background())
	e.clock = newClock(claim.GetAgent().GetRemote().GetTimeout().AsDuration(), e.outOfTime)
	e.lease = newClock(lease, func() { e.vanish(fmt.Sprintf("it sent no request within its lease of %s", lease)) })
	return e
}

// Play implements [agent.Agent].
func (e *episode) Play(ctx context.Context, task *agent.Episode) (*vakrav1.Ending, error) {
	defer context.AfterFunc(ctx, func() { e.abort(ctx.Err()) })()
	shortlist, err := e.shortlister.Shortlist(ctx, e.claim, task)
	if err != nil {
		return nil, err
	}
	offer, err := e.describe(task, shortlist)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	e.task, e.offered, e.calling = task, task.Tools.List, telemetry.Within(e.calling, ctx)
	if e.asked.GetShortlist() && len(shortlist) < len(task.Tools.List) {
		e.offered, e.ending.Shortlist = shortlist, offer.GetShortlist()
	}
	e.mu.Unlock()
	for _, step := range task.Briefing.GetGiven() {
		e.count(step.GetResponse())
	}
	e.clock.resume(0)
	e.lease.renew()
	e.offer <- offer
	<-e.over
	e.lease.pause()
	e.clock.pause()
	e.calls.Wait()
	log := e.awaitLog()

	e.mu.Lock()
	defer e.mu.Unlock()
	e.ending.AgentTime, e.ending.Log = durationpb.New(min(e.clock.pause(), e.clock.limit)), log
	if e.fault != nil {
		return &vakrav1.Ending{Usage: e.ending.GetUsage(), Replayed: e.ending.GetReplayed()}, e.fault
	}
	return e.ending, nil
}

// end gives the episode an ending or a fault, and reports whether it was the first.
func (e *episode) end(how *vakrav1.Ending, fault error) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.isOver {
		return false
	}
	e.isOver, e.fault = true, fault
	e.ending.Status, e.ending.Answer, e.ending.Error = how.GetStatus(), how.GetAnswer(), how.GetError()
	close(e.over)
	return true
}

// abort ends the attempt without a result, whatever the agent has said.
func (e *episode) abort(fault error) {
	e.end(nil, fault)
	e.mu.Lock()
	if e.fault == nil && e.task != nil { // not once it is settled
		e.fault = fault
	}
	e.mu.Unlock()
	e.hangUp()
}

func (e *episode) timeOut() {
	e.end(&vakrav1.Ending{Status: vakrav1.Status_STATUS_TIMEOUT, Error: fmt.Sprintf("no answer within %s of the agent's time", e.clock.limit)}, nil)
}

// outOfTime is called as the clock runs out. An agent that owes us a request sooner
// than its whole time may be dead and not slow, so its next request is awaited as the
// proof of life; if none comes, the lease lapses.
func (e *episode) outOfTime() {
	if e.leaseTime == 0 || e.leaseTime > e.clock.limit {
		e.timeOut()
	}
}

// vanish gives the episode back, however often it happens: nothing says whether the
// task killed the agent, or its machine did.
func (e *episode) vanish(why string) { e.giveBack(fmt.Errorf("%w: %s", agent.ErrLeft, why)) }

// giveBack ends an open episode without a result, and waits for nothing more from its agent.
func (e *episode) giveBack(why error) {
	if e.end(nil, why) {
		e.hangUp()
	}
}

// settle records what the backend made of the episode, and keeps only that.
func (e *episode) settle(judged *vakrav1.AnswerResponse, err error) {
	e.end(nil, err)
	e.hangUp()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.fault, e.ending = err, &vakrav1.Ending{Status: e.ending.GetStatus()}
	e.judged, e.task, e.offered, e.models, e.unsent, e.responses = judged, nil, nil, nil, nil, nil
	e.memory.Store(nil) // the episode is kept for a while yet
	close(e.settled)
}

// closed returns nil while the episode is open, and otherwise the agent's refusal.
func (e *episode) closed() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.closedLocked()
}

func (e *episode) closedLocked() error {
	switch {
	case e.fault != nil:
		// An executor's error may quote the claim, which would let its holder play the episode.
		var claim secret.Set
		claim.Key(e.claim.GetId())
		return refuse(givenBack, "the episode was given back, and this attempt is not scored: %s", claim.InError(e.fault.Error()))
	case e.isOver:
		return refuse(episodeEnded, "the episode has ended as %s", telemetry.Word(e.ending.GetStatus(), "STATUS_"))
	}
	return nil
}

// enter admits a call, unless the episode is over. The caller owes e.calls.Done.
func (e *episode) enter() (*agent.Episode, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.closedLocked(); err != nil {
		return nil, err
	}
	e.calls.Add(1)
	return e.task, nil
}

func (e *episode) tools() ([]*vakrav1.Tool, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.offered, e.closedLocked()
}

func (e *episode) callTool(name, arguments string) (*vakrav1.CallToolResponse, error) {
	e.turn.Lock()
	defer e.turn.Unlock()
	task, err := e.enter()
	if err != nil {
		return nil, err
	}
	defer e.calls.Done()
	defer e.clock.resume(e.clock.pause())
	// Text that is not UTF-8 would break the executor's stream, and earn a new attempt.
	seen, err := task.Call(strings.ToValidUTF8(name, "\uFFFD"), strings.ToValidUTF8(arguments, "\uFFFD"))
	switch {
	case err != nil:
		e.abort(fmt.Errorf("a remote agent's tool call: %w", err))
		return nil, e.closed()
	case seen.GetStepLimit():
		e.end(&vakrav1.Ending{Status: vakrav1.Status_STATUS_STEP_LIMIT}, nil)
	default:
		e.count(seen.GetResponse())
	}
	return &vakrav1.CallToolResponse{Response: seen.GetResponse(), Ok: seen.GetOk(), StepLimit: seen.GetStepLimit()}, nil
}

// count notes a step that the executor has run.
func (e *episode) count(response string) {
	digest := sha256.Sum256([]byte(response))
	e.mu.Lock()
	defer e.mu.Unlock()
	e.responses[digest] = e.steps
	e.steps++
}
