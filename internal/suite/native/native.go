// Package native reads the suite format that people write by hand, which
// docs/reference/suite-format.md describes:
//
//	suite.yaml
//	<domain>/domain.yaml
//	<domain>/database.sqlite (or database.sql)
//	<domain>/documents.yaml
//	<domain>/tools.yaml
//	<domain>/tasks.yaml
//
// Each file is read at most once, when it is first needed, so a [Source] does
// not see later edits. What it returns is shared and must not be changed.
//
// An error gives the file and line, the cause and the fix. Gold is checked
// against the tools' names and parameters, but is not run.
package native

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/score/policy"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// Source is a native suite.
type Source struct {
	name    string
	domains map[string]*domain
	// part is "" for a whole suite, split or not.
	split bool
	part  string
}

var _ suite.Source = (*Source)(nil)

// IsSuite reports whether dir is meant as a native suite, sound or not.
func IsSuite(dir string) bool {
	root, err := openFolder(os.DirFS(dir), dir, "")
	return err == nil && root.mentions(manifestFile)
}

// Open reads the manifest of the suite in dir and lists its domains.
func Open(dir string) (*Source, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("open suite: %w", err)
	}
	if info, err := os.Stat(abs); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; a suite is the folder that holds suite.yaml", dir)
	}
	return open(os.DirFS(abs), dir, abs)
}

// OpenFS is [Open] for a suite at the root of fsys. Errors put label before
// their paths. Databases are read whole into memory.
func OpenFS(fsys fs.FS, label string) (*Source, error) { return open(fsys, label, "") }

func open(fsys fs.FS, label, onDisk string) (*Source, error) {
	root, err := openFolder(fsys, label, onDisk)
	if err != nil {
		return nil, err
	}
	m, err := readManifest(root)
	if err != nil {
		return nil, err
	}
	s := &Source{name: m.Name, split: m.Split, domains: map[string]*domain{}}
	folders := map[string]string{}
	for _, child := range root.folders {
		// A folder that cannot be listed may be a domain, and says so when it is used.
		f, err := root.child(child)
		if err == nil && !slices.ContainsFunc([]string{toolsFile, tasksFile, documentsFile, settingsFile}, f.mentions) {
			continue
		}
		domain := strings.ToLower(child)
		if twin, taken := folders[domain]; taken {
			err = fmt.Errorf("%s holds both %s and %s, and letter case does not tell domains apart; rename or remove one", label, twin, child)
		}
		folders[domain], s.domains[domain] = child, newDomain(s, domain, f, err)
	}
	if len(s.domains) == 0 {
		return nil, fmt.Errorf("%s has no domains; add a folder beside suite.yaml that holds tools.yaml, tasks.yaml and database.sqlite", label)
	}
	return s, nil
}

// Name is the manifest's name, or else the folder's, with the part if it is only one.
func (s *Source) Name() string {
	if s.part == "" {
		return s.name
	}
	return s.name + " (" + s.part + ")"
}

// Domains lists, sorted and in lower case, the folders that hold tools, tasks, documents or settings.
func (s *Source) Domains() []string { return slices.Sorted(maps.Keys(s.domains)) }

// Tools reads the tools that a domain has in one capability, without its
// database or documents.
func (s *Source) Tools(domain string, capability int) (*suite.Toolset, error) {
	d, err := s.domain(domain)
	if err != nil {
		return nil, err
	}
	if capability == suite.TableTools {
		return d.tableToolset(s.part)
	}
	return d.toolset(capability)
}

// Database finds or builds a domain's database, and checks that the domain's
// tools and its tasks' tables fit it.
func (s *Source) Database(name string) (suite.Database, error) {
	d, err := s.domain(name)
	if err != nil {
		return suite.Database{}, err
	}
	return d.database()
}

// Tasks reads a domain's tasks of one capability. A fault in a task of any
// capability is an error.
func (s *Source) Tasks(domain string, capability int) ([]suite.Task, error) {
	d, err := s.domain(domain)
	if err != nil {
		return nil, err
	}
	list, err := d.tasks()
	if err != nil {
		return nil, err
	}
	return list.in(s.part, capability), nil
}

// Documents reads the passages of the domain that the collection is named after.
func (s *Source) Documents(collection string) ([]suite.Passage, error) {
	d, err := s.domain(collection)
	if err != nil {
		return nil, err
	}
	documents, err := d.documents()
	if err != nil {
		return nil, err
	}
	return documents.passages, nil
}

// Topics gives the topic of each domain that states one. A domain whose settings
// cannot be read is left out, and says why when it is used.
func (s *Source) Topics() policy.Topics {
	topics := policy.Topics{}
	for name, d := range s.domains {
		if settings, err := d.settings(); err == nil && settings.topic != "" {
			topics[name] = settings.topic
		}
	}
	return topics
}

// JudgePrompts returns the zero value: the format has no place for prompts.
func (s *Source) JudgePrompts() (suite.JudgePrompts, error) { return suite.JudgePrompts{}, nil }

func (s *Source) domain(name string) (*domain, error) {
	d, ok := s.domains[name]
	if !ok {
		return nil, fmt.Errorf("suite %s has no domain %q; %s", s.name, name, nearest.Hint(name, s.Domains()))
	}
	return d, d.err
}
