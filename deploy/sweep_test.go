package deploy

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

func TestTheGuideLeadsToFinishedSweeps(t *testing.T) {
	w := newWorld(t)
	connections := w.node.observe(map[string]string{
		strings.TrimPrefix(w.store.URL, "http://"):  "bucket",
		strings.TrimPrefix(w.model.Root, "http://"): "models",
	})
	w.firstSweep()
	w.wantHeadsClosed()
	w.restartEverything()
	w.wantHeadsClosed()
	w.nightly()
	w.spentBudget()
	w.agents()
	w.environment()

	seen := connections()
	for _, link := range seen {
		parts := strings.Fields(link)
		if port, _ := strconv.Atoi(parts[2]); !isLink(parts[0], parts[1], port) {
			t.Errorf("the network policies would refuse the connection %q", link)
		}
	}
	if !slices.Contains(seen, "gateway executor 7400") {
		t.Errorf("the connections seen are only %q", seen)
	}
}

// firstSweep follows the guide, and evicts the Job's pod in the middle of its run.
func (w *world) firstSweep() {
	w.reader.follow("Make the secrets")
	w.reader.follow("Write your overlay")
	w.reader.follow("Start it")
	for _, name := range services {
		w.node.serve(name)
	}
	await(w.t, "a question to the model", func() bool { return w.asked.Load() })
	w.wantQueueDepth()
	name := w.jobPods()[0].Metadata.Name
	eviction := fields{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": fields{"name": name}}
	must(w.t, w.api.call(http.MethodPost, pods+"/"+name+"/eviction", eviction, nil))
	await(w.t, "the end of the evicted pod", w.jobPods()[0].process.Load().ended)
	close(w.lifted)

	w.reader.follow("Wait for the result")
	w.wantSweep("sweep")
	w.wantEnd("sweep", "Complete CompletionsReached", 130, 0)
	if failed := w.api.kubectl("get", "job/sweep", "-o", "jsonpath={.status.failed}"); failed != "" {
		w.t.Errorf("the eviction counts as %s failures", failed)
	}
}

// wantHeadsClosed writes to etcd with the executors' certificate.
func (w *world) wantHeadsClosed() {
	dir := filepath.Join(w.api.home, "vakra-credentials")
	secure, err := transport.TLSInfo{CertFile: dir + "/executor.crt", KeyFile: dir + "/executor.key", TrustedCAFile: dir + "/ca.crt"}.ClientConfig()
	must(w.t, err)
	etcd, err := clientv3.New(clientv3.Config{Endpoints: []string{"https://" + w.node.address(0) + ":2379"}, TLS: secure, Logger: zap.NewNop()})
	must(w.t, err)
	defer etcd.Close()
	if _, err := etcd.Put(patient(w.t), "/vakra/runs/other", "{}"); !errors.Is(err, rpctypes.ErrPermissionDenied) {
		w.t.Errorf("an executor's write of a run's head = %v; want it denied", err)
	}
}

// wantQueueDepth wants the series that the autoscaler asks for on a coordinator's metrics port.
func (w *world) wantQueueDepth() {
	var scraped string
	for _, p := range w.node.taken() {
		if p.component() == "coordinator" {
			page, _ := get("http://" + p.ip + ":" + p.Metadata.Annotations["prometheus.io/port"] + "/metrics") // a standby may still be starting
			scraped += page
		}
	}
	type scaler struct {
		Metrics []struct {
			External struct {
				Metric struct {
					Name     string
					Selector selector
				}
			}
		}
	}
	metrics := specs[scaler](render(w.t, everyBuild(w.t)["autoscale"]), "HorizontalPodAutoscaler")["executor"].Metrics
	if len(metrics) == 0 {
		w.t.Error("the autoscaler has no metrics")
	}
	for _, m := range metrics {
		series := fmt.Sprintf("\n%s{state=%q} ", m.External.Metric.Name, m.External.Metric.Selector.MatchLabels["state"])
		if !strings.Contains(scraped, series) {
			w.t.Errorf("no coordinator reports%s", series)
		}
	}
}

// restartEverything replaces every pod, so that no coordinator has seen the run.
func (w *world) restartEverything() {
	old := w.node.taken()
	// The new pods also get the agents' tokens, the prices that a budget needs, and the live page.
	w.reader.follow("Remote agents")
	w.reader.follow("Agents as pods")
	w.reader.run(`
		echo 'endpoints: {openai: {price: {input: 2, output: 8}}}' > mine/endpoints.yaml
		printf '  - {name: endpoints, behavior: replace, files: [endpoints.yaml], options: {disableNameSuffixHash: true}}\n' >> mine/kustomization.yaml
		echo 'components: [../deploy/k8s/components/live-page]' >> mine/kustomization.yaml
		kubectl apply -k mine`)
	w.api.kubectl("rollout", "restart", "statefulset,deployment")
	await(w.t, "new pods for old", func() bool {
		ready := slices.DeleteFunc(w.node.taken(), func(p *running) bool { return !p.ready.Load() })
		lingers := slices.ContainsFunc(old, func(p *running) bool { return !p.process.Load().ended() })
		return !lingers && len(ready) == 9
	})
	w.operate("vakra runs export sweep --connect-timeout 5m --out again")
	again, err := os.ReadFile(filepath.Join(w.reader.dir, "again/episodes.jsonl"))
	must(w.t, err)
	if string(again) != w.written("sweep", "episodes.jsonl") {
		w.t.Error("the run's episodes differ after the restart")
	}
	w.wantLivePage()
}

// wantLivePage asks each coordinator as a browser would through a forwarded port.
func (w *world) wantLivePage() {
	secret := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(w.api.home, "vakra-credentials", name))
		must(w.t, err)
		return bytes.TrimSpace(data)
	}
	trust := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"}
	trust.RootCAs.AppendCertsFromPEM(secret("ca.crt"))
	browser := http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}, Timeout: stuck}
	var statuses []int
	for _, p := range w.node.taken() {
		if p.component() != "coordinator" || !p.ready.Load() || p.process.Load().ended() {
			continue
		}
		for _, token := range []string{"", string(secret("operator.token"))} {
			req, err := http.NewRequest(http.MethodGet, "https://"+p.ip+":7480/api/runs", nil)
			must(w.t, err)
			req.Header.Set("Authorization", "Bearer "+token)
			reply, err := browser.Do(req)
			must(w.t, err)
			statuses = append(statuses, reply.StatusCode)
			must(w.t, reply.Body.Close())
		}
	}
	if !slices.Equal(statuses, []int{401, 200, 401, 200}) {
		w.t.Errorf("without and with the operator's token, the live pages answer %v", statuses)
	}
}

