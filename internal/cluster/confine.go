package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

const (
	ourPrefix   = "/vakra/"
	nodesPrefix = ourPrefix + "nodes/"
	// etcdRoot names the user and the role without which etcd checks nobody.
	etcdRoot = "root"
)

// keysOf is the whole policy of etcd: the prefixes that each role may write, and the
// further ones that it may read.
var keysOf = map[Role]struct{ write, read []string }{
	Coordinator: {write: []string{Coordinator.prefix(), electionPrefix + "/", runPrefix, idKey}, read: []string{nodesPrefix}},
	Executor:    {write: []string{Executor.prefix()}, read: []string{nodesPrefix, electionPrefix + "/"}},
	Gateway:     {write: []string{Gateway.prefix(), ownerPrefix}, read: []string{nodesPrefix, electionPrefix + "/"}},
}

// ErrCannotConfine means that trying again would not turn etcd's roles on.
var ErrCannotConfine = errors.New("--etcd-roles")

// CheckConfinable refuses a coordinator's settings if they would shut it out of an etcd
// with roles, which knows a client by the common name in its certificate.
func (cfg Config) CheckConfinable() error {
	keys, err := cfg.etcdTLS().Open(auth.Flags("--etcd"), nil)
	if err != nil {
		return err
	}
	plain := slices.ContainsFunc(cfg.Etcd, func(endpoint string) bool { return strings.HasPrefix(endpoint, "http://") })
	if want := auth.Coordinator.Name(); plain || keys.CommonName() != want {
		return fmt.Errorf("%w needs --etcd with https://, and a certificate with the common name %s; `vakra credentials init DIR` makes one", ErrCannotConfine, want)
	}
	return nil
}

// ConfineRoles has etcd give each role only its own keys, unless etcd checks its clients
// already. Until then anyone may set that up, and afterwards only etcd's own certificate
// can change it. Any number of coordinators may call it at once.
func (p *Process) ConfineRoles(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 4*etcdTimeout)
	defer cancel()
	err := p.confineRoles(ctx)
	if err != nil { // a request fails in odd ways if another coordinator turns the roles on while it is under way
		err = p.confineRoles(ctx)
	}
	if err == nil {
		p.Log.Info("etcd now gives each role only its own keys")
		_, err = p.Etcd.UserList(ctx) // to learn whom etcd now takes us for
	}
	switch {
	case errors.Is(err, rpctypes.ErrPermissionDenied):
		return nil
	case errors.Is(err, rpctypes.ErrUserEmpty):
		return fmt.Errorf("%w: etcd does not ask for clients' certificates; start it with --client-cert-auth", ErrCannotConfine)
	case err != nil && !errors.Is(err, ErrCannotConfine):
		return fmt.Errorf("set up etcd's roles: %w", err)
	}
	return err
}

func (p *Process) confineRoles(ctx context.Context) error {
	roleOf := map[string]string{etcdRoot: etcdRoot, auth.Etcd.Name(): etcdRoot}
	for role := range keysOf {
		roleOf[auth.Identity(role).Name()] = "vakra-" + string(role)
	}
	if err := p.checkUnshared(ctx, roleOf); err != nil {
		return err
	}
	for user, role := range roleOf {
		if _, err := p.Etcd.RoleAdd(ctx, role); err != nil && !errors.Is(err, rpctypes.ErrRoleAlreadyExist) {
			return err
		}
		if _, err := p.Etcd.UserAddWithOptions(ctx, user, "", &clientv3.UserAddOptions{NoPassword: true}); err != nil && !errors.Is(err, rpctypes.ErrUserAlreadyExist) {
			return err
		}
		if _, err := p.Etcd.UserGrantRole(ctx, user, role); err != nil {
			return err
		}
	}
	for role, keys := range keysOf {
		for _, prefix := range slices.Concat(keys.write, keys.read) {
			may := clientv3.PermissionType(clientv3.PermRead)
			if slices.Contains(keys.write, prefix) {
				may = clientv3.PermissionType(clientv3.PermReadWrite)
			}
			if _, err := p.Etcd.RoleGrantPermission(ctx, roleOf[auth.Identity(role).Name()], prefix, clientv3.GetPrefixRangeEnd(prefix), may); err != nil {
				return err
			}
		}
	}
	_, err := p.Etcd.AuthEnable(ctx)
	return err
}

// checkUnshared refuses an etcd that others use, since they would be shut out.
func (p *Process) checkUnshared(ctx context.Context, ours map[string]string) error {
	shared := func(what, name string) error {
		return fmt.Errorf("%w would shut others out of etcd, which has the %s %.100q; give vakra an etcd of its own, "+
			"or leave the flag out and set up the roles yourself, as docs/reference/access.md lists them", ErrCannotConfine, what, name)
	}
	users, err := p.Etcd.UserList(ctx)
	if err != nil {
		return err
	}
	for _, user := range users.Users {
		if ours[user] == "" {
			return shared("user", user)
		}
	}
	for from, span := range map[string]clientv3.OpOption{"\x00": clientv3.WithRange(ourPrefix), clientv3.GetPrefixRangeEnd(ourPrefix): clientv3.WithFromKey()} {
		others, err := p.Etcd.Get(ctx, from, span, clientv3.WithKeysOnly(), clientv3.WithLimit(1))
		if err != nil {
			return err
		}
		if len(others.Kvs) > 0 {
			return shared("key", string(others.Kvs[0].Key))
		}
	}
	return nil
}
