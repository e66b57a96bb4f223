package auth

import (
	"bytes"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"
)

// rereadAfter is how stale a credential can be. Contents are compared, not times:
// Kubernetes swaps a link, and a copy can keep its time.
const rereadAfter = time.Second

// watched is a value made from files, and made again when they change.
type watched[T any] struct {
	paths []string
	parse func(contents [][]byte) (T, error)
	log   *slog.Logger

	mu       sync.Mutex
	read     time.Time
	contents [][]byte
	value    T
	failure  string // the last that was logged
}

func watch[T any](log *slog.Logger, parse func([][]byte) (T, error), paths ...string) (*watched[T], error) {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	w := &watched[T]{paths: paths, parse: parse, log: log}
	_, err := w.load()
	return w, err
}

// get keeps the last good value while the files are bad, as they are between the
// renewal of a certificate and that of its key.
func (w *watched[T]) get() T {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.read) < rereadAfter {
		return w.value
	}
	switch changed, err := w.load(); {
	case err != nil && err.Error() != w.failure:
		w.failure = err.Error()
		w.log.Error("cannot use changed credentials; the earlier ones still hold", "error", err)
	case changed:
		w.failure = ""
		w.log.Info("read changed credentials", "file", w.paths[0])
	}
	return w.value
}

func (w *watched[T]) load() (changed bool, err error) {
	w.read = time.Now()
	contents := make([][]byte, len(w.paths))
	for i, path := range w.paths {
		if contents[i], err = os.ReadFile(path); err != nil {
			return false, err
		}
	}
	if slices.EqualFunc(contents, w.contents, bytes.Equal) {
		return false, nil
	}
	value, err := w.parse(contents)
	if err != nil {
		return false, err
	}
	w.contents, w.value = contents, value
	return true, nil
}
