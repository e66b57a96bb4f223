// Package submit is "vakra package": it checks one agent of a finished run and
// zips its submission for VAKRA's leaderboard.
//
// It reads only the run's output folder, and sends nothing anywhere. Without the
// dataset it cannot tell which tasks a run left out, only how many.
package submit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// ErrWhichAgent marks a call that does not name one of the run's agents, and must.
var ErrWhichAgent = errors.New("choose an agent with --agent")

const exportAgain = "to write the outputs again, delete those that were changed, and repeat the run's command with the same --out"

// Options are the command's arguments.
type Options struct {
	// Out is the run's output folder.
	Out string
	// Agent may be empty if the run has only one.
	Agent string
	// Output defaults to a file in Out, named after the agent.
	Output string
	// CacheDir keeps the proof that an earlier Output is ours to replace.
	CacheDir string
}

// Package writes the archive, its result to stdout, and warnings to stderr.
// When it refuses, it writes nothing.
func Package(o Options, stdout, stderr io.Writer) error {
	if strings.HasPrefix(o.Out, "s3://") {
		return fmt.Errorf("%s is in a bucket, and a package is made on disk; first write the folder with: vakra runs export %[1]s --out DIR", o.Out)
	}
	summary, err := results.ReadSummary(o.Out)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; give the --out folder of a run that has ended", err)
	}
	if err != nil {
		return fmt.Errorf("%w; %s", err, exportAgain)
	}
	if summary.Repair != nil {
		return fmt.Errorf("%s is a repair, whose agents were given some of gold's steps, so it cannot be submitted; package the run that it repairs, %s", o.Out, summary.Repair.Run)
	}
	settings := summary.Manifest.Settings
	if settings.FailedIn != "" {
		return fmt.Errorf("%s is %s; package a run of all tasks", o.Out, settings.Describe())
	}
	split, ok := upstream.SplitOfSuite(summary.Manifest.Suite.Name)
	if !ok {
		return fmt.Errorf("%s is a run of the suite %q, and the leaderboard takes only VAKRA's; run with --suite set to a checkout of IBM/vakra", o.Out, summary.Manifest.Suite.Name)
	}
	agent, err := chooseAgent(summary, o.Agent)
	if err != nil {
		return err
	}
	if causes := refusals(summary, agent); len(causes) > 0 {
		return fmt.Errorf("%s cannot be submitted:\n- %s", agent.Agent, strings.Join(causes, "\n- "))
	}
	played, filtered, err := results.FirstEpoch(o.Out, agent.Agent)
	if err != nil {
		return fmt.Errorf("%w; %s", err, exportAgain)
	}
	files, err := upstream.ValidateSubmission(submissionDir(o.Out, agent))
	if err == nil {
		err = checkEpisodes(o.Out, agent, settings.Epochs, played, files)
	}
	if err != nil {
		return fmt.Errorf("%w; %s", err, exportAgain)
	}
	output := cmp.Or(o.Output, filepath.Join(o.Out, agent.Folder+".zip"))
	sum, err := writeArchive(output, o.CacheDir, files)
	if err != nil {
		return fmt.Errorf("write %s: %w", output, err)
	}
	for _, gap := range upstream.SubmissionGaps(split, files) {
		fmt.Fprintln(stderr, "Warning:", gap)
	}
	if settings.Sample != nil {
		fmt.Fprintf(stderr, "Warning: the run is %s, and the leaderboard scores the others as 0. To play them, repeat its command without --sample.\n", settings.Describe())
	}
	if len(settings.ExcludedDomains) > 0 {
		fmt.Fprintln(stderr, plain.Line("Warning: the submission has no answer in the domains that the run excluded, which the leaderboard scores as 0: "+strings.Join(settings.ExcludedDomains, ", ")))
	}
	if len(summary.Excluded) > 0 {
		fmt.Fprintln(stderr, plain.Line("Warning: the submission has no answer for what the run excluded, which the leaderboard scores as 0: "+results.DescribeExcluded(summary.Excluded)))
	}
	var tasks, unanswered int
	for _, file := range files {
		tasks, unanswered = tasks+len(file.Tasks), unanswered+file.Unanswered
	}
	_, err = fmt.Fprintf(stdout, "Wrote %s for %s. Files: %d. Tasks: %d, of which %d ended with no answer.\n%sSHA-256: %x\nNext, put it at a public address, and give that in the form at\n  %s\n",
		output, agent.Agent, len(files), tasks, unanswered, listFiltered(filtered), sum, upstream.SubmissionForm)
	return err
}

func listFiltered(tasks []results.Task) string {
	if len(tasks) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "A content filter stopped %d of those. They have no score in the run, but the leaderboard scores their empty answers, so name them in the form:\n", len(tasks))
	for _, task := range tasks {
		fmt.Fprintf(&text, "  %s\n", task.Name())
	}
	return text.String()
}

// chooseAgent takes an agent's name or, failing that, its folder's.
func chooseAgent(summary *results.Summary, name string) (results.AgentSummary, error) {
	var names []string
	for _, agent := range summary.Agents {
		// An agent's twin under tool faults comes after it, and is no second choice.
		if agent.Agent == name || name == "" && len(summary.Agents)-len(summary.ToolFaults) == 1 {
			return agent, nil
		}
		names = append(names, agent.Agent)
	}
	for _, agent := range summary.Agents {
		if agent.Folder == name {
			return agent, nil
		}
	}
	if name == "" {
		return results.AgentSummary{}, fmt.Errorf("%w; the run has:\n  %s", ErrWhichAgent, strings.Join(names, "\n  "))
	}
	return results.AgentSummary{}, fmt.Errorf("%w: the run has none named %q; %s", ErrWhichAgent, name, nearest.Hint(name, names))
}
