// Package builder makes a native suite from databases, and questions with their
// SQL. No model takes part, unless one is asked to reword the result.
//
// A task is kept only if its gold runs on the real tools, gives what the SQL gives, and
// passes the rules judge. What is dropped is reported with its reason. The same input and
// seed give the same files, unless a statement is so near its time limit that it passes
// it only sometimes.
package builder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/input"
	"github.com/vakra-cluster/vakra/internal/suite/native"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// Run builds a suite, and says what it is doing on progress. If no task could be made,
// it returns the report with an error, and writes nothing.
func Run(ctx context.Context, o Options, progress io.Writer) (*Report, error) {
	if _, err := checkOut(&o); err != nil {
		return nil, err
	}
	report := &Report{Format: reportFormat, Settings: o.Settings, Domains: []DomainReport{}, Dropped: []Drop{}, Tasks: []Origin{}}
	domains, err := plan(&o, report)
	if err != nil {
		return nil, err
	}
	if err := checkHeldOut(&o, domains); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "vakra-build-")
	if err != nil {
		return nil, fmt.Errorf("make a scratch folder: %w; point TMPDIR at one that can be written", err)
	}
	defer os.RemoveAll(scratch)
	if domains, err = prepareAll(ctx, &o, domains, scratch, report, progress); err != nil {
		return nil, err
	}
	if o.Writer != nil {
		if err := o.Writer.Probe(ctx); err != nil {
			return nil, err
		}
	}
	var mu sync.Mutex
	workers, working := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, d := range domains {
		workers.Go(func() error {
			err := d.build(working)
			mu.Lock()
			defer mu.Unlock()
			for _, warning := range d.warnings {
				fmt.Fprintln(progress, "warning:", warning)
			}
			if err == nil {
				fmt.Fprintf(progress, "%s: %d tasks proved\n", d.name, len(d.tasks))
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	kept := slices.DeleteFunc(slices.Clone(domains), func(d *domain) bool { return len(d.tasks) == 0 })
	if report.Split, err = split(&o, kept); err != nil {
		return nil, err
	}
	lendTopics(kept)
	if o.Writer != nil && len(kept) > 0 {
		if report.Writer, err = reword(ctx, o.Writer, kept, progress); err != nil {
			return nil, err
		}
	}
	for _, d := range domains {
		report.add(d)
	}
	if len(kept) == 0 {
		return report, errors.New("no task could be made, so nothing was written")
	}
	return report, write(&o, kept, report, progress)
}

// plan reads the input, and gives each database its questions and documents.
func plan(o *Options, report *Report) ([]*domain, error) {
	databases, err := input.Databases(o.Databases, o.Questions)
	if err != nil {
		return nil, err
	}
	var domains []*domain
	var names []string
	for _, database := range databases {
		d := &domain{Options: o, source: database, name: domainName(database.Name)}
		if twin := find(domains, d.name); twin != nil {
			return nil, fmt.Errorf("%s and %s would both be the domain %s; rename or remove one", twin.source.Path, database.Path, d.name)
		}
		domains, names = append(domains, d), append(names, database.Name)
	}
	if o.Documents != "" {
		documents, err := input.Documents(o.Documents, names)
		if err != nil {
			return nil, err
		}
		for _, d := range domains {
			d.documents = documents[d.source.Name]
		}
	}
	if err := deal(o, domains, names, report); err != nil {
		return nil, err
	}
	var chosen []*domain
	for _, name := range o.Domains {
		if chosen = append(chosen, find(domains, name)); find(domains, name) == nil {
			return nil, fmt.Errorf("--databases has no database %q; %s", name, nearest.Hint(name, names))
		}
	}
	return slices.DeleteFunc(domains, func(d *domain) bool {
		if len(chosen) > 0 {
			return !slices.Contains(chosen, d)
		}
		unasked := o.Questions != "" && len(d.questions) == 0 && len(d.documents) == 0
		if unasked {
			report.Unused = append(report.Unused, d.source.Name)
		}
		return unasked
	}), nil
}

func domainName(database string) string {
	if name := strings.ToLower(database); native.IsDomainName(name) {
		return name
	}
	return english.Slug(database, "db", native.MaxDomain)
}

func find(domains []*domain, name string) *domain {
	if i := slices.IndexFunc(domains, func(d *domain) bool { return strings.EqualFold(d.source.Name, name) || d.name == strings.ToLower(name) }); i >= 0 {
		return domains[i]
	}
	return nil
}

func deal(o *Options, domains []*domain, names []string, report *Report) error {
	if o.Questions == "" {
		return nil
	}
	questions, err := input.Questions(o.Questions)
	if err != nil {
		return err
	}
	report.Questions = len(questions)
	for _, q := range questions {
		switch d := find(domains, q.Database); {
		case q.Database == "" && len(domains) == 1:
			domains[0].questions = append(domains[0].questions, q)
		case d != nil:
			d.questions = append(d.questions, q)
		case len(o.Domains) > 0:
		case q.Database == "":
			report.Dropped = append(report.Dropped, dropped(q, 0, NoDatabase, "it names no database, and there are several; give it a db_id"))
		default:
			report.Dropped = append(report.Dropped, dropped(q, 0, NoDatabase, fmt.Sprintf("there is no database %q; %s", q.Database, nearest.Hint(q.Database, names))))
		}
	}
	return nil
}
