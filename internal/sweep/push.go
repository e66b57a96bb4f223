package sweep

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/suite/native"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// PushOptions are the settings of "vakra suite push".
type PushOptions struct {
	source.Location
	plan.Selection

	Name    string
	Replace bool
	runclient.Connection
}

// Check refuses options that are wrong whatever the suite.
func (o *PushOptions) Check() error {
	return cmp.Or(o.CheckCluster(), o.Selection.Check(), bundle.CheckSuiteName(o.Name))
}

// Push stores a suite on a cluster under a name. It sends only the chunks that the
// cluster lacks, and the name last, so one that is cut short can just be repeated.
func Push(ctx context.Context, o PushOptions, out, messages io.Writer) error {
	var reply *vakrav1.PutSuiteResponse
	err := o.Use(messages, func(c *runclient.Client) (err error) {
		reply, err = o.push(ctx, c)
		return err
	})
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w; run the same command again to send only the rest", runclient.ErrInterrupted)
	} else if err != nil {
		return err
	}
	s, previous, name := reply.GetSuite(), reply.GetPreviousVersion(), source.PushedPrefix+o.Name
	verb := "Pushed"
	if previous == s.GetVersion() {
		verb = "The cluster already has"
	}
	fmt.Fprintf(out, "%s %s, version %s (tasks: %d, domains: %d).\n", verb, o.Name, s.GetVersion(), s.GetTasks(), s.GetDomains())
	if previous != "" && previous != s.GetVersion() {
		fmt.Fprintf(out, "The content that it replaces is still there, as --suite %s@%s\n", name, previous)
	}
	_, err = fmt.Fprintf(out, "Run it with: vakra run --cluster %s --suite %s\n", o.Cluster, name)
	return err
}

func (o *PushOptions) push(ctx context.Context, c *runclient.Client) (reply *vakrav1.PutSuiteResponse, err error) {
	src, err := o.Open()
	if err != nil {
		return nil, err
	}
	if own, ok := src.(*native.Source); ok && own.IsSplit() && o.Split == "" {
		c.Display.Note("pushing only the suite's test part; push the other under another name, with --split train")
	}
	// Asking first finds a wrong address or token before gigabytes are read.
	old, err := c.Suite(ctx, o.Name, "")
	if code := status.Code(err); err != nil && code != codes.NotFound && (code != codes.DataLoss || !o.Replace) {
		return nil, err
	}
	p, file, err := plan.Suite(ctx, src, o.Selection, c.Display)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	if old != nil && old.GetVersion() != bundle.SuiteVersion(file) && !o.Replace {
		return nil, bundle.NameTaken(old)
	}
	push := func() error { return c.Push(ctx, &p.Sources) }
	if err := push(); err != nil {
		return nil, err
	}
	err = runclient.NameContent(push, func() (err error) {
		reply, err = c.PutSuite(ctx, &vakrav1.PutSuiteRequest{Name: o.Name, Manifest: file, Replace: o.Replace})
		return err
	})
	return reply, err
}
