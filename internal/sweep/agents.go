package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	goldAgent    = "gold"
	lexicalAgent = "lexical"
	remotePrefix = "remote:"
	reactDesign  = "react"
)

var (
	baselines   = []string{goldAgent, lexicalAgent}
	designNames = []string{reactDesign, "facts", "planner"}
	designs     = map[string]vakrav1.Design{"facts": vakrav1.Design_DESIGN_FACTS, "planner": vakrav1.Design_DESIGN_PLANNER}
	// A queue's name is part of a URL.
	queueName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
)

// entry is an agent as it was asked for, by a flag or in the file.
type entry struct {
	// player is a baseline, remote:NAME or a model.
	player string
	name   string
	// flag is "model" or "agent", or "" for an item of the file's agents.
	flag string
	node *yamlfile.Node // that item
}

func (e entry) isModel() bool {
	return e.flag == "model" || e.flag == "" && !slices.Contains(baselines, e.player) && !strings.HasPrefix(e.player, remotePrefix)
}

// entries lists the agents asked for. Those on the command line stand in place of
// the file's, but one that the file lists under that name keeps its settings.
func (o *Options) entries() []entry {
	var entries []entry
	typed := o.config.typed["agent"] || o.config.typed["model"]
	add := func(flag string, names []string) {
		if typed && !o.config.typed[flag] {
			return
		}
		for _, name := range names {
			i := slices.IndexFunc(o.config.agents, func(e entry) bool { return cmp.Or(e.name, e.player) == name })
			if typed && i >= 0 {
				entries = append(entries, o.config.agents[i])
			} else {
				entries = append(entries, entry{player: name, flag: flag})
			}
		}
	}
	add("agent", o.Agents)
	add("model", o.Models)
	if typed {
		return entries
	}
	return append(entries, o.config.agents...)
}

// agents lists the run's agents. With none asked for, it is the baselines that
// have something to play.
func (o *Options) agents(hasGold bool) ([]*vakrav1.AgentSpec, error) {
	priceOf, err := o.prices()
	if err != nil {
		return nil, err
	}
	entries := o.entries()
	switch {
	case len(entries) == 0 && hasGold:
		entries = []entry{{player: goldAgent, flag: "agent"}, {player: lexicalAgent, flag: "agent"}}
	case len(entries) == 0:
		entries = []entry{{player: lexicalAgent, flag: "agent"}}
	case !hasGold && slices.ContainsFunc(entries, func(e entry) bool { return e.player == goldAgent }):
		return nil, errors.New("--agent gold has nothing to replay, since these tasks come without gold; VAKRA has gold in --split train")
	}
	agents, err := o.specs(entries, priceOf)
	if err != nil {
		return nil, err
	}
	return o.withFaultedTwins(agents)
}

func (o *Options) specs(entries []entry, priceOf prices) ([]*vakrav1.AgentSpec, error) {
	if err := checkDesigns(o.Designs); err != nil {
		return nil, o.config.blame("design", err)
	}
	var all []*vakrav1.AgentSpec
	for _, e := range entries {
		s, err := o.settingsOf(e)
		if err != nil {
			return nil, err
		}
		specs, err := e.specs(s, priceOf, o.agentNames(e))
		for _, spec := range specs {
			if slices.ContainsFunc(all, func(a *vakrav1.AgentSpec) bool { return a.GetName() == spec.GetName() }) {
				err = fmt.Errorf("%s is given twice; to repeat its episodes, use --epochs, and to compare settings, give each a name in the --config file", spec.GetName())
			}
			all = append(all, spec)
		}
		if err != nil && e.node != nil {
			return nil, e.node.Errorf("%w", err)
		} else if err != nil {
			return nil, o.config.blame(e.flag, err)
		}
	}
	return all, nil
}

// agentNames lists what e could have been meant to be. Only the command line can
// name an agent of the file.
func (o *Options) agentNames(e entry) []string {
	names := slices.Clone(baselines)
	for _, listed := range o.config.agents {
		if name := cmp.Or(listed.name, listed.player); o.config.typed[e.flag] && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (e entry) specs(s *settings, priceOf prices, known []string) ([]*vakrav1.AgentSpec, error) {
	spec := &vakrav1.AgentSpec{Name: cmp.Or(e.name, e.player), MaxSteps: s.maxSteps}
	queue, isRemote := strings.CutPrefix(e.player, remotePrefix)
	_, nearBaseline := nearest.Name(e.player, baselines)
	switch {
	case e.isModel() && (e.flag != "" || !nearBaseline || strings.Contains(e.player, "/")):
		return e.modelSpecs(s, priceOf)
	case e.player == goldAgent:
		spec.Kind, spec.MaxSteps = &vakrav1.AgentSpec_Gold{Gold: &vakrav1.GoldAgent{}}, 0
	case e.player == lexicalAgent:
		spec.Kind = &vakrav1.AgentSpec_Lexical{Lexical: &vakrav1.LexicalAgent{}}
	case isRemote && queueName.MatchString(queue):
		spec.Kind = &vakrav1.AgentSpec_Remote{Remote: &vakrav1.RemoteAgent{Queue: queue, Timeout: s.react.GetTimeout()}}
	case isRemote:
		return nil, fmt.Errorf("%q is not remote:NAME; the name is what your agent claims by, in letters, digits, dots, dashes and underscores", e.player)
	default:
		return nil, fmt.Errorf("unknown agent %q; %s (a model goes in --model, and a program of your own is remote:NAME)", e.player, nearest.Hint(e.player, known))
	}
	return []*vakrav1.AgentSpec{spec}, nil
}

// modelSpecs gives a model once for each design.
func (e entry) modelSpecs(s *settings, priceOf prices) ([]*vakrav1.AgentSpec, error) {
	if _, err := priceOf(e.player); err != nil {
		return nil, err
	}
	if embedder := s.react.GetToolEmbedder(); embedder != "" {
		if _, err := priceOf(embedder); err != nil {
			return nil, fmt.Errorf("tool_embedder: %w", err)
		}
	}
	var specs []*vakrav1.AgentSpec
	for _, design := range s.designs {
		name := cmp.Or(e.name, e.player)
		if design != reactDesign && (e.name == "" || len(s.designs) > 1) {
			name += "+" + design
		}
		react := proto.CloneOf(s.react)
		react.Model, react.Design = e.player, designs[design]
		specs = append(specs, &vakrav1.AgentSpec{Name: name, MaxSteps: s.maxSteps, Kind: &vakrav1.AgentSpec_React{React: react}})
	}
	return specs, nil
}

func checkDesigns(names []string) error {
	if len(names) == 0 {
		return fmt.Errorf("no design is given; %s", nearest.Hint("", designNames))
	}
	for i, name := range names {
		if !slices.Contains(designNames, name) {
			return fmt.Errorf("unknown design %q; %s", name, nearest.Hint(name, designNames))
		}
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("design %s is given twice; name each once", name)
		}
	}
	return nil
}

func hasRemoteAgent(spec *vakrav1.RunSpec) bool {
	return slices.ContainsFunc(spec.GetAgents(), func(a *vakrav1.AgentSpec) bool { return a.GetRemote() != nil })
}
