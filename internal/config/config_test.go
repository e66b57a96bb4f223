package config

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// read takes a sweep file under some flags. It writes the file to the current folder.
func read(file string, args ...string) (*Options, error) {
	o := New()
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	flags.StringArrayVar(&o.Models, "model", nil, "")
	flags.StringArrayVar(&o.Tags, "tag", nil, "")
	flags.Var(o.AgentFlag(), "agent", "")
	flags.IntSliceVar(&o.Capabilities, "capability", nil, "")
	flags.IntVar(&o.JudgeVotes, "judge-votes", 1, "")
	for _, name := range []string{"design", "max-steps", "epochs", "temperature", "seed"} {
		flags.Var(o.Setting(name), name, "")
	}
	for name, value := range map[string]*string{"judge": &o.Judge, "out": &o.Out, "repair": &o.Repair, "tool-faults": &o.ToolFaults, "agent-model": &o.AgentModel, "against": &o.Against.Out} {
		flags.StringVar(value, name, "", "")
	}
	o.Config = "sweep.yaml"
	return o, cmp.Or(os.WriteFile(o.Config, []byte(file), 0o600), flags.Parse(args), o.Read(flags, flags))
}

// describe gives a sweep's judge, and each agent's name, step limit and temperature.
func describe(file string, args ...string) (string, error) {
	o, err := read(file, args...)
	name, _ := score.SplitJudge(o.Spec.GetJudge().GetName())
	text := name + ":"
	for _, a := range o.Spec.GetAgents() {
		text += fmt.Sprint(" ", a.GetName(), "/", a.GetMaxSteps())
		if s := a.GetReact().GetSampling(); s != nil && s.Temperature != nil {
			text += fmt.Sprint("/", *s.Temperature)
		}
	}
	return text, err
}

func wide(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

const layered = `max_steps: 9
judge: {model: openai/j, votes: 3, temperature: 1}
defaults: {temperature: 0.5}
agents:
  - openai/a
  - {name: b, model: openai/a, max_steps: 4, temperature: null}
  - remote:c
`

func TestWhichSettingWins(t *testing.T) {
	t.Chdir(t.TempDir())
	const judge = "openai/j (best of 3, temperature 1):"
	const whole = judge + " openai/a/9/0.5 b/4 remote:c/9"
	for name, tc := range map[string]struct{ file, args, want string }{
		"an agent's own, then defaults, then flags' keys": {layered, "", whole},
		"a typed flag beats them all":                     {layered, "--max-steps 2", judge + " openai/a/2/0.5 b/2 remote:c/2"},
		"typed agents replace the list":                   {layered, "--model openai/z", judge + " openai/z/9/0.5"},
		"a typed name picks from the list":                {layered, "--agent b", judge + " b/4"},
		"another judge has none of the file's settings":   {layered, "--agent gold --judge openai/k", "openai/k: gold/0"},
		"none leaves a setting unsent":                    {layered, "--model openai/z --temperature none", judge + " openai/z/9"},
		"a repeated --design adds up":                     {layered, "--agent b --design react --design facts", judge + " b/4 b+facts/4"},
		"an empty --repair is none":                       {layered, "--repair=", whole},
		"designs add to a name": {
			layered, "--design react,facts", judge + " openai/a/9/0.5 openai/a+facts/9/0.5 b/4 b+facts/4 remote:c/9",
		},
		"a given name with one design is kept":   {"agents: [{name: p, model: openai/a, design: planner}]", "", "rules: p/30/0"},
		"temperature 0 is the judge's default":   {"judge: {model: openai/j, temperature: 0}", "", "openai/j: gold/0 lexical/30"},
		"a judge sent no temperature is another": {"judge: {model: openai/j, temperature: }", "", "openai/j (no temperature): gold/0 lexical/30"},
		"numbers may be text":                    {regexp.MustCompile(`[0-9.]+`).ReplaceAllString(layered, `"$0"`), "", whole},
		"a file may come from Windows":           {wide(strings.ReplaceAll(layered, "\n", "\r\n")), "", whole},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := describe(tc.file, strings.Fields(tc.args)...); got != tc.want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func TestASeedUnderDefaultsIsNotTheRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	for file, want := range map[string]int64{"defaults: {seed: 7}": 0, "seed: 7": 7} {
		o, err := read(file, "--model", "openai/a")
		if err != nil || o.Spec.GetSeed() != want || o.Spec.GetAgents()[0].GetReact().GetSampling().GetSeed() != 7 {
			t.Errorf("%s gives %v, %v; want a seed of %d for the run, and 7 for the model", file, o.Spec, err, want)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(layered)
	f.Add("capability: 2, 3\ndesign: [facts]\nmodel: openai/a\ndefaults: {extra_body: {a: [1]}, timeout: 5s}")
	f.Fuzz(func(t *testing.T, file string) {
		t.Chdir(t.TempDir())
		if _, err := yamlfile.Parse("sweep.yaml", []byte(file)); err != nil {
			return
		}
		if _, err := describe(file); err != nil && !strings.HasPrefix(err.Error(), "sweep.yaml:") {
			t.Errorf("the error names no line: %v", err)
		}
	})
}
