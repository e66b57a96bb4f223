package upstream

import (
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// bpo is the domain whose tools are an MCP server in Python, and not SQL.
const bpo = "bpo"

// Tools reads what a domain is offered in a capability. The tools' parameters
// and the universes' tables are shared between calls, and must not be changed.
func (s *Source) Tools(domain string, capability int) (*suite.Toolset, error) {
	switch err := suite.CheckCapability(capability); {
	case err != nil:
		return nil, err
	case capability == suite.TableTools:
		return s.tableTools(domain)
	case capability == suite.MultiHop && domain == bpo:
		return &suite.Toolset{Servers: []string{bpo}}, nil
	}
	tools, err := s.sqlTools(domain)
	if err == nil && capability == suite.MultiTurn {
		tools.Retrievers, err = s.retrievers(domain)
	}
	if err != nil {
		return nil, err
	}
	return tools, nil
}

func (s *Source) sqlTools(domain string) (*suite.Toolset, error) {
	if !s.server.mounts(domain) {
		return nil, s.whyNoTools(domain)
	}
	handlers, err := s.server.offered(domain)
	if err != nil {
		return nil, err
	}
	tools := &suite.Toolset{SQL: make([]suite.SQLTool, len(handlers))}
	for i := range handlers {
		tools.SQL[i] = handlers[i].Tool
	}
	return tools, nil
}

func (s *Source) whyNoTools(domain string) error {
	switch {
	case domain == bpo:
		return suite.Unavailable("domain bpo has tools only in capability 3")
	case s.server == nil:
		return suite.Unavailable("the SQL tools of domain %s need a checkout of IBM/vakra, and %s has no %s; point --suite at a checkout and --data at %s", domain, s.checkout, appFile, s.data)
	case isPlainName(domain) && isFile(modulePath(s.checkout, domain)):
		return suite.Unavailable("domain %s has handlers, but VAKRA does not serve them: %s does not mount it", domain, appFile)
	case slices.Contains(s.domains(), domain):
		return suite.Unavailable("domain %s has no SQL tools: there is no %s", domain, modulePath(s.checkout, domain))
	}
	return s.unknownDomain(domain)
}

func (s *Source) unknownDomain(domain string) error {
	return fmt.Errorf("unknown domain %q; %s", domain, nearest.Hint(domain, s.domains()))
}
