//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit/browser"
)

func TestAnOperatorFollowsARunInABrowser(t *testing.T) {
	u := newUser(t)
	b := browser.Start(t)
	u.run(0, "credentials", "init", "secrets")
	agentToken := u.run(0, "credentials", "token", "secrets/tokens.yaml", "--agent", "mine").stdout.String()
	operatorToken, err := os.ReadFile(u.path("secrets", "operator.token"))
	if err != nil {
		t.Fatal(err)
	}
	c, _ := startSecured(u)
	// A standby's page must show what the leader holds.
	web := freeAddress(t)
	standby := u.start(append([]string{"coordinator", "--web", web, "--tokens", "secrets/tokens.yaml", "--etcd", c.etcd,
		"--dir", "standby", "--archive", "archive", "--listen", freeAddress(t)}, tlsFlags("secrets", "coordinator")...)...)
	standby.await("serving the live page")

	b.Open("https://" + web + "/")
	b.Press(strings.TrimSpace(agentToken) + "\r")
	b.AwaitText("an agent's token")
	b.Press(strings.TrimSpace(string(operatorToken)) + "\r")
	b.AwaitText("No runs yet")
	b.Want("main", c.address, "Leader", "Standby", "Executors", "Gateways")

	// Nobody plays the remote agent's episodes, so the run stays half done.
	u.with("VAKRA_TLS_CA=secrets/ca.crt", "VAKRA_TOKEN="+string(operatorToken)).run(0, "run", "--cluster", c.address, "--detach", "--name", "night",
		"--agent", "gold", "--agent", "remote:mine", "--capability", "2", "--domain", "ferry_line", "--limit", "2")
	b.AwaitText("2 of 4")
	b.Open("https://" + web + "/" + browser.Eval[string](b, `document.querySelector("a.row").getAttribute("href")`))
	b.Want("main", "Progress", "2 of 4 episodes", "remote:mine", "Spent")
	b.Click("a.row")
	b.Await(`document.querySelector(".list a.row")`)
	b.Click(".list a.row")
	b.AwaitText("Achieved by call 1")
	b.Click("#label-wrong")
	b.Open(browser.Eval[string](b, "location.href"))
	b.Want(`.choice[aria-pressed="true"]`, "The answer is wrong")
	_, labels := b.Download("#labels-download")
	writeFile(t, u.path("labels.jsonl"), labels)
	checked := u.with("VAKRA_TLS_CA=secrets/ca.crt", "VAKRA_TOKEN="+string(operatorToken)).run(0, "judge", "check", "--cluster", c.address, "--labels", "labels.jsonl")
	mustContain(t, &checked.stdout, "Wrong, but accepted: gold, 2/ferry_line/", "1 answer in labels.jsonl")
	b.Click(".step .head a")
	b.AwaitText("What agents are told")

	progress := "https://" + web + "/?run=night#progress"
	for _, step := range []string{"1", "2"} {
		u.with("VAKRA_TLS_CA=secrets/ca.crt", "VAKRA_TOKEN="+string(operatorToken)).run(0, "run", "--cluster", c.address, "--detach", "--name", "step-"+step, "--tag", "step="+step,
			"--agent", "gold", "--capability", "2", "--domain", "ferry_line", "--limit", "2")
	}
	b.Open("https://" + web + "/#history")
	b.Hurry(20)
	b.Await(`document.querySelector(".trend polyline")`)
	b.Want("main", "Score by step", "night: It is running")
	b.Click(`.runs a[href^="#pair"]`)
	b.AwaitText("Worse on 0, and better on 0")
	b.Want("main", "step-2 against step-1", "No clear difference")

	b.Open(progress)
	b.Hurry(20)
	standby.freeze()
	b.AwaitText("Out of date since")
	b.Want(".title", "Out of date")
	standby.signal(syscall.SIGCONT)
	b.Await(`!document.body.innerText.includes("Out of date")`)

	b.ClickToLoad("#sign-out")
	b.Want("main", "Sign in")
	if n := browser.Eval[int](b, `sessionStorage.length + document.querySelectorAll("#sign-out, .tabs a").length`); n > 0 {
		t.Errorf("signing out leaves %d things behind", n)
	}
}
