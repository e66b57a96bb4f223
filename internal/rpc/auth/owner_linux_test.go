package auth

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

const nobody = 65534

// statusAs makes a request from a socket that belongs to a user. It is 0 for no reply.
func statusAs(t *testing.T, user int, server *httptest.Server, path string) int {
	t.Helper()
	runtime.LockOSThread() // a socket is its thread's file-system user's
	defer runtime.UnlockOSThread()
	_ = unix.Setfsuid(user)
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	_ = unix.Setfsuid(os.Geteuid())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "GET %s HTTP/1.0\r\n\r\n", path)
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0
	}
	defer reply.Body.Close()
	return reply.StatusCode
}

func TestAnotherUserIsRefusedEvenWithTheKey(t *testing.T) {
	key := NewKey()
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if inner, ok := key.Admit(r); !ok || inner.URL.Path != "/page" {
			w.WriteHeader(http.StatusForbidden)
		}
	})
	keyed, owned := httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
	defer keyed.Close()
	var told bool
	owned.Listener, told = OwnerOnly(owned.Listener, func(string) {})
	owned.Start()
	defer owned.Close()
	page := "/" + string(key) + "/page"
	check := func(user int, server *httptest.Server, path string, want int) {
		t.Helper()
		if got := statusAs(t, user, server, path); got != want {
			t.Errorf("user %d gets %d for %s; want %d", user, got, path, want)
		}
	}
	check(os.Geteuid(), keyed, page, http.StatusOK)
	check(os.Geteuid(), keyed, "/page", http.StatusForbidden)
	check(os.Geteuid(), owned, page, http.StatusOK)
	if os.Geteuid() != 0 || !told {
		t.Skip("being another user needs root, and a kernel with sock_diag")
	}
	check(nobody, keyed, page, http.StatusForbidden)
	check(nobody, owned, page, 0)
}
