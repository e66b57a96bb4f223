// Package hubtest is a Hugging Face Hub on loopback, for tests. It follows the
// API as the Hub's own client, huggingface_hub, uses it.
package hubtest

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	// Commit is where main points.
	Commit = "0123456789abcdef0123456789abcdef01234567"
	// Token opens gated datasets, and Stranger is valid but does not.
	Token    = "hf_member"
	Stranger = "hf_stranger"

	pageSize = 3
)

// Dataset is a repository. Files whose names end in .json are in git, and the
// rest in LFS, behind a redirect to another address.
type Dataset struct {
	Files map[string]string
	// Gated datasets can be listed by anyone, and read only with Token.
	Gated bool
}

// Hub serves datasets by name. Its fields must not change while a request is under way.
type Hub struct {
	URL      string
	Datasets map[string]Dataset

	storage   string
	mu        sync.Mutex
	served    []string
	intercept func(w http.ResponseWriter, r *http.Request, content string) bool
}

// New starts a Hub, and fails the test if its storage is ever sent a token.
func New(t testing.TB, datasets map[string]Dataset) *Hub {
	h := &Hub{Datasets: datasets}
	api, storage := http.NewServeMux(), http.NewServeMux()
	api.HandleFunc("GET /api/datasets/{owner}/{name}/revision/{revision}", h.checked(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"sha": %q}`, Commit)
	}))
	api.HandleFunc("GET /api/datasets/{owner}/{name}/tree/"+Commit, h.checked(h.tree))
	api.HandleFunc("GET /datasets/{owner}/{name}/resolve/"+Commit+"/{path...}", h.checked(h.resolve))
	storage.HandleFunc("GET /{owner}/{name}/{path...}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("the storage was sent a token for %s", r.URL.Path)
		}
		h.content(w, r)
	})
	front, back := httptest.NewUnstartedServer(api), httptest.NewUnstartedServer(storage)
	// The handlers read these, so they are set before the servers start.
	h.URL, h.storage = "http://"+front.Listener.Addr().String(), "http://"+back.Listener.Addr().String()
	for _, server := range []*httptest.Server{front, back} {
		server.Start()
		t.Cleanup(server.Close)
	}
	return h
}

// Served returns the requests for content since the last call, each as its path
// and any Range.
func (h *Hub) Served() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	served := h.served
	h.served = nil
	return served
}

func repoOf(r *http.Request) string { return r.PathValue("owner") + "/" + r.PathValue("name") }

func tokenOf(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("X-Error-Code", code)
	w.WriteHeader(status)
}

func (h *Hub) checked(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch _, exists := h.Datasets[repoOf(r)]; {
		case !slices.Contains([]string{"", Token, Stranger}, tokenOf(r)):
			w.Header().Set("X-Error-Message", "Invalid credentials in Authorization header")
			w.WriteHeader(http.StatusUnauthorized)
		case !exists:
			refuse(w, http.StatusUnauthorized, "RepoNotFound")
		case !slices.Contains([]string{"", "main", "refs/pr/1", Commit}, r.PathValue("revision")):
			refuse(w, http.StatusNotFound, "RevisionNotFound")
		default:
			next(w, r)
		}
	}
}

func inLFS(name string) bool { return !strings.HasSuffix(name, ".json") }

func blobID(content string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}

func (h *Hub) tree(w http.ResponseWriter, r *http.Request) {
	files := h.Datasets[repoOf(r)].Files
	names := slices.Sorted(maps.Keys(files))
	from, _ := strconv.Atoi(r.FormValue("cursor"))
	if from+pageSize < len(names) {
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?recursive=true&cursor=%d>; rel="next"`, h.URL, r.URL.Path, from+pageSize))
	}
	entries := []map[string]any{}
	for _, name := range names[from:min(from+pageSize, len(names))] {
		content := files[name]
		entry := map[string]any{"type": "file", "path": name, "size": len(content), "oid": blobID(content)}
		if inLFS(name) {
			entry["oid"] = blobID("a pointer")
			entry["lfs"] = map[string]any{"oid": fmt.Sprintf("%x", sha256.Sum256([]byte(content))), "size": len(content), "pointerSize": 130}
		}
		if folder := path.Dir(name); folder != "." {
			entries = append(entries, map[string]any{"type": "directory", "path": folder, "size": 0, "oid": Commit})
		}
		if r.FormValue("recursive") == "true" || !strings.Contains(name, "/") {
			entries = append(entries, entry)
		}
	}
	_ = json.NewEncoder(w).Encode(entries)
}

func (h *Hub) resolve(w http.ResponseWriter, r *http.Request) {
	dataset, name := h.Datasets[repoOf(r)], r.PathValue("path")
	switch _, exists := dataset.Files[name]; {
	case dataset.Gated && tokenOf(r) == "":
		refuse(w, http.StatusUnauthorized, "GatedRepo")
	case dataset.Gated && tokenOf(r) != Token:
		refuse(w, http.StatusForbidden, "GatedRepo")
	case !exists:
		refuse(w, http.StatusNotFound, "EntryNotFound")
	case inLFS(name):
		signed := url.URL{Path: "/" + repoOf(r) + "/" + name, RawQuery: "Signature=secret"}
		http.Redirect(w, r, h.storage+signed.String(), http.StatusFound)
	default:
		h.content(w, r)
	}
}

func (h *Hub) content(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("path")
	h.mu.Lock()
	h.served = append(h.served, strings.TrimSpace(name+" "+r.Header.Get("Range")))
	intercept := h.intercept
	h.mu.Unlock()
	if content := h.Datasets[repoOf(r)].Files[name]; intercept == nil || !intercept(w, r, content) {
		http.ServeContent(w, r, name, time.Time{}, strings.NewReader(content))
	}
}

// SetIntercept lets intercept answer for a file in place of its content. It says
// whether it did.
func (h *Hub) SetIntercept(intercept func(w http.ResponseWriter, r *http.Request, content string) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.intercept = intercept
}
