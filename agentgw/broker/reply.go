package broker

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/broker/throttle"
	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// maxBlanks is how often a reply with neither text nor calls comes before it counts.
const maxBlanks = 3

// toolFraming is about what [proto.Size] adds to a tool's texts. Asking it for each of a long list is slow.
const toolFraming = 8

// Complete returns the model's reply, and the time to charge its episode for it. Only
// the model's own time counts against limit: waits and failed tries do not. The time is
// negative if the episode is given back what it had lost in a server's queue.
//
// An error is a [*model.Error] that trying again here would not mend, unless ctx
// ended or the request's Meter refused.
func (e *Endpoint) Complete(ctx context.Context, req *model.Request, limit time.Duration) (*model.Reply, time.Duration, error) {
	send := func(req *model.Request) (reply *model.Reply, t *turn, err error) {
		t, err = e.persist(ctx, limit, e.chatCall(req, limit, &reply))
		return reply, t, err
	}
	reply, t, err := e.usable(req, send)
	if err == nil {
		err = e.checkPrompt(req, reply, t, send, false)
	}
	if t == nil {
		return nil, 0, err
	}
	own, unsure, queues := e.timeOf(ctx, t, err == nil && len(reply.Message.GetToolCalls()) > 0)
	switch {
	case err != nil:
		return nil, min(own, limit), err
	case queues:
		own, unsure = own-req.Unsure, -req.Unsure
	}
	reply.Unsure = unsure
	return reply, min(own, limit), nil
}

func (e *Endpoint) chatCall(req *model.Request, limit time.Duration, reply **model.Reply) call {
	request := call{
		run: req.Run, size: throttle.Size{MaxOutput: req.Sampling.GetMaxTokens()}, meter: req.Meter,
		allowance: max(req.Allowance, limit), unsure: req.Unsure,
	}
	for _, message := range req.Messages {
		request.size.Bytes += proto.Size(message)
	}
	for _, tool := range req.Tools {
		request.size.Bytes += toolFraming + len(tool.GetName()) + len(tool.GetDescription()) + len(tool.GetInputSchema())
	}
	if e.caches.Load() {
		request.prefixes = prefixesOf(req)
	}
	request.probe = func() call { return asProbe(e.chatCall(smallest(req), limit, new(*model.Reply))) }
	request.send = func(ctx context.Context, server model.Provider) (*vakrav1.Usage, error) {
		got, err := server.Complete(ctx, req)
		if err != nil {
			return nil, err
		}
		if got.Usage = estimate(got.Usage, req.Bytes(), model.Bytes(got.Message)+len(got.Thoughts)); got.Usage.GetEstimatedCalls() > 0 && got.Message.GetCut() == "" {
			got.Warning = estimateWarning
		}
		*reply = got
		return got.Usage, nil
	}
	return request
}

// usable returns a reply that can be held against the model.
func (e *Endpoint) usable(req *model.Request, send sender) (*model.Reply, *turn, error) {
	for blanks := 1; ; blanks++ {
		reply, t, err := e.fitted(req, send)
		if err == nil && reply.Message.GetCut() != "" {
			reply, t, err = e.withRoom(req, reply, t, send)
		}
		if err != nil || reply.Message.GetCut() != "" || len(reply.Message.GetToolCalls()) > 0 {
			return reply, t, err
		}
		text := strings.TrimSpace(model.WithoutThoughts(reply.Message.GetContent()))
		if text != "" {
			e.hasSpoken.Store(true)
		} else if blanks < maxBlanks {
			continue
		}
		if markup := model.UnreadCall(cmp.Or(text, reply.Thoughts), req.Tools); markup != "" && len(req.Tools) > 0 {
			return nil, t, e.explain(t.settings, model.Mangled, fmt.Sprintf("its server left a tool call in the text (%.60s), so it lacks the model's tool parser; %s", markup, toolParserFix))
		}
		if text == "" && reply.Thoughts != "" && !e.hasSpoken.Load() {
			return nil, t, e.explain(t.settings, model.Mangled, "its server gives all of every reply as reasoning, and no text; "+reasoningParserFix)
		}
		return reply, t, nil
	}
}

// withRoom asks again for a reply that was cut at a limit which the user did not set.
// If the reply stays cut, it says at which limit.
func (e *Endpoint) withRoom(req *model.Request, reply *model.Reply, t *turn, send sender) (*model.Reply, *turn, error) {
	if limitsReply(req.Sampling) {
		reply.Message.Cut = fmt.Sprintf("the reply was cut at the run's max_tokens, after %d tokens; raise it (--max-tokens) to allow more", reply.Usage.GetOutputTokens())
		return reply, t, nil
	}
	for room := int64(2 * model.ReplyRoom); room >= leastRoom && room > reply.Usage.GetOutputTokens()*5/4 && !hadAllRoom(reply); room /= 2 {
		again, last, err := e.fitted(withSampling(req, func(s *vakrav1.Sampling) { s.MaxTokens = &room }), send)
		if isKind(err, model.Rejected, model.ContextOverflow) {
			continue // the model, or what is left of its window, allows less
		}
		if reply, t = again, last; err != nil || reply.Message.GetCut() == "" {
			return reply, t, err
		}
		break
	}
	switch usage := reply.Usage; {
	case reply.Message.GetCut() == model.Repetition:
		reply.Message.Cut = "the server ended the reply, since the model kept repeating itself"
	case hadAllRoom(reply):
		reply.Message.Cut = fmt.Sprintf("the reply filled the context window of %d tokens, after %d of its own", usage.GetInputTokens()+usage.GetOutputTokens(), usage.GetOutputTokens())
	default:
		reply.Message.Cut = fmt.Sprintf("the reply was still cut after %d tokens; set max_tokens (--max-tokens) to allow more, if the model does", usage.GetOutputTokens())
	}
	return reply, t, nil
}

// hadAllRoom reports whether no max_tokens would help a cut reply. A limit is a round
// number, and here it is the window's and not the reply's.
func hadAllRoom(reply *model.Reply) bool {
	input, output := reply.Usage.GetInputTokens(), reply.Usage.GetOutputTokens()
	return reply.Message.GetCut() == model.Repetition || output%64 != 0 && output%100 != 0 && input+output > 2000 && (input+output+1)%1024 <= 2
}
