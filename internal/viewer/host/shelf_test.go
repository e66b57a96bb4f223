package host

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAShelfServesItsOwnRunsAsTheyAre(t *testing.T) {
	top := t.TempDir()
	add := func(name, summary string) {
		if err := os.MkdirAll(filepath.Join(top, name), 0o700); err != nil {
			t.Fatal(err)
		}
		writeFolder(t, filepath.Join(top, name), summary, firstLine)
	}
	for _, name := range []string{"beside", "runs/a", "runs/a/inner", "runs/sft/1/b", "runs/too/deep/to/find", "runs/.hidden"} {
		add(name, summaryText)
	}
	add("runs/later", `{"format": 2}`)
	s, api := &shelf{dir: filepath.Join(top, "runs")}, http.NewServeMux()
	s.serve(t.Context(), api)
	want := func(runs string) {
		t.Helper()
		all, err := s.history()
		var got []string
		for _, run := range all.Runs {
			got = append(got, fmt.Sprint(run.Name, " ", run.Unreadable, " ", run.Tags))
		}
		if err != nil || strings.Join(got, ", ") != runs {
			t.Errorf("the history is %q, %v; want %s", got, err, runs)
		}
	}
	want("a false map[], later true map[], sft/1/b false map[]")
	add("runs/later", `{"format": 1, "manifest": {"tags": {"step": "1"}}}`)
	add("runs/a", `{"format": 1, "manifest": {"tags": {"step": "2"}}}`)
	want("a false map[step:2], later false map[step:1], sft/1/b false map[]")

	add("runs/new", summaryText)
	for run, status := range map[string]int{
		"a": http.StatusOK, "sft/1/b": http.StatusOK, "new": http.StatusOK,
		"": http.StatusNotFound, "../beside": http.StatusNotFound, filepath.Join(top, "beside"): http.StatusNotFound, ".hidden": http.StatusNotFound,
	} {
		reply := httptest.NewRecorder()
		api.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/api/summary?run="+url.QueryEscape(run), nil))
		if reply.Code != status {
			t.Errorf("run %q gives %d %.200q; want %d", run, reply.Code, reply.Body, status)
		}
	}
}
