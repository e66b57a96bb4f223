package plan

import (
	"context"
	"errors"

	"github.com/vakra-cluster/vakra/internal/score/replay"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
)

const (
	// sampledTasks bounds the tables that an estimate loads in one domain.
	sampledTasks = 5
	// toolFrame is the JSON around a tool's own texts in a request.
	toolFrame = `{"type":"function","function":{"name":"","description":"","parameters":}},`
)

// measureOffers returns what some evenly spaced tasks of one capability are
// offered. Tasks differ in that only in capability 1, where each has its table.
func measureOffers(ctx context.Context, src suite.Source, domain string, tasks []suite.Task) ([]offer, error) {
	box, err := toolbox.FromSource(listingSource{src}, domain, tasks[0].Capability, toolbox.Host{})
	if err != nil {
		return nil, err
	}
	defer box.Close()
	offers := make([]offer, min(len(tasks), sampledTasks))
	for i := range offers {
		if offers[i], err = measureOffer(ctx, box, &tasks[i*len(tasks)/len(offers)]); err != nil {
			return nil, err
		}
	}
	return offers, nil
}

func measureOffer(ctx context.Context, box *toolbox.Box, task *suite.Task) (offer, error) {
	session, err := box.Open(ctx, tools.Scope{Capability: task.Capability, Task: task})
	if err != nil {
		return offer{}, err
	}
	defer session.Close()
	table, err := replay.Opening(ctx, session, task)
	if err != nil && !errors.Is(err, replay.ErrNoTable) {
		return offer{}, err
	}
	o := offer{list: session.Specs(), tableTokens: tokensIn(table.GetResponse())}
	for _, tool := range o.list {
		size := tokensIn(toolFrame, tool.GetName(), tool.GetDescription(), tool.GetInputSchema())
		if tool.GetRetriever() {
			o.retrievers, o.retrieverTokens = o.retrievers+1, o.retrieverTokens+size
		} else {
			o.tools, o.toolTokens = o.tools+1, o.toolTokens+size
		}
	}
	return o, nil
}

// listingSource gives tools that can be listed without starting an MCP server or
// reading a document.
type listingSource struct{ suite.Source }

func (s listingSource) Tools(domain string, capability int) (*suite.Toolset, error) {
	toolset, err := s.Source.Tools(domain, capability)
	if err != nil {
		return nil, err
	}
	local := *toolset
	local.Servers = nil
	return &local, nil
}

func (listingSource) Documents(string) ([]suite.Passage, error) { return nil, suite.ErrUnavailable }
