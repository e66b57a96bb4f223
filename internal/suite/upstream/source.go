// Package upstream reads a checkout of IBM/vakra and VAKRA's dataset as a
// [suite.Source], and reads and writes VAKRA's submission and results formats.
// No other package knows those formats.
//
// The checkout's Python is read as data and never run. Its code and data are
// CC BY-NC-SA 4.0, so none of it is kept here: it is read from the user's copy.
//
// Files are read when a domain needs them, and must not change meanwhile.
package upstream

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/vakra-cluster/vakra/internal/score/policy"
	"github.com/vakra-cluster/vakra/internal/suite"
)

// Source is a checkout with its dataset.
type Source struct {
	checkout string
	data     string
	split    string // empty if there is no dataset
	// server is nil if the checkout has no SQL tools.
	server   *server
	topics   policy.Topics
	revision revision
	// These read their files on first use.
	mapping func() (mapping, error)
	domains func() []string
}

var _ suite.Source = (*Source)(nil)

// Open finds a checkout's domains. An empty data means the checkout's data
// folder, which need not exist until tasks are asked for. An empty split means
// test if that has questions, and otherwise train.
func Open(checkout, data, split string) (*Source, error) {
	if !IsCheckout(checkout) {
		return nil, fmt.Errorf("%s is not a checkout of IBM/vakra, since it has no %s; point --suite at the top folder of one", checkout, appFile)
	}
	s := &Source{checkout: checkout, data: cmp.Or(data, filepath.Join(checkout, "data"))}
	if data != "" {
		if err := checkDataset(data); err != nil {
			return nil, err
		}
	}
	var err error
	if s.split, err = chooseSplit(s.data, split); err != nil {
		return nil, err
	}
	if s.server, err = openServer(checkout); err != nil {
		return nil, err
	}
	if s.topics, err = s.readTopics(); err != nil {
		return nil, err
	}
	if s.revision, err = readRevision(checkout); err != nil {
		return nil, err
	}
	found, err := s.findDomains()
	if err != nil {
		return nil, err
	}
	s.mapping = sync.OnceValues(func() (mapping, error) { return readMapping(filepath.Join(checkout, mappingFile)) })
	s.domains = sync.OnceValue(func() []string {
		m, _ := s.mapping() // a fault in it is for capability 1 alone to report
		all := slices.Clone(found)
		for _, domain := range m.domains() {
			all = append(all, s.spelling(domain))
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	})
	return s, nil
}

// checkDataset accepts databases without tasks, which is enough to serve tools.
func checkDataset(data string) error {
	const fix = "point --data at the folder that holds databases/ and test/ or train/"
	if !isFolder(data) {
		return fmt.Errorf("there is no folder %s; %s", data, fix)
	}
	if len(splitsIn(data)) == 0 && !holdsFolder(data, "databases") {
		return fmt.Errorf("%s is not VAKRA's dataset; %s", data, fix)
	}
	return nil
}

func (s *Source) findDomains() ([]string, error) {
	var domains []string
	if s.server != nil {
		domains = slices.Clone(s.server.mounted)
	}
	for capability := range capabilityNames {
		if s.split == "" {
			break
		}
		paths, err := inputFiles(s.data, s.split, capability)
		if err != nil {
			return nil, err
		}
		for domain := range paths {
			domains = append(domains, s.spelling(domain))
		}
	}
	return domains, nil
}

// Name returns "VAKRA", with the split if there is a dataset.
func (s *Source) Name() string {
	if s.split == "" {
		return "VAKRA"
	}
	return "VAKRA (" + s.split + ")"
}

// Domains lists the domains that app.py mounts, or that have a task file or a universe.
func (s *Source) Domains() []string { return slices.Clone(s.domains()) }
