package writer

import (
	"bufio"
	"errors"
	"os"
	"sync"

	"github.com/vakra-cluster/vakra/internal/results"
)

// lineFile writes episodes.jsonl in the background, since encoding is half of an export's work.
type lineFile struct {
	episodes chan *results.Episode
	// close waits for the lines, and reports any that failed. It may be called again.
	close func() error
}

func createLines(path string) (*lineFile, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	episodes, done := make(chan *results.Episode, 16), make(chan error)
	go func() {
		out := bufio.NewWriterSize(file, 256<<10)
		var err error
		for e := range episodes {
			if err == nil {
				err = results.WriteLine(out, e)
			}
		}
		if err == nil {
			err = out.Flush()
		}
		done <- errors.Join(err, file.Close())
	}()
	return &lineFile{episodes, sync.OnceValue(func() error {
		close(episodes)
		return <-done
	})}, nil
}

// add takes an episode that will not be changed again.
func (l *lineFile) add(e *results.Episode) { l.episodes <- e }
