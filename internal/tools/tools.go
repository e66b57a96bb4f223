// Package tools is what every kind of tool has in common: how tools are
// listed, how arguments are coerced and checked, and how a call can end.
//
// A kind (one sub-package each) implements [Kind]. Package toolbox puts a
// domain's kinds together, and callers use only the [Session] it opens.
//
// A call can go wrong in two ways that must never be confused. A [Failure] is
// the tool's complaint: the agent reads it and the episode goes on. Any other
// error is a fault of ours, and must not become part of an episode.
package tools

import (
	"context"
	"fmt"
	"time"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// Kind is a domain's tools of one kind. It is shared by all episodes, so it is
// safe for concurrent use.
type Kind interface {
	// Open starts an episode. It returns nil if the kind has no tools in scope.
	Open(ctx context.Context, scope Scope) (Instance, error)
	// Close frees the kind's resources. No call may be in progress.
	Close() error
}

// Instance is a kind's tools within one episode, with any state they keep.
// Its calls come one at a time. If it has a method Close(), that is called when
// the episode ends.
type Instance interface {
	// Catalog lists the tools. Episodes with the same tools should share one.
	// Only outside an episode can a call change it.
	Catalog() *Catalog
	// Call runs a tool of the catalog on arguments that fit its schema.
	Call(ctx context.Context, name string, args *pyjson.Object) (string, error)
}

// Scope is what decides an episode's tools and their results.
type Scope struct {
	Capability int
	// Task is nil when tools are served outside an episode.
	Task *suite.Task
	// Now is what tools read as the current time. Zero means the real clock.
	Now time.Time
	// Embedder is the model that retrievers rank by. Empty means BM25.
	Embedder string
}

// Referrer is an [Instance] whose responses can refer to a result that it holds,
// as a handle does to a table.
type Referrer interface {
	// ContentDigest identifies the result behind one of the instance's responses,
	// however it was reached. It is "" for a response that is the result itself.
	ContentDigest(response string) string
	// Column lists, as JSON, one column of the table behind a handle.
	Column(ctx context.Context, handle, name string) (string, error)
}

// Failure is a tool's complaint, worded for the agent. The same call must give
// the same text, because responses are compared with gold's.
type Failure string

func (f Failure) Error() string { return string(f) }

// Failf formats a [Failure].
func Failf(format string, args ...any) error {
	return Failure(fmt.Sprintf(format, args...))
}

// Verifier is a [Kind] that can check its tools without calling them.
type Verifier interface {
	// Verify says, by name, why each tool that cannot work cannot.
	Verify(ctx context.Context) (map[string]string, error)
}
