package results

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/vakra-cluster/vakra/internal/text/usd"
	"github.com/vakra-cluster/vakra/internal/viewer"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var errClosed = errors.New("the export is already closed")

// Writer exports one run into an empty folder, which is whole only after Close.
// It is not safe for concurrent use.
type Writer struct {
	dir     exportDir
	plan    *plan
	agents  []string
	folders []string
	// summary has the agents that are done, so their number is the next one's index.
	summary     *Summary
	current     *agentExport
	status      *vakrav1.RunStatus
	warnings    warnings
	doubts      *suspicion
	experiments *experiments

	lines  *lineFile
	sample *viewer.Sample
	// err is the first failure. After one, no summary is written.
	err error
}

// NewWriter starts an export into dir, which must be new or empty. The caller must end
// it with Close or Abort, and remove the folder of one that fails.
func NewWriter(dir string, spec *vakrav1.RunSpec, version string) (*Writer, error) {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return nil, fmt.Errorf("export to %s: it is not empty", dir)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("prepare the output folder: %w", err)
	}
	lines, err := createLines(exportDir(dir).path(episodesFile))
	if err != nil {
		return nil, fmt.Errorf("prepare the output folder: %w", err)
	}
	var agents []string
	for _, agent := range spec.GetAgents() {
		agents = append(agents, agent.GetName())
	}
	var budget *float64
	if nanos := spec.GetBudgetNanos(); nanos > 0 {
		budget = new(usd.Dollars(nanos))
	}
	p := newPlan(spec)
	return &Writer{
		dir:         exportDir(dir),
		plan:        p,
		doubts:      newSuspicion(spec, p),
		agents:      agents,
		folders:     folderNames(agents),
		experiments: newExperiments(spec, p),
		summary: &Summary{
			Format: formatVersion, Agents: []AgentSummary{}, Budget: budget,
			UnfitRetriever: textOrNil(UnfitRetriever(spec)), Manifest: newManifest(spec, version),
		},
		lines:  lines,
		sample: viewer.NewSample(len(agents)),
	}, nil
}

// SetStatus gives the export the run's ledger and its agents' pauses. Call it
// before Add, which tells a pause's holes from others by their reason.
func (w *Writer) SetStatus(status *vakrav1.RunStatus) { w.status = status }

// Add takes the next episode. It must get each of the spec's once, played or
// not, ordered by agent as in the spec, then by capability, domain, task and epoch.
func (w *Writer) Add(record *vakrav1.EpisodeRecord) error {
	if w.err != nil {
		return w.err
	}
	if err := w.add(record); err != nil {
		key := record.GetKey()
		w.err = fmt.Errorf("export task %s (%s) of %s, epoch %d: %w", key.GetTask(), key.GetDomain(), key.GetAgent(), key.GetEpoch(), err)
	}
	return w.err
}

func (w *Writer) add(record *vakrav1.EpisodeRecord) error {
	key := record.GetKey()
	task, ok := w.plan.find(key)
	if !ok {
		return errors.New("the run has no such episode")
	}
	if w.current == nil || w.current.name != key.GetAgent() {
		if err := w.finishAgent(); err != nil {
			return err
		}
		next := len(w.summary.Agents)
		if next == len(w.agents) || w.agents[next] != key.GetAgent() {
			return errors.New("its agent is not the next in the run's spec")
		}
		w.current = newAgentExport(w.agents[next], w.folders[next], w.plan, w.dir)
		w.experiments.restrict(w.current)
	}
	if err := w.current.admit(task, key.GetEpoch()); err != nil {
		return err
	}
	if record.GetResult() == nil && record.GetHole() == "" {
		w.current.tally.addPending(task, spendOf(record))
		return w.current.writeUpstream(record)
	}
	w.warnings.add(record.GetResult().GetEnding().GetWarnings())
	hasGold := w.plan.tasks[task].hasGold
	e := newEpisode(record, hasGold, w.summary.Manifest.Judge.Name)
	e.Weight = w.plan.tasks[task].weight
	w.experiments.add(task, e)
	w.current.tally.add(task, e)
	shown := viewerEpisode(e, hasGold)
	if e.Status == statusInfraError && e.HoleCause == nil && record.GetHole() == progressOf(w.status, key.GetAgent()).GetPaused() {
		w.current.tally.paused++
		shown.Outcome, shown.Error = viewer.NotPlayed, "" // the leaderboard gives the reason
	}
	w.sample.Add(shown)
	w.lines.add(e)
	return w.current.writeUpstream(record)
}

func (w *Writer) finishAgent() error {
	agent := w.current
	if agent == nil {
		return nil
	}
	w.current = nil
	w.doubts.add(agent.name, agent.tally)
	summary, err := agent.finish()
	w.summary.Agents = append(w.summary.Agents, summary)
	return err
}

// Close completes the export, and returns its summary. It fails if an
// Add did, or if an episode was never added.
func (w *Writer) Close() (*Summary, error) {
	defer w.Abort()
	if w.err != nil {
		return nil, w.err
	}
	if err := w.finish(); err != nil {
		return nil, fmt.Errorf("export to %s: %w", w.dir, err)
	}
	return w.summary, nil
}

func (w *Writer) finish() error {
	if err := w.finishAgent(); err != nil {
		return err
	}
	if next := len(w.summary.Agents); next < len(w.agents) {
		return fmt.Errorf("got no episodes of %s", w.agents[next])
	}
	if err := w.lines.close(); err != nil {
		return err
	}
	w.summary.SuspectGold = w.doubts.suspects()
	w.experiments.summarize(w.summary)
	w.summary.settle(w.status)
	w.summary.annotate(w.plan, w.warnings)
	if err := w.dir.write(summaryFile, func(out io.Writer) error { return writeJSON(out, w.summary, "  ") }); err != nil {
		return err
	}
	return w.dir.write(viewerFile, w.writeViewer)
}

// Abort gives the export up. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	if errors.Is(w.err, errClosed) {
		return
	}
	w.err = errClosed
	// The errors concern files that are about to be deleted.
	_ = w.finishAgent()
	_ = w.lines.close()
}
