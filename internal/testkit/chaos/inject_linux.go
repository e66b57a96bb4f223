package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/history"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/netns"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/plan"
)

// cast is the nodes that each target stands for.
type cast map[plan.Target][]*node

// step lets some work go by, injects its faults, heals them, and waits until the
// cluster has settled. It takes and returns the view of a whole cluster.
func (t *trial) step(ctx context.Context, step plan.Step, before view) (view, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, stuck, errStuck)
	defer cancel()
	calm := t.record.now()
	busy, err := t.busiestExecutor(func() error { return t.record.awaitCalls(ctx, step.Calls) })
	if err != nil {
		return before, err
	}
	v, err := t.awaitWhole(ctx)
	if err != nil {
		return v, err
	}
	t.noteLapse(before, v, calm)
	who := t.cast(v, busy)

	free, err := t.models.hold(ctx)
	if err != nil {
		return v, err
	}
	defer free()
	select {
	case <-t.models.answered.Next():
	case <-time.After(time.Second): // the held episode may be the run's last
	}
	_ = await.Sleep(ctx, step.Aim)

	faults, errs := make([]history.Fault, len(step.Faults)), make([]error, len(step.Faults))
	var landing, lasting sync.WaitGroup
	for i, f := range step.Faults {
		faults[i] = history.Fault{Fault: f, Alone: len(step.Faults) == 1}
		landing.Add(1)
		lasting.Go(func() { errs[i] = t.suffer(ctx, &faults[i], who, landing.Done) })
	}
	landing.Wait()
	free()
	lasting.Wait()
	if err = errors.Join(errs...); err == nil {
		v, err = t.settle(ctx)
	}
	for i := range faults {
		faults[i].Settled = t.record.now()
	}
	t.record.update(func() { t.record.Faults = append(t.record.Faults, faults...) })
	return v, err
}

// settle waits until work has flowed through a cluster that stayed whole meanwhile.
// A lease can end some time after the fault that doomed it.
func (t *trial) settle(ctx context.Context) (view, error) {
	for last := (view{}); ; {
		v, err := t.awaitWhole(ctx)
		if err != nil || v.ids == last.ids {
			t.log("settled")
			return v, err
		}
		if last, err = v, t.record.awaitFlow(ctx, t.record.now()); err != nil {
			return v, err
		}
	}
}

// noteLapse records a lease that ended with no fault injected.
func (t *trial) noteLapse(before, after view, since time.Duration) {
	if before.ids != after.ids {
		t.log("a lease has lapsed")
		now := t.record.now()
		lapse := history.Fault{Fault: plan.Fault{Kind: history.Lapse, Target: "any role"}, Start: since, Healed: now, Settled: now}
		t.record.update(func() { t.record.Faults = append(t.record.Faults, lapse) })
	}
}

// busiestExecutor returns the one that wrote most during wait. No client is told
// where an episode runs.
func (t *trial) busiestExecutor(wait func() error) (*node, error) {
	executors, bytes := t.all(roleExecutor), map[*node]int64{}
	for _, n := range executors {
		bytes[n] = -n.written()
	}
	err := wait()
	for _, n := range executors {
		bytes[n] += n.written()
	}
	return slices.MaxFunc(executors, func(a, b *node) int { return cmp.Compare(bytes[a], bytes[b]) }), err
}

func (t *trial) cast(v view, busy *node) cast {
	other := func(n *node) *node { return without(t.all(n.role), n)[0] }
	owner := cmp.Or(v.owner, t.all(roleGateway)[0])
	return cast{
		plan.Leader: {v.leader}, plan.Standby: {other(v.leader)},
		plan.BusyExecutor: {busy}, plan.OtherExecutor: {other(busy)}, plan.NewExecutor: {t.spare},
		plan.OwningGateway: {owner}, plan.OtherGateway: {other(owner)},
		plan.EtcdLeader: {v.etcdLeader}, plan.EtcdFollower: {other(v.etcdLeader)}, plan.EtcdQuorum: {v.etcdLeader, other(v.etcdLeader)},
		plan.AllOfEtcd: t.all(roleEtcd), plan.Client: {t.client}, plan.Everything: t.all(),
	}
}

func without(nodes []*node, these ...*node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return slices.Contains(these, n) })
}

// suffer injects a fault, calls landed, and heals the fault when its time is up.
func (t *trial) suffer(ctx context.Context, f *history.Fault, who cast, landed func()) error {
	for _, n := range slices.Concat(who[f.Target], who[f.Peer]) {
		f.Victims = append(f.Victims, n.name)
	}
	t.log("%v %v", f.Fault, f.Victims)
	f.Start = t.record.now()
	heal, err := t.inject(ctx, f.Fault, who)
	if landed(); err != nil {
		return err
	}
	since := t.record.now()
	_ = await.Sleep(ctx, f.Lasts) // what follows fails if ctx has ended
	if f.Outlast {
		if err := t.record.awaitFlow(ctx, since); err != nil {
			return err
		}
	}
	err = heal()
	f.Healed = t.record.now()
	t.log("healed %v", f.Victims)
	return err
}

func (t *trial) inject(ctx context.Context, f plan.Fault, who cast) (heal func() error, err error) {
	victims := who[f.Target]
	send := func(s syscall.Signal) {
		for _, n := range victims {
			n.signal(s)
		}
	}
	switch f.Kind {
	case plan.Join:
		t.joined.Store(true)
		return func() error { return nil }, t.spare.start()
	case plan.Freeze:
		send(syscall.SIGSTOP)
		return func() error { send(syscall.SIGCONT); return nil }, nil
	case plan.Kill:
		send(syscall.SIGKILL)
		return func() error { return t.restart(ctx, f, victims) }, nil
	case plan.Terminate:
		send(syscall.SIGTERM)
		return func() error { return t.restart(ctx, f, victims) }, nil
	case plan.Isolate:
		return cut(victims, t.all())
	case plan.CutEtcd:
		return cut(victims, t.all(roleEtcd))
	case plan.CutPeer:
		return cut(victims, who[f.Peer])
	}
	return nil, fmt.Errorf("unknown kind of fault %q", f.Kind)
}

func (t *trial) restart(ctx context.Context, f plan.Fault, victims []*node) error {
	for _, n := range victims {
		err := n.awaitEnd(ctx, f.Kind == plan.Terminate)
		if err == nil && f.Wipe {
			err = t.wipe(ctx, n, f.Target)
		}
		if err != nil {
			return err
		}
	}
	for _, n := range victims {
		if err := n.start(); err != nil {
			return err
		}
	}
	return nil
}

// cut parts each victim from the others, which may include its fellow victims.
func cut(victims, others []*node) (heal func() error, err error) {
	var heals []func() error
	for _, victim := range victims {
		var hosts []*netns.Host
		for _, n := range without(others, victim) {
			hosts = append(hosts, n.host)
		}
		heal, err := netns.Cut([]*netns.Host{victim.host}, hosts)
		if err != nil {
			return nil, err
		}
		heals = append(heals, heal)
	}
	return func() (err error) {
		for _, heal := range heals {
			err = errors.Join(err, heal())
		}
		return err
	}, nil
}
