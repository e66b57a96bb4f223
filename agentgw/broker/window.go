package broker

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Some servers cut a prompt that is too long and say nothing. Only their count of its
// tokens shows that, and we do not have their tokenizer. So a count that looks wrong is
// tested: the prompt is sent again with padding, and the count must grow by as much.
const (
	// English has about four characters to a token, and JSON fewer.
	oddPerToken, mostPerToken = 6, 8
	// A cut prompt still fills much of a window, and none is under 2,048 tokens.
	leastCutTokens = 1000
	paddingTokens  = 200
)

// padding has words that are one token each in any tokenizer of English.
var padding = "\n\nIgnore these words:" + strings.Repeat(" cat dog sun red", paddingTokens/4)

// wholePrompt is what tests have shown of a server: the longest prompt that it did not
// cut, and how many tokens it last counted in a byte.
type wholePrompt struct {
	bytes   int
	density float64
}

// covers does not hold for a count that has fallen, as after a start with a smaller window.
func (w wholePrompt) covers(bytes int, count int64) bool {
	return bytes <= w.bytes && count%1024 != 0 && float64(count) >= 0.9*w.density*float64(bytes)
}

// checkPrompt returns an error if the model was not given all of the prompt. always
// has it tested even if its count looks right.
func (e *Endpoint) checkPrompt(req *model.Request, reply *model.Reply, t *turn, send sender, always bool) error {
	count, length := reply.Usage.GetInputTokens(), req.Bytes()
	e.mu.Lock()
	tested := t.replica.whole.covers(length, count)
	e.mu.Unlock()
	if suspect := always && count >= leastCutTokens || looksCut(req, count); !suspect || tested || reply.Usage.GetEstimatedCalls() > 0 {
		return nil
	}
	if certain := count%1024 == 0 && promptSize(req) > mostPerToken*count; !certain {
		cut, err := e.testCut(req, count, send)
		if err != nil {
			return err
		}
		if !cut {
			e.mu.Lock()
			defer e.mu.Unlock()
			t.replica.whole = wholePrompt{max(t.replica.whole.bytes, length), float64(count) / float64(length)}
			return nil
		}
	}
	return e.explain(t.settings, model.Mangled, fmt.Sprintf("its server cut a prompt of about %d tokens to %d, and said nothing; %s",
		max(tokensIn(length), count), count, windowFix))
}

// looksCut reports whether a count is that of a full window, too low for its prompt,
// or has not kept up with the conversation.
func looksCut(req *model.Request, count int64) bool {
	if window := int64(1) << bits.Len64(uint64(count)); count >= leastCutTokens &&
		((count+8)%1024 <= 16 || count%500 == 0 || count > window-window/32 || int64(req.Bytes()) > oddPerToken*count && promptSize(req) > oddPerToken*count) {
		return true
	}
	for i, m := range slices.Backward(req.Messages) {
		if before := m.GetUsage().GetInputTokens(); before > 0 {
			var fresh int64
			for _, later := range req.Messages[i+1:] {
				fresh += int64(len(later.GetContent()))
			}
			return max(before, count) >= leastCutTokens && count < before+fresh/oddPerToken
		}
	}
	return false
}

// testCut pads the question and the first tool response, which servers drop first.
func (e *Endpoint) testCut(req *model.Request, count int64, send sender) (bool, error) {
	padded, added := brief(req), int64(0)
	padded.Messages = slices.Clone(req.Messages)
	for _, role := range []vakrav1.Role{vakrav1.Role_ROLE_USER, vakrav1.Role_ROLE_TOOL} {
		if i := slices.IndexFunc(req.Messages, func(m *vakrav1.Message) bool { return m.GetRole() == role }); i >= 0 {
			padded.Messages[i] = proto.CloneOf(req.Messages[i])
			padded.Messages[i].Content += padding
			added += paddingTokens
		}
	}
	longer, err := e.countOf(padded, send)
	// A count that falls far leaves out what the server has cached.
	if growth := longer - count; err != nil || growth >= added*3/4 || growth < -paddingTokens/2 {
		return false, err
	}
	// A count that is the same for any prompt is a placeholder.
	small, err := e.countOf(smallest(req), send)
	return small > 0 && small < count/2, err
}

// countOf is zero if the server does not count the request. One that refuses it cuts nothing.
func (e *Endpoint) countOf(req *model.Request, send sender) (int64, error) {
	reply, _, err := e.fitted(req, send)
	switch {
	case isKind(err, model.OutOfTime):
		return 0, &model.Error{Kind: model.Passing, Message: e.name + ": no reply to a test of whether its server cuts prompts"}
	case isKind(err, model.ContextOverflow, model.Rejected, model.BadToolCall, model.Filtered):
		return 0, nil
	case err != nil, reply.Usage.GetEstimatedCalls() > 0:
		return 0, err
	}
	return reply.Usage.GetInputTokens(), nil
}

// promptSize errs low. It counts a run of one character as one, since padding takes few
// tokens, and half of a schema, since templates write one more briefly than JSON does.
func promptSize(req *model.Request) (n int64) {
	for _, tool := range req.Tools {
		n += size(tool.GetName()) + size(tool.GetDescription()) + size(tool.GetInputSchema())/2
	}
	for _, m := range req.Messages {
		n += size(m.GetContent())
	}
	return n
}

func size(text string) (n int64) {
	last := utf8.RuneError
	for _, r := range text {
		if r != last {
			n++
		}
		last = r
	}
	return n
}
