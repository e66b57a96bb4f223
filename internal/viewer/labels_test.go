package viewer_test

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit/browser"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func labelling(t *testing.T, b *browser.Tab) {
	const awkward = "Two \"lines\",\nfor Zoë" + markup
	long, dir := strings.Repeat("long ", 1000), t.TempDir()
	madeUpRun{agents: []string{"careful", "hasty"}, domains: 1, tasks: 2, epochs: 1, edit: func(r *vakrav1.EpisodeRecord) {
		switch ending := r.GetResult().GetEnding(); r.GetKey().GetTask() {
		case "task-00-0000":
			ending.Answer, r.Verdict.Score, r.Verdict.Strict = "None.", true, true
		case "task-00-0001":
			ending.Answer = awkward
		case "task-00-0002":
			ending.Answer = long
		case "task-00-0004":
			r.Result.PolicyViolation, r.Verdict.Score, r.Verdict.Strict = "It searched.", false, false
		case "task-00-0003":
			ending.Status = vakrav1.Status_STATUS_TIMEOUT
		}
	}}.write(t, dir)
	passed := strings.Replace(firstFailure("#episode", ""), "0001", "0000", 1)
	episode := func(capability, task string) string {
		return strings.NewReplacer("0000", task, "capability=1", "capability="+capability).Replace(passed)
	}
	const chosen = `.choice[aria-pressed="true"]`

	for _, page := range []string{reportURL(dir), serve(t, dir)} {
		b.Open(page + passed)
		b.Want("#label-right", "The answer is right", "the verdict is right")
		b.Click("#label-right")
		b.Click("#label-wrong")
		b.Go(firstFailure("#episode", ""))
		b.Press("r")
		b.Want(chosen, "The answer is right", "the verdict is wrong")

		// Another agent's episode has the same answer.
		b.Open(page + strings.Replace(passed, "careful", "hasty", 1))
		b.Want(chosen, "The answer is wrong", "the verdict is wrong")
		b.Go("#episodes")
		name, got := b.Download("#labels-download")
		want := `{"task":"task-00-0000","domain":"port_00","capability":1,"answer":"None.","right":false,"kind":"careful"}` + "\n" +
			`{"task":"task-00-0001","domain":"port_00","capability":1,"answer":"Two \"lines\",\nfor Zoë` + strings.ReplaceAll(markup, `"`, `\"`) + `","right":true,"kind":"careful"}` + "\n"
		if name != "labels-nightly.jsonl" || got != want {
			t.Errorf("%s holds\n%swant\n%s", name, got, want)
		}

		b.Go(passed)
		b.Press("w")
		b.Want(chosen, "(no such element)")
		b.Want("#labels-download", "Download 1 label")
		browser.Eval[bool](b, `(window.confirm = () => true)()`)
		b.Click("#labels-remove")
		b.Open(page + episode("2", "0003"))
		b.Want(".choice", "(no such element)")
		b.Go(episode("3", "0004"))
		b.Want("main", "The answer is right", "failed on its calls")
		b.Want(".choice small", "(no such element)")

		if b.Go(episode("2", "0002")); page == reportURL(dir) {
			b.Want("main", "only the beginning of the answer")
			b.Want(".choice", "(no such element)")
			continue
		}
		browser.Eval[bool](b, `Boolean(Storage.prototype.setItem = () => { throw new Error("full"); })`)
		b.Press("w")
		b.Want(".labels", "Download 1 label", "The browser does not keep them")
		if _, got := b.Download("#labels-download"); !strings.Contains(got, `"answer":"`+long+`"`) {
			t.Errorf("the label lacks the whole answer: %.200s", got)
		}
	}
}
