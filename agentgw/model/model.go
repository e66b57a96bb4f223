// Package model is what agents, the broker and providers say to each other
// about a model call, in no provider's format.
package model

import (
	"context"
	"time"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Provider speaks one wire format to one model. It makes a single try; waiting
// and retrying are the broker's. It is safe for concurrent use.
type Provider interface {
	// Complete returns the model's next message. An error is an [*Error], unless
	// ctx ended. Tool names are real ones both ways: any renaming that the wire
	// needs is the provider's to do and undo.
	Complete(ctx context.Context, req *Request) (*Reply, error)
}

// Embedder is a [Provider] that can also embed.
type Embedder interface {
	// Embed returns a vector for each text, all of one length, in a single try.
	// Errors are as for Complete; [ContextOverflow] means that a text, or all of
	// them together, is too long.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Request is one call.
type Request struct {
	// Run is whose call it is. Runs take turns at a model's limits.
	Run      string
	Messages []*vakrav1.Message
	Tools    []*vakrav1.Tool
	Sampling *vakrav1.Sampling
	// Permit, if set, is asked before each try, once the try has waited its turn.
	// Its error ends the call. Providers ignore it.
	Permit func(context.Context) error
}

// Reply is the model's message, and what it cost.
type Reply struct {
	Message *vakrav1.Message
	Usage   *vakrav1.Usage
	// Warning says what the server seems to do wrong, in words that are the same
	// for every call, so that it can be shown once.
	Warning string
	// Replayed says that an earlier attempt paid for the reply.
	Replayed bool
}

// Kind sorts errors by what should happen next.
type Kind int

const (
	// Passing faults are tried again: a lost connection, a 5xx, a garbled reply.
	Passing Kind = iota
	// Throttled calls are tried again after a wait that all callers share.
	Throttled
	// Rejected means that the server will not take this request as it is.
	Rejected
	// Misconfigured means that no request will work: a bad key or model name.
	Misconfigured
	// Unavailable means that none will for now: a spent quota, a long outage.
	Unavailable
	// Filtered means that a content filter stopped the request or its reply, and would again.
	Filtered

	// The remaining kinds are the model's own doing, and count towards its score.

	// ContextOverflow means that the conversation no longer fits.
	ContextOverflow
	// BadToolCall means that the provider checked the model's call and refused it.
	BadToolCall
	// OutOfTime means that a working server did not answer within the limit.
	OutOfTime
	// OutputLimit means that the reply was cut, although it had the room that the run gives.
	OutputLimit
)

// Error is a call that gave no reply. Its text holds no key.
type Error struct {
	Kind    Kind
	Message string
	// RetryAfter is the wait that the server asked for, if it did.
	RetryAfter time.Duration
	// Overloaded marks a [Passing] fault that came from too much load, and Loading
	// one from a server that says it is still starting.
	Overloaded, Loading bool
}

func (e *Error) Error() string { return e.Message }
