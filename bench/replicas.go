package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// replicas are further addresses of a model server. They note which has been sent which list of tools.
type replicas struct {
	servers []*httptest.Server

	mu    sync.Mutex
	calls []int
	has   map[uint64]map[int]bool
}

func startReplicas(m *modelServer, n int) *replicas {
	r := &replicas{calls: make([]int, n), has: map[uint64]map[int]bool{}}
	for i := range n {
		r.servers = append(r.servers, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			m.serve(w, req, func(body []byte) { r.note(i, body) })
		})))
	}
	return r
}

func (r *replicas) note(replica int, body []byte) {
	_, tools, _ := bytes.Cut(body, []byte(`,"tools":[`))
	list := xxhash.Sum64(tools)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.has[list] == nil {
		r.has[list] = map[int]bool{}
	}
	r.has[list][replica] = true
	r.calls[replica]++
}

func (r *replicas) urls() string {
	var urls []string
	for _, s := range r.servers {
		urls = append(urls, s.URL+"/v1")
	}
	return "[" + strings.Join(urls, ", ") + "]"
}

func (r *replicas) figures() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	missed := 0
	for _, holders := range r.has {
		missed += len(holders) - 1
	}
	return fmt.Sprintf("calls of each replica\t%v, with %d lists of tools; %d went to a replica without their list while another had it", r.calls, len(r.has), missed)
}

func (r *replicas) close() {
	for _, s := range r.servers {
		s.Close()
	}
}
