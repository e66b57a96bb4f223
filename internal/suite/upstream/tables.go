package upstream

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// tableTools gives a domain the universes of the mapping file, and then those
// that only the split's gold has.
func (s *Source) tableTools(domain string) (*suite.Toolset, error) {
	if !slices.Contains(s.domains(), domain) {
		if _, err := s.mapping(); err != nil {
			return nil, err
		}
		return nil, s.unknownDomain(domain)
	}
	mapped, err := s.mappedUniverses(domain)
	if err != nil {
		return nil, err
	}
	unmapped, err := s.unmappedUniverses(domain, byID(mapped))
	if err != nil {
		return nil, err
	}
	if len(mapped)+len(unmapped) == 0 {
		return nil, suite.Unavailable("domain %s has no tables for capability 1: neither %s nor the split's gold has a universe of it", domain, mappingFile)
	}
	return &suite.Toolset{Tables: &suite.Tables{Database: domain, Universes: slices.Concat(mapped, unmapped), ResetHandles: s.revision.resetHandles}}, nil
}

func (s *Source) mappedUniverses(domain string) ([]suite.Universe, error) {
	m, err := s.mapping()
	universes := m[strings.ToLower(domain)]
	if err != nil || universes == nil {
		return nil, err
	}
	return universes()
}

// unmappedUniverses reads gold, which is large, only if a task needs it.
func (s *Source) unmappedUniverses(domain string, mapped map[string]*suite.Universe) ([]suite.Universe, error) {
	if s.split == "" {
		return nil, nil
	}
	input, _, err := s.taskFiles(domain, suite.TableTools)
	if err != nil {
		return nil, err
	}
	complete := true
	err = readRecords(input, datasetFix, func(uuid string, _ *pyjson.Object) error {
		complete = complete && mapped[uuid] != nil
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if complete {
		return nil, nil
	}
	tasks, err := s.Tasks(domain, suite.TableTools)
	var universes []suite.Universe
	for _, task := range tasks {
		if task.Universe != nil && mapped[task.ID] == nil {
			universes = append(universes, *task.Universe)
		}
	}
	return universes, err
}

// useTables gives each task its universe, and makes its gold fit for the live
// tools. The mapping wins over gold, since it is what upstream's server loads.
func (s *Source) useTables(domain string, tasks []suite.Task) error {
	universes, err := s.mappedUniverses(domain)
	if err != nil {
		return err
	}
	mapped := byID(universes)
	for i := range tasks {
		task := &tasks[i]
		task.Universe = mapped[task.ID]
		if task.Gold == nil {
			continue
		}
		if task.Universe == nil {
			task.Universe = goldUniverse(task.ID, task.Gold.Calls)
		}
		if s.revision.chainsHandles {
			chainHandles(task.Gold.Calls)
		}
		task.Gold.Calls = liveChain(task.Gold.Calls)
	}
	s.useLiveColumns(domain, tasks)
	return nil
}

func byID(universes []suite.Universe) map[string]*suite.Universe {
	index := make(map[string]*suite.Universe, len(universes))
	for _, universe := range universes {
		index[universe.ID] = &universe
	}
	return index
}
