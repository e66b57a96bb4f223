package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/vakra-cluster/vakra/internal/score"
)

type fields = map[string]any

// caller speaks the remote agents' protocol over HTTP.
type caller struct {
	t      *testing.T
	client *http.Client
	token  string
}

func (c caller) send(method, url string, body any) (code int, reply fields) {
	c.t.Helper()
	data, _ := json.Marshal(body)
	req, err := http.NewRequest(method, url, bytes.NewReader(data))
	if err != nil {
		c.t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.client.Do(req)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	if data, err = io.ReadAll(response.Body); err != nil || json.Unmarshal(data, &reply) != nil {
		c.t.Fatalf("%s gave %s: %v", url, data, err)
	}
	return response.StatusCode, reply
}

func (c caller) post(url string, body any) fields {
	c.t.Helper()
	code, reply := c.send(http.MethodPost, url, body)
	if code != http.StatusOK {
		c.t.Fatalf("%s gave %d %v", url, code, reply)
	}
	return reply
}

// startEnv returns an environment and the address that it printed.
func (u *user) startEnv(flags ...string) (*process, string) {
	p := u.start(append([]string{"env"}, flags...)...)
	for {
		more := p.stdout.grown.Next()
		if url, found := strings.CutSuffix(p.stdout.String(), "\n"); found {
			return p, url
		}
		p.awaitSignal(more, "its address")
	}
}

// goldPlay is what a run's outputs say of a task's gold.
type goldPlay struct {
	Task       string
	Capability int
	Gold       struct {
		Answer json.RawMessage
		Steps  []struct {
			Name      string
			Arguments json.RawMessage
		}
	}
}

// play plays gold, which is way 0, or one of six wrong ways. It returns all that it was told.
func (c caller) play(offer fields, gold goldPlay, way int) (told []any, ending fields) {
	url := offer["url"].(string)
	for _, own := range []string{"token", "key", "url", "mcp_url", "openai_url", "anthropic_url"} {
		delete(offer, own)
	}
	var calls []fields
	for _, step := range gold.Gold.Steps {
		calls = append(calls, fields{"name": step.Name, "arguments": step.Arguments})
	}
	answer := fields{"answer": score.GoldText(string(gold.Gold.Answer))}
	switch way {
	case 1:
		answer = fields{"answer": "It is 987654."}
	case 2:
		calls = calls[:max(0, len(calls)-1)]
	case 3:
		calls, answer = append(calls, fields{"name": "get_data", "arguments": "{"}), fields{"answer": "I can not answer."}
	case 4:
		for len(calls) <= 6 {
			calls = append(calls, fields{"name": "none"})
		}
	case 5:
		answer = fields{"error": "out of ideas"}
	case 6: // this breaks any policy that holds
		tools := offer["tools"].([]any)
		calls = append(calls, fields{"name": tools[0].(fields)["name"]}, fields{"name": tools[len(tools)-1].(fields)["name"]})
	}
	told = []any{offer}
	for _, call := range calls {
		seen := c.post(url+"/call", call)
		if told = append(told, seen); seen["step_limit"] == true {
			break
		}
	}
	return told, c.post(url+"/answer", answer)
}

func TestAnEnvironmentsEpisodesAreThoseOfARun(t *testing.T) {
	t.Parallel()
	u, c := newUser(t), caller{t: t, client: http.DefaultClient}
	limits := []string{"--max-steps", "6", "--top-k-tools", "20"}
	_, env := u.startEnv(limits...)
	run := u.start(append([]string{"run", "--agent", "remote:mine", "--epochs", "2", "--out", "out"}, limits...)...)
	u.run(0, "run", "--agent", "gold", "--out", "gold")
	golds, numbers := map[string]goldPlay{}, map[string]int{}
	for i, gold := range readLines[goldPlay](t, u.path("gold", "episodes.jsonl")) {
		golds[gold.Task], numbers[gold.Task] = gold, i
	}
	if _, list := c.send(http.MethodGet, env+"/v1/tasks", nil); len(list["tasks"].([]any)) != len(golds) {
		t.Errorf("it lists %d tasks of %d", len(list["tasks"].([]any)), len(golds))
	}

	gateway := "http://" + run.await("Remote agents connect to ")
	var rewards sync.Map
	var players sync.WaitGroup
	claims := make(chan struct{}, 2*len(golds))
	for range cap(claims) {
		claims <- struct{}{}
	}
	close(claims)
	for range 16 {
		players.Go(func() {
			for range claims {
				var offer fields
				for offer == nil {
					offer, _ = c.post(gateway+"/v1/claim", fields{"queue": "mine"})["episode"].(fields)
				}
				key := offer["key"].(fields)
				task, way := key["task"].(string), 0
				if key["epoch"] == 2.0 {
					way = 1 + numbers[task]%6
				}
				want, ending := c.play(offer, golds[task], way)
				got, reward := c.play(c.post(env+"/v1/claim", fields{"task": task, "capability": key["capability"]})["episode"].(fields), golds[task], way)
				if !reflect.DeepEqual(got, want) || reward["status"] != ending["status"] {
					t.Errorf("%s, played in way %d, is told\n%.2000v and %v\nand in a run\n%.2000v and %v", task, way, fmt.Sprint(got), reward, fmt.Sprint(want), ending)
				}
				rewards.Store(fmt.Sprint(task, key["epoch"]), reward)
			}
		})
	}
	players.Wait()
	run.wait(0)

	failures := map[string]int{}
	for _, e := range u.episodes("out") {
		stored, _ := rewards.Load(fmt.Sprint(e.Task, e.Epoch))
		got := stored.(fields)
		want := fields{
			"status": got["status"], "hole": false, "steps_reached": got["steps_reached"],
			"reward": float64(*e.Strict), "strict": float64(*e.Strict), "score": float64(*e.Score), "policy_ok": e.PolicyOK, "failure": nil,
		}
		if failures[e.Failure]++; e.Failure != "" {
			want["failure"] = e.Failure
		}
		if e.Epoch == 1 && e.Status == "answered" && e.Capability < 4 {
			want["steps_reached"] = 1.0
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s in epoch %d got %v; want %v", e.Task, e.Epoch, got, want)
		}
	}
	for _, kind := range []string{"", "step_limit", "agent_error", "policy_violation", "false_refusal", "no_tool_call", "stopped_early", "hallucinated_answer"} {
		if failures[kind] == 0 {
			t.Errorf("no play ended as %q: %v", kind, failures)
		}
	}
}

func TestAnEnvironmentIsClosedToStrangersAndDrains(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	mustContain(t, &u.run(1, "env", "--listen", ":0").stderr, "--tls-cert, --tls-key, --tokens")
	mustContain(t, &u.run(2, "env", "--suite", "cluster:shop").stderr, "give the suite's folder")
	mustContain(t, &u.run(1, "env", "--task", "ferry-0002").stderr, `did you mean "ferry-002"`)
	u.run(0, "credentials", "init", "secrets")
	pool := x509.NewCertPool()
	if ca, err := os.ReadFile(u.path("secrets", "ca.crt")); err != nil || !pool.AppendCertsFromPEM(ca) {
		t.Fatal(err)
	}
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: pool}}}
	as := func(flags ...string) caller {
		return caller{t, client, strings.TrimSpace(u.run(0, append([]string{"credentials", "token", "secrets/tokens.yaml"}, flags...)...).stdout.String())}
	}
	trainer, other, inRun := as("--agent", "trainer"), as("--agent", "other"), as("--agent", "kept", "--run", "night")
	p, url := u.startEnv("--task", "ferry-002", "--tls-cert", "secrets/gateway.crt", "--tls-key", "secrets/gateway.key", "--tokens", "secrets/tokens.yaml",
		"--metrics", "127.0.0.1:0", "--drain", "1h")
	env, claim := findPort(p), fields{"task": "ferry-002"}
	env.wantProbes(http.StatusOK)
	episode := trainer.post(url+"/v1/claim", claim)["episode"].(fields)["url"].(string)
	refused := func(c caller, method, url string, want int) {
		t.Helper()
		if code, reply := c.send(method, url, claim); code != want {
			t.Errorf("%s gave %d %v; want %d", url, code, reply, want)
		}
	}
	refused(caller{t, client, ""}, http.MethodGet, url+"/v1/tasks", http.StatusUnauthorized)
	refused(trainer, http.MethodPost, strings.Replace(url, "https", "http", 1)+"/v1/claim", http.StatusUnauthorized)
	refused(inRun, http.MethodPost, url+"/v1/claim", http.StatusForbidden)
	refused(other, http.MethodPost, episode+"/heartbeat", http.StatusForbidden)
	trainer.post(trainer.post(url+"/v1/claim", claim)["episode"].(fields)["url"].(string)+"/answer", fields{"answer": "3"})
	env.awaitValues(map[string]float64{"vakra_executor_episodes": 1, `vakra_env_episodes_total{outcome="wrong"}`: 1})

	p.signal(syscall.SIGTERM)
	p.await("draining")
	env.wantProbes(http.StatusServiceUnavailable)
	refused(trainer, http.MethodPost, url+"/v1/claim", http.StatusServiceUnavailable)
	trainer.post(episode+"/call", fields{"name": "get_port_berths", "arguments": fields{"port": "South Skerra"}})
	if reply := trainer.post(episode+"/answer", fields{"answer": 2}); reply["reward"] != 1.0 {
		t.Errorf("during the drain, a right answer got %v", reply)
	}
	p.wait(0)

	_, keyed := u.startEnv("--task", "ferry-002")
	refused(caller{t, client, ""}, http.MethodGet, keyed[:strings.LastIndex(keyed, "/")]+"/v1/tasks", http.StatusUnauthorized)
}
