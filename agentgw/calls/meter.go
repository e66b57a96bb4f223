package calls

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// staleLeave is the age at which the leader's answer is asked for again. A suspension or
// a partition can hold it up until the episode has been played elsewhere. A leader that is
// merely slow must still allow calls, so the age doubles with each answer that was late
// though this process was awake.
const staleLeave = 2 * time.Second

// meter charges a model's calls to a run, at the coordinator.
type meter struct {
	router  *Router
	model   string
	account *vakrav1.Account
	episode *vakrav1.EpisodeKey // may be nil
	watch   func() (suspended func() bool)
}

// Meter returns who pays for calls to the named model, or nil if there is no account.
func (r *Router) Meter(name string, account *vakrav1.Account, episode *vakrav1.EpisodeKey) model.Meter {
	if account == nil {
		return nil
	}
	return meter{r, name, account, episode, awake.Watch}
}

func (m meter) Limited() bool { return m.account.GetBudgeted() }

// Reserve refuses a call that the run's budget does not allow or could not count, and
// one for an episode that another attempt has finished. Kept replies alone would not
// cover that case: the other attempt may have had its own from an owner that is gone.
func (m meter) Reserve(ctx context.Context, likely int64) (ticket string, err error) {
	req := &vakrav1.ChargeRunRequest{Account: m.account, Episode: m.episode}
	if m.Limited() {
		if err := m.router.CheckPrice(m.model); err != nil {
			return "", err
		}
		if likely > 0 {
			req.Id, req.ReserveNanos = rand.Text(), &likely
		}
	} else if m.episode == nil {
		return "", nil
	}
	for pause, stale := 10*time.Millisecond, staleLeave; ; pause = min(2*pause, time.Second) {
		asked, suspended := time.Now(), m.watch()
		leave, err := m.send(ctx, req)
		switch { // after a refusal too, the ticket may have been taken by an earlier try
		case err != nil:
			return req.GetId(), fmt.Errorf("ask whether the run allows a call: %s", rpc.Reason(err))
		case leave.GetNeedless():
			return req.GetId(), &model.Error{Kind: model.Passing, Message: "the episode was finished by another attempt, or cancelled"}
		case leave.GetRefusal() != "":
			return req.GetId(), &model.Error{Kind: model.Unavailable, Message: leave.GetRefusal()}
		case leave.GetWait(), suspended():
		case time.Since(asked) > stale:
			stale *= 2
		default:
			return req.GetId(), nil
		}
		if err := await.Sleep(ctx, pause); err != nil {
			return req.GetId(), err
		}
	}
}

// Charge holds up the reply, so that an episode has one uncounted call at most.
func (m meter) Charge(ticket string, cost int64) {
	req := &vakrav1.ChargeRunRequest{Account: m.account, CostNanos: cost, Id: cmp.Or(ticket, rand.Text())}
	if _, err := m.send(m.router.Life, req); err != nil {
		m.router.Log.Warn("cannot record what a call cost", "run", m.account.GetRun(), "error", rpc.Reason(err))
	}
}

func (m meter) send(ctx context.Context, req *vakrav1.ChargeRunRequest) (reply *vakrav1.ChargeRunResponse, err error) {
	err = rpc.Retry(ctx, func() (err error) {
		reply, err = m.router.Work.ChargeRun(ctx, req)
		return err
	})
	return reply, err
}

// CheckPrice refuses a model whose calls a budget could not count.
func (r *Router) CheckPrice(name string) error {
	if _, price, err := r.Catalog.Terms(name); err == nil && price == nil {
		return &model.Error{Kind: model.Misconfigured, Message: name +
			" has no price, so a budget cannot count it; give it one under endpoints in the config, or price: {input: 0, output: 0} if it is free"}
	}
	return nil
}
