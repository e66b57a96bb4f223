package agent

import (
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func teamsDesk() (*desk, *Episode) {
	d := &desk{responses: map[string]string{"teams": `["Reds"]`, "coach": `"Ada"`}}
	ep := d.episode("Who coaches the best team?", &vakrav1.Tool{Name: "teams"}, &vakrav1.Tool{Name: "coach"})
	ep.Briefing.Policy = "Do not use retrievers."
	return d, ep
}

func threads(ending *vakrav1.Ending) []string {
	var names []string
	for _, m := range ending.GetTranscript() {
		names = append(names, m.GetThread())
	}
	return slices.Compact(names)
}

func TestFactsShowsTheAgentARecordThatGrows(t *testing.T) {
	react, server := reactOn(t, use("teams"), fakemodel.Say("The best is Reds."), use("coach"), fakemodel.Say(""), fakemodel.Say(""), fakemodel.Say(""), fakemodel.Say("Ada"))
	d, ep := teamsDesk()
	ending, err := Facts(react).Play(t.Context(), ep)
	if err != nil || ending.GetAnswer() != "Ada" || len(d.calls) != 2 || ending.GetUsage().GetModelCalls() != 5 {
		t.Fatalf("Play = %v, %v after %q", ending, err, d.calls)
	}
	requests := slices.Delete(server.Take(), 4, 6) // a blank reply is asked for twice more
	for i, want := range map[int]string{
		1: `["Reds"]`,          // the recorder reads the result
		2: "The best is Reds.", // the agent reads the record
		3: "The best is Reds.", // the recorder builds on it
		4: "The best is Reds.", // an empty reply does not erase it
	} {
		if !strings.Contains(requests[i].Question(), want) || (len(requests[i].Tools) == 0) != (i%2 == 1) {
			t.Errorf("request %d has %d tools and ends in %q; want %q", i, len(requests[i].Tools), requests[i].Question(), want)
		}
	}
}

func delegating(step string) fakemodel.Response {
	return fakemodel.Use("delegate", `{"step": "`+step+`"}`)
}

func TestEachWorkerSeesOnlyItsStep(t *testing.T) {
	react, server := reactOn(t, delegating("Find the best team."), use("teams"), fakemodel.Say("Reds"),
		delegating("Find the coach of Reds."), use("coach"), fakemodel.Say("It is Ada."), fakemodel.Say("Ada"))
	d, ep := teamsDesk()
	ending, err := Planner(react).Play(t.Context(), ep)
	if err != nil || ending.GetAnswer() != "Ada" || len(d.calls) != 2 {
		t.Fatalf("Play = %v, %v after %q", ending, err, d.calls)
	}
	if got, want := threads(ending), []string{"planner", "worker 1", "planner", "worker 2", "planner"}; !slices.Equal(got, want) {
		t.Errorf("the transcript's threads are %q; want %q", got, want)
	}
	requests := server.Take()
	if second := string(requests[4].Body); strings.Contains(second, "best team") || !strings.Contains(second, "Do not use retrievers.") {
		t.Errorf("the second worker was sent %s; want its step and the policy alone", second)
	}
	if last := requests[6]; len(last.Tools) != 1 || !slices.Equal(last.Observations(), []string{"Reds", "It is Ada."}) {
		t.Errorf("the planner has %d tools and saw %q; want one, and the reports", len(last.Tools), last.Observations())
	}
}

func TestAPlannerCannotGoOnForEver(t *testing.T) {
	for name, tc := range map[string]struct {
		responses []fakemodel.Response
		calls     int
	}{
		"workers share the episode's steps":  {[]fakemodel.Response{delegating("Look."), use("teams")}, maxSteps},
		"a planner cannot call tools itself": {[]fakemodel.Response{use("teams")}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			react, _ := reactOn(t, tc.responses...)
			d, ep := teamsDesk()
			ending, err := Planner(react).Play(t.Context(), ep)
			if err != nil || ending.GetStatus() != vakrav1.Status_STATUS_STEP_LIMIT || len(d.calls) != tc.calls {
				t.Errorf("Play = %v, %v after %d calls; want the step limit after %d", ending.GetStatus(), err, len(d.calls), tc.calls)
			}
		})
	}
}

func TestALeakedTokenIsReportedAndRepairedOnlyOnRequest(t *testing.T) {
	const written = "teams<|channel|>commentary"
	for repair, want := range map[bool]string{false: written, true: "teams"} {
		react, server := reactOn(t, use(written), fakemodel.Say("Reds"))
		react.Spec = &vakrav1.ReactAgent{KeepToolNames: !repair, SystemPrompt: "Be brief."}
		d, ep := teamsDesk()
		ending, err := react.Play(t.Context(), ep)
		if err != nil || d.calls[0] != want+" {}" || len(ending.GetWarnings()) != 1 {
			t.Fatalf("with repair %t: Play = %v, %v after %q", repair, ending, err, d.calls)
		}
		if recorded := ending.GetTranscript()[2].GetToolCalls()[0].GetWrittenName(); (recorded == written) != repair {
			t.Errorf("with repair %t, the written name is %q", repair, recorded)
		}
		if system := server.Take()[0].Messages[0].Content; !strings.HasPrefix(system, "Be brief.") {
			t.Errorf("the system message is %q; want the agent's own prompt first", system)
		}
	}
}
