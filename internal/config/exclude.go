package config

import (
	"fmt"
	"os"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/tasklist"
)

// fillExclusions reads each value of --exclude as a file if there is one of that name, and
// otherwise as tasks. A file's name that is mistyped is then refused as no task of the suite.
func (o *Options) fillExclusions() error {
	for _, value := range o.Exclude {
		items := strings.Split(value, ",")
		if _, isFile := o.listAt(value); isFile {
			items = []string{value}
		}
		for _, item := range items {
			if path, isFile := o.listAt(strings.TrimSpace(item)); isFile {
				entries, err := tasklist.ReadFile(path)
				if err != nil {
					return fmt.Errorf("--exclude: %w", err)
				}
				o.Exclusions = append(o.Exclusions, entries...)
				continue
			}
			for line := range strings.Lines(item) {
				if entry, ok := tasklist.Line(line); ok {
					o.Exclusions = append(o.Exclusions, entry)
				}
			}
		}
	}
	return nil
}

func (o *Options) listAt(value string) (path string, isFile bool) {
	if path = value; o.inFile("exclude") {
		path = o.fromConfig(value)
	}
	info, err := os.Stat(path)
	return path, err == nil && !info.IsDir()
}
