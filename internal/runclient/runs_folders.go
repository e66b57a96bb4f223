package runclient

import (
	"context"
	"io"
	"path/filepath"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// listFolders lists the embedded runs under runs/, by their folders.
func listFolders(ctx context.Context) (runs []*vakrav1.RunListing) {
	for _, name := range outdir.Names() {
		out := filepath.Join(outdir.DefaultParent, name)
		t, err := FindTarget(ctx, out, "any") // a cluster's run is no error here
		if err == nil && !t.Embedded {
			continue
		}
		listing := &vakrav1.RunListing{Name: out}
		if summary, unread := results.ReadSummary(out); err == nil && unread == nil && summary.Complete() && outdir.Settled(out) {
			listComplete(listing, summary) // which spares most folders the start of a cluster
		} else if err == nil {
			err = Runs{Messages: io.Discard}.visit(ctx, out, func(ctx context.Context, v *visit) error {
				run, err := v.Get(ctx, v.Name)
				listing = console.Listing(run.GetSpec(), run.GetStatus())
				listing.Name = out
				return err
			})
		}
		if err != nil {
			listing = &vakrav1.RunListing{Name: out, Unreadable: err.Error()}
		}
		runs = append(runs, listing)
	}
	return runs
}

func listComplete(listing *vakrav1.RunListing, summary *results.Summary) {
	nanos := func(dollars *float64) int64 {
		if dollars == nil {
			return 0
		}
		return int64(*dollars*1e9 + 0.5)
	}
	listing.Suite, listing.Status = summary.Manifest.Suite.Name, &vakrav1.RunStatus{State: vakrav1.RunState_RUN_STATE_FINISHED}
	listing.Tags = summary.Manifest.Tags
	if now := summary.Manifest.Started(); now != nil {
		listing.Created = timestamppb.New(*now)
	}
	for _, agent := range summary.Agents {
		listing.Status.Agents = append(listing.Status.Agents, &vakrav1.AgentProgress{
			Agent: agent.Agent, Total: int32(agent.Overall.Coverage.Total), AgentNanos: nanos(agent.Spent), JudgeNanos: nanos(agent.JudgeSpent),
		})
	}
}
