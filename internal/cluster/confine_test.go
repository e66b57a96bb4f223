package cluster

import (
	"errors"
	"net"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/authtest"
)

// startSecuredEtcd returns what connects to an etcd with a party's certificate.
func startSecuredEtcd(t *testing.T) func(auth.Identity) *Process {
	program, secrets := testkit.Program(t, "etcd"), authtest.New(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	url, files := "https://"+listener.Addr().String(), secrets.Files(auth.Etcd)
	_ = listener.Close()
	etcd := exec.CommandContext(t.Context(), program, "--data-dir", t.TempDir(), "--listen-client-urls", url, "--advertise-client-urls", url,
		"--listen-peer-urls", "http://127.0.0.1:0", "--cert-file", files.Cert, "--key-file", files.Key, "--trusted-ca-file", files.CA, "--client-cert-auth")
	etcd.Env = []string{"ETCD_UNSUPPORTED_ARCH=arm64"} // etcd 3.4 asks for this on Arm, and ignores it elsewhere
	if err := etcd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = etcd.Wait() })
	return func(party auth.Identity) *Process {
		p, err := NewProcess(Config{Listen: "127.0.0.1:0", Etcd: []string{url}, Security: rpc.Security{EtcdTLS: secrets.Files(party)}})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(p.Close)
		return p
	}
}

func TestEtcdGivesEachRoleOnlyItsOwnKeys(t *testing.T) {
	as, ctx := startSecuredEtcd(t), t.Context()
	root, coordinator := as(auth.Etcd).Etcd, as(auth.Coordinator)
	for _, key := range []string{"/registry/pods", "theirs"} {
		if _, err := root.Put(ctx, key, ""); err != nil {
			t.Fatal(err)
		}
		if err := coordinator.ConfineRoles(ctx); !errors.Is(err, ErrCannotConfine) || !strings.Contains(err.Error(), key) {
			t.Fatalf("on a shared etcd, ConfineRoles = %v; want a refusal that names %s", err, key)
		}
		if _, err := root.Delete(ctx, key); err != nil {
			t.Fatal(err)
		}
	}
	var together errgroup.Group
	for range 2 {
		together.Go(func() error { return coordinator.ConfineRoles(ctx) })
	}
	if err := errors.Join(together.Wait(), coordinator.ConfineRoles(ctx)); err != nil {
		t.Fatal(err)
	}

	keys := []string{"/vakra/id", "/vakra/leader/1", "/vakra/runs/night", "/vakra/nodes/coordinator/a", "/vakra/nodes/executor/a", "/vakra/nodes/gateway/a", "/vakra/models/m", "/other"}
	for party, own := range map[auth.Identity][]string{auth.Coordinator: keys[:4], auth.Executor: keys[4:5], auth.Gateway: keys[5:7], auth.Etcd: keys} {
		etcd := as(party).Etcd
		want := func(allowed bool, what string, err error) {
			if allowed && err != nil || !allowed && !errors.Is(err, rpctypes.ErrPermissionDenied) {
				t.Errorf("the %s's %s = %v; want allowed = %v", party, what, err, allowed)
			}
		}
		for _, key := range keys {
			lease, err := root.Grant(ctx, 600)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := root.Put(ctx, key, "", clientv3.WithLease(lease.ID)); err != nil {
				t.Fatal(err)
			}
			allowed := slices.Contains(own, key)
			_, err = etcd.Revoke(ctx, lease.ID)
			want(allowed, "end of the lease of "+key, err)
			_, err = etcd.Put(ctx, key, "")
			want(allowed, "put of "+key, err)
			_, err = etcd.Txn(ctx).Then(clientv3.OpDelete(key)).Commit()
			want(allowed, "deletion of "+key, err)
		}
		_, err := etcd.UserGrantRole(ctx, party.Name(), etcdRoot)
		want(party == auth.Etcd, "grant of the root role", err)
	}
}

func TestRolesAreNotTurnedOnByACoordinatorThatTheyWouldShutOut(t *testing.T) {
	secrets := authtest.New(t)
	for name, tc := range map[string]struct {
		etcd  string
		files auth.Files
		ok    bool
	}{
		"its own certificate": {"https://127.0.0.1:2379", secrets.Files(auth.Coordinator), true},
		"another common name": {"https://127.0.0.1:2379", secrets.Files(auth.Gateway), false},
		"no certificate":      {"127.0.0.1:2379", auth.Files{}, false},
		"no TLS to etcd":      {"http://127.0.0.1:2379", secrets.Files(auth.Coordinator), false},
	} {
		if err := (Config{Etcd: []string{tc.etcd}, Security: rpc.Security{EtcdTLS: tc.files}}).CheckConfinable(); (err == nil) != tc.ok {
			t.Errorf("%s: CheckConfinable = %v", name, err)
		}
	}
}
