package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/score/replay"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var errNoGold = errors.New("the suite has no gold")

// workload is a suite's tasks with gold in one capability.
type workload struct {
	source     suite.Source
	capability int
	domains    []string
	tasks      map[string][]suite.Task // by domain
}

func (s *setup) workload(capability int) (*workload, error) {
	src, err := s.Open()
	if err != nil {
		return nil, err
	}
	domains, err := source.FindDomains(src, s.domains)
	if err != nil {
		return nil, err
	}
	w := &workload{source: src, capability: capability, tasks: map[string][]suite.Task{}}
	for _, domain := range domains {
		tasks, err := src.Tasks(domain, capability)
		if err != nil {
			return nil, err
		}
		tasks = slices.DeleteFunc(slices.Clone(tasks), func(t suite.Task) bool { return t.Gold == nil || len(t.Gold.Calls) == 0 })
		if len(tasks) > 0 {
			w.domains, w.tasks[domain] = append(w.domains, domain), tasks
		}
	}
	if len(w.domains) == 0 {
		return nil, fmt.Errorf("%w in capability %d; give --suite and --data for one that has", errNoGold, capability)
	}
	return w, nil
}

func (w *workload) size() (n int) {
	for _, tasks := range w.tasks {
		n += len(tasks)
	}
	return n
}

// inSession gives use the tools of a task, in this process.
func inSession(ctx context.Context, box *toolbox.Box, task *suite.Task, use func(*tools.Session) error) error {
	session, err := box.Open(ctx, tools.Scope{Capability: task.Capability, Task: task})
	if err != nil {
		return err
	}
	defer session.Close()
	return use(session)
}

// chains returns gold's calls for each of a domain's tasks, with values in place of labels.
func (w *workload) chains(ctx context.Context, domain string) ([][]*vakrav1.Call, error) {
	box, err := toolbox.FromSource(w.source, domain, w.capability, toolbox.Host{})
	if err != nil {
		return nil, err
	}
	defer box.Close()
	chains := make([][]*vakrav1.Call, len(w.tasks[domain]))
	for i, task := range w.tasks[domain] {
		err := inSession(ctx, box, &task, func(session *tools.Session) (err error) {
			chains[i], err = replay.Gold(ctx, session, &task)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return chains, nil
}

// toolList returns a domain's endpoints.
func (w *workload) toolList(ctx context.Context, domain string) (list []*vakrav1.Tool, err error) {
	box, err := toolbox.FromSource(w.source, domain, suite.Endpoints, toolbox.Host{})
	if err != nil {
		return nil, err
	}
	defer box.Close()
	err = inSession(ctx, box, &w.tasks[domain][0], func(session *tools.Session) error {
		list = session.Specs()
		return nil
	})
	return list, err
}
