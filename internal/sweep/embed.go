package sweep

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/embedded"
	"github.com/vakra-cluster/vakra/internal/rpc"
)

// addressKey is there only while a command plays the folder's run.
const addressKey = stateFolder + "/address"

// embed calls use with a cluster on the folder's archive. Its context ends if that
// cluster fails, or another command takes the folder over.
func (f *folder) embed(cfg embedded.Config, display *console.Display, use func(context.Context, *client, embedded.Addresses) error) error {
	cfg.Dir, cfg.Archive = f.state, filepath.Join(f.state, "archive")
	if inBucket(f.shown) {
		cfg.Archive = f.shown + "/" + stateFolder + "/archive"
		cfg.Permit = f.lease.permit
	}
	err := embedded.Run(cfg, func(life context.Context, at embedded.Addresses) error {
		// The user's certificates and token are for a standing cluster.
		c, err := connect(at.Coordinator, rpc.Access{}, embeddedPatience, display)
		if err != nil {
			return err
		}
		defer c.close()
		if f.lease == nil {
			return use(life, c, at)
		}
		life, stop := context.WithCancel(life)
		defer stop()
		defer context.AfterFunc(f.lease.held, stop)()
		return use(life, c, at)
	})
	if f.lease != nil {
		return cmp.Or(context.Cause(f.lease.held), err)
	}
	return err
}

// announce lets other commands on this machine reach the embedded coordinator, and
// tells them that the summary may be behind the run.
func (f *folder) announce(address string) error {
	if err := os.WriteFile(filepath.Join(f.path, behindKey), nil, 0o600); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(f.path, addressKey), []byte(address), 0o600)
}

func (f *folder) retract() { _ = os.Remove(filepath.Join(f.path, addressKey)) }

// announced returns the address of the command that has the folder, or "".
func (f *folder) announced() string {
	if inBucket(f.shown) {
		return ""
	}
	address, _ := os.ReadFile(filepath.Join(f.path, addressKey))
	return string(address)
}
