package builder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/internal/suite/builder/input"
)

const (
	// recordFile holds an [owned.Record] of what builds have written.
	recordFile    = ".vakra-build.json"
	stagingPrefix = ".building-"
)

var (
	stagingName = regexp.MustCompile(`^\.building-\d+$`)
	builtName   = regexp.MustCompile(`^(build\.json|suite\.yaml|[^/]+/(database\.sqlite|(domain|tools|documents|tasks)\.yaml))$`)
)

// earlier is the build that --out holds.
type earlier struct {
	// files are the digests, by path. Hidden files at the top, such as a repository's,
	// are neither a build's nor replaced by one.
	files map[string]string
	// record is nil for a build of the first release, which is known only by its names.
	record owned.Record
}

// checkOut refuses a folder that holds anything but an unchanged build.
func checkOut(o *Options) (was earlier, err error) {
	entries, err := os.ReadDir(o.Out)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") })
	if data, err := os.ReadFile(filepath.Join(o.Out, recordFile)); err != nil || json.Unmarshal(data, &was.record) != nil {
		was.record = nil
	}
	_, unbuilt := os.Stat(filepath.Join(o.Out, reportFile))
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(entries) == 0:
		return was, nil
	case err != nil:
		return was, fmt.Errorf("--out must be a folder: %w", err)
	case unbuilt != nil && was.record == nil:
		return was, fmt.Errorf("%s holds other files; give --out a new or empty folder", o.Out)
	case !o.Replace:
		return was, fmt.Errorf("%s holds an earlier build; give --replace, or another --out", o.Out)
	}
	for _, given := range []string{o.Databases, o.Questions, o.Documents} {
		if relative, err := filepath.Rel(resolved(o.Out), resolved(given)); given != "" && !input.IsAddress(given) && err == nil && filepath.IsLocal(relative) {
			return was, fmt.Errorf("%s is inside %s, and would be lost with it; give another --out", given, o.Out)
		}
	}
	if was.files, err = digests(o.Out, entries); err != nil {
		return was, err
	}
	var foreign []string
	for _, name := range slices.Sorted(maps.Keys(was.files)) {
		if digest := was.files[name]; !was.record.Has(name, digest) && (was.record != nil || !builtName.MatchString(name) || digest == owned.NoFile) {
			foreign = append(foreign, filepath.Join(o.Out, name))
		}
	}
	if len(foreign) > 0 {
		return was, owned.Refusal(foreign, "give another --out")
	}
	return was, nil
}

func digests(dir string, entries []os.DirEntry) (map[string]string, error) {
	files := map[string]string{}
	for _, entry := range entries {
		var inner map[string]string
		var err error
		if top := filepath.Join(dir, entry.Name()); entry.IsDir() {
			inner, err = owned.Digests(top)
		} else {
			files[entry.Name()], err = owned.Digest(top)
		}
		if err != nil {
			return nil, err
		}
		for name, digest := range inner {
			files[entry.Name()+"/"+name] = digest
		}
	}
	return files, nil
}

func resolved(path string) string {
	absolute, _ := filepath.Abs(path)
	if real, err := filepath.EvalSymlinks(absolute); err == nil {
		return real
	}
	return absolute
}

// replace moves the build in staging into o.Out, in the place of the earlier one.
func replace(o *Options, staging string, progress io.Writer) error {
	fresh, err := owned.Digests(staging)
	if err != nil {
		return err
	}
	was, err := checkOut(o) // again, since a build takes a while
	if err != nil {
		return err
	}
	// The earlier build leaves with the staging folder, unless nothing shows that it was not edited.
	aside := filepath.Join(staging, ".earlier")
	if was.record == nil && len(was.files) > 0 {
		if aside, err = os.MkdirTemp(o.Out, ".replaced-"); err != nil {
			return err
		}
		fmt.Fprintln(progress, "The earlier build has no record that would show an edit, so it is kept in", aside)
	}
	if err := move(was.files, o.Out, aside); err != nil {
		return err
	}
	record := owned.Record{}
	for name, digest := range fresh {
		record.Add(name, digest)
	}
	data, err := json.MarshalIndent(record, "", " ")
	if err == nil {
		err = os.WriteFile(filepath.Join(o.Out, recordFile), append(data, '\n'), 0o644)
	}
	if err == nil {
		err = move(fresh, staging, o.Out)
	}
	entries, _ := os.ReadDir(o.Out)
	for _, entry := range entries {
		if entry.IsDir() && stagingName.MatchString(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(o.Out, entry.Name())) // ours, and those of builds that were killed
		}
	}
	return err
}

// move also removes the folders that it empties.
func move(files map[string]string, from, to string) error {
	for name := range files {
		target := filepath.Join(to, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(from, name), target); err != nil {
			return err
		}
		if dir := path.Dir(name); dir != "." {
			_ = os.Remove(filepath.Join(from, dir)) // which fails until it is empty
		}
	}
	return nil
}
