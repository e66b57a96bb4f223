package native

import (
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// sign is a part of a task that only one capability has.
type sign struct {
	capability int
	what       string
	at         yamlfile.Pos
}

func signs(node *yamlfile.Node, e *taskEntry, offered *offer) []sign {
	var found []sign
	add := func(present bool, capability int, what, key string) {
		if present {
			found = append(found, sign{capability, what, node.Get(key).Pos})
		}
	}
	add(!e.Table.IsNull(), suite.TableTools, "a table", "table")
	add(!e.Tools.IsNull(), suite.TableTools, "a choice of table tools", "tools")
	add(len(e.History) > 0, suite.MultiTurn, "a history", "history")
	add(e.Policy != "", suite.MultiTurn, "a policy", "policy")
	add(e.unanswerable(), suite.MultiTurn, "an answer that declines", "answer")
	for _, call := range e.Calls {
		if offered.searched(call.Name) != nil {
			found = append(found, sign{suite.MultiTurn, "a call to a retriever", call.At})
		}
	}
	return found
}

// capabilityOf returns the capability that a task states, or else the one that
// its parts show. It refuses parts of another.
func capabilityOf(node *yamlfile.Node, e *taskEntry, offered *offer) (int, error) {
	found := signs(node, e, offered)
	capability, reason := suite.Endpoints, ""
	switch {
	case e.Capability != nil:
		if err := suite.CheckCapability(*e.Capability); err != nil {
			return 0, node.Get("capability").Errorf("%w", err)
		}
		capability, reason = *e.Capability, "the stated capability"
	case len(found) > 0:
		capability, reason = found[0].capability, found[0].what
	case len(e.Calls) > 1:
		capability = suite.MultiHop
	}
	for _, s := range found {
		if s.capability != capability {
			return 0, s.at.Errorf("%s belongs to capability %d, and %s puts this task in capability %d; remove one of the two", s.what, s.capability, reason, capability)
		}
	}
	if capability == suite.TableTools && e.Table.IsNull() {
		return 0, node.Errorf("task %q is of capability 1 and has no table; add \"table: NAME\"", e.ID)
	}
	return capability, nil
}
