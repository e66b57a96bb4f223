// Package explore offers a domain's tools outside a run, straight from the
// user's files: as a list, or as an MCP server. They are the tools that an
// executor serves.
package explore

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/mcp"
)

// Options choose the tools.
type Options struct {
	source.Location
	// Capability is that of the task if 0, or else endpoint selection.
	Capability int
	// Domain can be left out if the suite has only one, or Task says which.
	Domain string
	// Task narrows the tools to those of one task.
	Task string
	// MCP says where the servers are that the domain names.
	MCP []mcp.Server
	// Stderr takes warnings and the log. Nil means the process's own.
	Stderr io.Writer
}

// choice is what the options come to.
type choice struct {
	src     suite.Source
	domain  string
	toolset *suite.Toolset
	scope   tools.Scope
	servers []mcp.Server
	stderr  io.Writer
}

func (o Options) choose() (*choice, error) {
	src, err := o.OpenWhole()
	if err != nil {
		return nil, err
	}
	c := &choice{src: src, scope: tools.Scope{Capability: o.Capability}, servers: o.MCP, stderr: cmp.Or[io.Writer](o.Stderr, os.Stderr)}
	domains := src.Domains()
	if o.Domain != "" {
		if c.domain, err = source.FindDomain(src, o.Domain); err != nil {
			return nil, err
		}
		domains = []string{c.domain}
	}
	switch {
	case o.Task != "":
		if c.domain, c.scope.Task, err = o.findTask(src, domains); err != nil {
			return nil, err
		}
		c.scope.Capability = c.scope.Task.Capability
	case len(domains) == 1:
		c.domain = domains[0]
	default:
		return nil, fmt.Errorf("--domain is needed; %s", nearest.Hint("", domains))
	}
	if c.scope.Capability == 0 {
		c.scope.Capability = suite.Endpoints
	}
	c.toolset, err = src.Tools(c.domain, c.scope.Capability)
	return c, err
}

// findTask takes the first capability that has the task. Which domain is meant it does not guess.
func (o Options) findTask(src suite.Source, domains []string) (domain string, task *suite.Task, _ error) {
	capabilities := suite.Capabilities
	if o.Capability != 0 {
		capabilities = []int{o.Capability}
	}
	if _, named, _, ok := suite.CutTaskName(o.Task); ok && slices.Contains(domains, named) {
		domains = []string{named}
	}
	var names []string
	for _, name := range domains {
		for _, capability := range capabilities {
			tasks, err := src.Tasks(name, capability)
			if err != nil {
				return "", nil, err
			}
			for i := range tasks {
				own := suite.TaskNames(capability, name, tasks[i].ID)
				switch names = append(names, own...); {
				case !slices.Contains(own, o.Task):
				case task == nil:
					domain, task = name, &tasks[i]
				default:
					return "", nil, fmt.Errorf("both %s and %s have a task %q; say which with --domain", domain, name, o.Task)
				}
			}
			if domain == name {
				break
			}
		}
	}
	if task == nil {
		where := "the suite"
		if len(domains) == 1 {
			where = domains[0]
		}
		return "", nil, fmt.Errorf("%s has no task %q in the chosen capability; %s", where, o.Task, suite.HintTask(o.Task, names))
	}
	return domain, task, nil
}
