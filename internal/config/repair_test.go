package config

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/score"
)

// adopted reads flags and a sweep file for the repair of a fixed run, and gives the
// output folder, the judge, and each agent's name, step limit and temperature.
func adopted(t *testing.T, file string, args ...string) (string, error) {
	t.Chdir(t.TempDir())
	o, err := read("defaults:\n"+file, args...)
	if err != nil {
		return "", err
	}
	var manifest results.Manifest
	if err := json.Unmarshal([]byte(`{
		"suite": {"name": "built-in"}, "judge": {"name": "openai/j (best of 3)", "model": "openai/j", "votes": 3},
		"settings": {"agents": [
			{"name": "warm", "kind": "react", "model": "openai/m", "max_steps": 7, "temperature": 0.5, "max_tokens": null},
			{"name": "lexical", "kind": "lexical", "max_steps": 9},
			{"name": "warm+faults", "kind": "react", "model": "openai/m", "tool_faults": {"cut": 1}},
			{"name": "file", "kind": "predictions"},
			{"name": "later", "kind": "react", "model": "openai/l", "design": "future"}
		]}}`), &manifest); err != nil {
		t.Fatal(err)
	}
	err = o.Adopt(manifest, outdir.Origin{}, func(string) {})
	text := fmt.Sprintf("[%s] %s:", o.Out, o.Spec.GetJudge().GetName())
	for _, a := range o.Spec.GetAgents() {
		if s := a.GetReact().GetSampling(); s != nil && s.MaxTokens != nil {
			t.Errorf("%s has max_tokens %d; want it unsent", a.GetName(), s.GetMaxTokens())
		}
		text += fmt.Sprint(" ", a.GetName(), "/", a.GetMaxSteps(), "/", a.GetReact().GetSampling().GetTemperature())
	}
	return text, err
}

func TestARepairTakesLaterRulesOnlyIfAsked(t *testing.T) {
	var manifest results.Manifest
	if err := json.Unmarshal([]byte(`{"suite": {"name": "built-in"}, "judge": {"name": "rules"}, "settings": {"agents": [{"name": "lexical", "kind": "lexical"}]}}`), &manifest); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for args, want := range map[string]string{
		"--repair night":               "vakra runs rejudge night",
		"--repair night --judge rules": "warning: night was judged by rules (version 1)",
	} {
		o, err := read("defaults:", strings.Fields(args)...)
		var warnings string
		if err == nil {
			err = o.Adopt(manifest, outdir.Origin{}, func(text string) { warnings += "warning: " + text })
		}
		if got := fmt.Sprint(err, warnings); !strings.Contains(got, want) {
			t.Errorf("%s gives %s; want %q", args, got, want)
		}
	}
}

func TestARepairHasItsRunsSettingsUnlessToldOtherwise(t *testing.T) {
	const same = "[] openai/j (best of 3): warm/7/0.5 lexical/9/0"
	for name, tc := range map[string]struct{ file, args, want string }{
		"nothing else is given":         {"", "--repair night", same},
		"the run's own file":            {"out: night\nepochs: 2\nmax_steps: 1\ntool_faults: 0.2\njudge: rules\nagents: [gold]", "--repair night", same},
		"the run had a base":            {"against: main", "--repair night", same},
		"a flag changes every agent":    {"", "--repair night --max-steps 50 --judge rules", "[] " + score.CurrentRules() + ": warm/50/0.5 lexical/50/0"},
		"votes for the run's own judge": {"", "--repair night --judge-votes 5", "[] openai/j (best of 5): warm/7/0.5 lexical/9/0"},
		"an agent is chosen by name":    {"", "--repair night --agent lexical", "[] openai/j (best of 3): lexical/9/0"},
		"an agent is chosen by model":   {"", "--repair night --model openai/m", "[] openai/j (best of 3): warm/7/0.5"},
		"a file for the repair":         {"repair: night\nout: day\nagents: [{name: warm, temperature: 1}]", "", "[day] openai/j (best of 3): warm/7/1"},
		"an agent that did not fail":    {"", "--repair night --agent wram", `error: with --repair, --model and --agent choose among the agents of night, and it has no "wram"; did you mean "warm"?`},
		"predictions":                   {"", "--repair night --agent file", "error: night has no agent that can be repaired"},
		"epochs":                        {"", "--repair night --epochs 2", "error: --epochs cannot go with --repair"},
		"both experiments":              {"repair: night\ntool_faults: {cut: 0.1}", "", "--tool-faults cannot go with --repair"},
		"the run's own folder":          {"", "--repair night/ --out night", "error: --out is the folder that --repair reads"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := adopted(t, tc.file, strings.Fields(tc.args)...)
			if err != nil {
				got = "error: " + err.Error()
			}
			if got != tc.want && (err == nil || !strings.Contains(got, tc.want)) {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}
