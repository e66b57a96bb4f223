package cluster

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/vakra-cluster/vakra/internal/cluster/localetcd"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startEtcd(t *testing.T) []string {
	t.Helper()
	etcd, err := localetcd.Start(t.Context(), t.TempDir())
	check(t, err)
	t.Cleanup(etcd.Close)
	return etcd.Endpoints()
}

func newProcess(t *testing.T, etcd []string) *Process {
	t.Helper()
	p, err := NewProcess(Config{Listen: "127.0.0.1:0", Etcd: etcd})
	check(t, err)
	t.Cleanup(p.Close)
	return p
}

func TestAdvertised(t *testing.T) {
	host, err := os.Hostname()
	check(t, err)
	for name, tc := range map[string]struct {
		cfg      Config
		ip, want string
	}{
		"loopback needs no permission":         {Config{}, "127.0.0.1", "127.0.0.1:7"},
		"nor does it in IPv6":                  {Config{}, "::1", "[::1]:7"},
		"insecure allows an outside interface": {Config{Insecure: true}, "192.0.2.1", "192.0.2.1:7"},
		"every interface goes by host name":    {Config{Insecure: true}, "::", net.JoinHostPort(host, "7")},
		"an advertised address is kept":        {Config{Insecure: true, Advertise: "pod:9"}, "::", "pod:9"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := advertised(tc.cfg, &net.TCPAddr{IP: net.ParseIP(tc.ip), Port: 7})
			if got != tc.want {
				t.Errorf("advertised = %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func TestAFailedPartStopsTheServerAndFreesItsPort(t *testing.T) {
	etcd := startEtcd(t)
	p := newProcess(t, etcd)
	cfg := Config{Listen: p.Address(), Etcd: etcd}
	if _, err := NewProcess(cfg); err == nil || !strings.Contains(err.Error(), "--listen") {
		t.Fatalf("a second process on the port: %v; want an error that names --listen", err)
	}
	broken := errors.New("broken")
	if err := p.Run(t.Context(), func(context.Context) error { return broken }); !errors.Is(err, broken) {
		t.Fatalf("Run = %v, want the part's error", err)
	}
	again, err := NewProcess(cfg)
	check(t, err)
	again.Close()
}
