package builder

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/native"
)

func (d *domain) content() native.Content {
	c := native.Content{Name: d.name, Database: d.path, Topic: d.topic(), Parts: map[string]string{}}
	for _, t := range d.tasks {
		written := t.Task
		written.Query = t.question()
		c.Tasks = append(c.Tasks, written)
		if t.origin.Split != "" {
			c.Parts[t.ID] = t.origin.Split
		}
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
func write(o *Options, domains []*domain, report *Report, progress io.Writer) error {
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
	return replace(o, staging, progress)
}
