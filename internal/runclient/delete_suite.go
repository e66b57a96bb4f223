package runclient

import (
	"context"
	"fmt"
	"io"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func splitSuite(typed string) (name, version string, versioned bool) {
	return strings.Cut(strings.TrimPrefix(typed, source.PushedPrefix), "@")
}

// CheckSuite refuses what is neither NAME nor NAME@VERSION.
func CheckSuite(typed string) error {
	name, version, versioned := splitSuite(typed)
	if err := bundle.CheckSuiteName(name); err != nil || !versioned {
		return err
	}
	return bundle.CheckSuiteVersion(version) // "NAME@$UNSET" must not mean every version
}

// DeleteSuite removes a pushed suite, and then the chunks that nothing else names.
func (c *Client) DeleteSuite(ctx context.Context, typed string, confirm func(ctx context.Context, question string) error, out io.Writer) error {
	name, version, versioned := splitSuite(typed)
	what := fmt.Sprintf("suite %s, with all its versions,", name)
	if versioned {
		what = fmt.Sprintf("version %s of suite %s", version, name)
	}
	// Deleting may be all that can be done with one that is damaged.
	if _, err := c.Suite(ctx, name, version); err != nil && status.Code(err) != codes.DataLoss {
		return err
	}
	if err := confirm(ctx, "Delete "+what+" for good?"); err != nil {
		return err
	}
	if _, err := call(ctx, c, "delete the suite", c.suites.DeleteSuite, &vakrav1.DeleteSuiteRequest{Name: name, Version: version}); err != nil {
		return err
	}
	c.pruneAfterDeleting(ctx)
	c.Display.Close()
	_, err := fmt.Fprintf(out, "Deleted %s\n", strings.TrimSuffix(what, ","))
	return err
}

// Prune removes the chunks of a cluster's archive that no suite or run names.
func (c *Client) Prune(ctx context.Context, out io.Writer) error {
	outcome, err := c.prune(ctx)
	if c.Display.Close(); err == nil {
		_, err = fmt.Fprintln(out, outcome)
	}
	return err
}

func (c *Client) prune(ctx context.Context) (outcome string, err error) {
	reply, err := call(ctx, c, "remove the chunks that nothing names", c.suites.PruneChunks, &vakrav1.PruneChunksRequest{})
	outcome = fmt.Sprintf("Chunks removed, which no suite or run named: %d", reply.GetRemoved())
	if reply.GetSpared() > 0 {
		outcome += fmt.Sprintf(" (and %d kept for pushes of the last day that have not ended)", reply.GetSpared())
	}
	return outcome, err
}

// pruneAfterDeleting only warns, since the deletion itself is done.
func (c *Client) pruneAfterDeleting(ctx context.Context) {
	if outcome, err := c.prune(ctx); err != nil {
		c.Display.Warn(fmt.Sprintf("its space is not free yet: %v\nTo try again: vakra suite prune", err))
	} else {
		c.Display.Note(outcome)
	}
}
