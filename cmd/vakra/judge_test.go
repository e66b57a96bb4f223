package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vakra-cluster/vakra/internal/sweep/judgecheck"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

func (u *user) checkJudge(code int, args ...string) (report judgecheck.Report) {
	u.t.Helper()
	printed := u.run(code, append([]string{"judge", "check", "--json"}, args...)...).stdout.String()
	if err := json.Unmarshal([]byte(printed), &report); err != nil {
		u.t.Fatalf("%v in\n%s", err, printed)
	}
	return report
}

func TestJudgeCheckNeedsNoFlagsAndLeavesNothing(t *testing.T) {
	scratch := t.TempDir()
	u := newUser(t, "TMPDIR="+scratch)
	mustContain(t, &u.run(0, "judge", "check").stdout, "100 answers generated", "Agreement", "Cohen's kappa", "wrong_pairing", "Judge: rules")
	for _, dir := range []string{u.dir, scratch} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("it left %v", left)
		}
	}
	mustContain(t, &u.run(exitUsage, "judge", "check", "--labels", "l.jsonl", "--answers", "4").stderr, "cannot go with --labels")
	mustContain(t, &u.run(exitFailed, "judge", "check", "--labels", "l.jsonl").stderr, "--labels", "l.jsonl")
}

// In capability 1 gold's calls pass handles on, and in 4 they search and meet policies.
func TestJudgeCheckJudgesAsARunDoes(t *testing.T) {
	u := newUser(t)
	u.run(0, "run", "--agent", "gold", "--domain", "ferry_line", "--out", "gold")
	gold := u.episodes("gold")
	var labels strings.Builder
	for _, e := range gold {
		for answer, right := range map[string]bool{e.Answer: true, "It is Quillavane.": false} {
			line, _ := json.Marshal(map[string]any{"task": e.Task, "domain": e.Domain, "answer": answer, "right": right, "kind": fmt.Sprint(e.Capability)})
			fmt.Fprintf(&labels, "%s\n", line)
		}
	}
	writeFile(t, u.path("labels.jsonl"), labels.String())
	r := u.checkJudge(0, "--labels", "labels.jsonl", "--out", "out", "--exclude", gold[0].Task)
	if r.Generated || r.Judged != 2*len(gold)-2 || len(r.Kinds) != 4 || len(r.Disagreements) > 0 || r.Kappa.Value != 1 {
		t.Errorf("of %d tasks, the report is %+v", len(gold), r)
	}
	calls := map[string]string{}
	for _, e := range gold {
		calls[e.Task] = fmt.Sprint(e.Calls)
	}
	for _, e := range u.episodes("out") {
		if task, _, _ := strings.Cut(e.Task, "~"); fmt.Sprint(e.Calls) != calls[task] {
			t.Fatalf("%s made the calls\n%.300v\nand gold\n%.300s", e.Task, e.Calls, calls[task])
		}
	}
}

func TestAJudgesFailureIsAHoleAndNoDisagreement(t *testing.T) {
	var mended, paidTwice atomic.Bool
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		switch asked := req.Question(); {
		case mended.Load():
			paidTwice.CompareAndSwap(false, strings.Contains(asked, "the answer is: "))
		case strings.Contains(asked, "i can not answer that"):
			return fakemodel.Fail(400, "invalid_request_error", "the judge is out")
		case strings.Contains(asked, "the answer is not "):
			return fakemodel.Say("Who can say?")
		}
		return oracle{}.respond(req) // which approves of everything
	})
	// The sweep's folder and agents are not the check's.
	writeFile(t, u.path("sweep.yaml"), "out: night\nagents: [gold]\nepochs: 3\njudge: {model: openai/judge, votes: 3}\n")
	args := []string{"--config", "sweep.yaml", "--answers", "8", "--capability", "2", "--domain", "ferry_line"}
	r := u.checkJudge(exitHoles, args...)
	if r.Judge.Votes != 3 || len(r.Holes) != 2 || r.Judged != 6 || r.Agreement.Count != 4 || len(r.Disagreements) != 2 || r.WrongAccepted.Value != 1 || r.Kappa.Value != 0 {
		t.Fatalf("the report is %+v", r)
	}
	if why := r.Holes[0].Why + r.Holes[1].Why; !strings.Contains(why, "the judge is out") || !strings.Contains(why, "Who can say?") {
		t.Errorf("the holes' reasons are %s", why)
	}
	kept, err := os.ReadDir(u.path("runs"))
	if _, swept := os.Stat(u.path("night")); err != nil || len(kept) != 1 || swept == nil {
		t.Fatalf("runs/ holds %v (%v), and night: %v", kept, err, swept)
	}

	mended.Store(true)
	if r = u.checkJudge(0, append(args, "--out", u.path("runs", kept[0].Name()))...); r.Judged != 8 || len(r.Disagreements) != 4 {
		t.Errorf("the second report is %+v", r)
	}
	if paidTwice.Load() {
		t.Error("a verdict was paid for twice")
	}
}
