package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/native"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/suite/tasklist"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Selection chooses a run's tasks. What is left empty is not narrowed.
type Selection struct {
	Capabilities []int
	Domains      []string
	// Tasks are ids, or any other of [suite.TaskNames].
	Tasks []string
	// Exclusions are taken out before Limit counts.
	Exclusions []tasklist.Entry
	// Limit keeps the first so many of each capability in each domain.
	Limit int
	// ExcludeDomains and the tasks of ExcludeRuns, which are output folders, are held out:
	// so is any task that repeats a question of theirs.
	ExcludeDomains, ExcludeRuns []string
	// FailedIn is an output folder. Only tasks that failed there are selected: those of
	// FailedAgent, or else of any agent.
	FailedIn, FailedAgent string

	// failed is what FailedIn comes to, and asked has the questions that are held out.
	failed map[results.Task]bool
	asked  questions
	// excluded is what Exclusions and ExcludeRuns come to in the suite.
	excluded map[results.Task]bool
	// unplayable says why a task's prediction keeps it from being played.
	unplayable map[results.Task]string
}

// Check refuses a capability that no suite has.
func (s Selection) Check() error { return suite.CheckCapabilities(s.Capabilities) }

// omitted are a selection's tasks that are not played.
type omitted struct{ oversized, excluded []*vakrav1.LeftOutTask }

// choose reads the selected domains. What the user has not downloaded is left
// out with a warning, unless it was asked for by task, or is all of a named domain.
// So is a task that is too large, unless there is no other: those are also returned.
func (s Selection) choose(src suite.Source, warn func(string)) (runnable []*domain, o omitted, err error) {
	domains, err := s.readAll(src)
	if err != nil {
		return nil, o, err
	}
	var incomplete []*domain
	for _, d := range domains {
		named := len(s.Tasks) > 0 || len(s.Domains) > 0 && (len(d.chosen) == 0 || len(s.Capabilities) > 0)
		switch {
		case len(d.leftOut) > 0 && named:
			return nil, o, d.leftOut[0]
		case len(d.leftOut) > 0:
			incomplete = append(incomplete, d)
		case len(s.Domains) > 0 && len(d.names) == 0:
			return nil, o, source.NoTasks(src, d.name, s.capabilities())
		}
		o.oversized, o.excluded = append(o.oversized, d.oversized...), append(o.excluded, d.excluded...)
		if len(d.chosen) > 0 {
			runnable = append(runnable, d)
		}
	}
	if err := s.checkTasks(src, domains); err != nil {
		return nil, o, err
	}
	switch {
	case len(runnable) == 0 && len(incomplete) > 0:
		return nil, o, fmt.Errorf("no domain can be run: %w", incomplete[0].leftOut[0])
	case len(runnable) == 0 && len(o.oversized) > 0:
		return nil, o, fmt.Errorf("no selected task can be played: %s; select others", results.DescribeLeftOut(o.oversized))
	case len(runnable) == 0 && len(o.excluded) > 0:
		return nil, o, fmt.Errorf("%s leaves none of the selected tasks; select others, or exclude fewer", s.excluding())
	case len(runnable) == 0 && s.failed != nil:
		return nil, o, fmt.Errorf("none of the selected tasks failed in %s; give the --suite and --split of that run, and select others", s.FailedIn)
	case len(runnable) == 0:
		return nil, o, source.NoTasks(src, "", s.capabilities())
	case len(incomplete) > 0:
		var names []string
		for _, d := range incomplete {
			names = append(names, d.name)
		}
		warn(fmt.Sprintf("leaving out tasks of %s: %v (vakra suite check lists every cause)", strings.Join(names, ", "), incomplete[0].leftOut[0]))
	}
	if len(o.oversized) > 0 {
		warn("leaving out " + results.DescribeLeftOut(o.oversized))
	}
	for _, d := range runnable {
		if len(d.absent) > 0 {
			warn(fmt.Sprintf("domain %s is also offered the tools of %s, whose databases are missing; those tools will fail when called", d.name, strings.Join(d.absent, ", ")))
		}
	}
	return runnable, o, nil
}

