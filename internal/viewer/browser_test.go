package viewer_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/vakra-cluster/vakra/internal/testkit/browser"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// markup would end the element that holds the data, load a picture, run a script and
// stand for a part of the page's template.
const markup = `</script><img src=x onerror="document.body.remove()"><!--{{script}}`

var tabs = []string{"#leaderboard", "#accuracy", "#failures", "#episodes", "#compare", "#tools", "#suspects", "#about"}

// firstFailure is of a task with two hops that every agent fails.
func firstFailure(view, suffix string) string {
	return view + "?" + url.Values{"agent": {"careful" + suffix}, "capability": {"1"}, "domain": {"port_00"}, "task": {"task-00-0001"}, "epoch": {"1"}}.Encode()
}

// One browser serves all, since starting it is most of the cost.
func TestInABrowser(t *testing.T) {
	tab := browser.Start(t)
	plain := madeUpRun{agents: []string{"careful", "steady", "hasty"}, domains: 2, tasks: 3, epochs: 2}
	marked := plain
	marked.suffix, marked.edit = markup, func(r *vakrav1.EpisodeRecord) {
		r.Result.Policy, r.Result.Opening = "policy"+markup, &vakrav1.Call{Name: "get_data", Arguments: "{}", Response: "peek" + markup}
		r.Result.History = []*vakrav1.EarlierTurn{{Query: "earlier" + markup, Answer: markup}}
		if strings.HasPrefix(r.GetKey().GetAgent(), "hasty") && r.GetKey().GetTask() == "task-01-0007" {
			r.Result, r.Verdict, r.Hole = nil, nil, "outage"+markup
		}
	}
	plainDir, markedDir := t.TempDir(), t.TempDir()
	plain.write(t, plainDir)
	marked.write(t, markedDir)
	file, served := reportURL(plainDir), serve(t, plainDir)

	for name, tc := range map[string]struct {
		page string
		test func(*testing.T, *browser.Tab)
	}{
		"the mouse goes from the leaderboard to an episode":    {file, byMouse},
		"the keyboard goes from the leaderboard to an episode": {served, byKeyboard},
		"every chart leads to the episodes that it counts":     {file, chartsLead},
		"markup stays text in report.html":                     {reportURL(markedDir), markupStaysText},
		"markup stays text in vakra view":                      {serve(t, markedDir), markupStaysText},
		"no view is wider than a phone":                        {reportURL(markedDir), fitsAPhone},
		"a wrong address is explained":                         {served, wrongAddresses},
	} {
		t.Run(name, func(t *testing.T) {
			b := tab.For(t)
			b.Open(tc.page)
			tc.test(t, b)
			requests := b.TakeRequests()
			if !slices.Contains(requests, tc.page) {
				t.Errorf("the requests %q lack the page's own, so they cannot be trusted", requests)
			}
			for _, address := range requests {
				if address != tc.page && !strings.HasPrefix(address, tc.page+"api/") && !strings.HasPrefix(address, "data:") && !strings.HasPrefix(address, "blob:") {
					t.Errorf("the page asked for %s", address)
				}
			}
		})
	}

	t.Run("experiments stay out of the ranking", func(t *testing.T) { experiments(t, tab.For(t)) })

	t.Run("a sample says so, and is weighted", func(t *testing.T) { sampled(t, tab.For(t)) })

	t.Run("a reader's labels outlast a reload, and download", func(t *testing.T) { labelling(t, tab.For(t)) })

	crowd := crowdedRun(t)
	for name, test := range map[string]func(*testing.T, *browser.Tab){
		"twenty long names stay apart":                     namesStayApart,
		"an unfinished agent is set apart, on every tab":   unfinishedIsSetApart,
		"failures are compared on what both agents scored": failuresArePaired,
		"a failure shows the blamed call beside gold's":    blamedCallIsBesideGold,
		"spend past the budget is shown":                   excessIsShown,
	} {
		t.Run(name, func(t *testing.T) {
			b := tab.For(t)
			b.Open(crowd)
			test(t, b)
		})
	}

	t.Run("a partial submission says so", func(t *testing.T) { partialSubmission(t, tab.For(t)) })

	t.Run("figures are rounded as in a terminal", func(t *testing.T) { roundsAsGo(t, tab.For(t)) })

	t.Run("report.html says what it left out, and keeps both sides of a flip and the search", func(t *testing.T) {
		dir, b := t.TempDir(), tab.For(t)
		madeUpRun{agents: []string{"careful", "hasty"}, domains: 1, tasks: 380, epochs: 1, edit: func(r *vakrav1.EpisodeRecord) {
			if r.GetKey().GetCapability() == 1 {
				r.Result.Ending.Answer += " ΟΔΟΣ İzmir " + strings.Repeat("and so on ", 40) + "belatedly"
			}
		}}.write(t, dir)
		searchesAgree(t, b, reportURL(dir), serve(t, dir))
		b.Open(reportURL(dir) + "#compare?page=99")
		b.Want(".flips", "Passed", "Failed")
		if browser.Eval[bool](b, `document.querySelector(".flips").innerText.includes("not in this file")`) {
			t.Error("a flip lacks its steps")
		}
		b.Click(".flips a.row")
		b.AwaitView("#task?")
		b.Want(".columns", "It had", "There were no fewer than")
		b.Open(reportURL(dir) + "#episodes?outcome=passed")
		b.Want("footer", "leaves out the steps of 40 of 3,040 episodes")
		b.Want("main", "has the steps of only 3,000")
		// Failures are kept first.
		b.Go("#episodes?outcome=failed")
		failed := listed(b)
		if b.Go("#episodes?outcome=failed&steps=in_this_file"); listed(b) != failed {
			t.Errorf("it has the steps of %d failures of %d", listed(b), failed)
		}
		for page := 1; !browser.Eval[bool](b, `[...document.querySelectorAll("a.row")].some((a) => a.innerText.includes("Steps not in this file") && !a.click())`); page++ {
			b.Go(fmt.Sprint("#episodes?outcome=passed&page=", min(page, 40)))
		}
		b.AwaitView("#episode?")
		b.Want("main", "This file leaves out the episode’s steps", "How many berths", "get_port_00_berths_")
	})
}

