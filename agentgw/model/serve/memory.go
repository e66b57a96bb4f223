package serve

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	"github.com/vakra-cluster/vakra/internal/memo"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// memoryBytes bounds each of a memory's two parts. It holds the largest request with its reply.
const memoryBytes = 32 << 20

// Memory is what one episode's calls leave for its later ones. It is safe for concurrent use.
//
// A provider refuses a conversation whose reasoning does not come back as it signed it. But
// formats have no place for each other's, and SDKs drop what they do not know. So reasoning
// stays here, and is found again by the signature that we gave the agent, or by the reply's first call.
type Memory struct {
	replies *memo.Memo[replyKey, *vakrav1.Message]
	// items has those of the Responses API: by a response's id its whole conversation,
	// and by an item's id that item.
	items     *memo.Memo[string, items]
	lastTools atomic.Pointer[toolList]
}

// replyKey has the model, since no other could check the signature.
type replyKey struct{ model, mark string }

// NewMemory returns an empty one.
func NewMemory() *Memory {
	return &Memory{replies: memo.New[replyKey, *vakrav1.Message](memoryBytes), items: memo.New[string, items](memoryBytes)}
}

func find[K comparable, V any](in *memo.Memo[K, V], key K) V {
	return in.Value(key, func() (none V, size int) { return none, memo.Unshared })
}

func keep[K comparable, V any](in *memo.Memo[K, V], key K, value V, size int) {
	in.Value(key, func() (V, int) { return value, size })
}

// uniqueID is the length from which a call's id is taken to be random. Some servers count
// theirs from zero in each reply.
const uniqueID = 16

// callMark tells a reply by its first call, however an SDK spaces the arguments.
func callMark(call *vakrav1.ToolCall) string {
	if len(call.GetId()) >= uniqueID {
		return "call " + call.GetId()
	}
	var arguments any
	_ = json.Unmarshal([]byte(wire.PastArguments(call)), &arguments) // those are always JSON
	plain, _ := json.Marshal(arguments)
	return fmt.Sprintf("call %q %q %x", call.GetId(), call.GetName(), sha256.Sum256(plain))
}

// Keep remembers the reply to a call. name is the model that gave it.
func (m *Memory) Keep(c *Call, name string, reply *vakrav1.Message) {
	m.lastTools.Store(c.tools)
	calls := reply.GetToolCalls()
	if reply.GetProviderData() == "" && !slices.ContainsFunc(calls, func(c *vakrav1.ToolCall) bool { return c.GetProviderData() != "" }) {
		return
	}
	keep(m.replies, replyKey{name, c.id}, reply, proto.Size(reply))
	if len(calls) > 0 {
		keep(m.replies, replyKey{name, callMark(calls[0])}, reply, proto.Size(reply))
	}
}

// Restore gives the model's messages in a call what their provider wants back.
func (m *Memory) Restore(c *Call, name string) {
	used := map[*vakrav1.Message]bool{nil: true} // providers refuse the same reasoning twice
	for _, message := range c.Messages {
		var was *vakrav1.Message
		if signature := c.signed[message]; signature != "" {
			was = find(m.replies, replyKey{name, signature})
		}
		if calls := message.GetToolCalls(); was == nil && len(calls) > 0 {
			was = find(m.replies, replyKey{name, callMark(calls[0])})
		}
		if used[was] {
			continue
		}
		used[was], message.ProviderData = true, restored(message.GetProviderData(), was.GetProviderData())
		byID := map[string]string{}
		for _, call := range was.GetToolCalls() {
			byID[call.GetId()] = call.GetProviderData()
		}
		for _, call := range message.GetToolCalls() {
			call.ProviderData = restored(call.GetProviderData(), byID[call.GetId()])
		}
	}
}

// restored adds to the fields that an agent sent back those that it dropped.
func restored(sent, kept string) string {
	all := wire.Fields(kept)
	if all == nil || sent == "" {
		return cmp.Or(sent, kept)
	}
	maps.Copy(all, wire.Fields(sent))
	return wire.Opaque(all)
}

// reasoningOf returns what can be read of a reply's reasoning, and whether it has any.
func reasoningOf(reply *vakrav1.Message) (text string, reasoned bool) {
	data := reply.GetProviderData()
	var texts []string
	for _, part := range slices.Concat(wire.LoadLayout(wire.MessagesLayout, data), wire.LoadLayout(wire.ResponsesLayout, data)) {
		if kind := wire.Text(part["type"]); kind == "reasoning" || strings.HasSuffix(kind, "thinking") {
			reasoned = true
			if said := cmp.Or(wire.Text(part["thinking"]), wire.Content(part["content"]), wire.Content(part["summary"])); said != "" {
				texts = append(texts, said)
			}
		}
	}
	f := fields(wire.Fields(data))
	text = cmp.Or(strings.Join(texts, "\n\n"), f.text("reasoning_content"), f.text("reasoning"))
	return text, reasoned || text != "" || f["reasoning_details"] != nil || f["extra_content"] != nil
}