func (s Selection) capabilities() []int { return suite.Chosen(s.Capabilities) }

// excluding names the flags that take tasks out.
func (s Selection) excluding() string {
	var flags []string
	for flag, n := range map[string]int{"--exclude": len(s.Exclusions), "--exclude-domain": len(s.ExcludeDomains), "--exclude-run": len(s.ExcludeRuns)} {
		if n > 0 {
			flags = append(flags, flag)
		}
	}
	slices.Sort(flags)
	return strings.Join(flags, " with ")
}

// domains names those that are selected.
func (s Selection) domains(src suite.Source) ([]string, error) {
	all, err := source.FindDomains(src, s.Domains)
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(s.ExcludeDomains, name) })
	if len(names) == 0 && len(all) > 0 {
		return nil, errors.New("--exclude-domain leaves none of the selected domains; select others, or exclude fewer")
	}
	return names, err
}

func (s Selection) excludes(key results.Task, task *suite.Task) bool {
	return s.excluded[key] || s.asked.repeatedBy(task)
}

func (s Selection) readAll(src suite.Source) ([]*domain, error) {
	names, err := s.domains(src)
	if err != nil {
		return nil, err
	}
	domains := make([]*domain, len(names))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		readers.Go(func() error {
			d := &domain{name: name, databases: map[string]suite.Database{}, toolsIn: map[int]*suite.Toolset{}}
			domains[i] = d
			for _, capability := range s.capabilities() {
				if err := s.read(src, d, capability); errors.Is(err, suite.ErrUnavailable) {
					d.leftOut = append(d.leftOut, err)
				} else if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return domains, readers.Wait()
}

// read adds one capability to a domain. It stops after the tasks if none is
// chosen, since tools take longer to read.
func (s Selection) read(src suite.Source, d *domain, capability int) error {
	tasks, err := suite.Playable(src, d.name, capability)
	if err != nil {
		return err
	}
	var chosen []suite.Task
	for _, task := range tasks {
		key := results.Task{Capability: capability, Domain: d.name, ID: task.ID}
		d.names = append(d.names, suite.TaskNames(capability, d.name, task.ID)...)
		switch why := cmp.Or(task.LeftOut, s.unplayable[key]); {
		case !s.names(key), s.failed != nil && !s.failed[key], s.Limit > 0 && len(chosen) == s.Limit:
		case s.excludes(key, &task):
			d.excluded = append(d.excluded, leftOut(key, ""))
		case why != "":
			d.oversized = append(d.oversized, leftOut(key, why))
		default:
			chosen = append(chosen, task)
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	toolset, err := src.Tools(d.name, capability)
	if err != nil {
		return err
	}
	databases, absent, err := source.Databases(src, d.name, toolset)
	if err != nil {
		return err
	}
	d.tools.Merge(toolset)
	d.toolsIn[capability] = toolset
	maps.Copy(d.databases, databases)
	d.tasks, d.chosen = append(d.tasks, tasks...), append(d.chosen, chosen...)
	if len(absent) > 0 {
		d.absent = absent
	}
	return nil
}

// names reports whether Tasks lets a task in.
func (s Selection) names(task results.Task) bool {
	return len(s.Tasks) == 0 || suite.IsNamed(s.Tasks, task.Capability, task.Domain, task.ID)
}

func leftOut(task results.Task, why string) *vakrav1.LeftOutTask {
	return &vakrav1.LeftOutTask{Capability: int32(task.Capability), Domain: task.Domain, Task: task.ID, Reason: why}
}

func (s Selection) checkTasks(src suite.Source, domains []*domain) error {
	within := ""
	if part := native.PartOfSuite(src.Name()); part != "" {
		within = " in --split " + part
	}
	var names []string
	for _, d := range domains {
		names = append(names, d.names...)
	}
	for _, typed := range s.Tasks {
		if !slices.Contains(names, typed) {
			return fmt.Errorf("no selected domain or capability%s has a task %q; %s", within, typed, suite.HintTask(typed, names))
		}
	}
	return nil
}
