// Package explore offers a domain's tools outside a run, straight from the
// user's files: as a list, or as an MCP server. They are the tools that an
// executor serves.
package explore

import (
	"cmp"
	"fmt"
	"io"
	"os"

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
	// Domain can be left out if the suite has only one.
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
	src, err := o.Open()
	if err != nil {
		return nil, err
	}
	c := &choice{src: src, domain: o.Domain, scope: tools.Scope{Capability: o.Capability}, servers: o.MCP, stderr: cmp.Or[io.Writer](o.Stderr, os.Stderr)}
	if domains := src.Domains(); c.domain == "" && len(domains) == 1 {
		c.domain = domains[0]
	} else if c.domain == "" {
		return nil, fmt.Errorf("--domain is needed; %s", nearest.Hint("", domains))
	}
	if c.domain, err = source.FindDomain(src, c.domain); err != nil {
		return nil, err
	}
	if o.Task != "" {
		if c.scope.Task, err = o.findTask(src, c.domain); err != nil {
			return nil, err
		}
		c.scope.Capability = c.scope.Task.Capability
	}
	if c.scope.Capability == 0 {
		c.scope.Capability = suite.Endpoints
	}
	c.toolset, err = src.Tools(c.domain, c.scope.Capability)
	return c, err
}

func (o Options) findTask(src suite.Source, domain string) (*suite.Task, error) {
	capabilities := suite.Capabilities
	if o.Capability != 0 {
		capabilities = []int{o.Capability}
	}
	var ids []string
	for _, capability := range capabilities {
		tasks, err := src.Tasks(domain, capability)
		if err != nil {
			return nil, err
		}
		for i := range tasks {
			if tasks[i].ID == o.Task {
				return &tasks[i], nil
			}
			ids = append(ids, tasks[i].ID)
		}
	}
	return nil, fmt.Errorf("%s has no task %q in the chosen capability; %s", domain, o.Task, nearest.Hint(o.Task, ids))
}
