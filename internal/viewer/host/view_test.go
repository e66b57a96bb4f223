package host

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/viewer"
)

const (
	summaryText = `{"format": 1, "agents": []}`
	firstLine   = `{"agent": "a", "task": "1", "answer": "Twelve ships", "calls": [{"name": "count", "arguments": {"year": 2.0}}, {}]}`
	secondLine  = `{"agent": "a", "task": "2", "answer": "None"}`
)

func writeFolder(t *testing.T, dir, summary, episodes string) {
	t.Helper()
	for name, text := range map[string]string{"summary.json": summary, "episodes.jsonl": episodes} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestViewRefuses(t *testing.T) {
	for name, tc := range map[string]struct {
		options           Options
		summary, episodes string
		want              string
	}{
		"a folder with no run":       {Options{Out: t.TempDir()}, "", "", "give the --out of a run"},
		"another kind of URL":        {Options{Out: "gs://results/night"}, "", "", "neither a folder nor s3://"},
		"a later format":             {Options{}, `{"format": 2}`, "", "has format 2"},
		"a line that is cut short":   {Options{}, summaryText, firstLine + "\n\n" + secondLine[:20], "episodes.jsonl, line 3"},
		"a line of another file":     {Options{}, summaryText, `{"uuid": "1"}`, "line 1: it names no agent"},
		"an address with no port":    {Options{Listen: "127.0.0.1"}, summaryText, "", "want HOST:PORT"},
		"an address beyond loopback": {Options{Listen: ":0"}, summaryText, "", "--insecure"},
	} {
		t.Run(name, func(t *testing.T) {
			o := tc.options
			if o.Out == "" {
				o.Out = t.TempDir()
				writeFolder(t, o.Out, tc.summary, tc.episodes)
			}
			if o.Listen == "" {
				o.Listen = "127.0.0.1:0"
			}
			if err := View(t.Context(), o, io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("View = %v; want %q", err, tc.want)
			}
		})
	}
}

func TestSite(t *testing.T) {
	latest := &follower{dir: t.TempDir()}
	writeFolder(t, latest.dir, summaryText, firstLine+"\r\n\r\n"+secondLine)
	api := http.NewServeMux()
	API(api, func(r *http.Request) (*Folder, error) { return latest.get(r.Context()) })
	site := OnlyAs([]string{"lab.test:80"}, "allow it", Site(viewer.Folder, api))
	version := func() string {
		folder, err := latest.get(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return "&version=" + folder.Version()
	}
	ask := func(address, from string, status int, want string) {
		t.Helper()
		request, reply := httptest.NewRequestWithContext(t.Context(), http.MethodGet, address, nil), httptest.NewRecorder()
		request.Header.Set("Sec-Fetch-Site", from)
		if site.ServeHTTP(reply, request); reply.Code != status || !strings.Contains(reply.Body.String(), want) {
			t.Errorf("%s gives %d %.300q; want %d with %q", address, reply.Code, reply.Body, status, want)
		}
	}
	const own = "http://127.0.0.1:7480"
	first := version()
	ask(own+"/api/episode?row=0"+first, "same-origin", http.StatusOK, `2.0}`)
	ask(own+"/api/briefs?rows=1,0"+first, "", http.StatusOK, `[{"answer":"None","why":""},{"answer":"Twelve ships"`)
	ask(own+"/api/search?text=SHIP"+first, "", http.StatusOK, `[0]`)
	ask(own+"/api/episode?row=2"+first, "", http.StatusBadRequest, "not one of the 2 rows")
	ask(own+"/episodes.jsonl", "", http.StatusNotFound, "")
	ask(own+"/api/summary", "cross-site", http.StatusForbidden, "only the viewer's own page")
	ask("http://lab.test/", "", http.StatusOK, "default-src 'none'")
	ask("http://other.test/api/summary", "", http.StatusMisdirectedRequest, "allow it")

	// After another export, a row's number must not lead to a different episode.
	writeFolder(t, latest.dir, summaryText, secondLine)
	ask(own+"/api/episode?row=0"+first, "", http.StatusConflict, "have changed")
	ask(own+"/api/episode?row=0"+version(), "", http.StatusOK, `"task":"2"`)
}
