package config

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/sweep/command"
)

// remotes gives the name, queue, model and command of each agent.
func remotes(o *Options, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var agents []string
	for _, a := range o.Spec.GetAgents() {
		r := a.GetRemote()
		agents = append(agents, strings.Join(strings.Fields(fmt.Sprintln(a.GetName(), r.GetQueue(), r.GetModel(), r.GetCommand())), " "))
	}
	return fmt.Sprint(strings.Join(agents, "; "), "; starts ", len(o.Commands))
}

func TestCommandsAndRemoteAgents(t *testing.T) {
	t.Chdir(t.TempDir())
	const listed = "agent_model: openai/top\nagents:\n- {agent: 'exec:a.sh x', name: my one, model: openai/own, env: {N: 1}}\n- remote:b\n"
	for name, tc := range map[string]struct{ file, args, want string }{
		"a command keeps its commas":     {"", "--agent|gold,exec:a.sh x,y", "gold; exec:a.sh exec-a.sh a.sh x,y; starts 1"},
		"so it does in the file":         {"agent: exec:a.sh x,y", "", "exec:a.sh exec-a.sh a.sh x,y; starts 1"},
		"like commands are numbered":     {"", "--agent|exec:a.sh x|--agent|exec:a.sh y", "exec:a.sh exec-a.sh a.sh x; exec:a.sh-2 exec-a.sh-2 a.sh y; starts 2"},
		"an agent's own model is first":  {listed, "", "my one exec-my-one openai/own N=1 a.sh x; remote:b b openai/top; starts 1"},
		"but for the command line's":     {listed, "--agent|my one|--agent-model|openai/cli", "my one exec-my-one openai/cli N=1 a.sh x; starts 1"},
		"model may still name the agent": {"agents: [{model: 'remote:b', name: c}, {model: 'exec:a.sh'}]", "", "c b; exec:a.sh exec-a.sh a.sh; starts 1"},
		"a twin shares the processes":    {"tool_faults: 0.1", "--agent|exec:a", "exec:a exec-a a; exec:a+faults exec-a a; starts 1"},
		"one command twice":              {"", "--agent|exec:a|--agent|exec:a", "error: exec:a is given twice"},
		"one queue twice":                {"", "--agent|remote:exec-a,exec:a", "error: agents exec:a and remote:exec-a would both claim as exec-a"},
		"no command":                     {"agents: ['exec:']", "", "error: sweep.yaml:1: exec:COMMAND: the command is empty"},
		"a model that nobody has":        {"agents: [{agent: 'exec:a', model: nobody/m}]", "", "error: sweep.yaml:1: "},
		"a model for no such agent":      {"", "--agent|gold|--agent-model|openai/m", "error: --agent-model is for exec:COMMAND"},
		"a setting that is not sent":     {"", "--agent|exec:a|--agent-model|openai/m|--temperature|1", "error: --temperature applies only to the built-in loop"},
		"a model for gold":               {"agents: [{agent: gold, model: openai/m}]", "", "error: sweep.yaml:1: agent takes exec:COMMAND"},
		"variables for a remote agent":   {"agents: [{agent: 'remote:b', env: {A: b}}]", "", "error: sweep.yaml:1: env has no effect on remote:b"},
		"variables as a list":            {"agents: [{agent: 'exec:a', env: [A=b]}]", "", "error: sweep.yaml:1: env is not a mapping"},
		"a setting of the loop":          {"agents: [{agent: 'exec:a pw', seed: 1}]", "", "error: sweep.yaml:1: seed has no effect on exec:a;"},
	} {
		t.Run(name, func(t *testing.T) {
			args := strings.FieldsFunc(tc.args, func(r rune) bool { return r == '|' })
			if got := remotes(read(tc.file+"\ndefaults:", args...)); !strings.HasPrefix(got, tc.want) {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestARepairRunsOnlyACommandThatTheUserGives(t *testing.T) {
	t.Chdir(t.TempDir())
	was, err := command.Parse("a.sh x", nil)
	if err != nil {
		t.Fatal(err)
	}
	var manifest results.Manifest
	if err := json.Unmarshal([]byte(`{"suite": {"name": "built-in"}, "judge": {"name": "openai/j"}, "settings": {"concurrency": 9, "agents": [
		{"name": "lexical", "kind": "lexical"},
		{"name": "mine", "kind": "remote", "queue": "q", "model": "openai/m", "command": "a.sh x", "command_digest": "`+was.Digest()+`"}]}}`), &manifest); err != nil {
		t.Fatal(err)
	}
	const refused = `error: agent mine of night ran the command "a.sh x", and no command is taken from a folder`
	for name, tc := range map[string]struct{ file, agent, want string }{
		"none is given":      {"", "", refused},
		"its name is given":  {"", "mine", refused},
		"the file's differs": {"agents: [{name: mine, agent: 'exec:a.sh y'}]", "", refused},
		"it is left out":     {"", "lexical", "lexical; starts 0"},
		"it is typed":        {"", "exec:a.sh x", "mine q openai/m a.sh x; starts 1"},
		"the file has it":    {"agents: [{name: mine, agent: 'exec:a.sh x'}]", "", "lexical; mine q openai/m a.sh x; starts 1"},
	} {
		t.Run(name, func(t *testing.T) {
			o, err := read(tc.file+"\ndefaults:", "--repair", "night", "--agent", tc.agent)
			if err == nil {
				err = o.Adopt(manifest, outdir.Origin{}, func(string) {})
			}
			if got := remotes(o, err); !strings.HasPrefix(got, tc.want) {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}
