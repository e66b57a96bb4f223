package runclient

import (
	"cmp"
	"context"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/embedded"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/rpc"
)

// Embed calls use with a cluster on the folder's archive. Its context ends if that
// cluster fails, or another command takes the folder over.
func Embed(f *outdir.Folder, cfg embedded.Config, display *console.Display, use func(context.Context, *Client, embedded.Addresses) error) error {
	var held context.Context
	cfg.Dir = f.State
	cfg.Archive, cfg.Permit, held = f.Archive()
	err := embedded.Run(cfg, func(life context.Context, at embedded.Addresses) error {
		// The user's certificates and token are for a standing cluster.
		c, err := dial(at.Coordinator, rpc.Access{}, embeddedPatience, display)
		if err != nil {
			return err
		}
		defer c.Close()
		life, stop := context.WithCancel(life)
		defer stop()
		defer context.AfterFunc(held, stop)()
		return use(life, c, at)
	})
	return cmp.Or(context.Cause(held), err)
}
