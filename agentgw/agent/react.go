package agent

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Model is all that an agent needs of a model. It returns the time that the
// model itself took.
type Model interface {
	Complete(ctx context.Context, req *model.Request, limit time.Duration) (*model.Reply, time.Duration, error)
}

// React is VAKRA's reference agent: the model calls tools until it replies
// without one. Like the original, it is told nothing about hops or sources.
type React struct {
	Model Model
	// Spec has the agent's settings. The fields below are what the gateway makes of
	// some of them, for this epoch and this endpoint.
	Spec     *vakrav1.ReactAgent
	Sampling *vakrav1.Sampling
	Timeout  time.Duration
	TopK     int
	// EmbedTools ranks the shortlist. If it is nil, BM25 does.
	EmbedTools Embed
}

// Play implements [Agent].
func (r React) Play(ctx context.Context, ep *Episode) (*vakrav1.Ending, error) {
	return r.play(ctx, ep, func(s *session) (string, error) {
		t := s.opening()
		return t.converse(ctx, t.use)
	})
}

// tableGuide tells a model what VAKRA's agent is told in capability 1.
const tableGuide = `Answer the question by working on a table with the tools.

Tables stay on the server, each under a handle. A tool that makes a table replies with its handle, its number of rows, and the first three values of each column. Pass a handle as data_label to work on that table. Make one call at a time, and if one fails, read its error and mend it. When you know the answer, give it and call nothing.

The table to start from is loaded:
`

// instructions is the system message, if there is anything to say in one. role
// is what a design tells this thread of its part.
func (s *session) instructions(role string) []*vakrav1.Message {
	parts := []string{s.Spec.GetSystemPrompt(), role}
	if table := s.ep.Briefing.GetTable(); table != "" {
		parts = append(parts, tableGuide+table)
	}
	if policy := strings.TrimSpace(s.ep.Briefing.GetPolicy()); policy != "" {
		parts = append(parts, "Follow this policy on the use of tools: "+policy)
	}
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) == 0 {
		return nil
	}
	return []*vakrav1.Message{say(vakrav1.Role_ROLE_SYSTEM, strings.Join(parts, "\n\n"))}
}

// dialog is the history, and then the question.
func (s *session) dialog() []*vakrav1.Message {
	var messages []*vakrav1.Message
	for _, turn := range s.ep.Briefing.GetHistory() {
		messages = append(messages, say(vakrav1.Role_ROLE_USER, turn.GetQuery()))
		if turn.GetAnswer() != "" {
			messages = append(messages, say(vakrav1.Role_ROLE_ASSISTANT, turn.GetAnswer()))
		}
	}
	return append(messages, say(vakrav1.Role_ROLE_USER, s.ep.Briefing.GetQuery()))
}

func say(role vakrav1.Role, text string) *vakrav1.Message {
	return &vakrav1.Message{Role: role, Content: text}
}
