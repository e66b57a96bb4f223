package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

const idKey = "/vakra/id"

// ClusterID tells this cluster from every other, for as long as etcd keeps its data.
//
// etcd's own id follows from its members' addresses, so two clusters can share it, and
// a random key alone would be copied with a snapshot. The id has both.
func (p *Process) ClusterID(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout)
	defer cancel()
	reply, err := p.Etcd.Txn(ctx).If(clientv3.Compare(clientv3.CreateRevision(idKey), "=", 0)).
		Then(clientv3.OpPut(idKey, strings.ToLower(rand.Text()[:12])), clientv3.OpGet(idKey)).Else(clientv3.OpGet(idKey)).Commit()
	if err != nil {
		return "", fmt.Errorf("ask etcd for the cluster's id: %w", err)
	}
	return fmt.Sprintf("%s-%x", reply.Responses[len(reply.Responses)-1].GetResponseRange().Kvs[0].Value, reply.Header.ClusterId), nil
}

// Home says where the cluster's etcd is, in words that stay the same when its data is
// lost. Addresses can mean other things elsewhere, so loopback comes with the machine's
// name, and any address with the cluster's authority if it has one.
func (cfg Config) Home() string {
	var members []string
	for _, endpoint := range cfg.Etcd {
		members = append(members, strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(endpoint, "http://"), "https://"), "/"))
	}
	slices.Sort(members)
	home := "etcd at " + strings.Join(members, ",")
	if slices.ContainsFunc(members, auth.Loopback) {
		host, _ := os.Hostname() // without one, the address must do
		home += " on " + host
	}
	if authority, err := os.ReadFile(cmp.Or(cfg.Security.TLS.CA, cfg.Security.EtcdTLS.CA)); err == nil {
		home += fmt.Sprintf(", authority %.6x", sha256.Sum256(authority))
	}
	return home
}
