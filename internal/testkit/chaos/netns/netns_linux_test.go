package netns

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestACutDropsOnlyItsOwnPacketsAndSilently(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	_, noIP := exec.LookPath("ip")
	_, noTables := exec.LookPath("iptables")
	n, err := New("10.77.0.1")
	if noIP != nil || noTables != nil || errors.Is(err, os.ErrPermission) {
		t.Skip("needs root, iproute2 and iptables")
	}
	must(err)
	defer n.Close()
	server, err := n.Add("10.77.0.2")
	must(err)
	client, err := n.Add("10.77.0.3")
	must(err)
	var listener net.Listener
	must(server.Do(func() (err error) {
		listener, err = net.Listen("tcp", server.IP+":80")
		return err
	}))
	defer listener.Close()
	dial := func(from *Host, patience time.Duration) error {
		return from.Do(func() error {
			conn, err := net.DialTimeout("tcp", server.IP+":80", patience)
			if err != nil {
				return err
			}
			return conn.Close()
		})
	}

	must(dial(client, time.Minute))
	heal, err := Cut([]*Host{server}, []*Host{client})
	must(err)
	err = dial(client, 200*time.Millisecond)
	if failure, ok := errors.AsType[net.Error](err); !ok || !failure.Timeout() {
		t.Errorf("a dial across the cut gave %v; want a timeout", err)
	}
	must(dial(n.Hub, time.Minute))
	must(heal())
	must(dial(client, time.Minute))
}
