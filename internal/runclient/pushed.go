package runclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// OpenSuite opens the user's files, or a suite on the cluster. That can be read
// until done is called.
func (c Connection) OpenSuite(ctx context.Context, at source.Location, display *console.Display) (src suite.Source, done func(), err error) {
	name, version, pushed := at.Pushed()
	if !pushed {
		if src, err = at.Open(); errors.Is(err, fs.ErrNotExist) && c.Cluster != "" && at.Data == "" && bundle.CheckSuiteName(at.Suite) == nil {
			err = fmt.Errorf("%w, or for a pushed suite write %s%s", err, source.PushedPrefix, at.Suite)
		}
		return src, func() {}, err
	}
	client, err := c.Connect(display)
	if err != nil {
		return nil, nil, err
	}
	record, err := client.Suite(ctx, name, version)
	if err == nil {
		src, err = bundle.OpenSuite(at.Suite, record.GetManifest(), client.fetcher(ctx))
	}
	if err != nil {
		client.Close()
		return nil, nil, err
	}
	display.Note(fmt.Sprintf("using %s, version %s", source.PushedPrefix+name, record.GetVersion()))
	return src, client.Close, nil
}

// PutSuite gives a name to a suite whose content has been pushed.
func (c *Client) PutSuite(ctx context.Context, req *vakrav1.PutSuiteRequest) (*vakrav1.PutSuiteResponse, error) {
	return call(ctx, c, "name the suite", c.suites.PutSuite, req)
}

// Suite returns a pushed suite's record, of its newest version unless one is given.
func (c *Client) Suite(ctx context.Context, name, version string) (*vakrav1.PushedSuite, error) {
	reply, err := call(ctx, c, "find the suite", c.suites.GetSuite, &vakrav1.GetSuiteRequest{Name: name, Version: version})
	return reply.GetSuite(), err
}

// fetcher reads the cluster's chunks, one at a time since a client is not safe for
// concurrent use.
func (c *Client) fetcher(ctx context.Context) bundle.Fetch {
	var mu sync.Mutex
	return func(digest string) (data []byte, err error) {
		mu.Lock()
		defer mu.Unlock()
		err = c.ask(ctx, "send the suite", func() error {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			stream, err := c.chunks.FetchChunks(ctx, &vakrav1.FetchChunksRequest{Digests: []string{digest}})
			if err != nil {
				return err
			}
			return receive(c, stream, func(reply *vakrav1.FetchChunksResponse) error {
				data = reply.GetChunk().GetData()
				return nil
			})
		})
		if err != nil {
			return nil, err
		}
		return data, chunk.Verify(&vakrav1.Chunk{Digest: digest, Data: data})
	}
}

// ListSuites prints the suites that have been pushed to the cluster.
func (c *Client) ListSuites(ctx context.Context, asJSON bool, out io.Writer) error {
	reply, err := call(ctx, c, "list its suites", c.suites.ListSuites, &vakrav1.ListSuitesRequest{})
	switch {
	case err != nil:
		return err
	case asJSON:
		return printSuitesJSON(reply.GetSuites(), out)
	case len(reply.GetSuites()) == 0:
		c.Display.Note("the cluster has no suites; push one with: vakra suite push NAME")
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tVERSION\tSUITE\tDOMAINS\tTASKS\tSIZE\tPUSHED")
	for _, s := range reply.GetSuites() {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%s\t%s\n", s.GetName(), s.GetVersion(), s.GetTitle(),
			s.GetDomains(), s.GetTasks(), megabytes(s.GetSize()), s.GetPushed().AsTime().Format("2006-01-02 15:04 MST"))
	}
	return table.Flush()
}

func printSuitesJSON(suites []*vakrav1.PushedSuite, out io.Writer) error {
	rows := []map[string]any{}
	for _, s := range suites {
		rows = append(rows, map[string]any{
			"name": s.GetName(), "version": s.GetVersion(), "suite": s.GetTitle(), "domains": s.GetDomains(),
			"tasks": s.GetTasks(), "bytes": s.GetSize(), "pushed": s.GetPushed().AsTime().Format(time.RFC3339),
		})
	}
	return console.WriteJSON(out, rows)
}