// nightly has the controller make up for a night that it seems to have missed. The
// sweep names a pushed suite, as a real one must.
func (w *world) nightly() {
	w.operate("vakra suite push ferries --domain ferry_line --connect-timeout 5m; echo 'suite: cluster:ferries' >> mine/sweep.yaml")
	before := len(w.jobPods())
	w.reader.follow("Nightly runs")
	const cronJob = "/apis/batch/v1/namespaces/vakra/cronjobs/nightly"
	missed := time.Now().Add(-48 * time.Hour).UTC().Format(time.RFC3339)
	must(w.t, w.api.call(http.MethodPatch, cronJob+"/status", fields{"status": fields{"lastScheduleTime": missed}}, nil))
	must(w.t, w.api.call(http.MethodPatch, cronJob, json.RawMessage(`{"spec": {"startingDeadlineSeconds": null}}`), nil))
	await(w.t, "the night's Job", func() bool { return len(w.jobPods()) > before })
	job := w.jobPods()[before].Metadata.Labels["batch.kubernetes.io/job-name"]
	if !strings.HasPrefix(job, "nightly-") {
		w.t.Fatalf("the night's Job is %s", job)
	}
	w.wantEnd(job, "Complete CompletionsReached", 0)
	w.wantSweep(job)
	if strings.Contains(w.written(job, "episodes.jsonl"), "city_library") {
		w.t.Error("the night's run has a domain that was not pushed")
	}
}

// spentBudget ends a run with 3, which must not be retried.
func (w *world) spentBudget() {
	w.reader.run(`
		echo 'budget: 0.000001' >> mine/sweep.yaml
		echo 'concurrency: 1' >> mine/sweep.yaml
		kubectl apply -k mine`)
	w.api.kubectl("create", "job", "try-1", "--from=cronjob/nightly")
	w.wantEnd("try-1", "Failed PodFailurePolicy", 3)
	w.written("try-1", "summary.json")
}

// agents has the pods of both kinds play two runs, the second after they had nothing left.
func (w *world) agents() {
	w.reader.follow("Start the agents")
	for _, run := range []string{"pods-1", "pods-2"} {
		w.operate("vakra run --agent remote:command,remote:python --agent-model openai/gpt-6.2-sol --domain ferry_line --limit 1 --out " + run)
		episodes, err := os.ReadFile(filepath.Join(w.reader.dir, run, "episodes.jsonl"))
		must(w.t, err)
		tally := map[string]int{}
		for line := range bytes.Lines(episodes) {
			e := decode[struct{ Agent, Answer string }](w.t, line)
			tally[e.Agent+": "+e.Answer]++
		}
		if tally["remote:command: I do not know."] != 4 || tally["remote:python: I do not know."] != 4 {
			w.t.Errorf("%s has the answers %v; want the model's, four times from each agent", run, tally)
		}
	}
	w.api.kubectl("delete", "deployment", "command-agent", "python-agent")
	await(w.t, "the end of the agents' pods", func() bool {
		return !slices.ContainsFunc(w.node.taken(), func(p *running) bool { return p.isAgent() && !p.process.Load().ended() })
	})
}
