package native

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// The files of a suite, without their extensions.
const (
	manifestFile  = "suite"
	settingsFile  = "domain"
	toolsFile     = "tools"
	tasksFile     = "tasks"
	documentsFile = "documents"
)

var extensions = []string{".yaml", ".yml", ".json", ".jsonl"}

// folder is a listing of the suite's root or of a domain.
type folder struct {
	fsys           fs.FS
	label          string // its path in errors
	onDisk         string // its absolute path, if it has one
	files, folders []string
}

// openFolder leaves out names that start with . or _, which lets a person set
// a draft aside and covers what macOS adds to an archive.
func openFolder(fsys fs.FS, label, onDisk string) (*folder, error) {
	f := &folder{fsys: fsys, label: label, onDisk: onDisk}
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return nil, f.failed(".", err)
	}
	for _, entry := range entries {
		name, isDir := entry.Name(), entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			target, err := fs.Stat(fsys, name)
			isDir = err == nil && target.IsDir()
		}
		switch {
		case name[0] == '.' || name[0] == '_':
		case isDir:
			f.folders = append(f.folders, name)
		default:
			f.files = append(f.files, name)
		}
	}
	return f, nil
}

func (f *folder) child(name string) (*folder, error) {
	sub, err := fs.Sub(f.fsys, name)
	if err != nil {
		return nil, f.failed(name, err)
	}
	onDisk := ""
	if f.onDisk != "" {
		onDisk = filepath.Join(f.onDisk, name)
	}
	return openFolder(sub, f.path(name), onDisk)
}

// path is how errors name a file of the folder.
func (f *folder) path(name string) string { return filepath.Join(f.label, name) }

// failed puts the user's path in place of the one within fsys.
func (f *folder) failed(name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("read %s: %w", f.path(name), err)
}

func (f *folder) read(name string) ([]byte, error) {
	file, err := f.fsys.Open(name)
	if err != nil {
		return nil, f.failed(name, err)
	}
	defer file.Close()
	return yamlfile.Read(f.path(name), file, yamlfile.MaxSize)
}

func (f *folder) isLFSPointer(name string) bool {
	file, err := f.fsys.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, int64(len(yamlfile.LFSPointer))))
	return string(head) == yamlfile.LFSPointer
}

// resembles reports whether name is the file stem, or a slip for it that would
// otherwise pass for its absence: task.yaml, tasks.ndjson, tasks.yaml.txt.
func resembles(name, stem string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".txt")
	ext := filepath.Ext(name)
	return (ext == ".ndjson" || slices.Contains(extensions, ext)) &&
		strings.TrimSuffix(strings.TrimSuffix(name, ext), "s") == strings.TrimSuffix(stem, "s")
}

func (f *folder) mentions(stem string) bool {
	return slices.ContainsFunc(f.files, func(name string) bool { return resembles(name, stem) })
}

// parse reads the file stem under any of its extensions, in any letter case.
// Without one it returns nil.
func (f *folder) parse(stem string) (*yamlfile.Node, error) {
	var found, slips []string
	for _, name := range f.files {
		if ext, ok := strings.CutPrefix(strings.ToLower(name), stem); ok && slices.Contains(extensions, ext) {
			found = append(found, name)
		} else if resembles(name, stem) {
			slips = append(slips, name)
		}
	}
	switch {
	case len(found) > 1:
		return nil, fmt.Errorf("%s holds both %s and %s; keep one", f.label, found[0], found[1])
	case len(found) == 0 && len(slips) > 0:
		return nil, fmt.Errorf("%s is not read under that name; want %[2]s.yaml, %[2]s.yml, %[2]s.json or %[2]s.jsonl", f.path(slips[0]), stem)
	case len(found) == 0:
		return nil, nil
	}
	data, err := f.read(found[0])
	if err != nil {
		return nil, err
	}
	if stem == manifestFile || stem == settingsFile {
		return yamlfile.Parse(f.path(found[0]), data)
	}
	return yamlfile.ParseList(f.path(found[0]), data)
}
