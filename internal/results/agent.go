package results

import (
	"errors"
	"fmt"

	"github.com/vakra-cluster/vakra/internal/suite/upstream"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// recordWriter writes one agent's episodes in one of VAKRA's own formats.
type recordWriter interface {
	Add(*vakrav1.EpisodeRecord) error
	Close() error
}

// agentExport is the part of an export that lasts while one agent's episodes arrive.
type agentExport struct {
	name, folder string
	tally        *tally
	upstream     []recordWriter

	seen    []bool // by task, then epoch
	missing int
}

func newAgentExport(name, folder string, p *plan, dir exportDir) *agentExport {
	return &agentExport{
		name: name, folder: folder, tally: newTally(p),
		upstream: []recordWriter{
			upstream.NewSubmissionWriter(dir.path(submissionDir, folder)),
			upstream.NewResultsWriter(dir.path(resultsDir, folder)),
		},
		seen: make([]bool, p.episodes()), missing: p.episodes(),
	}
}

// admit refuses an episode that came before, which would be counted twice.
func (a *agentExport) admit(task int, epoch int32) error {
	i := task*a.tally.plan.epochs + int(epoch) - 1
	if a.seen[i] {
		return errors.New("it was already added")
	}
	a.seen[i] = true
	a.missing--
	return nil
}

func (a *agentExport) writeUpstream(record *vakrav1.EpisodeRecord) error {
	for _, w := range a.upstream {
		if err := w.Add(record); err != nil {
			return err
		}
	}
	return nil
}

// finish refuses an agent with episodes missing, whose part would pass for the whole.
func (a *agentExport) finish() (AgentSummary, error) {
	var errs []error
	if a.missing > 0 {
		errs = append(errs, fmt.Errorf("got only %d of the %d episodes of %s", len(a.seen)-a.missing, len(a.seen), a.name))
	}
	for _, w := range a.upstream {
		errs = append(errs, w.Close())
	}
	return a.tally.summarize(a.name, a.folder), errors.Join(errs...)
}
