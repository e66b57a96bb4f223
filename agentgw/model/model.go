// Package model is what agents, the broker and providers say to each other
// about a model call, in no provider's format.
package model

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/cespare/xxhash/v2"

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
	Embed(ctx context.Context, texts []string) ([][]float32, *vakrav1.Usage, error)
}

// Request is one call.
type Request struct {
	// Run is whose call it is. Runs take turns at a model's limits.
	Run      string
	Messages []*vakrav1.Message
	Tools    []*vakrav1.Tool
	Sampling *vakrav1.Sampling
	// Options is set only for a call that a remote agent made in a provider's format.
	Options *vakrav1.CallOptions

	// Providers ignore the rest.

	// Episode, if set, keeps its calls on one replica.
	Episode *vakrav1.EpisodeKey
	// Meter, if set, is who pays.
	Meter Meter
	// Allowance is the episode's whole time, and Unsure the part of what it has spent
	// that a server's queue may have taken.
	Allowance, Unsure time.Duration
}

// ReplyRoom is the tokens that a reply gets before it counts as too long, unless the
// user or the model allows fewer.
const ReplyRoom = 8192

var replyLimitWords = regexp.MustCompile(`(?i)max(imum)?[_ ]?(completion_?|output_?|new_?)?tokens`)

// NamesReplyLimit reports whether a text has any provider's name for the limit on a reply.
func NamesReplyLimit(text string) bool { return replyLimitWords.MatchString(text) }

// Repetition is a message's Cut if the server ended it because the model looped.
const Repetition = "repetition"

// CallID is an id for a call that has none. Nine letters and digits is the only form
// that Mistral's templates take.
func CallID(n int) string { return fmt.Sprintf("call%05d", n) }

// Bytes is about the size of the prompt as a model reads it.
func (r *Request) Bytes() (n int) {
	const toolFrame = len(`{"type":"function","function":{"name":"","description":"","parameters":}},`)
	for _, tool := range r.Tools {
		n += toolFrame + len(tool.GetName()) + len(tool.GetDescription()) + len(tool.GetInputSchema())
	}
	for _, m := range r.Messages {
		n += Bytes(m)
	}
	return n
}

// ToolsHash tells lists of tools apart. It is quick, and no match for one who forges a list.
func (r *Request) ToolsHash() uint64 {
	hash := xxhash.New()
	for _, tool := range r.Tools {
		for _, text := range [...]string{tool.GetName(), tool.GetDescription(), tool.GetInputSchema()} {
			_, _ = hash.WriteString(text) // a hash cannot fail
			_, _ = hash.WriteString("\x00")
		}
	}
	return hash.Sum64()
}

// Bytes is the size of what a message says.
func Bytes(m *vakrav1.Message) int {
	n := len(m.GetContent())
	for _, call := range m.GetToolCalls() {
		n += len(call.GetName()) + len(call.GetArguments())
	}
	return n
}

// Meter counts money, in billionths of a US dollar.
type Meter interface {
	// Limited reports whether there is a budget to keep.
	Limited() bool
	// Reserve is asked before each try, once the try has waited its turn. Its error
	// ends the call; a ticket that comes with it is charged nothing.
	Reserve(ctx context.Context, likely int64) (ticket string, err error)
	// Charge follows each try, whatever came of it. A request that the gateway makes
	// to test the server has no ticket.
	Charge(ticket string, cost int64)
}

// Reply is the model's message, and what it cost.
type Reply struct {
	// Message has Cut set if the reply ended at a limit on its length.
	Message *vakrav1.Message
	Usage   *vakrav1.Usage
	// Thoughts is the reasoning that the server gave apart from the text.
	Thoughts string
	// Warning says how a call had to differ from the run's settings, or what its
	// figures lack. Its words are the same for every call, so that it can be shown once.
	Warning string
	// Replayed says that an earlier attempt paid for the reply.
	Replayed bool
	// Unsure is what the call adds to the request's Unsure.
	Unsure time.Duration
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
	// Mangled means that the server did not give the model its whole prompt, or did
	// not read its reply.
	Mangled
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
	// KeyRefused says that a fresh token might be taken.
	KeyRefused bool
	// Usage is what the server counted for a reply that cannot be used.
	Usage *vakrav1.Usage
}

func (e *Error) Error() string { return e.Message }
