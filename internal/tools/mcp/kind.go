// Package mcp serves the tools of any MCP server as a domain's tools.
//
// A suite only names servers. Where they are, or how they are started, comes
// from a process's own settings ([Servers]), so a suite can neither run a
// command nor reach an address.
//
// All episodes share one connection to a server, so a server that keeps state
// between calls mixes them up. What a server says against a call is a
// [tools.Failure]. Its silence, its death and its protocol errors are faults.
package mcp

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Kind is the tools of the servers that a domain names.
type Kind struct {
	names   []string
	servers *Servers

	mu     sync.Mutex
	latest *instance // shared by episodes until a server's list changes
}

// NewKind offers the tools of the named servers, in that order. The servers
// stay the caller's to close; nil allows none.
func NewKind(names []string, servers *Servers) *Kind {
	return &Kind{names: names, servers: servers}
}

// Open implements [tools.Kind]. It connects to the servers if need be. If one
// is not allowed, the error wraps [ErrNotAllowed].
func (k *Kind) Open(ctx context.Context, scope tools.Scope) (tools.Instance, error) {
	if scope.Capability == suite.TableTools || len(k.names) == 0 {
		return nil, nil
	}
	clients, err := k.servers.find(k.names)
	if err != nil {
		return nil, err
	}
	offers := make([]offer, len(clients))
	for i, c := range clients {
		offers[i].client = c
		if offers[i].listing, err = c.list(ctx); err != nil {
			return nil, err
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.latest == nil || !slices.Equal(k.latest.offers, offers) {
		if k.latest, err = newInstance(offers); err != nil {
			return nil, err
		}
	}
	return k.latest, nil
}

// Close implements [tools.Kind].
func (*Kind) Close() error { return nil }

// offer is a server with the tools that it had when an episode began.
type offer struct {
	client  *client
	listing *listing
}

type instance struct {
	offers  []offer
	byTool  map[string]offer
	catalog *tools.Catalog
}

func newInstance(offers []offer) (*instance, error) {
	in := &instance{offers: offers, byTool: map[string]offer{}}
	var specs []*vakrav1.Tool
	for _, o := range offers {
		for _, spec := range o.listing.specs {
			if other, taken := in.byTool[spec.GetName()]; taken {
				return nil, fmt.Errorf("MCP servers %s and %s both have a tool %q; rename one, or give the domain only one of them",
					other.client.Name, o.client.Name, spec.GetName())
			}
			in.byTool[spec.GetName()] = o
		}
		specs = append(specs, o.listing.specs...)
	}
	in.catalog = tools.NewCatalog(specs)
	return in, nil
}

func (in *instance) Catalog() *tools.Catalog { return in.catalog }

func (in *instance) Call(ctx context.Context, name string, args *pyjson.Object) (string, error) {
	o := in.byTool[name]
	return o.client.call(ctx, o.listing, name, pyjson.Dumps(args))
}
