package plan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Suite plans a push. The file is the suite's manifest, and the caller must close the plan.
func Suite(ctx context.Context, src suite.Source, s Selection, display *console.Display) (p *Plan, file *vakrav1.File, err error) {
	p = newPlan(&vakrav1.RunSpec{})
	manifest, err := p.addSuite(ctx, src, s, display)
	if err == nil {
		file, err = bundle.PackSuite(&p.Sources, manifest)
	}
	if err != nil {
		p.Close()
		return nil, nil, err
	}
	return p, file, nil
}

// addSuite adds all that a run could read of the selected domains and capabilities.
func (p *Plan) addSuite(ctx context.Context, src suite.Source, s Selection, display *console.Display) (*vakrav1.SuiteManifest, error) {
	// What would stop a run of the selection, or be left out of it, does so here.
	domains, _, err := s.choose(src, display.Warn)
	if err != nil {
		return nil, err
	}
	runnable := map[string]*domain{}
	for _, d := range domains {
		if err := p.addShard(ctx, src, d, display); err != nil {
			return nil, err
		}
		runnable[d.name] = d
	}
	if warning := p.emptyCollections(); warning != "" {
		display.Warn(warning)
	}
	manifest := &vakrav1.SuiteManifest{Title: src.Name()}
	names, err := source.FindDomains(src, s.Domains)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		entry := &vakrav1.SuiteDomain{Name: name}
		for _, capability := range s.capabilities() {
			part, err := p.addPart(src, name, capability)
			if err != nil && !errors.Is(err, suite.ErrUnavailable) {
				return nil, err
			}
			if d := runnable[name]; part != nil && d != nil {
				part.RunnableTasks = int32(len(d.chosenIn(capability)))
			}
			if part != nil {
				entry.Parts = append(entry.Parts, part)
			}
		}
		manifest.Domains = append(manifest.Domains, entry)
	}
	for _, name := range slices.Sorted(maps.Keys(p.databases)) {
		manifest.Databases = append(manifest.Databases, &vakrav1.Database{Name: name, File: p.databases[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(p.collections)) {
		if file := p.collections[name]; file.GetSize() > 0 {
			manifest.Collections = append(manifest.Collections, &vakrav1.Collection{Name: name, File: file})
		}
	}
	prompts, err := src.JudgePrompts()
	if manifest.PromptsUnreadable = err != nil; err != nil {
		display.Warn(fmt.Sprintf("only the rules will be able to judge this suite: %v", err))
	}
	manifest.CorrectnessPrompt, manifest.GroundednessPrompt = prompts.Correctness, prompts.Groundedness
	return manifest, nil
}

// addPart returns nil if the domain has no tasks in the capability. With an error
// it returns as much as could be read.
func (p *Plan) addPart(src suite.Source, domain string, capability int) (*vakrav1.SuitePart, error) {
	part := &vakrav1.SuitePart{Capability: int32(capability)}
	tasks, err := suite.Playable(src, domain, capability)
	if err != nil {
		return part, err
	} else if len(tasks) == 0 {
		return nil, nil
	}
	if part.Tasks, err = p.addJSON("the tasks of "+domain, tasks); err != nil {
		return part, err
	}
	toolset, err := src.Tools(domain, capability)
	if err == nil {
		part.Tools, err = p.addJSON("the tools of "+domain, toolset)
	}
	return part, err
}

func (p *Plan) addJSON(label string, value any) (*vakrav1.File, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", label, err)
	}
	return p.Sources.AddBytes(label, encoded), nil
}
