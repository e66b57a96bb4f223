package viewer_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	"github.com/vakra-cluster/vakra/internal/testkit/browser"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func crowdName(i int) string {
	family := []string{"together/meta-llama/Llama-4-Maverick-17B-128E", "vllm/lab/qwen3-235b-a22b-tool-sft", "openrouter/mistralai/Mistral-Small-3.2-24B"}[i%3]
	return fmt.Sprintf("%s-step-%d000-Instruct-FP8", family, i+1)
}

// crowdedRun has twenty agents, of which the best was stopped before capability 4. It returns the page's address.
func crowdedRun(t *testing.T) string {
	run := madeUpRun{
		domains: 2, tasks: 4, epochs: 1,
		plan:   func(spec *vakrav1.RunSpec) { spec.BudgetNanos = 1e9 },
		status: &vakrav1.RunStatus{Agents: []*vakrav1.AgentProgress{{Agent: crowdName(0), AgentNanos: 1004e6}}},
		edit: func(r *vakrav1.EpisodeRecord) {
			if key := r.GetKey(); key.GetAgent() == crowdName(0) && key.GetCapability() == 4 {
				r.Result, r.Verdict = nil, nil
			} else if key.GetTask() == "task-00-0001" {
				// Two slips come before the try that is blamed.
				slip := &vakrav1.Call{Name: "get_weather", Arguments: "{}", Response: "Rain.", Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK}
				r.Result.Calls[1].Name = r.GetResult().GetEvidence().GetGoldSteps()[1].GetCall().GetName()
				r.Result.Calls, r.Result.Ending.Transcript = slices.Insert(r.Result.Calls, 1, slip, slip), nil
				r.Result.History = []*vakrav1.EarlierTurn{{Query: "Which harbour is the oldest?", Answer: "Number 1."}}
			}
		},
	}
	for i := range 20 {
		run.agents = append(run.agents, crowdName(i))
	}
	dir := cmp.Or(*keep, t.TempDir())
	run.write(t, dir)
	return reportURL(dir)
}

func namesStayApart(t *testing.T, b *browser.Tab) {
	colours := browser.Eval[int](b, `new Set([...document.querySelectorAll(".scores .agent")].map((a) => getComputedStyle(a, "::before").backgroundColor)).size`)
	if colours != 20 {
		t.Errorf("20 agents have %d colours", colours)
	}
	labels := browser.Eval[[]int](b, `((boxes) => boxes.map((a) => boxes.filter((b) => a.left < b.right && b.left < a.right && a.top < b.bottom - 1 && b.top < a.bottom - 1).length))(
		[...document.querySelectorAll(".scatter .name")].map((name) => name.getBoundingClientRect()))`)
	if len(labels) != 19 || slices.Max(labels) > 1 {
		t.Errorf("the labels of the 19 dots touch this many each, themselves included: %v", labels)
	}
	for i := 1; i < 20; i++ {
		b.Want(".key", crowdName(i))
	}
	for _, view := range tabs {
		b.Go(view)
		cut := browser.Eval[[]string](b, `[...document.querySelectorAll(".agent")].filter((a) => a.clientWidth > 0 && a.scrollWidth > a.clientWidth + 1).map((a) => a.innerText)`)
		if over := browser.Eval[int](b, `document.documentElement.scrollWidth - innerWidth`); len(cut) > 0 || over > 0 {
			t.Errorf("%s cuts %q, and is %d pixels too wide", view, cut, over)
		}
	}
}

func unfinishedIsSetApart(_ *testing.T, b *browser.Tab) {
	b.Want(".scores .apart", "Not ranked")
	b.Want(".scores .apart + tr:last-child", crowdName(0), "Incomplete")
	for _, view := range tabs {
		b.Go(view)
		b.Want(".caution", "This run is incomplete", "8 of its 640 episodes", crowdName(0))
	}
}

func failuresArePaired(t *testing.T, b *browser.Tab) {
	worst := crowdName(19)
	b.Go("#episodes?failure=*&capability=1&capability=2&capability=3&agent=" + worst)
	want := listed(b)
	if b.Go("#episodes?failure=*&agent=" + worst); listed(b) == want {
		t.Fatal("the agent has no failure that the other did not play")
	}
	view := "#compare?a=" + worst + "&b=" + crowdName(0)
	b.Go(view)
	b.Want("main", "Of the 24 episodes that both scored")
	if got := browser.Eval[int](b, `[...document.querySelectorAll(".counts td:nth-child(2)")].reduce((n, cell) => n + Number(cell.innerText), 0)`); got != want {
		t.Errorf("Compare counts %d failures; want %d", got, want)
	}
	followLinks(t, b, view)
}

