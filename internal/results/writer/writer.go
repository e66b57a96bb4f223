// Package writer fills an output folder from a stream of episodes.
//
// The caller sees to it that a folder has one [Writer] at a time.
package writer

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/aggregate"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
	"github.com/vakra-cluster/vakra/internal/viewer"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var errClosed = errors.New("the export is already closed")

// Writer exports one run into an empty folder, which is whole only after Close.
// It is not safe for concurrent use.
type Writer struct {
	dir     string
	folders map[string]string // by agent
	run     *aggregate.Run
	lines   *lineFile
	sample  *viewer.Sample
	// formats are VAKRA's own, open for the agent whose episodes are arriving.
	agent   string
	formats []recordWriter
	// err is the first failure. After one, no summary is written.
	err error
}

type recordWriter interface {
	Add(*vakrav1.EpisodeRecord) error
	Close() error
}

// New starts an export into dir, which must be new or empty. The caller must end it
// with Close or Abort, and remove the folder of one that fails.
func New(dir string, spec *vakrav1.RunSpec, status *vakrav1.RunStatus, version string) (*Writer, error) {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return nil, fmt.Errorf("export to %s: it is not empty", dir)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("prepare the output folder: %w", err)
	}
	sample, err := viewer.NewSample(dir)
	if err != nil {
		return nil, fmt.Errorf("prepare the output folder: %w", err)
	}
	lines, err := createLines(filepath.Join(dir, results.EpisodesFile))
	if err != nil {
		return nil, fmt.Errorf("prepare the output folder: %w", errors.Join(err, sample.Close()))
	}
	agents := spec.GetAgents()
	w := &Writer{dir: dir, folders: map[string]string{}, run: aggregate.New(spec, status, version), lines: lines, sample: sample}
	for i, folder := range results.Folders(agents) {
		// VAKRA's formats cannot say that a run is an experiment, or only of failures.
		if results.ExperimentOf(spec, agents[i]) == nil && spec.GetFailedIn() == "" {
			w.folders[agents[i].GetName()] = folder
		}
	}
	return w, nil
}

// AddToolList takes the tools that results name by digest. It ignores a nil list,
// and leaves a failure for Add or Close to return.
func (w *Writer) AddToolList(digest string, list *vakrav1.ToolList) {
	if list == nil || w.err != nil {
		return
	}
	if err := w.append(results.ToolsFile, func(out io.Writer) error { return results.WriteToolList(out, digest, list) }); err != nil {
		w.err = fmt.Errorf("export a tool list: %w", err)
	}
}

// Add takes the next episode, played or not, in the order that [aggregate.Run.Add] needs.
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
	e, err := w.run.Add(record)
	if err != nil {
		return err
	}
	if e != nil {
		w.lines.add(e)
		if err := w.sample.Add(viewer.Show(e, w.run.Paused(e.Agent))); err != nil {
			return err
		}
	}
	if agent := record.GetKey().GetAgent(); agent != w.agent {
		if err := w.closeFormats(); err != nil {
			return err
		}
		if w.agent = agent; w.folders[agent] != "" {
			w.formats = []recordWriter{
				upstream.NewSubmissionWriter(filepath.Join(w.dir, results.SubmissionDir, w.folders[agent])),
				upstream.NewResultsWriter(filepath.Join(w.dir, results.ResultsDir, w.folders[agent])),
			}
		}
	}
	for _, format := range w.formats {
		if err := format.Add(record); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) closeFormats() (err error) {
	for _, format := range w.formats {
		err = errors.Join(err, format.Close())
	}
	w.formats = nil
	return err
}

// Close completes the export, and returns its summary. It fails if an
// Add did, or if an episode was never added.
func (w *Writer) Close() (*results.Summary, error) {
	defer w.Abort()
	if w.err != nil {
		return nil, w.err
	}
	summary, err := w.run.Finish()
	if err = errors.Join(err, w.closeFormats(), w.lines.close()); err == nil {
		err = w.append(results.SummaryFile, summary.WriteJSON)
	}
	if err == nil {
		err = w.append(results.ViewerFile, func(out io.Writer) error { return viewer.WriteReport(out, w.dir, summary, w.sample) })
	}
	if err = errors.Join(err, w.sample.Close()); err != nil {
		return nil, fmt.Errorf("export to %s: %w", w.dir, err)
	}
	return summary, nil
}

// Abort gives the export up. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	w.err = errClosed
	// The errors concern files that are about to be deleted.
	_ = w.closeFormats()
	_ = w.lines.close()
	_ = w.sample.Close()
}

func (w *Writer) append(name string, content func(io.Writer) error) error {
	file, err := os.OpenFile(filepath.Join(w.dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(content(file), file.Close())
}
