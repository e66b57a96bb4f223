package main

import (
	"context"

	"github.com/vakra-cluster/vakra/coordinator"
	"github.com/vakra-cluster/vakra/internal/viewer/live"
)

// coordinatorWithPage is a coordinator that also serves the live page.
type coordinatorWithPage struct {
	*coordinator.Coordinator
	page *live.Page
}

func (c coordinatorWithPage) Run(ctx context.Context) error {
	return c.page.Beside(ctx, c.Coordinator.Run)
}

// newCoordinator gives it the live page if web is an address.
func newCoordinator(cfg coordinator.Config, web string) (role, error) {
	c, err := coordinator.New(cfg)
	if err != nil || web == "" {
		return c, err
	}
	page, err := live.Open(c.Process(), live.Config{Config: cfg.Config, Address: web, Dir: cfg.Dir})
	return coordinatorWithPage{c, page}, err
}