// listed is the number of episodes that the list says it has.
func listed(b *browser.Tab) int {
	return browser.Eval[int](b, `parseInt(document.querySelector("[data-total]").dataset.total.replaceAll(",", ""))`)
}

func byMouse(_ *testing.T, b *browser.Tab) {
	b.Want("main", "3 agents on 24 tasks, 2 times each", "Cost against score", "pass^2")
	b.Click("table.scores a.row")
	b.AwaitView("#episodes?agent=careful")
	b.Want("main", "48 of 144 episodes")
	b.Click(`a.row[href*="task-00-0001"]`)
	b.AwaitView("#episode?")
	b.Want("h1", "registry number 1 have")
	// JavaScript's own numbers would lose the ".0".
	b.Want(".step.right", "Call 1", "1990.0")
	b.Want(".step.wrong", "Call 2", "First wrong call", "1890.0")
	b.Want(".step.missed", "Gold 2", "First step missed", "1991.0")
	b.Click(".findings summary")
	b.AwaitText("Gold’s first column")
	b.Want(".findings", "Is the answer correct?", "It lacks gold's value.", "There were no fewer than", "Gold’s first column\n1\n")
	b.Click(`a[href^="#task?"]`)
	b.AwaitView("#task?")
	b.Want("main", "careful", "steady", "Gold’s answer")
	b.Click(`a[href^="#tool?"]`)
	b.AwaitView("#tool?")
	b.Want("main", "Lists a harbour's berths.", "year", "integer", "Of the survey.")
}

func byKeyboard(t *testing.T, b *browser.Tab) {
	for presses := 0; !browser.Eval[bool](b, `document.activeElement.matches("a.row")`); presses++ {
		if b.Press(kb.Tab); presses > 20 {
			t.Fatal("Tab does not reach the first agent")
		}
	}
	b.Press(kb.Enter)
	b.AwaitView("#episodes?agent=careful")
	// Only a failure's answer has these words, so the server must do the search.
	b.Press("/fewer")
	b.AwaitView("#episodes?agent=careful&search=fewer")
	found := listed(b)
	b.Press(kb.Escape + "jj" + kb.Enter)
	b.AwaitView("#episode?")
	b.Want("main", fmt.Sprint("2 of ", found), "There were no fewer than", "First step missed")
	b.Press("j")
	b.AwaitText(fmt.Sprint("3 of ", found))
	b.Press("u")
	b.AwaitView("#episodes?agent=careful&search=fewer")
	b.Press("3")
	b.AwaitView("#failures")
	b.Want(":focus", "Failures")
}

func chartsLead(t *testing.T, b *browser.Tab) {
	for _, view := range []string{"#leaderboard", "#accuracy", "#failures?capability=2&sieve=name", "#compare", "#tool?name=get_port_00_berths_1", "#suspects"} {
		followLinks(t, b, view)
	}
}

