package main

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/cluster/localetcd"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

// standing is a cluster of separate processes, whose etcd is in this one.
type standing struct {
	etcd    *localetcd.Server
	address string
	roles   []cluster.Role
	running []*process
}

// startStanding starts a coordinator, and then the other roles named.
func (s *setup) startStanding(ctx context.Context, env []string, others ...cluster.Role) (*standing, error) {
	etcd, err := localetcd.Start(ctx, filepath.Join(s.dir, "etcd"))
	if err != nil {
		return nil, err
	}
	c := &standing{etcd: etcd, roles: append([]cluster.Role{cluster.Coordinator}, others...)}
	for _, role := range c.roles {
		var address string
		var p *process
		if address, err = freeAddress(); err == nil {
			args := []string{string(role), "--listen", address, "--etcd", etcd.Endpoints()[0], "--dir", filepath.Join(s.dir, string(role))}
			if role == cluster.Coordinator {
				args = append(args, "--web", "127.0.0.1:0")
			}
			p, err = s.start(s.vakraCommand(ctx, env, args...))
		}
		if err == nil {
			c.running = append(c.running, p)
			_, err = p.await("(joined the cluster)")
		}
		if err != nil {
			c.stop()
			return nil, err
		}
		if role == cluster.Coordinator {
			c.address = address
		}
	}
	return c, nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// openLivePage asks for a run as the page does, until the coordinator has all its results to show.
func (c *standing) openLivePage(ctx context.Context, run string) error {
	url, err := c.running[0].await(`serving the live page.* url=(\S+)`)
	for err == nil {
		var page struct {
			Results struct {
				Current bool
				Error   string
			}
		}
		var response *http.Response
		if response, err = http.Get(url + "api/run?run=" + run); err != nil {
			return err
		}
		err = errors.Join(json.NewDecoder(response.Body).Decode(&page), response.Body.Close())
		switch {
		case err != nil, page.Results.Current:
			return err
		case page.Results.Error != "":
			return errors.New(page.Results.Error)
		}
		err = await.Sleep(ctx, time.Second)
	}
	return err
}

func (c *standing) stop() {
	for _, p := range slices.Backward(c.running) {
		p.stop()
	}
	c.etcd.Close()
}
