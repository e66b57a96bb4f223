package remote

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The fake refuses a conversation whose signed reasoning is missing or changed, in the formats
// that sign it. In the others this model does.
func signingModel(req *fakemodel.Request) fakemodel.Response {
	kept := map[fakemodel.Format]string{
		fakemodel.Chat: `"thought_signature":"s"`, fakemodel.Ollama: `"thinking":"Thought`, fakemodel.Responses: `"encrypted_content":`, fakemodel.Messages: `"signature":`,
	}[req.Format]
	switch seen := req.Observations(); {
	case req.Question() == "Ramble.":
		return fakemodel.Cut("And so", 100, 10)
	case req.Question() == "Overflow.":
		return fakemodel.Fail(400, "context_length_exceeded", "the request exceeds the available context size")
	case req.Question() == "As JSON.":
		return fakemodel.Say(`{"name": "Ada"}`)
	case strings.Count(string(req.Body), kept) != len(seen)/2:
		return fakemodel.Fail(400, "", "the signatures did not come back")
	case len(seen) == 4:
		return fakemodel.Say("Seen: " + strings.Join(seen, " "))
	}
	return fakemodel.Reply(`{"content": "Looking.", "reasoning_content": "Thought 0.", "tool_calls": [
		{"id": "call_1", "function": {"name": "zebra", "arguments": "{\"n\": 1, \"é\": true}"}, "extra_content": {"google": {"thought_signature":"s"}}},
		{"id": "call_2", "function": {"name": "zebra", "arguments": "{\"n\": 2}"}}]}`)
}

func TestTheRealSDKsReachEveryFormat(t *testing.T) {
	python := testkit.Python(t, "openai", "anthropic")
	g, server := startBrokered(t, signingModel)
	ep := g.claim()
	script := exec.CommandContext(t.Context(), python, "testdata/sdks.py", ep.GetOpenaiUrl(), ep.GetAnthropicUrl())
	script.Env = []string{} // so that it knows no proxy, key or other address
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	_, err := ep.Answer(t.Context(), "")
	check(t, err)
	answered := int64(0)
	for _, req := range server.Take() {
		if req.Question() != "Overflow." {
			answered++
		}
	}
	ending := g.wantEnding(vakrav1.Status_STATUS_ANSWERED)
	if u := ending.GetUsage(); u.GetModelCalls() != answered || u.GetInputTokens() != 100*answered || u.GetCostNanos() != 2*7 || len(ending.GetTranscript()) != 9 {
		t.Errorf("after %d replies, the ending is %v", answered, ending)
	}
}
