package deploy

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// node stands in for a scheduler and a kubelet. It runs each pod as a process on
// an address of its own in 127.0.0.0/8, probes it, stops it when it is deleted, and
// reports all that to the API server.
//
// It restarts nothing: a pod that should last and ends by itself fails the test.
type node struct {
	t      *testing.T
	api    *apiServer
	dir    string
	subnet string            // the first three bytes of its addresses
	images map[string]string // "IMAGE [COMMAND]" to a program
	parts  sync.WaitGroup

	mu   sync.Mutex
	pods []*running
}

// running is a pod that the node has taken.
type running struct {
	pod
	ip             string
	process        atomic.Pointer[process]
	ready, deleted atomic.Bool
}

// The addresses that have names. Other pods' come after them.
var (
	members  = []string{"etcd-0", "etcd-1", "etcd-2"}
	services = []string{"coordinator", "gateway"}
	envPods  = []string{"env-0", "env-1"}
	named    = slices.Concat(members, services, envPods, []string{"env"})
)

func (n *node) address(index int) string { return n.subnet + strconv.Itoa(index+1) }

// names returns each name in the cluster's DNS, followed by its address.
func (n *node) names() (pairs []string) {
	var wildcard []string
	for i, name := range named {
		domain := ".vakra.svc"
		if i < len(members) {
			domain = ".etcd"
		} else if slices.Contains(envPods, name) {
			domain, wildcard = ".env-pods.vakra.svc", append(wildcard, n.address(i))
		}
		pairs = append(pairs, name+domain, n.address(i))
	}
	return append(pairs, "*.env-pods.vakra.svc", strings.Join(wildcard, ","))
}

func startNode(t *testing.T, api *apiServer, images map[string]string) *node {
	// Ports are the manifests' own, so chance keeps two tests on one machine apart.
	n := &node{t: t, api: api, dir: t.TempDir(), images: images, subnet: fmt.Sprintf("127.%d.%d.", 1+rand.IntN(254), rand.IntN(256))}
	t.Cleanup(func() {
		n.parts.Wait()
		for _, p := range n.taken() {
			if process := p.process.Load(); process != nil && t.Failed() {
				t.Logf("%s (%s, %v):\n%s", p.Metadata.Name, p.ip, process.ProcessState, process.said())
			}
		}
	})
	n.every(n.sync)
	return n
}

// report fails the test for an error, unless the test's end caused it.
func (n *node) report(err error) {
	if err != nil && n.t.Context().Err() == nil {
		n.t.Error(err)
	}
}

// every repeats a step in the background until the test ends or the step fails.
func (n *node) every(step func() error) {
	n.parts.Go(func() {
		for tick := time.Tick(200 * time.Millisecond); n.t.Context().Err() == nil; <-tick {
			if err := step(); err != nil {
				n.report(err)
				return
			}
		}
	})
}

func (n *node) taken() []*running {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.pods)
}

func (n *node) sync() error {
	var list struct{ Items []pod }
	if err := n.api.call(http.MethodGet, pods, nil, &list); err != nil {
		return err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, item := range list.Items {
		at := slices.IndexFunc(n.pods, func(p *running) bool { return p.Metadata.UID == item.Metadata.UID })
		if at >= 0 {
			n.pods[at].deleted.Store(item.Metadata.DeletionTimestamp != "")
			continue
		}
		p := &running{pod: item, ip: n.address(len(named) + len(n.pods))}
		if member := slices.Index(named, item.Metadata.Name); member >= 0 {
			p.ip = n.address(member)
		}
		n.pods = append(n.pods, p)
		n.parts.Go(func() {
			if err := n.run(p); err != nil {
				n.report(fmt.Errorf("%s: %w", p.Metadata.Name, err))
			}
		})
	}
	return nil
}

type fields = map[string]any

// run takes a pod from its binding to its end.
func (n *node) run(p *running) error {
	path := pods + "/" + p.Metadata.Name
	binding := fields{"metadata": fields{"name": p.Metadata.Name}, "target": fields{"name": "loopback"}}
	if err := n.api.call(http.MethodPost, path+"/binding", binding, nil); err != nil {
		return err
	}
	cmd, err := n.command(p)
	if err != nil {
		return err
	}
	process, err := startProcess(cmd, filepath.Join(n.dir, p.Metadata.UID+".log"))
	if err != nil {
		return err
	}
	p.process.Store(process)
	defer process.kill()
	if err := n.watch(p, process); err != nil {
		return err
	}

	p.ready.Store(false)
	code := process.ProcessState.ExitCode()
	if p.Spec.RestartPolicy != "Never" && (!p.deleted.Load() || code > 0) { // etcd ends by raising SIGTERM again
		return fmt.Errorf("it ended with %v", process.ProcessState)
	}
	phase := "Failed"
	if code == 0 {
		phase = "Succeeded"
	}
	ended := fields{"terminated": fields{"exitCode": code, "finishedAt": time.Now().UTC().Format(time.RFC3339)}}
	if err := n.setStatus(p, phase, ended); err != nil || !p.deleted.Load() {
		return err
	}
	return n.api.call(http.MethodDelete, path+"?gracePeriodSeconds=0", nil, nil)
}

// watch probes a pod until its process ends, and stops it once it is deleted.
func (n *node) watch(p *running, process *process) error {
	c := p.container()
	passes := func(probe *probe) bool {
		return probe == nil || answers(fmt.Sprintf("http://%s:%d%s", p.ip, c.port(probe.HTTPGet.Port), probe.HTTPGet.Path))
	}
	started := fields{"running": fields{}}
	var grace <-chan time.Time
	for tick := time.Tick(200 * time.Millisecond); ; {
		switch {
		case grace == nil && p.deleted.Load():
			p.ready.Store(false)
			grace = time.After(stuck)
			if err := process.Process.Signal(syscall.SIGTERM); err != nil {
				return err
			}
		case grace == nil && !p.ready.Load() && passes(c.StartupProbe) && passes(c.LivenessProbe) && passes(c.ReadinessProbe):
			p.ready.Store(true)
			if err := n.setStatus(p, "Running", started); err != nil {
				return err
			}
		}
		select {
		case <-tick:
		case <-process.exited:
			return nil
		case <-grace:
			return errors.New("it did not end after SIGTERM")
		case <-n.t.Context().Done():
			return n.t.Context().Err()
		}
	}
}

func (n *node) setStatus(p *running, phase string, state fields) error {
	ready := "False"
	if p.ready.Load() {
		ready = "True"
	}
	return n.api.call(http.MethodPatch, pods+"/"+p.Metadata.Name+"/status", fields{"status": fields{
		"phase":             phase,
		"conditions":        []fields{{"type": "Ready", "status": ready, "lastTransitionTime": time.Now().UTC().Format(time.RFC3339)}},
		"containerStatuses": []fields{{"name": p.container().Name, "image": p.container().Image, "state": state}},
	}}, nil)
}

// exitCodes returns how each pod of a Job ended, in order, once all have.
func (n *node) exitCodes(job string) (codes []int) {
	for _, p := range n.taken() {
		if p.Metadata.Labels["batch.kubernetes.io/job-name"] == job {
			process := p.process.Load()
			<-process.exited
			codes = append(codes, process.ProcessState.ExitCode())
		}
	}
	return codes
}
