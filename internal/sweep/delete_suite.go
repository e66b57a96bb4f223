package sweep

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// DeleteOptions are the settings of "vakra suite delete".
type DeleteOptions struct {
	Connection
	// Suite is NAME or NAME@VERSION.
	Suite   string
	Confirm func(ctx context.Context, question string) error
}

func (o *DeleteOptions) split() (name, version string, versioned bool) {
	return strings.Cut(strings.TrimPrefix(o.Suite, source.PushedPrefix), "@")
}

// Check refuses options that are wrong whatever the cluster.
func (o *DeleteOptions) Check() error {
	name, version, versioned := o.split()
	err := cmp.Or(o.CheckCluster(), bundle.CheckSuiteName(name))
	if versioned { // "NAME@$UNSET" must not mean every version
		err = cmp.Or(err, bundle.CheckSuiteVersion(version))
	}
	return err
}

// DeleteSuite removes a pushed suite, and then the chunks that nothing else names.
func DeleteSuite(ctx context.Context, o DeleteOptions, results, messages io.Writer) error {
	display := console.New(messages)
	defer display.Close()
	c, err := o.connect(display)
	if err != nil {
		return err
	}
	defer c.close()
	name, version, versioned := o.split()
	what := fmt.Sprintf("suite %s, with all its versions,", name)
	if versioned {
		what = fmt.Sprintf("version %s of suite %s", version, name)
	}
	// Deleting may be all that can be done with one that is damaged.
	if _, err := c.suite(ctx, name, version); err != nil && status.Code(err) != codes.DataLoss {
		return err
	}
	if err := o.Confirm(ctx, "Delete "+what+" for good?"); err != nil {
		return err
	}
	err = c.ask(ctx, "delete the suite", func() error {
		_, err := vakrav1.NewSuiteServiceClient(c.conn).DeleteSuite(ctx, &vakrav1.DeleteSuiteRequest{Name: name, Version: version})
		return err
	})
	if err != nil {
		return err
	}
	c.pruneAfterDeleting(ctx)
	display.Close()
	_, err = fmt.Fprintf(results, "Deleted %s\n", strings.TrimSuffix(what, ","))
	return err
}

// Prune removes the chunks of a cluster's archive that no suite or run names.
func Prune(ctx context.Context, o Connection, results, messages io.Writer) error {
	display := console.New(messages)
	defer display.Close()
	c, err := o.connect(display)
	if err != nil {
		return err
	}
	defer c.close()
	outcome, err := c.prune(ctx)
	if display.Close(); err == nil {
		_, err = fmt.Fprintln(results, outcome)
	}
	return err
}

func (c *client) prune(ctx context.Context) (outcome string, err error) {
	var reply *vakrav1.PruneChunksResponse
	err = c.ask(ctx, "remove the chunks that nothing names", func() (err error) {
		reply, err = vakrav1.NewSuiteServiceClient(c.conn).PruneChunks(ctx, &vakrav1.PruneChunksRequest{})
		return err
	})
	outcome = fmt.Sprintf("Chunks removed, which no suite or run named: %d", reply.GetRemoved())
	if reply.GetSpared() > 0 {
		outcome += fmt.Sprintf(" (and %d kept for pushes of the last day that have not ended)", reply.GetSpared())
	}
	return outcome, err
}

// pruneAfterDeleting only warns, since the deletion itself is done.
func (c *client) pruneAfterDeleting(ctx context.Context) {
	if outcome, err := c.prune(ctx); err != nil {
		c.display.Warn(fmt.Sprintf("its space is not free yet: %v\nTo try again: vakra suite prune", err))
	} else {
		c.display.Note(outcome)
	}
}
