package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const remotePrefix = "remote:"

var (
	baselines = []string{"gold", "lexical"}
	// A queue's name is part of a URL.
	queueName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
)

// entry is an agent as it was asked for, by a flag or in the file.
type entry struct {
	// player is a baseline, remote:NAME, exec:COMMAND or a model.
	player string
	name   string
	// model is that of a remote agent or a command, and env a command's variables.
	model string
	env   map[string]string
	// flag is "model" or "agent", or "" for an item of the file's agents.
	flag string
	at   yamlfile.Pos // of that item
	own  layer
}

// called never quotes a command, which may hold a secret.
func (e entry) called() string {
	if !e.isCommand() || e.name != "" {
		return cmp.Or(e.name, e.player)
	} else if c, err := e.command(); err == nil {
		return execPrefix + c.Name()
	}
	return execPrefix
}

// kind is a [runspec.Kind], or "" for what names no agent.
func (e entry) kind() string {
	_, nearBaseline := nearest.Name(e.player, baselines)
	switch {
	case e.flag == "model":
		return "react"
	case slices.Contains(baselines, e.player):
		return e.player
	case strings.HasPrefix(e.player, remotePrefix), e.isCommand():
		return "remote"
	case e.flag == "" && (!nearBaseline || strings.Contains(e.player, "/")):
		return "react"
	}
	return ""
}

// entries lists the agents asked for. Those on the command line stand in place of
// the file's, but one that the file lists under that name keeps its settings.
func (o *Options) entries() []entry {
	var entries []entry
	typed := o.typed["agent"] || o.typed["model"]
	add := func(flag string, names []string) {
		if typed && !o.typed[flag] {
			return
		}
		for _, name := range names {
			if i := slices.IndexFunc(o.listed, func(e entry) bool { return e.called() == name }); typed && i >= 0 {
				entries = append(entries, o.listed[i])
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
	return append(entries, o.listed...)
}

// fillAgents gives the spec its agents: with none asked for, the baselines.
func (o *Options) fillAgents() error {
	if o.Repair != "" || o.Answers != nil { // they are not known yet
		return nil
	}
	entries := o.entries()
	if o.GoldOptional = len(entries) == 0; o.GoldOptional {
		entries = []entry{{player: "gold", flag: "agent"}, {player: "lexical", flag: "agent"}}
	}
	for _, e := range entries {
		if err := o.addAgents(e); err != nil && e.flag == "" {
			return e.at.Errorf("%w", err)
		} else if err != nil {
			return o.blame(e.flag, err)
		}
	}
	// A file's design may be for agents that the command line has left out.
	builtIn := slices.ContainsFunc(entries, func(e entry) bool { return e.kind() == "react" })
	if o.typed["design"] && !builtIn {
		return errors.New("--design applies only to models, and the run has none; add --model PROVIDER/NAME, or leave out --design")
	}
	if o.typed["agent-model"] && !slices.ContainsFunc(entries, func(e entry) bool { return e.kind() == "remote" }) {
		return errors.New("--agent-model is for exec:COMMAND and remote:NAME, and the run has neither; a model for the built-in loop goes in --model")
	}
	for _, flag := range []string{"temperature", "max-tokens", "seed", "max-response-bytes"} {
		if o.typed[flag] && o.typed["agent-model"] && !builtIn {
			return fmt.Errorf("--%s applies only to the built-in loop, and not to --agent-model; set it in the agent itself, and leave the flag out", flag)
		}
	}
	return cmp.Or(o.addFaultedTwins(), o.settleCommands())
}

func (o *Options) addAgents(e entry) error {
	agent := runspec.DefaultAgent(e.kind())
	agent.Name = e.called()
	if err := o.settle(agent, e); err != nil {
		return err
	}
	switch queue := strings.TrimPrefix(e.player, remotePrefix); {
	case e.kind() == "":
		return fmt.Errorf("unknown agent %q; %s (a model goes in --model, and a program of your own is exec:COMMAND or remote:NAME)", e.player, nearest.Hint(e.player, o.agentNames(e)))
	case agent.GetReact() != nil:
		return o.addDesigns(e, agent)
	case e.isCommand():
		return o.addCommand(e, agent)
	case agent.GetRemote() != nil && !queueName.MatchString(queue):
		return fmt.Errorf("%q is not remote:NAME; the name is what your agent claims by, in letters, digits, dots, dashes and underscores", e.player)
	case agent.GetRemote() != nil:
		agent.GetRemote().Queue = queue
	}
	return o.add(agent)
}

// settle applies the user's settings to an agent. Gold takes none.
func (o *Options) settle(agent *vakrav1.AgentSpec, e entry) error {
	if agent.GetGold() != nil {
		return nil
	}
	remote := agent.GetRemote()
	if err := o.layers(e.own).apply(agent); err != nil || remote == nil {
		return err
	}
	if remote.Model = cmp.Or(e.model, o.AgentModel, remote.GetModel()); o.typed["agent-model"] {
		remote.Model = o.AgentModel
	}
	if e.model != "" {
		if _, err := o.Prices(e.model); err != nil {
			return err
		}
	}
	return o.checkToolEmbedder(remote.GetToolEmbedder())
}

func (o *Options) checkToolEmbedder(name string) error {
	if _, err := o.Prices(name); err != nil && name != "" {
		return fmt.Errorf("tool_embedder: %w", err)
	}
	return nil
}

// addDesigns adds a model once for each design.
func (o *Options) addDesigns(e entry, agent *vakrav1.AgentSpec) error {
	if _, err := o.Prices(e.player); err != nil {
		return err
	}
	if err := o.checkToolEmbedder(agent.GetReact().GetToolEmbedder()); err != nil {
		return err
	}
	designs, err := o.layers(e.own).designs()
	for i := 0; i < len(designs) && err == nil; i++ {
		one, design := proto.CloneOf(agent), vakrav1.Design(slices.Index(runspec.Designs(), designs[i]))
		if design != vakrav1.Design_DESIGN_UNSPECIFIED && (e.name == "" || len(designs) > 1) {
			one.Name += "+" + designs[i]
		}
		one.GetReact().Model, one.GetReact().Design = e.player, design
		err = o.add(one)
	}
	return err
}

func (o *Options) add(agent *vakrav1.AgentSpec) error {
	if runspec.Agent(o.Spec, agent.GetName()) != nil {
		return fmt.Errorf("%s is given twice; to repeat its episodes, use --epochs, and to compare settings, give each a name in the --config file", agent.GetName())
	}
	o.Spec.Agents = append(o.Spec.Agents, agent)
	return nil
}

// agentNames lists what e could have been meant to be. Only the command line can
// name an agent of the file.
func (o *Options) agentNames(e entry) []string {
	names := slices.Clone(baselines)
	for _, listed := range o.listed {
		if o.typed[e.flag] && !slices.Contains(names, listed.called()) {
			names = append(names, listed.called())
		}
	}
	return names
}
