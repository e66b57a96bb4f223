package chaos

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/grpc"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/netns"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/plan"
)

const (
	roleEtcd        = "etcd"
	roleCoordinator = string(cluster.Coordinator)
	roleExecutor    = string(cluster.Executor)
	roleGateway     = string(cluster.Gateway)
	roleClient      = "client"
)

// Every node has an address of its own, so ports can be fixed. They are below the
// kernel's ephemeral range, where nothing takes them during a restart.
const (
	storePort = ":17398"
	modelPort = ":17399"
	rolePort  = ":17400"
	etcdPort  = ":17401"
	peerPort  = ":17402"
)

// lay makes the trial's nodes and their network, and returns the model's listener.
// No partition cuts off the model, the archive or the test's own clients.
func (t *trial) lay() (model net.Listener, err error) {
	subnet := "10.77.0."
	if t.Namespaces {
		if t.network, err = netns.New(subnet + "1"); err != nil {
			return nil, err
		}
		t.hub = t.network.Hub
	}
	for range 10 {
		if !t.Namespaces {
			// Holding the model's port reserves the subnet against other trials.
			subnet = fmt.Sprintf("127.%d.%d.", 1+rand.IntN(250), rand.IntN(250))
		}
		if err = t.hub.Do(func() (err error) {
			model, err = net.Listen("tcp", subnet+"1"+modelPort)
			return err
		}); err == nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	for _, name := range []string{
		"etcd-1", "etcd-2", "etcd-3", "coordinator-1", "coordinator-2", "gateway-1", "gateway-2",
		"executor-1", "executor-2", "executor-3", "client",
	} {
		n := &node{trial: t, name: name, ip: fmt.Sprint(subnet, 2+len(t.nodes))}
		n.role, _, _ = strings.Cut(name, "-")
		if t.nodes = append(t.nodes, n); t.Namespaces {
			if n.host, err = t.network.Add(n.ip); err != nil {
				_ = model.Close()
				return nil, err
			}
		}
	}
	t.hubIP = subnet + "1"
	t.spare, t.client = t.nodes[len(t.nodes)-2], t.nodes[len(t.nodes)-1]
	return model, nil
}

// all returns the nodes of some roles, but for an executor that has yet to join.
func (t *trial) all(roles ...string) []*node {
	return slices.DeleteFunc(slices.Clone(t.nodes), func(n *node) bool {
		return len(roles) > 0 && !slices.Contains(roles, n.role) || n == t.spare && !t.joined.Load()
	})
}

func (t *trial) addresses(role, scheme, port string) string {
	var addresses []string
	for _, n := range t.all(role) {
		addresses = append(addresses, scheme+n.ip+port)
	}
	return strings.Join(addresses, ",")
}

func (t *trial) archive() string { return filepath.Join(t.dir, "archive") }

func (t *trial) command(n *node) *exec.Cmd {
	if n.role == roleEtcd {
		return t.etcdCommand(n)
	}
	args := []string{
		n.role, "--listen", n.ip + rolePort, "--dir", n.disk(), "--etcd", t.addresses(roleEtcd, "https://", etcdPort),
		"--tls-cert", t.secret(n.role + ".crt"), "--tls-key", t.secret(n.role + ".key"),
	}
	var env []string
	switch n.role {
	case roleCoordinator:
		args = append(args, "--tokens", t.secret("tokens.yaml"), "--archive", cmp.Or(t.bucket, t.archive()))
		if t.bucket != "" {
			env = append(t.store.Env(), "AWS_ENDPOINT_URL=http://"+t.hubIP+storePort)
		}
	case roleGateway:
		args = append(args, "--tokens", t.secret("tokens.yaml"))
		env = []string{"OPENAI_BASE_URL=" + t.modelURL, "OPENAI_API_KEY=sk-chaos-0123456789"}
	case roleClient:
		run := t.record.currentRun()
		args = append(sweepArgs(run), "--out", filepath.Join(n.disk(), run),
			"--cluster", t.addresses(roleCoordinator, "", rolePort), "--token-file", t.secret("operator.token"),
			// A client that starts during a fault has never heard from the cluster.
			"--connect-timeout", stuck.String())
	}
	cmd := t.Vakra(append(args, "--tls-ca", t.secret("ca.crt"))...)
	cmd.Env = slices.Concat(cmd.Env, env)
	return cmd
}

func (t *trial) secret(name string) string { return filepath.Join(t.dir, "secrets", name) }

// makeCredentials makes what puts every link under TLS, as in production.
func (t *trial) makeCredentials() error {
	request := auth.Request{Validity: auth.DefaultValidity}
	for _, n := range t.nodes {
		request.Hosts = append(request.Hosts, n.ip)
	}
	_, err := auth.Init(t.secret(""), request)
	return err
}

// wipe empties the disk of a node that was hit as part of target.
func (t *trial) wipe(ctx context.Context, n *node, target plan.Target) error {
	switch {
	case n.role == roleClient: // the output of its earlier runs is still to be checked
		return os.RemoveAll(filepath.Join(n.disk(), t.record.currentRun()))
	case n.role != roleEtcd:
	case target == plan.Everything:
		return nil // the loss of etcd's data is a fault of its own
	case target == plan.AllOfEtcd:
		n.replacement = false
	default:
		if err := t.replaceMember(ctx, n); err != nil {
			return err
		}
		n.replacement = true
	}
	return os.RemoveAll(n.disk())
}

// fromHub makes a gRPC client of the test's own dial from the trial's network.
func (t *trial) fromHub() grpc.DialOption {
	return grpc.WithContextDialer(func(ctx context.Context, address string) (conn net.Conn, err error) {
		err = t.hub.Do(func() error {
			conn, err = new(net.Dialer).DialContext(ctx, "tcp", address)
			return err
		})
		return conn, err
	})
}
