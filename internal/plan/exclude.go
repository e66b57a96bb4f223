package plan

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/suite/tasklist"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// part is a domain in one capability, which is what a source reads at a time.
type part struct {
	capability int
	domain     string
}

// roster has the tasks of the parts of a suite that have been read, under all their names.
type roster struct {
	src   suite.Source
	named map[string][]results.Task
	// tasks counts a part's tasks, and has none for one that cannot be read.
	tasks      map[part]int
	unreadable error // the first such part's
}

// resolveExclusions finds the tasks that the exclusions name. They are held against the
// whole suite and not the selection, so that one list serves every run of it, and a slip
// in the list is still found.
func (s Selection) resolveExclusions(src suite.Source, warn func(string)) (map[results.Task]bool, error) {
	if len(s.Exclusions) == 0 {
		return map[results.Task]bool{}, nil
	}
	domains, err := source.FindDomains(src, s.Domains)
	if err != nil {
		return nil, err
	}
	r := &roster{src: src, named: map[string][]results.Task{}, tasks: map[part]int{}}
	r.read(partsOf(domains, s.capabilities()))
	r.read(r.whereElse(s.Exclusions))

	excluded := map[results.Task]bool{}
	var unchecked []string
	for _, entry := range s.Exclusions {
		names, _ := r.reading(entry)
		for _, name := range names {
			for _, task := range r.named[name] {
				excluded[task] = true
			}
			if r.named[name] != nil {
				continue
			}
			if !r.mayBeAbsent(name, entry) {
				return nil, r.errUnknown(name, entry)
			}
			unchecked = append(unchecked, name)
		}
	}
	if len(unchecked) > 0 {
		warn(fmt.Sprintf("--exclude names %s that no part of the suite here has: %s", plain.Count(len(unchecked), "task"), plain.Some(unchecked, 3)))
	}
	return excluded, nil
}

func partsOf(domains []string, capabilities []int) (parts []part) {
	for _, domain := range domains {
		for _, capability := range capabilities {
			parts = append(parts, part{capability, domain})
		}
	}
	return parts
}

// read passes over a part that cannot be read. If the run needs it, the run says why.
func (r *roster) read(parts []part) {
	parts = slices.DeleteFunc(parts, func(p part) bool { _, done := r.tasks[p]; return done })
	ids, failed := make([][]string, len(parts)), make([]error, len(parts))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range parts {
		readers.Go(func() error {
			tasks, err := r.src.Tasks(p.domain, p.capability)
			for t := range tasks {
				ids[i] = append(ids[i], tasks[t].ID)
			}
			failed[i] = err
			return nil
		})
	}
	_ = readers.Wait() // none returns an error
	for i, p := range parts {
		r.tasks[p], r.unreadable = len(ids[i]), cmp.Or(r.unreadable, failed[i])
		for _, id := range ids[i] {
			for _, name := range suite.TaskNames(p.capability, p.domain, id) {
				r.named[name] = append(r.named[name], results.Task{Capability: p.capability, Domain: p.domain, ID: id})
			}
		}
	}
}

// reading returns the first of an entry's whose names are all known, or else its last.
func (r *roster) reading(entry tasklist.Entry) (names []string, known bool) {
	for _, names = range entry.Readings {
		if !slices.ContainsFunc(names, func(name string) bool { return r.named[name] == nil }) {
			return names, true
		}
	}
	return names, false
}

// whereElse lists the parts that could have the names not found so far. A full name
// says which, and so spares reading gigabytes of VAKRA's other domains.
func (r *roster) whereElse(entries []tasklist.Entry) []part {
	all, wanted := partsOf(r.src.Domains(), suite.Capabilities), map[part]bool{}
	for _, entry := range entries {
		names, known := r.reading(entry)
		for _, name := range names {
			capability, domain, _, full := suite.CutTaskName(name)
			if !known && !full {
				return all
			}
			wanted[part{capability, domain}] = true
		}
	}
	return slices.DeleteFunc(all, func(p part) bool { return !wanted[p] })
}

// mayBeAbsent reports whether an unknown name could be of a part that this copy of the
// suite lacks, as after a download or a push of some domains.
func (r *roster) mayBeAbsent(name string, entry tasklist.Entry) bool {
	capability, domain, id, full := suite.CutTaskName(name)
	if !full {
		return r.unreadable != nil && entry.At.File != "" // or it may be a file's name, mistyped
	}
	if tasks, isHere := r.tasks[part{capability, domain}]; isHere {
		return tasks == 0
	}
	meant, _ := nearest.Name(domain, r.src.Domains())
	return r.named[suite.TaskName(capability, meant, id)] == nil
}

func (r *roster) errUnknown(name string, entry tasklist.Entry) error {
	hint := "write each task as its id, or as CAPABILITY/DOMAIN/ID"
	if meant, ok := nearest.Name(name, slices.Sorted(maps.Keys(r.named))); ok {
		hint = fmt.Sprintf("did you mean %q?", meant)
	} else if r.unreadable != nil {
		hint = "not all of the suite could be read: " + r.unreadable.Error()
	} else if entry.At.File != "" {
		hint += ", and begin a remark with #"
	}
	if entry.At.File == "" {
		return fmt.Errorf("--exclude: %.200q is neither a file nor a task of the suite; %s", name, hint)
	}
	return fmt.Errorf("--exclude: %w", entry.At.Errorf("the suite has no task %.200q; %s", name, hint))
}
