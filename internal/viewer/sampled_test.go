package viewer_test

import (
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit/browser"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Only capability 1 passes, and it has 70 of the 100 tasks that 16 were drawn from.
func sampled(t *testing.T, b *browser.Tab) {
	dir := t.TempDir()
	madeUpRun{
		agents: []string{"careful"}, domains: 1, tasks: 4, epochs: 1,
		plan: func(spec *vakrav1.RunSpec) {
			spec.Sample = &vakrav1.Sample{}
			for c, tasks := range []int32{70, 10, 10, 10} {
				spec.Sample.Strata = append(spec.Sample.Strata, &vakrav1.StratumSize{Capability: int32(c + 1), Weight: 1, HasGold: true, Tasks: tasks})
			}
		},
		edit: func(r *vakrav1.EpisodeRecord) {
			r.Verdict.Score, r.Verdict.Strict = r.GetKey().GetCapability() == 1, r.GetKey().GetCapability() == 1
		},
	}.write(t, dir)
	for _, page := range []string{reportURL(dir), serve(t, dir)} {
		b.Open(page + "#accuracy")
		b.Want("body", "A sample of 16 of 100 tasks")
		b.Want(".heatmap", "70")
	}
}
