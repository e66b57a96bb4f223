package coordinator

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/runspec"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// gatewayWait is how long a submission waits for a gateway, as when all roles
// were started at once.
const gatewayWait = 20 * time.Second

// probe is the trial of one model before a run.
type probe struct {
	agent string // who pays
	req   *vakrav1.ProbeRequest
	reply *vakrav1.ProbeResponse
}

func (l *leader) probe(ctx context.Context, probes []*probe, samples []*vakrav1.PromptSample) ([]string, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(l.ctx, stop)()
	group, ctx := errgroup.WithContext(ctx)
	for _, probe := range probes {
		probe.req.Samples = samples
		group.Go(func() error {
			patience, cancel := context.WithTimeout(ctx, gatewayWait)
			defer cancel()
			err := rpc.Retry(patience, func() error {
				gateway, err := l.anyGateway()
				if err != nil {
					return err
				}
				probe.reply, err = gateway.Probe(ctx, probe.req)
				return err
			})
			if status.Code(err) == codes.Unavailable {
				return errNoGateway
			}
			return err
		})
	}
	err := group.Wait()
	var warnings []string
	for _, probe := range probes {
		if notReady := probe.reply.GetNotReady(); notReady != "" {
			warnings = append(warnings, notReady)
		}
		if probe.reply.GetTemperatureRefused() {
			name := cmp.Or(probe.req.GetAgent().GetModel(), probe.req.GetJudge().GetName())
			warnings = append(warnings, name+" refuses the default temperature of 0, so none is sent")
		}
	}
	return warnings, err
}

func (l *leader) anyGateway() (vakrav1.GatewayServiceClient, error) {
	if l.ctx.Err() != nil {
		return nil, errNotLeading // and its connections are closed
	}
	conn, err := l.gateways.Any(cluster.Gateway)
	if err != nil {
		return nil, err
	}
	return vakrav1.NewGatewayServiceClient(conn), nil
}

// record returns the spec without the defaults that its models refused, and what the probes cost.
func record(asked *vakrav1.RunSpec, probes []*probe) (spec *vakrav1.RunSpec, spends []*vakrav1.Spend) {
	spec = proto.CloneOf(asked)
	for _, p := range probes {
		spend := &vakrav1.Spend{Agent: p.agent, AgentNanos: p.reply.GetCostNanos(), Id: rand.Text()}
		switch refused := p.reply.GetTemperatureRefused(); {
		case p.req.GetJudge() != nil:
			if spend.AgentNanos, spend.JudgeNanos = 0, spend.GetAgentNanos(); refused {
				spec.Judge.Sampling = cmp.Or(spec.GetJudge().GetSampling(), runspec.DefaultSampling())
				spec.Judge.Sampling.Temperature = nil
			}
		case refused:
			i := slices.IndexFunc(spec.GetAgents(), func(a *vakrav1.AgentSpec) bool { return a.GetName() == p.agent })
			spec.GetAgents()[i].GetReact().Sampling.Temperature = nil
		}
		if p.reply.GetCostNanos() > 0 {
			spends = append(spends, spend)
		}
	}
	return spec, spends
}
