package remote

import (
	"context"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Shortlister gives the tools that the built-in loop would offer in an agent's place.
type Shortlister interface {
	Shortlist(ctx context.Context, claim *vakrav1.Claim, task *agent.Episode) ([]*vakrav1.Tool, error)
}

// Backend is all that remote agents need from the gateway.
type Backend interface {
	Shortlister
	// Claim waits some seconds for one episode of a queue, in any run or in the one
	// named. With none, finished says whether there will be no more.
	Claim(ctx context.Context, queue, run string) (claim *vakrav1.Claim, finished bool, err error)
	// Play has player play a claim. It returns nil once the episode has a durable
	// result. After an error the claim has been given back. The player's context
	// ends when the gateway stops.
	Play(claim *vakrav1.Claim, player agent.Agent) error
	// Model returns a model, named PROVIDER/NAME, for one attempt's calls. They keep
	// within its limits, are charged to the claim's run, and are replayed in a
	// later attempt that makes them again.
	Model(claim *vakrav1.Claim, name string) agent.Model
	// Embed returns a vector for each text, and what the claim's run was charged for them.
	// The usage has no tokens, which would mix with a chat model's.
	Embed(ctx context.Context, claim *vakrav1.Claim, name string, texts []string) ([][]float32, *vakrav1.Usage, error)
	// HasProvider reports whether a model's name is PROVIDER/NAME, with a provider that is known.
	HasProvider(name string) bool
	// Models returns those that the gateway's config names. Others may be called too.
	Models() []string
}
