// Package export turns an output folder into a file for another program: a
// spreadsheet, a dataframe, a pull request, a fine-tuning job or Inspect AI.
//
// It only reads the folder, an episode at a time. A file that it writes arrives
// whole or not at all, and the same folder and options give the same bytes.
package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/download"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/native"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// encoder writes one format. Nothing may reach its writer before the first add.
type encoder interface {
	// add returns why the format has no place for the episode, or "" if it took it.
	add(*results.Episode) (leftOut string, err error)
	// finish completes the file, and returns what its user should know of it.
	finish() (notes []string, err error)
}

// Run writes the export to o.Output, or else to stdout, and says on stderr what it
// wrote and left out. The options must have passed [Options.Resolve].
func Run(ctx context.Context, o Options, stdout, stderr io.Writer) (err error) {
	local, err := download.Open(ctx, o.Dir)
	if err != nil {
		return err
	}
	defer local.Close(&err)
	o.Dir = local.Path
	summary, err := readSummary(o.Dir)
	if err != nil {
		return err
	}
	if err := o.Choice.resolve(summary); err != nil {
		return err
	}
	if o.Format == Inspect {
		return writeLogs(ctx, o, summary, stdout, stderr)
	}
	return writeFile(ctx, o, summary, stdout, stderr)
}

func writeFile(ctx context.Context, o Options, summary *results.Summary, stdout, stderr io.Writer) error {
	out, err := openOutput(o.Output, o.CacheDir, stdout)
	if err != nil {
		return err
	}
	defer out.discard()

	var to encoder
	switch o.Format {
	case CSV:
		to = newCSV(out, summary)
	case Parquet:
		to = newParquet(out, summary)
	case Markdown:
		to = newMarkdown(out, summary, o.Choice.Agents)
	case Inspect:
		to = newInspect(out, summary, o.Choice)
	case Chat:
		lists, err := results.OpenToolLists(o.Dir)
		if err != nil {
			return damaged(err)
		}
		defer lists.Close()
		to = newChat(out, lists, o)
	}
	n, err := feed(ctx, o, to)
	if err != nil {
		return err
	}
	// A report has something to say even of a run that played nothing.
	if n.written == 0 && o.Format != Markdown {
		return n.whyNothing(o)
	}
	notes, err := to.finish()
	if err == nil {
		err = out.keep()
	}
	if err != nil {
		return err
	}
	if o.Output != "" {
		what := plain.Count(n.written, "episode")
		if o.Format == Markdown {
			what = "the report"
		}
		fmt.Fprintf(stderr, "Wrote %s to %s\n", what, o.Output)
	}
	if name := summary.Manifest.Suite.Name; o.Format == Chat && native.PartOfSuite(name) == native.Test {
		notes = append(notes, fmt.Sprintf("Warning: these episodes are of %s, which is held out. For episodes to train on, run with --split train.", name))
	}
	for _, note := range append(n.notes(summary), notes...) {
		fmt.Fprintln(stderr, note)
	}
	return nil
}

func readSummary(dir string) (*results.Summary, error) {
	summary, err := results.ReadSummary(dir)
	switch {
	case err == nil:
		return summary, nil
	case isFile(dir):
		return nil, fmt.Errorf("%s is a file; give the output folder, as in: vakra export %s", dir, filepath.Dir(dir))
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s has no summary.json; give the --out folder of a run, or write one with vakra runs export", dir)
	}
	return nil, damaged(err)
}

func damaged(err error) error {
	return fmt.Errorf("%w; delete that file, and vakra runs export writes it again", err)
}

// counts is what became of a folder's episodes.
type counts struct {
	read, written int
	leftOut       map[string]int // by reason
}

func (n counts) reasons() string {
	var parts []string
	for _, reason := range diagnose.Commonest(n.leftOut) {
		parts = append(parts, fmt.Sprintf("%d %s", reason.Count, reason.Value))
	}
	return strings.Join(parts, "; ")
}

// feed gives the chosen episodes to an encoder.
func feed(ctx context.Context, o Options, to encoder) (n counts, _ error) {
	n.leftOut = map[string]int{}
	tasks := map[results.Task]bool{} // only the episodes can tell whether the chosen ones exist
	for e, err := range results.Episodes(o.Dir) {
		if err != nil {
			return n, damaged(err)
		}
		if err := ctx.Err(); err != nil {
			return n, err
		}
		n.read++
		if len(o.Choice.Tasks) > 0 {
			tasks[e.TaskKey()] = true
		}
		if !o.Choice.has(e) {
			continue
		}
		switch why, err := to.add(e); {
		case err != nil:
			return n, err
		case why != "":
			n.leftOut[why]++
		default:
			n.written++
		}
	}
	var names []string
	for _, task := range slices.SortedFunc(maps.Keys(tasks), func(a, b results.Task) int { return strings.Compare(a.ID, b.ID) }) {
		names = append(names, suite.TaskNames(task.Capability, task.Domain, task.ID)...)
	}
	for _, task := range o.Choice.Tasks {
		if !slices.Contains(names, task) {
			return n, fmt.Errorf("no episode is of task %q; %s", task, suite.HintTask(task, names))
		}
	}
	return n, nil
}

var errNothing = errors.New("nothing to export")

func (n counts) whyNothing(o Options) error {
	switch {
	case n.read == 0:
		return fmt.Errorf("%w: %s has no episodes yet", errNothing, o.Dir)
	case len(n.leftOut) > 0:
		return fmt.Errorf("%w: every chosen episode was left out (%s)", errNothing, n.reasons())
	}
	return fmt.Errorf("%w: of %s in %s, none fits %s", errNothing, plain.Count(n.read, "episode"), o.Dir, strings.Join(o.Choice.flags(), " "))
}

func (n counts) notes(summary *results.Summary) (notes []string) {
	if len(n.leftOut) > 0 {
		notes = append(notes, fmt.Sprintf("Left out: %s.", n.reasons()))
	}
	if part := summary.Manifest.Settings.Describe(); part != "" {
		notes = append(notes, "The run is "+part+".")
	}
	lines := 0
	for _, agent := range summary.Agents {
		lines += agent.Overall.Coverage.Total - agent.Overall.Coverage.Pending
	}
	if lines != n.read {
		notes = append(notes, fmt.Sprintf("Warning: episodes.jsonl has %s and summary.json counts %d; delete both, and vakra runs export writes them again.",
			plain.Count(n.read, "line"), lines))
	}
	return notes
}
