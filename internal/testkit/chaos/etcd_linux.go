package chaos

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func peerURL(n *node) string { return "http://" + n.ip + peerPort }

func (t *trial) etcdCommand(n *node) *exec.Cmd {
	var members []string
	for _, m := range t.all(roleEtcd) {
		members = append(members, m.name+"="+peerURL(m))
	}
	state := "new"
	if n.replacement {
		state = "existing"
	}
	clients := "https://" + n.ip + etcdPort
	cmd := exec.Command(t.etcdProgram, "--name", n.name, "--data-dir", n.disk(), "--pre-vote", "--logger", "zap",
		"--listen-client-urls", clients, "--advertise-client-urls", clients,
		"--cert-file", t.secret("etcd.crt"), "--key-file", t.secret("etcd.key"), "--trusted-ca-file", t.secret("ca.crt"), "--client-cert-auth",
		"--listen-peer-urls", peerURL(n), "--initial-advertise-peer-urls", peerURL(n),
		"--initial-cluster", strings.Join(members, ","), "--initial-cluster-state", state)
	cmd.Env = []string{"ETCD_UNSUPPORTED_ARCH=arm64"} // etcd 3.4 asks for this on Arm, and ignores it elsewhere
	return cmd
}

// dialEtcd gives the test a client for each member, so that it knows whom it asks.
func (t *trial) dialEtcd() error {
	secure, err := transport.TLSInfo{
		CertFile: t.secret("coordinator.crt"), KeyFile: t.secret("coordinator.key"), TrustedCAFile: t.secret("ca.crt"),
	}.ClientConfig()
	if err != nil {
		return err
	}
	t.etcd = map[*node]*clientv3.Client{}
	eager := grpc.WithConnectParams(grpc.ConnectParams{
		Backoff: backoff.Config{BaseDelay: pollInterval, Multiplier: 1, MaxDelay: pollInterval}, MinConnectTimeout: callTimeout,
	})
	for _, n := range t.all(roleEtcd) {
		client, err := clientv3.New(clientv3.Config{
			Endpoints: []string{"https://" + n.ip + etcdPort}, TLS: secure, Logger: zap.NewNop(), DialOptions: []grpc.DialOption{t.fromHub(), eager},
		})
		if err != nil {
			return err
		}
		t.etcd[n] = client
	}
	return nil
}

// view is who is who in a cluster that is whole.
type view struct {
	// ids changes whenever a role has registered anew.
	ids                       string
	leader, owner, etcdLeader *node
	heads                     map[string]string // by run
}

// awaitWhole waits until every member of etcd serves, every role is registered
// once, and a coordinator leads.
func (t *trial) awaitWhole(ctx context.Context) (v view, err error) {
	err = eventually(ctx, "the cluster to be whole", func(ctx context.Context) error {
		v, err = t.look(ctx)
		return err
	})
	return v, err
}

func (t *trial) look(ctx context.Context) (v view, err error) {
	var listing *clientv3.GetResponse
	for n, client := range t.etcd {
		if listing, err = client.Get(ctx, "/vakra/", clientv3.WithPrefix(), clientv3.WithSort(clientv3.SortByCreateRevision, clientv3.SortAscend)); err != nil {
			return v, fmt.Errorf("%s: %w", n.name, err)
		}
		status, err := etcdserverpb.NewMaintenanceClient(client.ActiveConnection()).Status(ctx, &etcdserverpb.StatusRequest{})
		if err != nil {
			return v, fmt.Errorf("%s: %w", n.name, err)
		}
		if status.Leader == status.Header.MemberId {
			v.etcdLeader = n
		}
	}
	roles, at := t.all(roleCoordinator, roleExecutor, roleGateway), map[string]*node{}
	for _, n := range roles {
		at[n.ip+rolePort] = n
	}
	registered := map[*node]int{}
	v.heads = map[string]string{}
	for _, entry := range listing.Kvs {
		switch kind, name, _ := strings.Cut(strings.TrimPrefix(string(entry.Key), "/vakra/"), "/"); {
		case kind == "nodes":
			var member vakrav1.Node
			err = protojson.Unmarshal(entry.Value, &member)
			registered[at[member.GetAddress()]]++
			v.ids += member.GetId() + " "
		case kind == "runs":
			var head vakrav1.RunHead
			err = protojson.Unmarshal(entry.Value, &head)
			v.heads[name] = head.GetBatch()
		case kind == "leader" && v.leader == nil:
			v.leader = at[string(entry.Value)]
		case kind == "models" && name == agents[0]:
			v.owner = at[string(entry.Value)]
		}
		if err != nil {
			return v, fmt.Errorf("%s: %w", entry.Key, err)
		}
	}
	for _, n := range roles {
		if registered[n] != 1 {
			return v, fmt.Errorf("%s is registered %d times", n.name, registered[n])
		}
	}
	if v.leader == nil || v.etcdLeader == nil {
		return v, errors.New("no coordinator leads, or no member of etcd")
	}
	return v, nil
}

// replaceMember is etcd's own procedure for a member that has lost its disk:
// remove it, and add a new one at its address. etcd refuses both until the other
// members have been in touch for five seconds.
func (t *trial) replaceMember(ctx context.Context, n *node) error {
	others := slices.DeleteFunc(t.all(roleEtcd), func(m *node) bool { return m == n })
	client, removed := t.etcd[others[0]], false
	err := eventually(ctx, n.name+" to be replaced", func(ctx context.Context) error {
		list, err := client.MemberList(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(list.Members, func(m *etcdserverpb.Member) bool { return slices.Contains(m.PeerURLs, peerURL(n)) })
		switch {
		case i < 0:
			removed = true
			_, err = client.MemberAdd(ctx, []string{peerURL(n)})
			return err
		case removed:
			return nil // an add that timed out has worked
		}
		_, err = client.MemberRemove(ctx, list.Members[i].ID)
		return errors.Join(err, errors.New("it is not added yet"))
	})
	if err != nil {
		return err
	}
	// The newcomer asks either of the others who the members are.
	return eventually(ctx, others[1].name+" to know of it", func(ctx context.Context) error {
		_, err := t.etcd[others[1]].Get(ctx, "/vakra/")
		return err
	})
}

// eventually tries until it works or ctx ends. Polling is all that is open to an
// observer outside the processes.
func eventually(ctx context.Context, what string, try func(context.Context) error) error {
	for {
		brief, cancel := context.WithTimeout(ctx, callTimeout)
		err := try(brief)
		cancel()
		if err == nil {
			return nil
		}
		if await.Sleep(ctx, pollInterval) != nil {
			return fmt.Errorf("waiting for %s (%w): %w", what, err, context.Cause(ctx))
		}
	}
}