// followLinks takes one link for each set of filters, since the rest differ only in their values.
func followLinks(t *testing.T, b *browser.Tab, view string) {
	b.Go(view)
	links := browser.Eval[[]struct {
		Href  string `json:"href"`
		Count int    `json:"count"`
	}](b, `Object.values(Object.fromEntries([...document.querySelectorAll("a[data-count]")].map((a) => {
		const href = a.getAttribute("href");
		return [[...new URLSearchParams(href.split("?")[1]).keys()], { href, count: Number(a.dataset.count) }];
	})))`)
	if len(links) == 0 {
		t.Errorf("%s has no link to episodes", view)
	}
	for _, link := range links {
		if b.Go(link.Href); listed(b) != link.Count {
			t.Errorf("%s counts %d episodes, but its link %s lists %d", view, link.Count, link.Href, listed(b))
		}
	}
}

func experiments(t *testing.T, b *browser.Tab) {
	faults, repair := t.TempDir(), t.TempDir()
	madeUpRun{
		agents: []string{"careful", "careful+faults"}, domains: 1, tasks: 2, epochs: 1,
		plan: func(spec *vakrav1.RunSpec) {
			spec.Agents[1].ToolFaults, spec.Agents[1].CleanAgent = &vakrav1.ToolFaults{Cut: 0.5}, "careful"
		},
		edit: func(r *vakrav1.EpisodeRecord) {
			if r.GetKey().GetAgent() != "careful" {
				r.Result.Calls[0].ToolFault = vakrav1.ToolFault_TOOL_FAULT_CUT
			}
		},
	}.write(t, faults)
	b.Open(reportURL(faults))
	b.Want("main", "1 agent on 8 tasks", "Under tool faults", "careful+faults")
	b.Click(`a[href*="injected=cut"]`)
	b.AwaitView("#episodes?")
	b.Click("a.row")
	b.AwaitText("Injected: cut")

	madeUpRun{agents: []string{"careful"}, domains: 1, tasks: 2, epochs: 1, plan: func(spec *vakrav1.RunSpec) {
		spec.Repair = &vakrav1.Repair{Run: "before"}
		for n, task := range spec.GetShards()[0].GetTasks() {
			spec.Repair.Episodes = append(spec.Repair.Episodes, &vakrav1.RepairedEpisode{
				Key:     &vakrav1.EpisodeKey{Agent: "careful", Capability: task.GetCapability(), Domain: "port_00", Task: task.GetId(), Epoch: 1},
				Failure: "wrong_tool", FailureStep: int32(n % 2), GivenSteps: 1, GoldSteps: int32(1 + n%4),
			})
		}
	}}.write(t, repair)
	b.Open(reportURL(repair))
	b.Want("main", "These are not scores", "Wrong tool", "After the last")
	followLinks(t, b, "#leaderboard")
	b.Click("a.row")
	b.AwaitText("It enters no leaderboard")
}

func markedViews() []string {
	return append(slices.Clone(tabs), firstFailure("#episode", markup), firstFailure("#task", markup), "#tool?name="+url.QueryEscape("get_port_00_berths_1"+markup))
}

func markupStaysText(t *testing.T, b *browser.Tab) {
	for _, view := range markedViews() {
		b.Go(view)
		b.Await(`[...document.querySelectorAll("details")].every((d) => (d.open = true) && d.children.length > 1)`)
		b.Want("main", markup)
		if n := browser.Eval[int](b, `document.querySelectorAll("img").length`); n > 0 {
			t.Errorf("in %s, markup became %d elements", view, n)
		}
	}
	b.Go("#leaderboard")
	b.Want("header", "nightly"+markup)
	b.Want("main", "careful"+markup, "outage"+markup, "is incomplete: between")
	b.Go(firstFailure("#episode", markup))
	b.Want(".step.answer", "There were no fewer than", markup)
	b.Click(".step.right button")
	b.Want(".step.right .response", "Quay", markup)
	b.Want("main", "policy"+markup, "earlier"+markup, "peek"+markup, "gold's value."+markup)
}

func fitsAPhone(t *testing.T, b *browser.Tab) {
	b.Resize(360, 740)
	defer b.Resize(900, 600)
	for _, view := range markedViews() {
		b.Go(view)
		if over := browser.Eval[int](b, `document.documentElement.scrollWidth - innerWidth`); over > 0 {
			t.Errorf("%s is %d pixels too wide", view, over)
		}
	}
}

func wrongAddresses(_ *testing.T, b *browser.Tab) {
	for view, want := range map[string]string{
		"#constructor": "No such view", "#episode?agent=nobody": "No such episode", "#task": "No such task",
		"#episodes?colour=red": "No episode matches", "#episodes?page=-1&sort=toString": "Page 1 of 3", "#tool?name=none": "No episode here uses it",
	} {
		b.Go(view)
		b.Want("main", want)
	}
}
