package config

import (
	"errors"
	"fmt"

	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/runspec"
)

// checkPart refuses wrong ways to ask for a part of the selected tasks.
func (o *Options) checkPart() error {
	switch {
	case o.given("sample") && (o.Sample < 0 || o.Sample > runspec.Most):
		return o.blame("sample", fmt.Errorf("--sample is %d; want 1 to %d, or 0 for all tasks", o.Sample, runspec.Most))
	case o.typed["sample-seed"] && !o.given("sample") && !o.given("against"):
		return errors.New("--sample-seed needs --sample or --against; the seed that models are sent is --seed")
	case o.FailedAgent != "" && o.FailedIn == "":
		return o.blame("failed-agent", errors.New("--failed-agent needs --failed-in, the run in which it failed"))
	}
	// An unset variable in a script must not lift a split, or have every task played.
	if o.given("failed-in") {
		if err := o.checkOtherRun("failed-in", o.FailedIn); err != nil {
			return err
		}
	}
	if o.typed["exclude-domain"] && len(o.ExcludeDomains) == 0 {
		return errors.New("--exclude-domain is empty; name a domain, or leave it out")
	}
	for _, out := range o.ExcludeRuns {
		if err := o.checkOtherRun("exclude-run", out); err != nil {
			return err
		}
	}
	return nil
}

func (o *Options) checkOtherRun(flag, out string) error {
	if out == "" || outdir.Check(out) != nil {
		return o.blame(flag, fmt.Errorf("--%s takes a run's output folder, or s3://BUCKET/PREFIX", flag))
	}
	if o.Out != "" && outdir.Same(o.Out, out) {
		return o.blame("out", fmt.Errorf("--out is the folder that --%s reads; this is a run of its own, so give it another", flag))
	}
	return nil
}
