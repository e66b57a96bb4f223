package compare

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// ErrWhichAgents is a mistake in the choice of agents, and so in the command.
var ErrWhichAgents = errors.New("cannot tell which agents to compare")

// match is two agents to compare.
type match struct{ base, next *results.AgentSummary }

// matchAgents also names the agents that pairing by name leaves out.
func matchAgents(base, next *folder, o Options) (matches []match, unmatched []string, err error) {
	var m match
	if m.base, err = base.named(o.BaseAgent); err != nil {
		return nil, nil, err
	}
	if m.next, err = next.named(o.NewAgent); err != nil {
		return nil, nil, err
	}
	switch {
	case base == next:
		matches, err = matchWithin(base, m)
		return matches, nil, err
	case m.base != nil && m.next == nil:
		m.next = next.counterpart(o.BaseAgent)
	case m.base == nil && m.next != nil:
		m.base = base.counterpart(o.NewAgent)
	case m.base == nil:
		if matches, unmatched = matchNames(base, next); len(matches) > 0 {
			return matches, unmatched, nil
		}
		m = match{base.only(), next.only()}
	}
	if m.base == nil || m.next == nil {
		return nil, nil, fmt.Errorf("%w: %s, and %s; give --base-agent and --new-agent", ErrWhichAgents, base.roster(), next.roster())
	}
	return []match{m}, nil, nil
}

// matchWithin holds the other agents of a folder against the one that is named.
func matchWithin(f *folder, m match) (matches []match, _ error) {
	agents := f.summary.Agents
	switch {
	case len(agents) == 1:
		return nil, fmt.Errorf("%w: %s alone; give a second folder", ErrWhichAgents, f.roster())
	case m.base != nil && m.base == m.next:
		return nil, fmt.Errorf("%w: --base-agent and --new-agent are the same; give two agents, or a second folder", ErrWhichAgents)
	case m.base != nil && m.next != nil:
		return []match{m}, nil
	case m.base == nil && m.next == nil && len(agents) == 2:
		return []match{{&agents[0], &agents[1]}}, nil
	case m.base == nil && m.next == nil:
		return nil, fmt.Errorf("%w: %s; give --base-agent, --new-agent or both", ErrWhichAgents, f.roster())
	}
	for i := range agents {
		switch other := &agents[i]; {
		case other == m.base || other == m.next:
		case m.next == nil:
			matches = append(matches, match{m.base, other})
		default:
			matches = append(matches, match{other, m.next})
		}
	}
	return matches, nil
}

func matchNames(base, next *folder) (matches []match, unmatched []string) {
	for _, name := range base.names() {
		if twin := next.agent(name); twin != nil {
			matches = append(matches, match{base.agent(name), twin})
		} else {
			unmatched = append(unmatched, Side{Folder: base.dir, Agent: name}.String())
		}
	}
	for _, name := range next.names() {
		if base.agent(name) == nil {
			unmatched = append(unmatched, Side{Folder: next.dir, Agent: name}.String())
		}
	}
	return matches, unmatched
}

// named is nil for no name, and an error for a wrong one.
func (f *folder) named(name string) (*results.AgentSummary, error) {
	agent := f.agent(name)
	if agent == nil && name != "" {
		return nil, fmt.Errorf("%w: %s has no %q; %s", ErrWhichAgents, f.dir, name, nearest.Hint(name, f.names()))
	}
	return agent, nil
}

func (f *folder) counterpart(name string) *results.AgentSummary {
	if twin := f.agent(name); twin != nil {
		return twin
	}
	return f.only()
}

func (f *folder) agent(name string) *results.AgentSummary {
	for i := range f.summary.Agents {
		if agent := &f.summary.Agents[i]; agent.Agent == name {
			return agent
		}
	}
	return nil
}

func (f *folder) only() *results.AgentSummary {
	if len(f.summary.Agents) != 1 {
		return nil
	}
	return &f.summary.Agents[0]
}

func (f *folder) names() (names []string) {
	for _, agent := range f.summary.Agents {
		names = append(names, agent.Agent)
	}
	return names
}

func (f *folder) roster() string { return f.dir + " has " + strings.Join(f.names(), ", ") }
