package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/viewer/history"
)

const (
	// Runs are looked for this deep, in at most so many folders.
	maxDepth   = 3
	maxFolders = 10_000
	// maxOpen bounds the runs whose episodes are indexed at one time.
	maxOpen = 4
)

// shelf is a folder of output folders. A run's name is its path there, with slashes.
// It is safe for concurrent use.
type shelf struct {
	dir string

	reading sync.Mutex
	read    map[string]shelved

	opening sync.Mutex
	open    []*follower // last used first
}

// shelved is a run as its summary.json was.
type shelved struct {
	file fs.FileInfo
	run  history.Run
}

// isRun also holds for a run that has written no results yet, or has lost some.
func isRun(dir string) bool {
	return slices.ContainsFunc([]string{results.SummaryFile, results.EpisodesFile, filepath.Join(".vakra", "run.json")}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

func (s *shelf) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

// names finds the runs. A folder that cannot be listed may be one, so it is among them.
func (s *shelf) names() (names []string, _ error) {
	folders := []string{""}
	for i := 0; i < len(folders); i++ {
		entries, err := os.ReadDir(s.path(folders[i]))
		if err != nil && i == 0 {
			return nil, err
		} else if err != nil {
			names = append(names, folders[i])
		}
		for _, entry := range entries {
			switch name := path.Join(folders[i], entry.Name()); {
			case strings.HasPrefix(entry.Name(), "."), entry.Type().IsRegular():
			case isRun(s.path(name)):
				names = append(names, name)
			case entry.IsDir() && strings.Count(name, "/") < maxDepth-1:
				folders = append(folders, name)
			}
			if len(folders)+len(names) > maxFolders {
				return nil, fmt.Errorf("%s has over %d folders; give the one that holds the runs", s.dir, maxFolders)
			}
		}
	}
	return names, nil
}

// history reads the summaries that have changed since the last call.
func (s *shelf) history() (history.History, error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	names, err := s.names()
	if err != nil {
		return history.History{}, err
	}
	now := make([]shelved, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error { now[i] = s.summarize(name); return nil })
	}
	_ = group.Wait() // a run's fault is in its entry
	s.read = map[string]shelved{}
	var runs []history.Run
	for i, one := range now {
		s.read[names[i]], runs = one, append(runs, one.run)
	}
	return history.New(runs), nil
}

func (s *shelf) summarize(name string) shelved {
	file, err := os.Stat(filepath.Join(s.path(name), results.SummaryFile))
	if was := s.read[name]; err == nil && was.file != nil && unchanged(was.file, file) {
		return was
	}
	var summary *results.Summary
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return shelved{run: history.Run{Name: name, Missing: "It has no summary.json. A run writes one when it ends or is stopped, and so does vakra runs export."}}
	case err == nil && !file.Mode().IsRegular(): // reading a pipe would never end
		err = fmt.Errorf("its %s is not a regular file", results.SummaryFile)
	case err == nil:
		summary, err = results.ReadSummary(s.path(name))
	}
	if err != nil {
		return shelved{run: history.Run{Name: name, Missing: err.Error(), Unreadable: true}}
	}
	return shelved{file, history.Of(name, summary)}
}

// find takes only a name that the folder's own listing gives, so no request leads out of it.
func (s *shelf) find(name string) (dir string, _ error) {
	s.reading.Lock()
	_, known := s.read[name]
	s.reading.Unlock()
	if !known {
		names, _ := s.names() // what cannot be listed has no run
		known = slices.Contains(names, name)
	}
	if !known || !isRun(s.path(name)) {
		return "", &Error{http.StatusNotFound, fmt.Sprintf("%s has no run %.200q", s.dir, name)}
	}
	return s.path(name), nil
}

func (s *shelf) folder(ctx context.Context, name string) (*Folder, error) {
	dir, err := s.find(name)
	if err != nil {
		return nil, err
	}
	s.opening.Lock()
	f := &follower{dir: dir}
	if i := slices.IndexFunc(s.open, func(f *follower) bool { return f.dir == dir }); i >= 0 {
		f = s.open[i]
		s.open = slices.Delete(s.open, i, i+1)
	}
	s.open = append([]*follower{f}, s.open[:min(len(s.open), maxOpen-1)]...)
	s.opening.Unlock()
	return f.get(ctx)
}

// serve answers for the history, and for each of its runs. Episodes are read for as long as life lasts.
func (s *shelf) serve(life context.Context, api *http.ServeMux) {
	API(api, func(r *http.Request) (*Folder, error) { return s.folder(life, r.FormValue("run")) })
	HistoryAPI(api, func(*http.Request) (history.History, error) { return s.history() }, func(_ *http.Request, run string) (history.Side, error) {
		dir, err := s.find(run)
		return history.Side{Run: dir, Dir: dir}, err
	})
}
