// Package host serves the viewer over HTTP, on the data of an output folder, or of a
// folder of them.
//
// It keeps the viewer's index, each line's offset and the beginning of its answer. Those come from
// report.html, from parsing episodes.jsonl, or from whoever writes it. An episode is read when it is asked for.
package host

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/viewer"
)

// batchBytes is about how much of the file is parsed at a time.
const batchBytes = 4 << 20

// errReplaced means that a row's number may no longer name the same episode.
var errReplaced = errors.New("the results have changed since the page loaded them")

// Folder is an output folder as it was when it was read. It holds no file open,
// and is safe for concurrent use.
type Folder struct {
	dir     string
	summary *results.Summary
	paused  map[string]string // why, by agent
	// files are episodes.jsonl and summary.json.
	files [2]fs.FileInfo

	viewer.Listing
	briefs briefs
}

func (f *Folder) episodesPath() string { return filepath.Join(f.dir, results.EpisodesFile) }

func (f *Folder) stat() (files [2]fs.FileInfo, err error) {
	if files[1], err = os.Stat(filepath.Join(f.dir, results.SummaryFile)); err == nil {
		files[0], err = os.Stat(f.episodesPath())
	}
	return files, err
}

// open returns a folder without its listing.
func open(dir string) (f *Folder, err error) {
	f = &Folder{dir: dir, paused: map[string]string{}}
	if f.files, err = f.stat(); err != nil {
		return nil, fmt.Errorf("%w; give the --out of a run, or write one with `vakra runs export`", err)
	}
	if f.summary, err = results.ReadSummary(dir); err != nil {
		return nil, err
	}
	for _, agent := range f.summary.Agents {
		f.paused[agent.Agent] = results.OrZero(agent.Paused)
	}
	return f, nil
}

// Read indexes the output folder dir.
func Read(ctx context.Context, dir string) (*Folder, error) {
	f, err := open(dir)
	if err != nil {
		return nil, err
	}
	if listing, err := viewer.ReadListing(dir, f.briefs.add); err == nil {
		f.Listing = *listing
		return f, nil
	}
	file, err := os.Open(f.episodesPath())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var lister Lister
	for lines := (lineReader{from: bufio.NewReaderSize(file, 1<<20)}); ctx.Err() == nil; {
		batch, err := lines.batch()
		if err != nil {
			return nil, err
		}
		if len(batch) == 0 {
			return f, lister.fill(f)
		}
		episodes, err := f.parseAll(batch)
		if err != nil {
			return nil, err
		}
		for i, e := range episodes {
			lister.Add(e, batch[i].end)
		}
	}
	return nil, context.Cause(ctx)
}

// parseAll uses every core, since parsing is nearly all of the time that Read takes.
func (f *Folder) parseAll(batch []line) ([]*viewer.Episode, error) {
	episodes, errs := make([]*viewer.Episode, len(batch)), make([]error, len(batch))
	var group sync.WaitGroup
	for worker, workers := 0, runtime.GOMAXPROCS(0); worker < workers; worker++ {
		group.Go(func() {
			for i := worker; i < len(batch); i += workers {
				episodes[i], errs[i] = f.parse(batch[i].text)
			}
		})
	}
	group.Wait()
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return nil, fmt.Errorf("parse %s, line %d: %w; write the folder again with `vakra runs export`", f.episodesPath(), batch[i].number, errs[i])
	}
	return episodes, nil
}

func (f *Folder) parse(text []byte) (*viewer.Episode, error) {
	var e results.Episode
	if err := json.Unmarshal(text, &e); err != nil {
		return nil, err
	}
	if e.Agent == "" || e.Task == "" {
		return nil, errors.New("it names no agent or no task")
	}
	return new(viewer.Show(&e, f.paused[e.Agent])), nil
}

type line struct {
	end    int64
	number int
	text   []byte
}

type lineReader struct {
	from   *bufio.Reader
	offset int64
	number int
}

// batch returns the next lines that are not blank, and none at the end.
func (r *lineReader) batch() (lines []line, _ error) {
	for size := 0; size < batchBytes; {
		text, err := r.from.ReadBytes('\n')
		if r.number, r.offset = r.number+1, r.offset+int64(len(text)); len(bytes.TrimSpace(text)) > 0 {
			lines, size = append(lines, line{r.offset, r.number, text}), size+len(text)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return lines, nil
}

// Dir is where the folder is.
func (f *Folder) Dir() string { return f.dir }

// Version differs between two exports, so that a page can tell that its rows are out of date.
func (f *Folder) Version() string {
	return fmt.Sprintf("%x-%x-%x", f.files[0].ModTime().UnixNano(), f.files[0].Size(), f.files[1].ModTime().UnixNano())
}

func unchanged(was, is fs.FileInfo) bool {
	return os.SameFile(was, is) && was.Size() == is.Size() && was.ModTime().Equal(is.ModTime())
}

// replaced reports whether the folder has another export by now.
func (f *Folder) replaced() bool {
	now, err := f.stat()
	return err != nil || !unchanged(f.files[0], now[0]) || !unchanged(f.files[1], now[1])
}

func (f *Folder) episode(row int) (*viewer.Episode, error) {
	file, err := os.Open(f.episodesPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errReplaced
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if now, err := file.Stat(); err != nil || !unchanged(f.files[0], now) {
		return nil, errReplaced
	}
	var start int64 // before any blank lines
	if row > 0 {
		start = f.Ends[row-1]
	}
	text := make([]byte, f.Ends[row]-start)
	if _, err := file.ReadAt(text, start); err != nil {
		return nil, err
	}
	return f.parse(text)
}
