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
	dir   string
	run   *aggregate.Run
	lines *lineFile
	// drafts are the episodes that have been added and not yet written, oldest first.
	drafts     []*draft
	draftBytes int

	// A whole folder has a sample for its report, and a bare one has list.
	sample  *viewer.Sample
	list    func(e *viewer.Episode, end int64)
	folders map[string]string // of VAKRA's formats, by agent
	// formats are open for the agent whose episodes are being written.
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
// with Fill, Close or Abort, and remove the folder of one that fails.
func New(dir string, spec *vakrav1.RunSpec, status *vakrav1.RunStatus, version string) (*Writer, error) {
	w, err := NewBare(dir, spec, status, version, nil)
	if err != nil {
		return nil, err
	}
	if w.sample, err = viewer.NewSample(dir); err != nil {
		w.Abort()
		return nil, fmt.Errorf("prepare the output folder: %w", err)
	}
	w.lines.durable = true
	agents := spec.GetAgents()
	for i, folder := range results.Folders(agents) {
		// VAKRA's formats cannot say that a run is an experiment, or only of failures.
		if results.ExperimentOf(spec, agents[i]) == nil && spec.GetFailedIn() == "" {
			w.folders[agents[i].GetName()] = folder
		}
	}
	return w, nil
}

// NewBare is [New] without report.html and VAKRA's formats, for a caller that serves the
// folder itself. list gets each episode in turn, with the offset after its line.
func NewBare(dir string, spec *vakrav1.RunSpec, status *vakrav1.RunStatus, version string, list func(e *viewer.Episode, end int64)) (*Writer, error) {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return nil, fmt.Errorf("export to %s: it is not empty", dir)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("prepare the output folder: %w", err)
	}
	lines, err := createLines(filepath.Join(dir, results.EpisodesFile))
	if err != nil {
		return nil, fmt.Errorf("prepare the output folder: %w", err)
	}
	return &Writer{dir: dir, run: aggregate.New(spec, status, version), lines: lines, list: list, folders: map[string]string{}}, nil
}

// Fill adds all of a stream, and ends the export. heard is called as each episode arrives.
func (w *Writer) Fill(s results.Stream, heard func()) (*results.Summary, error) {
	defer w.Abort()
	err := s.Each(func(record *vakrav1.EpisodeRecord, list *vakrav1.ToolList) error {
		heard()
		w.AddToolList(record.GetResult().GetToolList(), list)
		return w.Add(record)
	})
	if err != nil {
		return nil, err
	}
	return w.Close()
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

// Add takes the next episode, played or not, in the order that [aggregate.Run.Count] needs.
// The record must not be changed afterwards. A failure may show only in a later Add, or in Close.
func (w *Writer) Add(record *vakrav1.EpisodeRecord) error {
	if w.err == nil {
		d := w.startDraft(record)
		w.drafts, w.draftBytes = append(w.drafts, d), w.draftBytes+d.size
		w.writeUntil(maxDrafts)
	}
	return w.err
}

// writeUntil writes the oldest drafts, until at most that many are left.
func (w *Writer) writeUntil(left int) {
	for w.err == nil && (len(w.drafts) > left || w.draftBytes > maxDraftBytes) {
		d := w.drafts[0]
		w.drafts[0], w.drafts, w.draftBytes = nil, w.drafts[1:], w.draftBytes-d.size
		<-d.done
		if err := w.write(d); err != nil {
			key := d.record.GetKey()
			w.err = fmt.Errorf("export task %s (%s) of %s, epoch %d: %w", key.GetTask(), key.GetDomain(), key.GetAgent(), key.GetEpoch(), err)
		}
	}
}

func (w *Writer) write(d *draft) error {
	listed, err := w.run.Count(d.record, d.episode)
	if err = errors.Join(err, d.err); err == nil && listed {
		err = w.addLine(d)
	}
	if err != nil {
		return err
	}
	return w.addToFormats(d.record)
}

func (w *Writer) addLine(d *draft) error {
	if w.sample == nil {
		w.list(&d.shown, w.lines.add(d.line))
		return nil
	}
	err := w.sample.Add(&d.shown, d.excerpt, *d.line) // first, since the file takes the line's buffer over
	w.lines.add(d.line)
	return err
}

func (w *Writer) addToFormats(record *vakrav1.EpisodeRecord) error {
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
	if w.writeUntil(0); w.err != nil {
		return nil, w.err
	}
	summary, err := w.run.Finish()
	if err = errors.Join(err, w.closeFormats()); err == nil {
		_, err = w.lines.close()
	}
	if err == nil {
		err = w.append(results.SummaryFile, summary.WriteJSON)
	}
	if err == nil && w.sample != nil {
		err = errors.Join(w.append(results.ViewerFile, func(out io.Writer) error { return viewer.WriteReport(out, w.dir, summary, w.sample) }), w.sample.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("export to %s: %w", w.dir, err)
	}
	return summary, nil
}

// Digests has, after Close, those of the files that need not be read for one.
func (w *Writer) Digests() map[string]string {
	digest, _ := w.lines.close() // Close has returned the error
	return map[string]string{results.EpisodesFile: digest}
}

// Abort gives the export up. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	w.err = errClosed
	// The errors concern files that are about to be deleted.
	_ = w.closeFormats()
	_, _ = w.lines.close()
	if w.sample != nil {
		_ = w.sample.Close()
	}
}

func (w *Writer) append(name string, content func(io.Writer) error) error {
	file, err := os.OpenFile(filepath.Join(w.dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(content(file), file.Close())
}
