package deploy

import (
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	"github.com/vakra-cluster/vakra/internal/testkit/s3test"
)

const (
	image   = "lab/vakra"
	version = "v0.0.1-test"
	key     = "sk-test-0123456789"
)

// world is a Kubernetes cluster, a bucket, a model, and a reader of the guide.
type world struct {
	t      *testing.T
	api    *apiServer
	node   *node
	reader *reader
	store  *s3test.Server
	bucket string
	model  *fakemodel.Server
	// The model sets asked at its first question, and answers once lifted is closed.
	asked  atomic.Bool
	lifted chan struct{}
}

func newWorld(t *testing.T) *world {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux, where all of 127.0.0.0/8 is loopback")
	}
	testkit.Program(t, "kube-controller-manager")
	testkit.Program(t, "curl")
	testkit.Program(t, "jq")
	python := testkit.Python(t, "grpc", "anthropic")
	etcd := render(t, "k8s/base").pods()["etcd"].container().Image
	w := &world{t: t, store: s3test.Start(t), api: startAPIServer(t), lifted: make(chan struct{})}
	w.api.startControllers()
	w.bucket = strings.TrimPrefix(w.store.Bucket(t), "s3://")
	w.model = fakemodel.Start(t, w.respond)
	binary := build(t, version)
	w.node = startNode(t, w.api, map[string]string{
		image + ":" + version: binary, etcd + " etcd": testkit.Program(t, "etcd"),
		image + "-command:" + version + " vakra": binary, image + "-python:" + version + " python": python,
	})
	// The guide's first block has the reader fill these in.
	w.reader = &reader{t: t, dir: newSite(t), names: strings.NewReplacer(w.node.names()...), env: slices.Concat(w.api.env(), w.store.Env(), []string{
		"IMAGE=" + image, "VERSION=" + version, "BUCKET=" + w.bucket, "OPENAI_API_KEY=" + key, "OPENAI_BASE_URL=" + w.model.URL,
		"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"),
	})}
	return w
}

func (w *world) respond(req *fakemodel.Request) fakemodel.Response {
	if req.Header.Get("Authorization") != "Bearer "+key {
		return fakemodel.Fail(http.StatusUnauthorized, "invalid_api_key", "not the key of the Secret")
	}
	if !req.IsProbe() {
		w.asked.Store(true)
		select {
		case <-w.lifted:
		case <-req.Context.Done():
		}
	}
	return fakemodel.Say("I do not know.")
}

// outcome waits for a Job's end, and returns it with its reason.
func (w *world) outcome(job string) (outcome string) {
	await(w.t, "the end of "+job, func() bool {
		var found struct {
			Status struct {
				Conditions []struct{ Type, Reason string }
			}
		}
		must(w.t, w.api.call(http.MethodGet, "/apis/batch/v1/namespaces/vakra/jobs/"+job, nil, &found))
		for _, c := range found.Status.Conditions {
			if c.Type == "Complete" || c.Type == "Failed" {
				outcome = c.Type + " " + c.Reason
			}
		}
		return outcome != ""
	})
	return outcome
}

func (w *world) wantEnd(job, outcome string, codes ...int) {
	w.t.Helper()
	if got := w.outcome(job); got != outcome || !slices.Equal(w.node.exitCodes(job), codes) {
		w.t.Fatalf("%s is %q, and its pods exited with %v; want %q and %v", job, got, w.node.exitCodes(job), outcome, codes)
	}
}

// written returns a file of a run's outputs, from the bucket.
func (w *world) written(run, name string) string {
	w.t.Helper()
	object, err := w.store.Client.GetObject(w.t.Context(), w.bucket, "runs/"+run+"/"+name, minio.GetObjectOptions{})
	must(w.t, err)
	defer object.Close()
	data, err := io.ReadAll(object)
	if err != nil {
		w.t.Fatalf("%s of %s: %v", name, run, err)
	}
	return string(data)
}

// wantSweep checks the outputs of the guide's sweep.
func (w *world) wantSweep(run string) {
	w.t.Helper()
	tally := map[string]int{}
	for line := range strings.Lines(w.written(run, "episodes.jsonl")) {
		e := decode[struct {
			Agent, Status, Answer string
			Score                 *int
		}](w.t, []byte(line))
		if e.Status != "answered" || e.Score == nil || e.Agent == "gold" && *e.Score != 1 || e.Agent != "gold" && e.Answer != "I do not know." {
			w.t.Errorf("%s has the episode %.300s", run, line)
		}
		tally[e.Agent]++
	}
	if tasks := tally["gold"]; tasks == 0 || !slices.Equal(slices.Collect(maps.Values(tally)), []int{tasks, tasks}) {
		w.t.Errorf("%s has the episodes %v; want as many of gold as of the model", run, tally)
	}
	if summary := w.written(run, "summary.json"); !strings.Contains(summary, `"`+version+`"`) || !strings.Contains(summary, `"`+run+`"`) {
		w.t.Errorf("the summary lacks the image's version or the name %s:\n%.1000s", run, summary)
	}
	w.written(run, "report.html")
}

// operate runs commands with the guide's variables, and the Service in place of a forwarded port.
func (w *world) operate(script string) {
	w.t.Helper()
	w.reader.run(`export VAKRA_CLUSTER=coordinator.vakra.svc:7400 VAKRA_TLS_CA=~/vakra-credentials/ca.crt VAKRA_TOKEN=$(cat ~/vakra-credentials/operator.token)
		` + script)
}

// jobPods returns the pods that Jobs have had so far.
func (w *world) jobPods() []*running {
	return slices.DeleteFunc(w.node.taken(), func(p *running) bool { return p.component() != "sweep" })
}
