package sweep

import (
	"context"
	"encoding/json"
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

// checkPushed refuses flags that cannot go with --suite cluster:NAME.
func (o *Options) checkPushed() error {
	name, version, pushed := o.Pushed()
	if !pushed {
		return nil
	}
	err := bundle.CheckSuiteName(name)
	switch {
	case err != nil:
	case o.Cluster == "":
		err = fmt.Errorf("--suite %s names a pushed suite, so it needs --cluster", o.Suite)
	case o.Data != "" || o.Split != "":
		err = fmt.Errorf("--data and --split were settled when %s was pushed; leave them out, or push another split under another name", o.Suite)
	case version != "":
		err = bundle.CheckSuiteVersion(version)
	}
	if err != nil {
		return o.config.blame("suite", err)
	}
	return nil
}

// openSuite opens the user's files, or a suite on the cluster. That can be read
// until done is called.
func (o *Options) openSuite(ctx context.Context, display *console.Display) (src suite.Source, done func(), err error) {
	name, version, pushed := o.Pushed()
	if !pushed {
		if src, err = o.Open(); errors.Is(err, fs.ErrNotExist) && o.Cluster != "" && o.Data == "" && bundle.CheckSuiteName(o.Suite) == nil {
			err = fmt.Errorf("%w, or for a pushed suite write %s%s", err, source.PushedPrefix, o.Suite)
		}
		return src, func() {}, err
	}
	c, err := o.connect(display)
	if err != nil {
		return nil, nil, err
	}
	record, err := c.suite(ctx, name, version)
	if err == nil {
		src, err = bundle.OpenSuite(o.Suite, record.GetManifest(), c.fetcher(ctx))
	}
	if err != nil {
		c.close()
		return nil, nil, err
	}
	display.Note(fmt.Sprintf("using %s, version %s", source.PushedPrefix+name, record.GetVersion()))
	return src, c.close, nil
}

func (c *client) suite(ctx context.Context, name, version string) (record *vakrav1.PushedSuite, err error) {
	err = c.ask(ctx, "find the suite", func() error {
		reply, err := vakrav1.NewSuiteServiceClient(c.conn).GetSuite(ctx, &vakrav1.GetSuiteRequest{Name: name, Version: version})
		record = reply.GetSuite()
		return err
	})
	return record, err
}

// fetcher reads the cluster's chunks, one at a time since a client is not safe for
// concurrent use.
func (c *client) fetcher(ctx context.Context) bundle.Fetch {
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

var errNoCluster = errors.New("--cluster or " + ClusterVariable + " is needed: the address of a coordinator")

// ListOptions are the settings of "vakra suite list".
type ListOptions struct {
	Connection
	JSON bool
}

// CheckCluster refuses a command that needs a cluster and names none.
func (o Connection) CheckCluster() error {
	if o.Cluster == "" {
		return errNoCluster
	}
	return nil
}

// ListSuites prints the suites that have been pushed to a cluster.
func ListSuites(ctx context.Context, o ListOptions, results, messages io.Writer) error {
	display := console.New(messages)
	defer display.Close()
	c, err := o.connect(display)
	if err != nil {
		return err
	}
	defer c.close()
	var reply *vakrav1.ListSuitesResponse
	err = c.ask(ctx, "list its suites", func() (err error) {
		reply, err = vakrav1.NewSuiteServiceClient(c.conn).ListSuites(ctx, &vakrav1.ListSuitesRequest{})
		return err
	})
	switch {
	case err != nil:
		return err
	case o.JSON:
		return printSuitesJSON(reply.GetSuites(), results)
	case len(reply.GetSuites()) == 0:
		display.Note("the cluster has no suites; push one with: vakra suite push NAME")
		return nil
	}
	table := tabwriter.NewWriter(results, 0, 0, 2, ' ', 0)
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
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(rows)
}
