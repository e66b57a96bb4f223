package agent

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// reactOn returns an agent whose server sends responses in turn, and then the last again.
func reactOn(t *testing.T, responses ...fakemodel.Response) (React, *fakemodel.Server) {
	t.Helper()
	var sent atomic.Int64
	server := fakemodel.Start(t, func(*fakemodel.Request) fakemodel.Response {
		return responses[min(int(sent.Add(1)), len(responses))-1]
	})
	env := map[string]string{"OPENAI_BASE_URL": server.URL}
	catalog, err := endpoints.Open(endpoints.Source{Getenv: func(name string) string { return env[name] }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(catalog.Close)
	b := broker.New(broker.Config{Models: catalog, Backoff: time.Microsecond})
	t.Cleanup(b.Close)
	endpoint, err := b.Endpoint("openai/m")
	if err != nil {
		t.Fatal(err)
	}
	return React{Model: endpoint, Timeout: time.Hour}, server
}

func use(name string) fakemodel.Response { return fakemodel.Use(name, "{}") }

// useMany is one reply with n calls that share an id.
func useMany(n int, id string) fakemodel.Response {
	call := `{"id": "` + id + `", "function": {"name": "teams", "arguments": {}}}`
	return fakemodel.Reply(`{"content": null, "tool_calls": [` + strings.Repeat(call+",", n-1) + call + `]}`)
}

// The server also fails the test if a request has a call that is malformed or unanswered.
func TestReact(t *testing.T) {
	type replies = []fakemodel.Response
	const ok, outOfSteps = vakrav1.Status_STATUS_ANSWERED, vakrav1.Status_STATUS_STEP_LIMIT
	done, refused := fakemodel.Say("Boston"), fakemodel.Fail(400, "tool_use_failed", "bad call")
	long, written := strings.Repeat("x", 70), `{"name": "teams", "arguments": {}}`
	teams := func(n int) []string { return slices.Repeat([]string{"teams {}"}, n) }
	for name, tc := range map[string]struct {
		replies replies
		status  vakrav1.Status
		answer  string
		calls   []string
	}{
		"a reply without calls is the answer": {replies{use("teams"), done}, ok, "Boston", teams(1)},
		"bad arguments reach the tool":        {replies{fakemodel.Use("teams", `{"x":`), done}, ok, "Boston", []string{`teams {"x":`}},
		"calls without ids are paired":        {replies{useMany(3, ""), done}, ok, "Boston", teams(3)},
		"calls with one id are paired":        {replies{useMany(2, "call00001"), useMany(2, "call00001"), done}, ok, "Boston", teams(4)},
		"tools run under their real names":    {replies{use(model.Alias(long + "b")), done}, ok, "Boston", []string{long + "b {}"}},
		"an unknown name is passed on":        {replies{use("squads<|channel|>"), done}, ok, "Boston", []string{"squads<|channel|> {}"}},
		"each call of a reply is a step":      {replies{useMany(200, "")}, outOfSteps, "", teams(maxSteps)},
		"the last step may lead to an answer": {replies{useMany(maxSteps, ""), done}, ok, "Boston", teams(maxSteps)},
		"a refused call is a step":            {replies{refused}, outOfSteps, "", slices.Repeat([]string{rejectedCall + " "}, maxSteps)},
		"a call in the text is run":           {replies{fakemodel.Say(written), done}, ok, "Boston", teams(1)},
		"thoughts are no call and no answer":  {replies{fakemodel.Say("<think>" + written + "</think>\nBoston")}, ok, "Boston", nil},
		"nor are thoughts that were cut off":  {replies{fakemodel.Say("<think>Boston? " + written)}, ok, "", nil},
		"an overflow is no answer":            {replies{fakemodel.Fail(400, "context_length_exceeded", "Boston")}, vakrav1.Status_STATUS_CONTEXT_OVERFLOW, "", nil},
		"passing faults leave no trace": {replies{
			{Status: 429, Header: map[string]string{"Retry-After": "0.001"}}, {Status: 529},
			{Body: `{"error": "x"}`}, {Body: `{"choices": []}`}, {Body: `{"choi`}, done,
		}, ok, "Boston", nil},
	} {
		t.Run(name, func(t *testing.T) {
			react, _ := reactOn(t, tc.replies...)
			d := &desk{}
			ending, err := react.Play(t.Context(), d.episode("Who won?", named("teams", long+"a", long+"b")...))
			if err != nil || ending.GetStatus() != tc.status || ending.GetAnswer() != tc.answer || !slices.Equal(d.calls, tc.calls) {
				t.Errorf("Play = %v %q, %v after %q; want %v %q after %q", ending.GetStatus(), ending.GetAnswer(), err, d.calls, tc.status, tc.answer, tc.calls)
			}
		})
	}
}

func TestConversationAndTranscript(t *testing.T) {
	react, server := reactOn(t, fakemodel.Fail(400, "tool_use_failed", "bad call"), fakemodel.Say(`{"name": "teams", "arguments": {}}`), fakemodel.Say("Boston"))
	ep := (&desk{responses: map[string]string{"teams": "[1]"}}).episode("Who won?", named("teams")...)
	ep.Briefing.Policy, ep.Briefing.History = "No documents.", []*vakrav1.Turn{{Query: "Who played?", Answer: "Two teams."}}
	ending, err := react.Play(t.Context(), ep)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range server.Take()[2].Messages {
		got = append(got, m.Role+": "+m.Content)
	}
	want := []string{
		"system: Follow this policy on the use of tools: No documents.", "user: Who played?", "assistant: Two teams.", "user: Who won?",
		"user: Your tool call was rejected. openai/m: HTTP 400: bad call (tool_use_failed)", "assistant: ", "tool: [1]",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the model saw %q; want %q", got, want)
	}
	if call, response := ending.GetTranscript()[5], ending.GetTranscript()[6]; !call.GetCallsFromText() || response.GetContent() != "" || response.GetResponseOfCall() != 1 {
		t.Errorf("transcript has %v, %v; want a call from the text, and a reference to the second call", call, response)
	}
	if usage := ending.GetUsage(); usage.GetModelCalls() != 3 || usage.GetInputTokens() != 200 || usage.GetOutputTokens() != 20 {
		t.Errorf("usage = %v; want 3 calls and the tokens of two replies", usage)
	}
}

func TestProvidersFaultIsAnErrorThatSaysWhatWasSpent(t *testing.T) {
	for name, tc := range map[string]struct {
		response fakemodel.Response
		halts    bool
	}{
		"a spent quota halts":         {fakemodel.Fail(429, "insufficient_quota", "no"), true},
		"a revoked key halts":         {fakemodel.Fail(401, "", "no"), true},
		"a rejected request does not": {fakemodel.Fail(400, "", "no"), false},
	} {
		t.Run(name, func(t *testing.T) {
			react, _ := reactOn(t, use("teams"), tc.response)
			ending, err := react.Play(t.Context(), (&desk{}).episode("Who won?", named("teams")...))
			if err == nil || broker.Halts(err) != tc.halts || ending.GetUsage().GetInputTokens() != 100 {
				t.Errorf("Play = %v, %v; want an error, halt %v and one reply's usage", ending, err, tc.halts)
			}
		})
	}
}

// steadyModel reports the same time for each of its endless calls.
type steadyModel time.Duration

func (m steadyModel) Complete(_ context.Context, _ *model.Request, limit time.Duration) (*model.Reply, time.Duration, error) {
	if limit < time.Duration(m) {
		return nil, limit, &model.Error{Kind: model.OutOfTime}
	}
	return &model.Reply{Message: &vakrav1.Message{ToolCalls: []*vakrav1.ToolCall{{Name: "teams"}}}}, time.Duration(m), nil
}

func TestTimeoutIsForAllRepliesTogether(t *testing.T) {
	for _, timeout := range []time.Duration{2 * time.Minute, 150 * time.Second} {
		d := &desk{}
		ending, err := React{Model: steadyModel(time.Minute), Timeout: timeout}.Play(t.Context(), d.episode("Who won?"))
		if err != nil || ending.GetStatus() != vakrav1.Status_STATUS_TIMEOUT || ending.GetAgentTime().AsDuration() != timeout || len(d.calls) != 2 {
			t.Errorf("Play = %v, %v after %d calls; want a timeout at %v after 2", ending, err, len(d.calls), timeout)
		}
	}
}

func TestShortlistIsRecordedOnlyIfToolsWereCut(t *testing.T) {
	for topK, want := range map[int][]string{1: {"teams"}, 2: nil} {
		react, server := reactOn(t, fakemodel.Say("Boston"))
		react.TopK = topK
		ending, err := react.Play(t.Context(), (&desk{}).episode("Which team won?", named("coaches", "teams")...))
		if offered := len(server.Take()[0].Tools); err != nil || offered != topK || !slices.Equal(ending.GetShortlist(), want) {
			t.Errorf("offered %d, recorded %q, %v; want %d and %q", offered, ending.GetShortlist(), err, topK, want)
		}
	}
}
