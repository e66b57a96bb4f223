package coordinator

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	"github.com/vakra-cluster/vakra/internal/runspec"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// submit starts or resumes a run. Nothing is played until its models were tried.
// A running run's own spec changes nothing, unless it is sent to reopen holes.
func (l *leader) submit(ctx context.Context, asked *vakrav1.RunSpec, samples []*vakrav1.PromptSample, reopen bool) (warnings []string, err error) {
	if err := runspec.Check(asked); err != nil {
		return nil, errInvalid(err)
	}
	if err := l.checkOwner(ctx); err != nil {
		return nil, err
	}
	j, err := l.openOrCreate(ctx, asked.GetName())
	if err != nil {
		return nil, err
	}
	spec, probes, err := l.plan(asked)
	if err != nil {
		return nil, err
	}
	release, err := l.secureRun(ctx, spec)
	defer release()
	if err != nil || !reopen && l.isRunning(spec) {
		return nil, err
	}
	lifted, err := l.checkBudget(spec)
	if err != nil {
		return nil, err
	}
	// Probes can be slow, so other submissions do not wait for them.
	if j.ledger.refusal(spec.GetBudgetNanos()) != "" {
		probes = nil // they cost money, and no call can follow them
	}
	if warnings, err = l.probe(ctx, probes, samples); lifted {
		warnings = append(warnings, "the run had a budget, and now has none; give --budget to keep one")
	}
	l.submitting.Lock()
	defer l.submitting.Unlock()
	// Probes that the term's end cut short say nothing about gateways or models.
	if err := cmp.Or(l.interrupted(ctx), err); err != nil {
		return nil, err
	}
	if spec, _, err = l.plan(spec); err != nil || !reopen && l.isRunning(spec) {
		return warnings, err
	}
	l.view(func(s *schedule.Scheduler) {
		warnings = append(warnings, runspec.Rejudging(s.Spec(spec.GetName()), spec)...)
	})
	l.log.Info("run submitted", "run", spec.GetName())
	// The lock must be held until the scheduler has the spec, even if the caller leaves.
	ctx = context.WithoutCancel(ctx)
	spec, spends := record(spec, probes)
	err = j.commit(ctx, spec)
	for _, spend := range spends {
		err = cmp.Or(err, j.commit(ctx, spend))
	}
	return warnings, err
}

func (l *leader) isRunning(spec *vakrav1.RunSpec) (running bool) {
	l.view(func(s *schedule.Scheduler) {
		running = proto.Equal(spec, s.Spec(spec.GetName())) && s.State(spec.GetName()) == vakrav1.RunState_RUN_STATE_RUNNING
	})
	return running
}

// plan returns the spec that a submission leads to, and a probe for each model
// that would then have work.
func (l *leader) plan(asked *vakrav1.RunSpec) (*vakrav1.RunSpec, []*probe, error) {
	var old *vakrav1.RunSpec
	var progress []*vakrav1.AgentProgress
	l.view(func(s *schedule.Scheduler) {
		old, progress = s.Spec(asked.GetName()), s.Status(asked.GetName()).GetAgents()
	})
	allPlayed, allJudged := map[string]bool{}, true
	for _, p := range progress {
		allPlayed[p.GetAgent()] = p.GetPlayed() == p.GetTotal() && p.GetStanding().GetSkipped() == 0
		allJudged = allJudged && p.GetOpen()+p.GetHoles() == 0
	}
	spec := asked
	if old == nil {
		// A repair's queries must give what they gave in the run that it repairs.
		spec.Id, spec.Created = rand.Text(), timestamppb.New(time.Now().Truncate(time.Second))
		if spec.GetRepair() == nil || spec.GetNow() == nil {
			spec.Now, spec.Created = spec.GetCreated(), nil
		}
	} else {
		var err error
		if spec, err = runspec.Resume(old, asked, allPlayed); err != nil {
			return nil, nil, errRefused(err)
		}
	}
	var probes []*probe
	for _, agent := range spec.GetAgents() {
		if spec.GetJudgeOnly() || allPlayed[agent.GetName()] && !runspec.Grows(old, spec) {
			continue
		}
		allJudged = false
		if react := runspec.Loop(agent); react != nil {
			probes = append(probes, &probe{agent: agent.GetName(), req: &vakrav1.ProbeRequest{Subject: &vakrav1.ProbeRequest_Agent{Agent: react}}})
		}
		if embedder := agent.GetRemote().GetToolEmbedder(); embedder != "" {
			probes = append(probes, &probe{agent: agent.GetName(), req: &vakrav1.ProbeRequest{Subject: &vakrav1.ProbeRequest_Embedder{Embedder: embedder}}})
		}
	}
	first := spec.GetAgents()[0].GetName() // money is kept by agent, so it pays for what all share
	if spec.GetEmbedder() != "" && !allJudged && !spec.GetJudgeOnly() {
		probes = append(probes, &probe{agent: first, req: &vakrav1.ProbeRequest{Subject: &vakrav1.ProbeRequest_Embedder{Embedder: spec.GetEmbedder()}}})
	}
	if runspec.HasGold(spec) && (!allJudged || spec.GetJudge().GetName() != old.GetJudge().GetName()) {
		probes = append(probes, &probe{agent: first, req: &vakrav1.ProbeRequest{Subject: &vakrav1.ProbeRequest_Judge{Judge: spec.GetJudge()}}})
	}
	for _, probe := range probes {
		const share = 4 // the rest is for episodes
		probe.req.NeedsPrice, probe.req.MostNanos = spec.GetBudgetNanos() > 0, spec.GetBudgetNanos()/int64(share*len(probes))
	}
	return spec, probes, nil
}
