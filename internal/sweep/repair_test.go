package sweep

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// adopted reads flags and a sweep file for the repair of a fixed run, and gives the
// output folder, the judge, and each agent's name, step limit and temperature.
func adopted(file string, args ...string) (string, error) {
	o := Defaults()
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	flags.StringArrayVar(&o.Models, "model", nil, "")
	flags.StringSliceVar(&o.Agents, "agent", nil, "")
	flags.IntVar(&o.MaxSteps, "max-steps", o.MaxSteps, "")
	flags.IntVar(&o.Epochs, "epochs", o.Epochs, "")
	for name, value := range map[string]*string{"judge": &o.Judge, "out": &o.Out, "repair": &o.Repair, "tool-faults": &o.ToolFaults} {
		flags.StringVar(value, name, "", "")
	}
	if err := cmp.Or(flags.Parse(args), o.ReadConfig(flags, flags)); err != nil {
		return "", err
	}
	if err := cmp.Or(o.parseConfig([]byte("defaults:\n"+file), flags, flags), o.checkRepair()); err != nil {
		return "", err
	}
	warm := results.AgentSettings{Name: "warm", Kind: "react", Model: "openai/m", MaxSteps: 7, Sampling: results.Sampling{Temperature: new(0.5)}}
	twin := warm
	twin.Name, twin.ToolFaults = "warm+faults", &results.ToolFaults{Cut: 1}
	r := &repair{shown: "night", summary: &results.Summary{Manifest: results.Manifest{
		Suite: results.SuiteManifest{Name: "built-in"}, Judge: results.JudgeManifest{Name: "openai/j (best of 3)", Model: "openai/j", Votes: 3},
		Settings: results.Settings{Agents: []results.AgentSettings{warm, {Name: "lexical", Kind: "lexical", MaxSteps: 9}, twin, {Name: "file", Kind: "predictions"}}},
	}}}
	err := o.adopt(r, func(string) {})
	text := fmt.Sprintf("[%s] %s:", o.Out, o.judge().GetName())
	for _, a := range r.agents {
		text += fmt.Sprint(" ", a.GetName(), "/", a.GetMaxSteps(), "/", a.GetReact().GetSampling().GetTemperature())
	}
	return text, err
}

func TestARepairHasItsRunsSettingsUnlessToldOtherwise(t *testing.T) {
	const same = "[] openai/j (best of 3): warm/7/0.5 lexical/9/0"
	for name, tc := range map[string]struct{ file, args, want string }{
		"nothing else is given":       {"", "--repair night", same},
		"the run's own file":          {"out: night\nepochs: 2\nmax_steps: 1\ntool_faults: 0.2\njudge: rules\nagents: [gold]", "--repair night", same},
		"a flag changes every agent":  {"", "--repair night --max-steps 50 --judge rules", "[] rules: warm/50/0.5 lexical/50/0"},
		"an agent is chosen by name":  {"", "--repair night --agent lexical", "[] openai/j (best of 3): lexical/9/0"},
		"an agent is chosen by model": {"", "--repair night --model openai/m", "[] openai/j (best of 3): warm/7/0.5"},
		"a file for the repair":       {"repair: night\nout: day\nagents: [{name: warm, temperature: 1}]", "", "[day] openai/j (best of 3): warm/7/1"},
		"an agent that did not fail":  {"", "--repair night --agent wram", `error: with --repair, --model and --agent choose among the agents of night, and it has no "wram"; did you mean "warm"?`},
		"predictions":                 {"", "--repair night --agent file", "error: night has no agent that can be repaired"},
		"epochs":                      {"", "--repair night --epochs 2", "error: --epochs cannot go with --repair"},
		"both experiments":            {"repair: night\ntool_faults: {cut: 0.1}", "", "--tool-faults cannot go with --repair"},
		"the run's own folder":        {"", "--repair night/ --out night", "error: --out is the folder that --repair reads"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := adopted(tc.file, strings.Fields(tc.args)...)
			if err != nil {
				got = "error: " + err.Error()
			}
			if got != tc.want && (err == nil || !strings.Contains(got, tc.want)) {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestWhichStepsAFailureIsGiven(t *testing.T) {
	search, lookUp := results.Call{Name: "query_x", OK: true}, results.Call{Name: "look_up", OK: true}
	for name, tc := range map[string]struct {
		gold []results.Call
		step *int
		rule suite.Rule
		want string
	}{
		"through the first wrong one":  {[]results.Call{lookUp, lookUp, lookUp}, new(2), suite.AnySource, "2 of 3"},
		"all, if it missed none":       {[]results.Call{lookUp, lookUp}, nil, suite.AnySource, "2 of 2"},
		"none, if gold has none":       {nil, nil, suite.AnySource, noGoldSteps},
		"none, if one does not replay": {[]results.Call{{Name: "gone"}, lookUp}, new(2), suite.AnySource, goldFails},
		"none, if one is forbidden":    {[]results.Call{lookUp, search}, new(2), suite.NoRetrievers, goldForbidden},
		"a later step does not matter": {[]results.Call{lookUp, search}, new(1), suite.NoRetrievers, "1 of 2"},
	} {
		t.Run(name, func(t *testing.T) {
			e := &results.Episode{Failure: new("wrong_tool"), FailureStep: tc.step, Gold: &results.Gold{}}
			for _, call := range tc.gold {
				e.Gold.Steps = append(e.Gold.Steps, results.GoldStep{Call: call})
			}
			w := work{repair: &vakrav1.Repair{LeftOut: map[string]int32{}}}
			w.add([]failure{failureOf(e)}, &suite.Task{Rule: tc.rule}, &suite.Toolset{Retrievers: []suite.Retriever{{Name: search.Name}}})
			got := ""
			for reason := range w.repair.GetLeftOut() {
				got += reason
			}
			for _, e := range w.repair.GetEpisodes() {
				got += fmt.Sprint(e.GetGivenSteps(), " of ", e.GetGoldSteps())
			}
			if got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}
