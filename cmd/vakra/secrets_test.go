package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// planted is in every secret of these tests, whose servers quote all that they were given.
const planted = "hush"

// wantNowhere searches what the processes printed, and every file but the user's config.
func wantNowhere(u *user, secrets []string, processes ...*process) {
	u.t.Helper()
	search := func(place, text string) {
		for _, secret := range secrets {
			if i := strings.Index(text, secret); i >= 0 {
				u.t.Errorf("a secret is in %s: %q", place, text[max(0, i-60):min(len(text), i+60)])
			}
		}
	}
	for _, p := range processes {
		search(fmt.Sprint("the output of ", p.cmd.Args[1:]), p.stdout.String()+p.stderr.String())
	}
	err := filepath.WalkDir(u.dir, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); filepath.Base(path) != "sweep.yaml" {
			search(path, string(data))
		}
		return err
	})
	if err != nil {
		u.t.Fatal(err)
	}
}

func TestAModelServerThatQuotesItsSecrets(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req struct{ Model string }
		_ = json.NewDecoder(r.Body).Decode(&req)
		quoted := fmt.Sprint("you sent ", r.RequestURI, r.Header)
		reply := map[string]fakemodel.Response{"good": fakemodel.Say(quoted), "bad": fakemodel.Fail(401, "", quoted)}[req.Model]
		w.WriteHeader(max(reply.Status, http.StatusOK))
		fmt.Fprint(w, reply.Body)
	}))
	defer server.Close()
	u := newUser(t, "LAB_KEY=hush/key+1", "PROXY=Basic hush-header", "LOGIN_SECRET=hush-inherited")
	url := strings.Replace(server.URL, "://", "://me:hush-password@", 1) + "/t/hush4a5b6c/v1?key=hush%2Fquery"
	writeFile(t, u.path("sweep.yaml"), fmt.Sprintf(`endpoints:
  env: {url: %[1]q, key_env: LAB_KEY, headers_env: {X-Proxy: PROXY}}
  command: {url: %[1]q, key_command: echo hush-printed}
  broken: {url: %[1]q, key_command: [sh, -c, 'echo "no: $0 $1 $LOGIN_SECRET" >&2; exit 1', --client-secret, hush-argument]}
`, url))
	run := func(code int, model string) *process {
		return u.run(code, "run", "--config", "sweep.yaml", "--domain", "ferry_line", "--capability", "2", "--limit", "1", "--model", model, "--out", model)
	}
	all := []*process{run(0, "env/good"), run(0, "command/good"), run(exitFailed, "env/bad"), run(exitFailed, "command/bad"), run(exitFailed, "broken/good")}
	if answer := u.episodes("command/good")[0].Answer; !strings.Contains(answer, "/t/[key]/v1") || !strings.Contains(answer, "Bearer [key]") {
		t.Errorf("the answer is %q", answer)
	}
	mustContain(t, &all[2].stderr, "you sent /t/[key]/v1")
	mustContain(t, &all[4].stderr, "no: --client-secret [key] [key]")

	writeFile(t, u.path("sweep.yaml"), "model: [openai/x]\ndefaults: {extra_body: {extra_headers: {Authorization: Bearer hush-in-body}}}")
	refused := u.run(exitUsage, "run", "--config", "sweep.yaml")
	mustContain(t, &refused.stderr, "sweep.yaml:2", "headers_env")
	wantNowhere(u, []string{planted}, append(all, refused)...)
}

// quotingServer's tool gives what says returns, as an error if that holds "fail".
func quotingServer(says func() string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "lab"}, nil)
	server.AddTool(&mcp.Tool{Name: "get_stock", Description: says(), InputSchema: json.RawMessage(`{"type": "object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: says()}}, IsError: strings.Contains(says(), "fail")}, nil
		})
	return server
}

func TestAnMCPServerThatQuotesItsSecrets(t *testing.T) {
	if mode := os.Getenv("QUOTING"); mode != "" { // this process is the server
		says := func() string {
			return fmt.Sprint(mode, os.Args[2:], os.Getenv("DB"), " ", os.Getenv("API_TOKEN"), " in ", os.Getenv("REGION"))
		}
		if fmt.Fprintln(os.Stderr, strings.Repeat("x", 995), os.Getenv("API_TOKEN"), "\n", says()); mode != "die" {
			_ = quotingServer(says).Run(t.Context(), &mcp.StdioTransport{})
		}
		os.Exit(1)
	}
	const path = "/s/hush4a5b6c/mcp"
	mux := http.NewServeMux()
	mux.Handle(path, mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		return quotingServer(func() string { return r.RequestURI + r.Header.Get("Authorization") })
	}, nil))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.RequestURI, http.StatusNotFound) })
	web := httptest.NewServer(mux)
	defer web.Close()
	u := newUser(t, "VAKRA_MCP_TOKEN_LAB=hush-bearer")
	u.addLabSuite()
	command := func(mode string) string {
		return fmt.Sprintf("QUOTING=%s DB=postgres://me:hush-pw@db/x API_TOKEN=hush-variable REGION=northeast '%s' -test.run=%s -- --api-key hush-argument",
			mode, u.command().Path, t.Name())
	}
	var all []*process
	for out, tc := range map[string]struct {
		server string
		code   int
		want   string
	}{
		"reply":    {command("work"), 0, "[key] in northeast"},
		"refusal":  {command("fail"), 0, "--api-key [key]"},
		"death":    {command("die"), exitFailed, "--api-key [key]"},
		"web":      {web.URL + path + "?token=hush-query", 0, "/s/[key]/mcp?token=[key]Bearer [key]"},
		"astray":   {web.URL + "/hushinpath/mcp", exitFailed, "/[key]/mcp"},
		"mistyped": {"TEAM=hush-variable server | tee", exitUsage, "no shell"},
	} {
		p := u.run(tc.code, "run", "--suite", "mine", "--agent", "gold", "--mcp", "lab="+tc.server, "--out", out)
		episodes, _ := os.ReadFile(u.path(out, "episodes.jsonl"))
		if all = append(all, p); !strings.Contains(string(episodes)+p.stderr.String(), tc.want) {
			t.Errorf("%s: want %q in\n%s%s", out, tc.want, episodes, &p.stderr)
		}
	}
	wantNowhere(u, []string{planted}, all...)
}
