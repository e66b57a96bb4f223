package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/internal/results"
)

// output is where an export goes. A file is written aside until keep.
type output struct {
	*bufio.Writer
	shown string
	// At most one of these is set, and none for standard output.
	file   *owned.File
	device *os.File
}

func openOutput(path, cacheDir string, stdout io.Writer) (_ *output, err error) {
	o := &output{shown: path}
	to := stdout
	switch old, _ := os.Stat(path); {
	case path == "":
	case old != nil && old.IsDir():
		return nil, fmt.Errorf("--output %s is a folder; name a file", path)
	case old != nil && !old.Mode().IsRegular():
		// A rename would put a file in the place of /dev/null or of a named pipe.
		o.device, err = os.OpenFile(path, os.O_WRONLY, 0)
		to = fileWriter{o, o.device}
	default:
		if o.file, err = owned.Create(path, cacheDir); err != nil {
			break
		}
		if folder, found := results.FolderOf(o.file.Target); found {
			err = fmt.Errorf("it belongs to the output folder %s; choose another name", folder)
		}
		to = fileWriter{o, o.file}
	}
	if err != nil {
		o.discard()
		return nil, o.explain(err)
	}
	o.Writer = bufio.NewWriterSize(to, 256<<10)
	return o, nil
}

// explain names the file as it was typed, and not the one written aside.
func (o *output) explain(err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", o.shown, err)
}

// keep completes the output.
func (o *output) keep() error {
	if err := o.Flush(); err != nil || o.file == nil {
		return err
	}
	return o.explain(o.file.Keep())
}

// discard drops what was not kept.
func (o *output) discard() {
	if o.device != nil {
		_ = o.device.Close()
	}
	if o.file != nil {
		o.file.Discard()
	}
}

// fileWriter puts the user's name for the file in a failed write's error.
type fileWriter struct {
	of *output
	to io.Writer
}

func (w fileWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	return n, w.of.explain(err)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
