package native

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/vakra-cluster/vakra/internal/suite"
)

// MaxDomain is the length of a domain's longest name.
const MaxDomain = 58

var domainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

// IsDomainName reports whether a name is fit for a path, a comma-separated flag and the
// name of a retriever tool.
func IsDomainName(name string) bool { return len(name) <= MaxDomain && domainName.MatchString(name) }

// domain is one folder of a suite. Each part is read on first use.
type domain struct {
	source *Source
	name   string
	folder *folder
	err    error // why no part can be read

	settings  func() (*settings, error)
	tools     func() (*toolList, error)
	documents func() (*collection, error)
	tasks     func() (*taskList, error)
	database  func() (suite.Database, error)
}

func newDomain(source *Source, name string, f *folder, err error) *domain {
	if err == nil && !IsDomainName(name) {
		err = fmt.Errorf("%s: %q cannot be a domain's name; rename the folder to at most %d ASCII letters, digits, _ and -", f.label, name, MaxDomain)
	}
	d := &domain{source: source, name: name, folder: f, err: err}
	d.settings = sync.OnceValues(func() (*settings, error) {
		if d.err != nil {
			return nil, d.err
		}
		return readSettings(d)
	})
	d.tools = sync.OnceValues(func() (*toolList, error) { return readTools(f, name) })
	d.documents = sync.OnceValues(func() (*collection, error) { return readDocuments(f) })
	d.tasks = sync.OnceValues(func() (*taskList, error) { return readTasks(d) })
	d.database = sync.OnceValues(func() (suite.Database, error) {
		tools, err := d.tools()
		if err != nil {
			return suite.Database{}, err
		}
		// A fault in the tasks is reported with them; the tools can still be served.
		var tables []*table
		if list, err := d.tasks(); err == nil {
			tables = list.tables
		}
		return readDatabase(f, tools, tables)
	})
	return d
}

// tableToolset is the domain's tools in capability 1, for the tasks of one part.
func (d *domain) tableToolset(part string) (*suite.Toolset, error) {
	list, err := d.tasks()
	if err != nil {
		return nil, err
	}
	tasks := list.in(part, suite.TableTools)
	if len(tasks) == 0 {
		return nil, suite.Unavailable("%s has no tools in capability 1, since none of its tasks has a table", d.folder.label)
	}
	tables := &suite.Tables{Database: d.name}
	for _, t := range tasks {
		tables.Universes = append(tables.Universes, *t.Universe)
	}
	return &suite.Toolset{Tables: tables}, nil
}

// toolset is the domain's tools in one of capabilities 2 to 4.
func (d *domain) toolset(capability int) (*suite.Toolset, error) {
	offered, err := d.offer()
	if err != nil {
		return nil, err
	}
	if !offered.serves(capability) {
		return nil, suite.Unavailable("%s, or choose a capability other than %d", d.noTools(), capability)
	}
	toolset := &suite.Toolset{SQL: offered.SQL, Servers: offered.servers}
	if capability != suite.MultiTurn {
		return toolset, nil
	}
	for _, owner := range offered.collections {
		retriever, err := owner.retriever()
		if err != nil {
			return nil, err
		}
		toolset.Retrievers = append(toolset.Retrievers, retriever)
	}
	return toolset, nil
}

func (d *domain) noTools() string {
	return d.folder.label + " has no tools.yaml; add one that lists the domain's tools"
}
