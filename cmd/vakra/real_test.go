package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// These tests run real models on real servers, each with its default settings. The models
// are too small to score much. The tests want every failure to be the model's.

var allServers = flag.Bool("all-servers", false, "try llama.cpp, LiteLLM and sentence-transformers too, on VAKRA's tasks")

// serve starts a server, and returns once it answers at ready.
func serve(t *testing.T, ready string, env []string, program string, args ...string) *process {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env = append(env, "HOME="+t.TempDir(), "PATH="+os.Getenv("PATH"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ollama's runners would outlive it
	p := startProcess(t, cmd)
	t.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	for {
		if reply, err := http.Get(ready); err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK {
			return p
		}
		select {
		case <-p.exited:
			t.Fatalf("%s ended\n%s", program, &p.stderr)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func startOllama(t *testing.T) (address string) {
	address = freeAddress(t)
	serve(t, "http://"+address, []string{"OLLAMA_HOST=" + address, "OLLAMA_MODELS=" + testkit.Models(t, "store"), "OLLAMA_NO_CLOUD=1"},
		testkit.Models(t, "ollama", "bin", "ollama"), "serve")
	return address
}

// wantOnlyTheModelsFailures also waits longer than a test of fakes would.
func (u *user) wantOnlyTheModelsFailures(episodes int, args ...string) {
	u.t.Helper()
	began, p := time.Now(), u.start(append(args, "--out", "out")...)
	<-p.exited
	p.wait(0)
	played := u.episodes("out")
	u.t.Logf("%v in %s\n%s", tally(played), time.Since(began).Round(time.Second), &p.stdout)
	for _, e := range played {
		if len(played) != episodes || len(e.Faults) > 0 || !slices.Contains([]string{"answered", "step_limit", "output_limit", "timeout"}, e.Status) {
			u.t.Errorf("%s, one of %d episodes, is %s after the faults %q: %s", e.Task, len(played), e.Status, e.Faults, e.Error)
		}
	}
}

var shortlisted = []string{"--top-k-tools", "4", "--tool-embedder", "ollama/all-minilm", "--embedder", "ollama/all-minilm"}

func TestRealOllama(t *testing.T) {
	address := startOllama(t)
	args := []string{"run", "--domain", "ferry_line", "--limit", "1", "--max-tokens", "64", "--max-steps", "3"}
	t.Run("a shortlist by the real embedder", func(t *testing.T) {
		newUser(t, "OLLAMA_HOST="+address).wantOnlyTheModelsFailures(2, slices.Concat(args, shortlisted, []string{"--capability", "2,4", "--model", "ollama/tiny"})...)
	})
	// With the tools, this takes more than Ollama's default window and less than the model's.
	config := filepath.Join(t.TempDir(), "sweep.yaml")
	writeFile(t, config, "defaults:\n  system_prompt: "+strings.Repeat("Answer with the tools. ", 200))
	args = append(args, "--capability", "2", "--config", config)
	t.Run("its imitation of OpenAI cuts the prompt", func(t *testing.T) {
		p := newUser(t, "OPENAI_BASE_URL=http://"+address+"/v1").start(append(args, "--model", "openai/tiny")...)
		// The probe stops the run. On a machine too slow for the probe, the episode is a hole.
		<-p.exited
		if said := p.stdout.String() + p.stderr.String(); p.cmd.ProcessState.Success() || !strings.Contains(said, "cut a prompt") {
			t.Errorf("want no score, and the cause:\n%s", said)
		}
	})
	t.Run("its own API raises the window", func(t *testing.T) {
		u := newUser(t, "OLLAMA_HOST="+address)
		u.wantOnlyTheModelsFailures(1, append(args, "--model", "ollama/tiny")...)
		if read := u.exported("out").Agents[0].Overall.Usage.Agent; read.InputTokens <= 4096*read.ModelCalls {
			t.Errorf("the model read %+v; want more than the default window", read)
		}
	})
}

func mini(t *testing.T) []string {
	if !*allServers {
		t.Skip("takes half an hour: run make real-models")
	}
	return []string{"--suite", testkit.Checkout(t), "--data", testkit.Shared(t, "vakra-mini", "data")}
}

func TestRealSweeps(t *testing.T) {
	args := slices.Concat([]string{"run", "--domain", "video_games", "--limit", "2"}, mini(t), shortlisted)
	ollama := startOllama(t)
	startLlama := func(t *testing.T, flags ...string) (url string) {
		host, port, _ := net.SplitHostPort(freeAddress(t))
		url = "http://" + host + ":" + port
		serve(t, url+"/health", nil, testkit.Models(t, "llama.cpp", "bin", "llama-server"), append(flags, "--model", testkit.Models(t, "small.gguf"), "--port", port)...)
		return url + "/v1"
	}
	template := []string{"--chat-template-file", filepath.Join(testkit.Root(t), "cmd", "vakra", "testdata", "models", "tools.jinja")}
	t.Run("Ollama", func(t *testing.T) {
		newUser(t, "OLLAMA_HOST="+ollama).wantOnlyTheModelsFailures(8, append(args, "--model", "ollama/small")...)
	})
	t.Run("llama.cpp", func(t *testing.T) {
		args := append(args, "--model", "openai/small")
		mustContain(t, &newUser(t, "OLLAMA_HOST="+ollama, "OPENAI_BASE_URL="+startLlama(t)).run(exitFailed, args...).stderr, template[0])
		newUser(t, "OLLAMA_HOST="+ollama, "OPENAI_BASE_URL="+startLlama(t, template...)).wantOnlyTheModelsFailures(8, args...)
	})
	t.Run("LiteLLM before llama.cpp", func(t *testing.T) {
		host, port, _ := net.SplitHostPort(freeAddress(t))
		config, url := filepath.Join(t.TempDir(), "litellm.yaml"), "http://"+host+":"+port
		writeFile(t, config, fmt.Sprintf("model_list: [{model_name: small, litellm_params: {model: openai/small, api_key: none, api_base: %q}}]", startLlama(t, template...)))
		serve(t, url+"/health/liveliness", []string{"LITELLM_LOCAL_MODEL_COST_MAP=True", "LITELLM_MASTER_KEY=" + testKey},
			testkit.Models(t, "python", "bin", "litellm"), "--config", config, "--host", host, "--port", port, "--telemetry", "False")
		newUser(t, "OLLAMA_HOST="+ollama, "LITELLM_BASE_URL="+url, "LITELLM_API_KEY="+testKey).wantOnlyTheModelsFailures(2, append(args, "--capability", "2", "--model", "litellm/small")...)
	})
}

func TestRealShortlistsAreThoseOfSentenceTransformers(t *testing.T) {
	data, ollama := mini(t), startOllama(t)
	u, _ := withModels(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("OK") })
	u.env = append(u.env, "OLLAMA_HOST="+ollama)
	u.run(0, append([]string{"run", "--capability", "2", "--model", "openai/m", "--top-k-tools", "32", "--tool-embedder", "ollama/all-minilm", "--out", "out"}, data...)...)
	gold, tools := newOracle(t, source.Location{Suite: data[1], Data: data[3]}), map[string]json.RawMessage{}
	var episodes []map[string]any
	for _, e := range u.episodes("out") {
		if tools[e.Domain] == nil {
			tools[e.Domain] = json.RawMessage(u.run(0, append([]string{"tools", "--json", "--domain", e.Domain}, data...)...).stdout.String())
		}
		episodes = append(episodes, map[string]any{"domain": e.Domain, "query": e.Query, "kept": e.Tools.Shortlist, "gold": gold[e.Query].Calls[0].Name})
	}
	job, _ := json.Marshal(map[string]any{
		"model": testkit.Models(t, "sentence-transformers", "all-MiniLM-L6-v2"), "server": "http://" + ollama + "/v1/embeddings",
		"canary": broker.Canary, "tools": tools, "episodes": episodes,
	})
	python := exec.Command(testkit.Models(t, "python", "bin", "python"), filepath.Join("testdata", "models", "shortlists.py"))
	python.Stdin, python.Stderr, python.Env = bytes.NewReader(job), t.Output(), append(os.Environ(), "HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1")
	printed, err := python.Output()
	var report struct {
		Shortlists struct {
			Shared float64 `json:"tools_shared"`
		}
		SameWeights map[string]float64 `json:"same_weights"`
		Tuned       map[string]struct{ Moved float64 }
	}
	if t.Logf("%s", printed); err != nil || json.Unmarshal(printed, &report) != nil || report.Shortlists.Shared < 0.99 {
		t.Fatalf("%v; want nearly the same shortlists", err)
	}
	for how, moved := range report.SameWeights {
		if moved > 0.03 || report.Tuned["30"].Moved < 0.03 {
			t.Errorf("%s moves the vector by %v, and 30 steps of tuning by %v; want 3%% to lie between", how, moved, report.Tuned["30"].Moved)
		}
	}
}
