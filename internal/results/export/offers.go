package export

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type chatTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

// offers finds the tools that an episode's agent was offered.
type offers struct {
	lists *results.ToolLists
	limit int
	// last is worth keeping, since episodes come domain by domain.
	last *agent.Tools
}

// of returns none if the folder lacks them, and reports whether the limit cut some.
func (o *offers) of(e *results.Episode) (tools []chatTool, shortened bool, err error) {
	if digest := results.OrZero(e.ToolList); o.last == nil || o.last.Digest != digest {
		if o.last, err = o.load(digest); err != nil {
			return nil, false, damaged(err)
		}
	}
	offered := o.last
	if e.Tools != nil && e.Tools.Shortlist != nil {
		cut := func(t *vakrav1.Tool) bool { return !slices.Contains(e.Tools.Shortlist, t.GetName()) }
		offered = agent.NewTools("", slices.DeleteFunc(slices.Clone(offered.List), cut))
	}
	kept, err := shortlist(offered, e, o.limit)
	for _, t := range kept {
		out := chatTool{Type: "function"}
		out.Function.Name, out.Function.Description = model.Alias(t.GetName()), t.GetDescription()
		out.Function.Parameters = model.Parameters(t.GetInputSchema())
		tools = append(tools, out)
	}
	return tools, len(kept) < len(offered.List), err
}

func (o *offers) load(digest string) (*agent.Tools, error) {
	stored, err := o.lists.Get(digest)
	var list []*vakrav1.Tool
	for _, t := range stored {
		schema := string(t.InputSchema)
		if len(schema) == 0 || schema[0] != '{' {
			schema = ""
		}
		list = append(list, &vakrav1.Tool{Name: t.Name, Description: t.Description, InputSchema: schema, Retriever: t.Retriever})
	}
	return agent.NewTools(digest, list), err
}

// shortlist is the ReAct agent's for the question, with room made for every tool
// that was called. It keeps the list's order, so that a tool's place gives no hint.
func shortlist(offered *agent.Tools, e *results.Episode, limit int) ([]*vakrav1.Tool, error) {
	if limit == 0 || len(offered.List) <= limit {
		return offered.List, nil
	}
	called := map[string]bool{}
	for _, c := range e.Calls {
		called[c.Name] = true
	}
	for room := limit; ; {
		best, err := offered.Shortlist(context.Background(), e.Query, room, nil) // BM25 does not wait
		if err != nil {
			return nil, err
		}
		kept := slices.DeleteFunc(slices.Clone(offered.List), func(t *vakrav1.Tool) bool { return !called[t.GetName()] && !slices.Contains(best, t) })
		if len(kept) <= limit || room == 1 {
			return kept, nil
		}
		room = max(1, room-(len(kept)-limit))
	}
}
