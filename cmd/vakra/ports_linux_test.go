package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/client"
)

// tcpPorts lists the ports on which a process listens.
func tcpPorts(p *process) (ports []string) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.cmd.Process.Pid))
	for i := range files {
		files[i], _ = os.Readlink(files[i])
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			if f := strings.Fields(line); f[3] == "0A" && slices.Contains(files, "socket:["+f[9]+"]") {
				port, _ := strconv.ParseUint(f[1][len(f[1])-4:], 16, 16)
				ports = append(ports, fmt.Sprint(port))
			}
		}
	}
	return ports
}

func wantStatus(t *testing.T, method, url, body string, want int) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	if reply.Body.Close(); reply.StatusCode != want {
		t.Errorf("%s %s gives %d; want %d", method, url, reply.StatusCode, want)
	}
}

func TestNoPortThatVakraPicksAnswersWithoutItsKey(t *testing.T) {
	long := strings.Repeat("long/", 40)
	u, out := newUser(t), long+"out"
	writeFile(t, u.path(long, "tmp", "file"), "")
	u.env = append(u.env, "TMPDIR="+u.path(long, "tmp"))
	run := u.start("run", "--agent", "remote:mine", "--domain", "ferry_line", "--capability", "2", "--limit", "1", "--executors", "2", "--out", out)
	address := run.await("Remote agents connect to ")
	bare, key, _ := strings.Cut(address, "/")
	if ports := tcpPorts(run); len(ports) != 1 || !strings.HasSuffix(bare, ":"+ports[0]) {
		t.Errorf("the run listens on %v; want only the agents' %s", ports, bare)
	}
	socket, _ := os.ReadFile(u.path(out, ".vakra", "address"))
	sockets := filepath.Dir(strings.TrimPrefix(string(socket), "unix://"))
	if info, err := os.Stat(sockets); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the sockets' folder is %v, %v; want it private", info, err)
	}
	wantStatus(t, "POST", "http://"+bare+"/v1/claim", `{"queue": "mine"}`, http.StatusUnauthorized)
	wantStatus(t, "POST", "http://"+bare+"/v1/episodes/guess/heartbeat", "", http.StatusNotFound)
	wantStatus(t, "POST", "http://"+address+"/v1/claim", `{}`, http.StatusBadRequest)
	stranger, err := client.Dial(bare)
	if err != nil {
		t.Fatal(err)
	}
	defer stranger.Close()
	if _, err := stranger.Claim(t.Context(), client.Queue{Name: "mine"}); status.Code(err) != codes.Unauthenticated {
		t.Errorf("a claim without the key gives %v", err)
	}

	mustContain(t, &u.run(0, "runs", "status", out).stdout, "remote:mine")
	u.run(0, "runs", "pause", out)
	u.run(0, "runs", "resume", out)
	playRemotely(t, address, func(_ context.Context, ep *client.Episode) (string, error) {
		wantStatus(t, "POST", ep.GetUrl()+"/heartbeat", "", http.StatusOK)
		return "I was at " + address, nil
	})
	run.wait(0)
	wantNowhere(u, []string{key})
	if _, err := os.Stat(sockets); err == nil {
		t.Errorf("%s is left behind", sockets)
	}

	view := u.start("view", out)
	for more := view.stdout.grown.Next(); view.stdout.String() == ""; more = view.stdout.grown.Next() {
		view.awaitSignal(more, "its address")
	}
	page := strings.TrimSpace(view.stdout.String())
	wantStatus(t, "GET", page, "", http.StatusOK)
	wantStatus(t, "GET", page+"api/summary", "", http.StatusOK)
	wantStatus(t, "GET", "http://127.0.0.1:"+tcpPorts(view)[0]+"/api/summary", "", http.StatusForbidden)
}

func TestAnAddressThatTheUserGivesHasNoKey(t *testing.T) {
	run, address := startRemoteRun(newUser(t), "--capability", "2", "--limit", "1", "--agent-listen", "127.0.0.1:0")
	if strings.Contains(address, "/") {
		t.Errorf("the address is %s", address)
	}
	playRemotely(t, address, func(context.Context, *client.Episode) (string, error) { return "Ada", nil })
	run.wait(0)
}