func blamedCallIsBesideGold(t *testing.T, b *browser.Tab) {
	const task = "capability=1&domain=port_00&task=task-00-0001&epoch=1"
	b.Go("#episode?" + task + "&agent=" + crowdName(1))
	b.Want(".pair:has(.at-fault)", "Call 4", "Blamed", "1890.0", "Gold 2", "1991.0")
	b.Go("#task?" + task)
	b.Want("main", "Earlier in the dialog", "Which harbour is the oldest?")
	b.Want(".at-fault + .missed", "Gold 2", "1991.0")
	const shown = `document.querySelector(".at-fault .response").innerText.length`
	folded := browser.Eval[int](b, shown)
	if b.Click(".at-fault button"); browser.Eval[int](b, shown) < 2*folded {
		t.Errorf("a long response shows %d characters, and hardly more when asked", folded)
	}
}

func excessIsShown(_ *testing.T, b *browser.Tab) {
	b.Go("#about")
	b.Want("main", "Spent $1.00 of a budget of $1.00 ($0.004 over)")
}

func partialSubmission(t *testing.T, b *browser.Tab) {
	dir := t.TempDir()
	madeUpRun{agents: []string{"careful"}, domains: 2, tasks: 1, epochs: 1, edit: func(r *vakrav1.EpisodeRecord) {
		if r.GetKey().GetDomain() == "port_01" {
			r.Result.Calls, r.Verdict = nil, &vakrav1.Verdict{Judge: "rules"}
			r.Result.Ending = &vakrav1.Ending{Status: vakrav1.Status_STATUS_AGENT_ERROR, Error: diagnose.Unpredicted}
		}
	}}.write(t, dir)
	b.Open(reportURL(dir))
	b.Want(".scores", "Tasks missing")
	for _, view := range []string{"#failures", "#episodes", "#episode?agent=careful&capability=1&domain=port_01&task=task-01-0000&epoch=1"} {
		b.Go(view)
		b.Want("main", "no prediction for 4 of 8", "No prediction")
		if browser.Eval[bool](b, `/agent error|crashed/i.test(document.body.innerText)`) {
			t.Errorf("%s shows a missing task as a crash", view)
		}
	}
}

func searchesAgree(t *testing.T, b *browser.Tab, pages ...string) {
	for _, page := range pages {
		b.Open(page)
		// The first two are in episodes whose steps the file lacks, and the last is past the searched part.
		for word, want := range map[string]int{"ΟΔΟΣ": 760, "izmir": 760, "belatedly": 0} {
			if b.Go("#episodes?" + url.Values{"search": {word}}.Encode()); listed(b) != want {
				t.Errorf("%s finds %q in %d episodes; want %d", page, word, listed(b), want)
			}
		}
	}
}

// roundsAsGo runs the page's own formats on every fraction up to 80ths, which has many exact ties.
func roundsAsGo(t *testing.T, b *browser.Tab) {
	script, err := os.ReadFile("assets/lib/format.js")
	check(t, err)
	var numbers []float64
	var want []string
	for of := 1; of <= 80; of++ {
		for n := range of + 1 {
			x := float64(n) / float64(of)
			usage := results.Spend{Agent: results.Usage{InputTokens: 1 + int64(x*2e4)}}
			rows := console.LeaderboardRows([]results.AgentSummary{{Overall: results.Figures{Counts: results.Counts{Usage: usage}}}})
			change, _, _ := strings.Cut(console.ChangeCell(results.Estimate{Value: x - 0.5}), " ")
			numbers, want = append(numbers, x), append(want, strings.Join([]string{console.Percent(x), change, usd.Format(x), usd.Format(x / 16), rows[1][len(rows[1])-1]}, " "))
		}
	}
	encoded, err := json.Marshal(numbers)
	check(t, err)
	got := browser.Eval[[]string](b, fmt.Sprintf(`(() => { %s
		return %s.map((x) => [percent(x), signed(x - 0.5).replace("−", "-"), dollars(x), dollars(x / 16), abbreviate(1 + Math.trunc(x * 2e4))].join(" "));
	})()`, script, encoded))
	for i, x := range numbers {
		if got[i] != want[i] {
			t.Fatalf("of %v the page makes %q, and the terminal %q", x, got[i], want[i])
		}
	}
}
