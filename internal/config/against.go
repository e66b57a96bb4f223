package config

import (
	"errors"

	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/runspec"
)

func (o *Options) checkAgainst() error {
	refuse := func(text string) error { return o.blame("against", errors.New(text)) }
	switch {
	case !o.given("against"):
		return nil // --margin may stay, so that dropping one flag plays the rest
	case o.Against.Out == "":
		return refuse("--against is empty; give the output folder of the run to hold this one against")
	case o.Repair != "":
		return refuse("--against cannot go with --repair, whose episodes have no scores")
	case o.ToolFaults != "":
		return refuse("--against cannot go with --tool-faults, which needs both of an agent's sides on every task")
	case o.given("failed-in"):
		return refuse("--against cannot go with --failed-in: on tasks that were chosen for failing, even the same agent looks better")
	case outdir.Same(o.Against.Out, o.Out):
		return refuse("--against and --out are the same folder; give this run another --out")
	}
	return o.blame("margin", runspec.CheckMargin(o.Against.Margin))
}
