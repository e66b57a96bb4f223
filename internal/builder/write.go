package builder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/native"
)

// checkOut refuses a folder that holds anything that a build could not make again.
func checkOut(o *Options) error {
	entries, err := os.ReadDir(o.Out)
	entries = slices.DeleteFunc(entries, hidden)
	_, unbuilt := os.Stat(filepath.Join(o.Out, reportFile))
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(entries) == 0:
		return nil
	case err != nil:
		return fmt.Errorf("--out must be a folder: %w", err)
	case unbuilt != nil:
		return fmt.Errorf("%s holds other files; give --out a new or empty folder", o.Out)
	case !o.Replace:
		return fmt.Errorf("%s holds an earlier build; give --replace to lose it with any edits, or another --out", o.Out)
	}
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(o.Out, entry.Name(), "database.sqlite")); err != nil && !slices.Contains([]string{reportFile, "suite.yaml"}, entry.Name()) {
			return fmt.Errorf("%s is no part of a build; move it away, or give another --out", filepath.Join(o.Out, entry.Name()))
		}
	}
	for _, path := range []string{o.Databases, o.Questions, o.Documents} {
		if relative, err := filepath.Rel(resolved(o.Out), resolved(path)); path != "" && err == nil && filepath.IsLocal(relative) {
			return fmt.Errorf("%s is inside %s, and would be lost with it; give another --out", path, o.Out)
		}
	}
	return nil
}

// hidden files, such as a repository's, are neither a build's nor replaced by one.
func hidden(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") }

func resolved(path string) string {
	absolute, _ := filepath.Abs(path)
	if real, err := filepath.EvalSymlinks(absolute); err == nil {
		return real
	}
	return absolute
}

func (d *domain) content() native.Content {
	c := native.Content{Name: d.name, Database: d.path, Topic: d.topic()}
	for _, t := range d.tasks {
		written := t.Task
		written.Query = t.question()
		c.Tasks = append(c.Tasks, written)
	}
	if slices.ContainsFunc(c.Tasks, func(t suite.Task) bool { return t.Capability != suite.TableTools }) {
		c.Tools = d.offered(func(e *endpoint) bool { return e.used })
	}
	if d.walker != nil && len(d.walker.Passages) > 0 {
		if c.Passages = d.walker.Passages; len(d.walker.Subjects) > 0 {
			c.Documents = "They tell of " + strings.Join(d.walker.Subjects, "; ") + "."
		}
	}
	return c
}

// write makes the whole suite in a hidden folder, and only then moves it into place.
func write(o *Options, domains []*domain, report *Report) error {
	if err := checkOut(o); err != nil { // again, since a build takes a while
		return err
	}
	if err := os.MkdirAll(o.Out, 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(o.Out, stagingPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	var contents []native.Content
	for _, d := range domains {
		contents = append(contents, d.content())
	}
	encoded, err := json.MarshalIndent(report, "", " ")
	if err == nil {
		err = os.WriteFile(filepath.Join(staging, reportFile), append(encoded, '\n'), 0o644)
	}
	if err == nil {
		err = native.Write(staging, "", "Made by vakra suite build. "+reportFile+" says from what, and what was dropped.", contents)
	}
	if err != nil {
		return fmt.Errorf("write the suite: %w", err)
	}
	return replaceContent(o.Out, staging)
}

const stagingPrefix = ".building-"

func replaceContent(dir, with string) error {
	old, oldErr := os.ReadDir(dir)
	fresh, freshErr := os.ReadDir(with)
	err := errors.Join(oldErr, freshErr)
	for _, entry := range old {
		// A staging folder other than ours is that of a build that was killed.
		if path := filepath.Join(dir, entry.Name()); err == nil && (!hidden(entry) || strings.HasPrefix(entry.Name(), stagingPrefix) && path != filepath.Clean(with)) {
			err = os.RemoveAll(path)
		}
	}
	for _, entry := range fresh {
		if err == nil {
			err = os.Rename(filepath.Join(with, entry.Name()), filepath.Join(dir, entry.Name()))
		}
	}
	return err
}
