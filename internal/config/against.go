package config

import (
	"cmp"
	"errors"

	"github.com/vakra-cluster/vakra/internal/runspec"
)

func (o *Options) checkAgainst() error {
	refuse := func(text string) error { return o.blame("against", errors.New(text)) }
	switch {
	case !o.given("against"):
		return nil // --margin may stay, so that dropping one flag plays the rest
	case o.Repair != "":
		return refuse("--against cannot go with --repair, whose episodes have no scores")
	case o.ToolFaults != "":
		return refuse("--against cannot go with --tool-faults, which needs both of an agent's sides on every task")
	case o.given("failed-in"):
		return refuse("--against cannot go with --failed-in: on tasks that were chosen for failing, even the same agent looks better")
	}
	o.Against.Seed = o.SampleSeed
	return cmp.Or(o.checkOtherRun("against", o.Against.Out), o.blame("margin", runspec.CheckMargin(o.Against.Margin)))
}
