package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit"
)

// These check that each measurement does its work, and say nothing of speed.
func TestEveryMeasurementRunsOnTheBuiltInSuite(t *testing.T) {
	vakra := filepath.Join(t.TempDir(), "vakra")
	if output, err := exec.Command("go", "build", "-o", vakra, "../cmd/vakra").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for line, want := range map[string]string{
		"tools --peer SELF": `(?s)SQL call +[1-9].*chain of table calls +[1-9].* 0 failed and are left out, and 0 got different`,
		"sweep --models 2 --delay 1ms --priced --replicas 2": `(?s)episodes +[1-9].*model-bound ideal.*each replica +\[[1-9]\d* [1-9]`,
		"sweep --separate":                                               `(?s)live page +ready.*vakra view.*coordinator`,
		"gateway --calls 3":                                              `(?s)IN 60 KB.*Responses through.*Messages through.*gRPC through`,
		"episodes --peer INSPECT --concurrency 8":                        `(?s)the peer +[0-9].*times the peer's episodes`,
		"episodes --concurrency 8":                                       `(?s)EPISODES, 8 IN FLIGHT.*vakra +[0-9]`,
		"env --rollouts 300 --open 100":                                  `(?s)rollouts +300 in.*rewarded +300.*open at once +100`,
		"cluster --executors 3 --models 1 --episode 0 --gb 0.001 --live": `(?s)episodes +5208 in.*3 of 3.*live page had`,
	} {
		t.Run(line, func(t *testing.T) {
			args := append(strings.Fields(line), "--vakra", vakra, "--domain", "ferry_line")
			switch args[2] {
			case "SELF":
				args[2] = vakra + " mcp --domain $MCP_DOMAIN --capability $CAPABILITY_ID"
			case "INSPECT":
				args[2] = "XDG_DATA_HOME=" + t.TempDir() + " " + testkit.Python(t, "inspect_ai", "mcp", "openai") + " peers/inspect_react.py"
			}
			var out bytes.Buffer
			command := (&setup{dir: t.TempDir()}).command()
			command.SetArgs(args)
			command.SetOut(&out)
			if err := command.ExecuteContext(t.Context()); err != nil || !regexp.MustCompile(want).Match(out.Bytes()) {
				t.Errorf("got %v, and:\n%s", err, &out)
			}
		})
	}
}

func TestTheWitnessTellsUnequalWorkApart(t *testing.T) {
	see := func(tools, response string) *witness {
		m := newWitness(map[string]move{"Which?": {}}, 1)
		body := `{"tools": [` + tools + `], "messages": [{"role": "user", "content": "Which?"}, {"role": "tool", "content": ` + response + `}]}`
		m.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)))
		return m
	}
	for name, tc := range map[string]struct{ tools, response, want string }{
		"the same response in parts": {`{}, {}`, `[{"text": "a"}, {"text": "b"}]`, ""},
		"fewer tools":                {`{}`, `"ab"`, "Which?"},
		"a cut response":             {`{}, {}`, `"a"`, "Which?"},
	} {
		if got := see(`{}, {}`, `"ab"`).differences(see(tc.tools, tc.response)); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
