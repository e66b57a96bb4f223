// Package fetch is "vakra suite fetch": it downloads the part of VAKRA's dataset
// that a choice of tasks needs.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/vakra-cluster/vakra/internal/suite/hub"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
)

// DefaultRevision is the Hub's default branch.
const DefaultRevision = "main"

// Options are the command's flags.
type Options struct {
	upstream.Wanted
	Data     string
	Revision string
	DryRun   bool
}

// Run writes its result to stdout, and its progress to stderr.
func Run(ctx context.Context, o Options, stdout, stderr io.Writer) error {
	client, err := hub.FromEnvironment()
	if err != nil {
		return err
	}
	display := newDisplay(stderr)
	client.Note = display.note
	err = run(ctx, client, o, stdout, display)
	if errors.Is(err, hub.ErrGated) && slices.Contains(o.Splits, upstream.TestSplit) {
		return fmt.Errorf("%w\nFor the test split IBM also wants a request at %s\nMeanwhile, try --split train", err, upstream.GatedTestRequest)
	}
	return err
}

func run(ctx context.Context, client *hub.Client, o Options, stdout io.Writer, display *display) error {
	plan, err := makePlan(ctx, client, o, display)
	if err != nil {
		return err
	}
	display.note(fmt.Sprintf("The data is IBM's, under %s: credit it, share alike, and make no commercial use of it.", upstream.DatasetLicense))
	var all, todo amount
	for _, e := range plan.Entries {
		all.add(e.Size)
		if e.State != hub.Complete {
			todo.add(e.Size)
		}
	}
	if o.DryRun {
		if err := list(stdout, plan); err != nil {
			return err
		}
		_, err := fmt.Fprintf(stdout, "Would fetch or check %s of %s in %s.\n", todo, all, o.Data)
		return err
	}
	var progress hub.Progress
	display.note(fmt.Sprintf("Fetching or checking %s in %s.", all, o.Data))
	stop := display.follow(&progress, all)
	err = client.Download(ctx, plan, &progress)
	if stop(); err != nil {
		return err
	}
	kept := ""
	if n := progress.Kept.Load(); n > 0 {
		kept = fmt.Sprintf(" Kept although they differ from the dataset's: %d, named above.", n)
	}
	_, err = fmt.Fprintf(stdout, "%s has the %s that you chose; %s were downloaded now.%s\nNext, with a checkout of https://github.com/IBM/vakra:\n  vakra run --suite CHECKOUT %s --model PROVIDER/NAME\n",
		o.Data, all, size(progress.Received.Load()), kept, o.runFlags())
	return err
}

// runFlags select in a run what was fetched.
func (o Options) runFlags() string {
	flags := fmt.Sprintf("--data %s --split %s", o.Data, o.Splits[0])
	if strings.ContainsAny(o.Data, " \t") {
		flags = fmt.Sprintf(`--data "%s" --split %s`, o.Data, o.Splits[0])
	}
	for _, capability := range o.Capabilities {
		flags += fmt.Sprintf(" --capability %d", capability)
	}
	if len(o.Domains) > 0 {
		flags += " --domain " + strings.Join(o.Domains, ",")
	}
	return flags
}

func makePlan(ctx context.Context, client *hub.Client, o Options, display *display) (*hub.Plan, error) {
	public, err := client.List(ctx, upstream.DatasetRepo, o.Revision)
	if err != nil {
		return nil, err
	}
	display.note(fmt.Sprintf("%s at commit %s", public.Repo, public.Commit))
	files := public.Files
	if o.NeedsGatedTest(slices.Collect(maps.Keys(files))) {
		// A revision of one repository means nothing in the other.
		gated, err := client.List(ctx, upstream.GatedTestRepo, DefaultRevision)
		if err != nil {
			return nil, fmt.Errorf("%s has no test split at this revision, though --split train may work, and %s cannot be listed: %w", public.Repo, upstream.GatedTestRepo, err)
		}
		display.note(fmt.Sprintf("%s at commit %s, for the test split", gated.Repo, gated.Commit))
		for path, file := range gated.Files {
			files[upstream.GatedTestPath(path)] = file
		}
	}
	paths, warnings, err := o.Select(slices.Collect(maps.Keys(files)))
	if err != nil {
		return nil, err
	}
	for _, warning := range warnings {
		display.note("Warning: " + warning)
	}
	maps.DeleteFunc(files, func(path string, _ hub.File) bool { return !slices.Contains(paths, path) })
	return hub.NewPlan(o.Data, files)
}

func list(out io.Writer, plan *hub.Plan) error {
	verbs := map[hub.State]string{hub.Missing: "fetch", hub.Unverified: "check", hub.Complete: "have"}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, e := range plan.Entries {
		fmt.Fprintf(table, "%s\t%s\t%s\n", verbs[e.State], size(e.Size), e.Name)
	}
	return table.Flush()
}
