package bundle

import (
	"bytes"
	"fmt"
	"io"

	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Source is a pushed suite. It gives what the pushed files gave, so a run chooses
// the same tasks from it and packs them to the same digests. It fetches a part only
// when that is asked for, and a database only as far as it is read.
type Source struct {
	label    string
	manifest *vakrav1.SuiteManifest
	fetch    Fetch

	parts                  map[partKey]*vakrav1.SuitePart
	databases, collections map[string]*vakrav1.File
}

type partKey struct {
	domain     string
	capability int
}

var _ suite.Source = (*Source)(nil)

// OpenSuite reads the manifest in file. The label names the suite in errors.
func OpenSuite(label string, file *vakrav1.File, fetch Fetch) (*Source, error) {
	manifest, err := ReadSuite(file, fetch)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label, err)
	}
	s := &Source{
		label: label, manifest: manifest, fetch: fetch,
		parts: map[partKey]*vakrav1.SuitePart{}, databases: map[string]*vakrav1.File{}, collections: map[string]*vakrav1.File{},
	}
	for _, domain := range manifest.GetDomains() {
		for _, part := range domain.GetParts() {
			s.parts[partKey{domain.GetName(), int(part.GetCapability())}] = part
		}
	}
	for _, database := range manifest.GetDatabases() {
		s.databases[database.GetName()] = database.GetFile()
	}
	for _, collection := range manifest.GetCollections() {
		s.collections[collection.GetName()] = collection.GetFile()
	}
	return s, nil
}

// Name is that of the suite that was pushed.
func (s *Source) Name() string { return s.manifest.GetTitle() }

// Domains implements [suite.Source].
func (s *Source) Domains() (names []string) {
	for _, domain := range s.manifest.GetDomains() {
		names = append(names, domain.GetName())
	}
	return names
}

// Tasks implements [suite.Source].
func (s *Source) Tasks(domain string, capability int) (tasks []suite.Task, err error) {
	if part := s.parts[partKey{domain, capability}]; part != nil {
		err = s.read(fmt.Sprintf("the tasks of %s in capability %d", domain, capability), part.GetTasks(), maxList, &tasks)
	}
	return tasks, err
}

// Tools has those of the capabilities in which the domain has tasks.
func (s *Source) Tools(domain string, capability int) (*suite.Toolset, error) {
	toolset, file := &suite.Toolset{}, s.parts[partKey{domain, capability}].GetTools()
	if err := s.read(fmt.Sprintf("the tools of %s in capability %d", domain, capability), file, maxTools, toolset); err != nil {
		return nil, err
	}
	return toolset, nil
}

func (s *Source) read(what string, file *vakrav1.File, limit int64, into any) error {
	if file == nil {
		return s.absent(what)
	}
	data, err := s.fetch.all(file, limit)
	if err == nil {
		err = decode(bytes.NewReader(data), 0, int64(len(data)), into)
	}
	if err != nil {
		return fmt.Errorf("%s: read %s: %w", s.label, what, err)
	}
	return nil
}

func (s *Source) absent(what string) error {
	return suite.Unavailable("%s was pushed without %s; push it again with --replace, from files that are complete", s.label, what)
}

// DatabaseFile says which chunks a database has, and fetches none.
func (s *Source) DatabaseFile(name string) (*vakrav1.File, error) {
	if s.databases[name] == nil {
		return nil, s.absent("database " + name)
	}
	return s.databases[name], nil
}

// Database implements [suite.Source].
func (s *Source) Database(name string) (suite.Database, error) {
	file, err := s.DatabaseFile(name)
	if err != nil {
		return suite.Database{}, err
	}
	content := &fetchedFile{file: file, fetch: s.fetch, kept: map[int64][]byte{}}
	return suite.Database{Remote: io.NewSectionReader(content, 0, file.GetSize())}, nil
}

// CollectionFile says which chunks a collection has, and fetches none.
func (s *Source) CollectionFile(name string) (*vakrav1.File, error) {
	if s.collections[name] == nil {
		return nil, s.absent("the documents of " + name)
	}
	return s.collections[name], nil
}

// Documents implements [suite.Source].
func (s *Source) Documents(collection string) ([]suite.Passage, error) {
	file, err := s.CollectionFile(collection)
	if err != nil {
		return nil, err
	}
	data, err := s.fetch.all(file, maxList)
	if err != nil {
		return nil, fmt.Errorf("%s: read the documents of %s: %w", s.label, collection, err)
	}
	return suite.DecodePassages(bytes.NewReader(data))
}

// JudgePrompts implements [suite.Source].
func (s *Source) JudgePrompts() (suite.JudgePrompts, error) {
	if s.manifest.GetPromptsUnreadable() {
		return suite.JudgePrompts{}, s.absent("its judge's prompts")
	}
	return suite.JudgePrompts{Correctness: s.manifest.GetCorrectnessPrompt(), Groundedness: s.manifest.GetGroundednessPrompt()}, nil
}
