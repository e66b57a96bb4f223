package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/sweep/command"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const execPrefix = "exec:"

// Command is an agent that the user's own process starts. The spec has only a record of it.
type Command struct {
	*command.Command
	Agent, Queue string
	Concurrency  int
}

// AgentFlag returns the value of --agent.
func (o *Options) AgentFlag() pflag.Value { return agentFlag{o} }

type agentFlag struct{ o *Options }

func (agentFlag) Type() string   { return "agents" }
func (agentFlag) String() string { return "" }

func (a agentFlag) Set(text string) error {
	a.o.Agents = append(a.o.Agents, splitAgents(text)...)
	return nil
}

// splitAgents reads a list with commas. A command takes all that follows it.
func splitAgents(list string) (agents []string) {
	for list = strings.TrimSpace(list); list != ""; list = strings.TrimSpace(list) {
		if strings.HasPrefix(list, execPrefix) {
			return append(agents, list)
		}
		var agent string
		agent, list, _ = strings.Cut(list, ",")
		agents = append(agents, strings.TrimSpace(agent))
	}
	return agents
}

func (e entry) isCommand() bool { return e.flag != "model" && strings.HasPrefix(e.player, execPrefix) }

func (e entry) command() (*command.Command, error) {
	c, err := command.Parse(strings.TrimPrefix(e.player, execPrefix), e.env)
	if err != nil {
		return nil, fmt.Errorf("exec:COMMAND: %w", err)
	}
	return c, nil
}

// runs reports whether the entry is the command that an agent was run with.
func (e entry) runs(agent *vakrav1.AgentSpec) bool {
	c, err := e.command()
	return e.isCommand() && err == nil && c.Digest() == agent.GetRemote().GetCommandDigest()
}

var notInQueue = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

func (o *Options) addCommand(e entry, agent *vakrav1.AgentSpec) error {
	c, err := e.command()
	if err != nil {
		return err
	}
	// Commands that differ only in their arguments are numbered.
	for n := 2; e.name == ""; n++ {
		if other := runspec.Agent(o.Spec, agent.GetName()); other == nil || e.runs(other) {
			break
		}
		agent.Name = fmt.Sprint(e.called(), "-", n)
	}
	// The prefix keeps its episodes from the processes of a remote agent of the same name.
	remote := agent.GetRemote()
	remote.Queue = fmt.Sprintf("exec-%.95s", notInQueue.ReplaceAllString(strings.TrimPrefix(agent.GetName(), execPrefix), "-"))
	remote.Command, remote.CommandDigest = c.String(), c.Digest()
	o.Commands = append(o.Commands, Command{Command: c, Agent: agent.GetName(), Queue: remote.GetQueue()})
	return o.add(agent)
}

// adoptCommand finds a repaired agent's command, if it had one, among those that the user gave.
// A folder may come from anyone, so what it records is never run.
func (o *Options) adoptCommand(was *vakrav1.AgentSpec, asked entry) error {
	remote, given := was.GetRemote(), append([]entry{asked}, o.ofRepaired...)
	if remote.GetCommandDigest() == "" && !asked.isCommand() {
		return nil
	}
	i := slices.IndexFunc(given, func(e entry) bool { return e.runs(was) })
	if i < 0 {
		return fmt.Errorf("agent %s of %s ran the command %q, and no command is taken from a folder; "+
			"give the same again, as --agent exec:COMMAND or by the run's --config file, or choose other agents", was.GetName(), o.Repair, remote.GetCommand())
	}
	c, err := given[i].command()
	o.Commands = append(o.Commands, Command{Command: c, Agent: was.GetName(), Queue: remote.GetQueue()})
	return err
}

// settleCommands is called once the spec has all its agents.
func (o *Options) settleCommands() error {
	if len(o.Commands) == 0 {
		return nil
	} else if o.Detach {
		return o.blame("detach", errors.New("--detach cannot go with exec:COMMAND, since a cluster starts no command; "+
			"leave it out, or give --agent remote:NAME and play that with vakra agent"))
	}
	most, commands := int(o.Spec.GetConcurrency()), 0
	if !o.given("concurrency") {
		most = min(most, command.DefaultConcurrency())
	}
	for i, c := range o.Commands {
		o.Commands[i].Concurrency = most
		for _, agent := range o.Spec.GetAgents() {
			if agent.GetName() == c.Agent || agent.GetCleanAgent() == c.Agent {
				commands++
			} else if agent.GetRemote().GetQueue() == c.Queue {
				return fmt.Errorf("agents %s and %s would both claim as %s; give one another name", c.Agent, agent.GetName(), c.Queue)
			}
		}
	}
	if commands == len(o.Spec.GetAgents()) {
		o.Spec.Concurrency = int32(most)
	}
	return nil
}
