package upstream

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// readList calls visit for each item of a file that holds a JSON list, or JSON
// Lines: objects one after another. Items are numbered from 1. Only one is in
// memory at a time, with [omitted] for each value that is too large, so a file
// may have any size. A complaint about the syntax ends with fix.
func readList(path, fix string, visit func(number int, item any) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := yamlfile.Stream(path, file)
	if err != nil {
		return err
	}
	r := listReader{scanner: newScanner(text, defaultLimits), path: path, fix: fix, visit: visit}
	if err := r.read(); r.err == nil {
		return err
	}
	return r.err // which would otherwise pass for a file that is cut short
}

type listReader struct {
	*scanner
	path, fix string
	visit     func(number int, item any) error
	items     int
}

func (r *listReader) read() error {
	switch {
	case r.ended():
		return fmt.Errorf("%s is empty; %s", r.path, r.fix)
	case r.take('['):
		return r.list()
	}
	for !r.ended() {
		if c, _ := r.peek(); c != '{' {
			return r.want("a list of records, or one on each line")
		}
		if err := r.item(); err != nil {
			return err
		}
	}
	return nil
}

func (r *listReader) list() error {
	for !r.take(']') {
		if r.items > 0 && !r.take(',') {
			return r.want("a comma or ]")
		}
		if err := r.item(); err != nil {
			return err
		}
	}
	if !r.ended() {
		return r.want("nothing after the list")
	}
	return nil
}

// ended skips blank space, and the byte order marks that joined files leave.
func (r *listReader) ended() bool {
	const mark = "\ufeff"
	for {
		switch next, _ := r.in.Peek(len(mark)); {
		case string(next) == mark:
			_, _ = r.in.Discard(len(mark)) // it is buffered, and takes no column
		case len(next) > 0 && isBlank(next[0]):
			r.advance(next[:1])
		default:
			return len(r.ahead()) == 0
		}
	}
}

func (r *listReader) take(want byte) bool {
	if r.ended() || r.ahead()[0] != want {
		return false
	}
	r.advance(r.ahead()[:1])
	return true
}

func (r *listReader) want(what string) error {
	found := "the text ends"
	if !r.ended() {
		next, _ := r.in.Peek(utf8.UTFMax)
		c, _ := utf8.DecodeRune(next)
		if c == 0 || c == utf8.RuneError {
			return fmt.Errorf("%s:%d:%d: this is no character, so the file is cut short or not UTF-8; save the file as UTF-8", r.path, r.line, r.column)
		}
		found = fmt.Sprintf("found %q", c)
	}
	return notJSON(r.path, r.line, r.column, found+"; want "+what, r.fix)
}

func (r *listReader) item() error {
	if r.ended() || strings.IndexByte(",:]}", r.ahead()[0]) >= 0 {
		return r.want("a record")
	}
	r.items++
	line, column := r.line, r.column
	text, exact := r.record()
	if err := yamlfile.CheckText(yamlfile.Pos{File: r.path, Line: line}, text); err != nil {
		return err
	}
	item, err := pyjson.Parse(text)
	switch syntax, _ := errors.AsType[*pyjson.SyntaxError](err); {
	case syntax != nil && !exact:
		return notJSON(r.path, line, column, syntax.Problem+", in the record that begins here", r.fix)
	case syntax != nil && syntax.Line > 1:
		return notJSON(r.path, line+syntax.Line-1, syntax.Column, syntax.Problem, r.fix)
	case syntax != nil:
		return notJSON(r.path, line, column+syntax.Column-1, syntax.Problem, r.fix)
	case item == omitted:
		return fmt.Errorf("%s:%d:%d: record %d has over %d MiB in small values; %s", r.path, line, column, r.items, r.limits.record>>20, r.fix)
	}
	return r.visit(r.items, item)
}
