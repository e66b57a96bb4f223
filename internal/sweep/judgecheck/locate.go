package judgecheck

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// preferred settles a tie between capabilities that ask the same. Gold's calls are plainest in the first.
var preferred = []int{suite.Endpoints, suite.MultiHop, suite.MultiTurn, suite.TableTools}

// catalog has a domain's tasks by id, since several capabilities may use one. Those are in the order of preferred.
type catalog map[string][]*suite.Task

func readCatalog(src suite.Source, domain string) (catalog, error) {
	found := catalog{}
	for _, capability := range preferred {
		tasks, err := src.Tasks(domain, capability)
		if err != nil && !errors.Is(err, suite.ErrUnavailable) {
			return nil, err
		}
		for i := range tasks {
			found[tasks[i].ID] = append(found[tasks[i].ID], &tasks[i])
		}
	}
	return found, nil
}

func (c *Check) at(l Label) yamlfile.Pos { return yamlfile.Pos{File: c.Labels, Line: l.Line} }

// locate gives each label in the selected domains and capabilities its task's full name.
// One that names no capability is for the one that has most of the file's tasks.
func (c *Check) locate(src suite.Source, s plan.Selection) (plan.Selection, error) {
	candidates, err := c.candidates(src, s)
	if err != nil {
		return s, err
	}
	var fits [suite.MultiTurn + 1]int
	for _, task := range slices.Concat(candidates...) {
		fits[task.Capability]++
	}
	s.Domains, s.Capabilities = nil, nil
	for i, tasks := range candidates {
		if len(tasks) == 0 {
			continue
		}
		l := &c.labels[i]
		best := slices.MaxFunc(tasks, func(a, b *suite.Task) int { return fits[a.Capability] - fits[b.Capability] })
		for _, other := range tasks {
			if fits[other.Capability] == fits[best.Capability] && (other.Query != best.Query || goldOf(other) != goldOf(best)) {
				return s, c.at(*l).Errorf(`capabilities %d and %d have different tasks named %s; say which with --capability, or give the label a "capability"`,
					min(best.Capability, other.Capability), max(best.Capability, other.Capability), l.ID)
			}
		}
		l.Capability = best.Capability
		s.Domains, s.Capabilities = with(s.Domains, l.Domain), with(s.Capabilities, l.Capability)
	}
	if len(s.Domains) == 0 {
		return s, c.errNoneSelected()
	}
	return s, nil
}

// candidates has, for each label, the tasks in the selected domains and capabilities that it can mean.
func (c *Check) candidates(src suite.Source, s plan.Selection) ([][]*suite.Task, error) {
	selected, err := source.FindDomains(src, s.Domains)
	if err != nil {
		return nil, err
	}
	spellings, catalogs := map[string]string{}, map[string]catalog{}
	candidates := make([][]*suite.Task, len(c.labels))
	for i := range c.labels {
		l := &c.labels[i]
		if spellings[l.Domain] == "" {
			if spellings[l.Domain], err = source.FindDomain(src, l.Domain); err != nil && len(s.Domains) == 0 {
				return nil, c.at(*l).Errorf("%w (give the --suite, --data and --split that the answers are for)", err)
			}
		}
		if l.Domain = cmp.Or(spellings[l.Domain], l.Domain); !slices.Contains(selected, l.Domain) {
			continue
		}
		if catalogs[l.Domain] == nil {
			if catalogs[l.Domain], err = readCatalog(src, l.Domain); err != nil {
				return nil, err
			}
		}
		named := catalogs[l.Domain][l.ID]
		if len(named) == 0 {
			return nil, c.at(*l).Errorf("domain %s has no task %.80q; %s", l.Domain, l.ID, nearest.Hint(l.ID, slices.Sorted(maps.Keys(catalogs[l.Domain]))))
		}
		if l.Capability != 0 && !slices.ContainsFunc(named, func(t *suite.Task) bool { return t.Capability == l.Capability }) {
			return nil, c.at(*l).Errorf("task %s is in capability %d, not in %d; correct the label's capability", l.ID, named[0].Capability, l.Capability)
		}
		for _, task := range named {
			if cmp.Or(l.Capability, task.Capability) == task.Capability && (len(s.Capabilities) == 0 || slices.Contains(s.Capabilities, task.Capability)) {
				candidates[i] = append(candidates[i], task)
			}
		}
	}
	return candidates, nil
}

// keep drops the labels of tasks that are not selected.
func (c *Check) keep(selected map[results.Task]plan.Task, warn func(string)) error {
	all := len(c.labels)
	c.labels = slices.DeleteFunc(c.labels, func(l Label) bool { return selected[l.Task].Task == nil })
	if len(c.labels) == 0 {
		return c.errNoneSelected()
	}
	if left := all - len(c.labels); left > 0 {
		warn(fmt.Sprintf("leaving out %s of %d, for tasks that are not selected", plain.Count(left, "label"), all))
	}
	if i := slices.IndexFunc(c.labels, func(l Label) bool { return selected[l.Task].Gold == nil }); i >= 0 {
		return c.at(c.labels[i]).Errorf("task %s has no gold, so no answer to it can be judged; remove the label, or check --split", c.labels[i].Name())
	}
	earlier := map[results.Task]Label{}
	for _, l := range c.labels {
		if other, ok := earlier[l.episode()]; ok && other.Right != l.Right {
			warn(fmt.Sprintf("%s: line %d gives the same answer the other label, so any judge disagrees with one of them", c.at(l), other.Line))
			break
		}
		earlier[l.episode()] = l
	}
	return nil
}

func (c *Check) errNoneSelected() error {
	return fmt.Errorf("no label in %s is for a selected task; check --capability, --domain, --task, --exclude and --limit", c.Labels)
}

func goldOf(task *suite.Task) string { return results.OrZero(task.Gold).Answer }

func with[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
