package calls

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/rpc"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Model is a model as one attempt at an episode calls it. It is safe for
// concurrent use.
type Model struct {
	router *Router
	name   string
	claim  *vakrav1.Claim
	// episode is the digest of the claim's run, episode and agent.
	episode func() (string, error)

	mu       sync.Mutex
	answered map[string]int // by request, so that asking twice samples twice
	// These are as in [model.Request]. The first call has the whole of the episode's time.
	allowance, unsure time.Duration
}

// Model returns the model with that name, for a claim.
func (r *Router) Model(claim *vakrav1.Claim, name string) *Model {
	episode := sync.OnceValues(func() (string, error) { return Digest(claim.GetAccount().GetRunId(), claim.GetKey(), claim.GetAgent()) })
	return &Model{router: r, name: name, claim: claim, episode: episode, answered: map[string]int{}}
}

// Complete returns the model's reply and the model's own time. A later attempt
// that makes the same request gets both again, without paying.
func (m *Model) Complete(ctx context.Context, req *model.Request, limit time.Duration) (*model.Reply, time.Duration, error) {
	call := &vakrav1.CompleteRequest{Model: m.name, Messages: req.Messages, Sampling: req.Sampling, Options: req.Options}
	digest, err := m.digest(call, req.ToolsHash())
	if err != nil {
		return nil, 0, &model.Error{Kind: model.Rejected, Message: "encode the request: " + err.Error()}
	}
	call.Tools = req.Tools
	m.mu.Lock()
	m.answered[digest]++
	call.ReplyKey = fmt.Sprintf("%s/%d", digest, m.answered[digest])
	m.allowance = max(m.allowance, limit)
	// The call takes the unsure time along, so that calls side by side are not both given it back.
	unsure := m.unsure
	call.Allowance, call.Unsure, m.unsure = durationpb.New(m.allowance), durationpb.New(unsure), 0
	m.mu.Unlock()
	call.Limit, call.Account, call.Episode = durationpb.New(limit), m.claim.GetAccount(), m.claim.GetKey()
	response, err := m.router.Complete(ctx, call, false)
	m.mu.Lock()
	m.unsure += max(0, unsure+response.GetUnsure().AsDuration())
	m.mu.Unlock()
	reply, err := Unpack(m.name, response, err)
	return reply, response.GetTook().AsDuration(), err
}

// digest identifies a call. Its own part is long and has only to tell apart one
// episode's calls, so a quick hash does for that.
func (m *Model) digest(call *vakrav1.CompleteRequest, tools uint64) (string, error) {
	episode, err := m.episode()
	if err != nil {
		return "", err
	}
	hash := xxhash.New()
	_, _ = hash.Write(binary.BigEndian.AppendUint64(nil, tools)) // a hash takes all
	err = rpc.Encoded(call, func(data []byte) { _, _ = hash.Write(data) })
	return fmt.Sprintf("%s/%x", episode, hash.Sum64()), err
}

// Unpack turns the outcome of [Router.Complete] into a reply or an error.
func Unpack(name string, response *vakrav1.CompleteResponse, err error) (*model.Reply, error) {
	switch {
	case err != nil:
		return nil, fmt.Errorf("call %s: %s", name, rpc.Reason(err))
	case response.GetReply() == nil:
		return nil, decodeError(response.GetError())
	}
	message := response.GetReply()
	return &model.Reply{Message: message, Usage: message.GetUsage(), Warning: response.GetWarning(), Replayed: response.GetReplayed()}, nil
}

// Digest identifies all that shapes a reply within a run. Replies never cross
// runs, so new weights behind an old name are never mistaken for the old.
func Digest(runID string, parts ...proto.Message) (string, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", runID)
	for _, part := range parts {
		encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(part)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(hash, "%d:", len(encoded))
		hash.Write(encoded)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
