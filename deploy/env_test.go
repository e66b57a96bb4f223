package deploy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// environment opens episodes through the Service, and finishes one on a pod that is draining.
func (w *world) environment() {
	must(w.t, os.CopyFS(filepath.Join(w.node.dir, "suite"), os.DirFS("../internal/suite/builtin/data"))) // the claim's content
	w.reader.follow("A training environment")
	w.node.serve("env")
	var replicas []*running
	await(w.t, "the environment's pods", func() bool {
		replicas = slices.DeleteFunc(w.node.taken(), func(p *running) bool { return p.component() != "env" || !p.ready.Load() })
		return len(replicas) == len(envPods)
	})
	post := func(url, body string) string {
		return w.reader.run(`curl -sS --cacert ~/env-credentials/ca.crt -H "Authorization: Bearer $(cat ~/env-credentials/trainer.token)" ` + url + ` -d '` + body + `'`)
	}
	const claim = `{"task": "ferry-002", "capability": 2}`
	var urls []string
	for range replicas {
		urls = append(urls, decode[struct{ Episode struct{ URL string } }](w.t, []byte(post("https://env.vakra.svc:7300/v1/claim", claim))).Episode.URL)
	}
	for _, p := range replicas {
		if !slices.ContainsFunc(urls, func(url string) bool { return strings.HasPrefix(url, "https://"+p.ip+":7300/") }) {
			w.t.Fatalf("the episodes are at %v; want one at each pod's own address", urls)
		}
	}
	w.api.kubectl("delete", "statefulset", "env", "--wait=false")
	for _, p := range replicas {
		await(w.t, "the drain", func() bool { return strings.Contains(p.process.Load().said(), "draining") })
	}
	for _, url := range urls {
		post(url+"/call", `{"name": "get_port_berths", "arguments": {"port": "South Skerra"}}`)
		if reply := post(url+"/answer", `{"answer": "2"}`); !strings.Contains(reply, `"reward":1`) {
			w.t.Errorf("the answer at %s got %s", url, reply)
		}
	}
	for _, p := range replicas {
		await(w.t, "the end of a drained pod", p.process.Load().ended)
	}
}
