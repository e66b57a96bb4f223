package remote

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The routes, under an episode's URL.
const (
	chatRoute      = openAIPath + "/chat/completions"
	responsesRoute = openAIPath + "/responses"
	messagesRoute  = anthropicPath + "/v1/messages?beta=true"
)

// hello is the least request of each route, without its model and its closing brace.
var hello = map[string]string{
	chatRoute:      `{"messages": [{"role": "user", "content": "Who?"}]`,
	responsesRoute: `{"input": "Who?"`,
	messagesRoute:  `{"messages": [{"role": "user", "content": "Who?"}]`,
}

// startBrokered has the real broker behind it, with a provider of each format:
// openai (Chat Completions), responses, anthropic and ollama.
func startBrokered(t *testing.T, respond func(*fakemodel.Request) fakemodel.Response) (*gateway, *fakemodel.Server) {
	server := fakemodel.Start(t, respond)
	config := filepath.Join(t.TempDir(), "endpoints.yaml")
	check(t, os.WriteFile(config, []byte(`endpoints: {responses: {format: responses, url: "`+server.URL+`"}}`), 0o600))
	env := map[string]string{"OPENAI_BASE_URL": server.URL, "ANTHROPIC_BASE_URL": server.Root, "OLLAMA_HOST": server.OllamaHost}
	catalog, err := endpoints.Open(endpoints.Source{Path: config, Getenv: func(name string) string { return env[name] }})
	check(t, err)
	b := broker.New(broker.Config{Models: catalog})
	t.Cleanup(catalog.Close)
	t.Cleanup(b.Close)
	g := start(t)
	g.model = func(name string) agent.Model {
		endpoint, err := b.Endpoint(name)
		check(t, err)
		return endpoint
	}
	return g, server
}

func sayAda(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("Ada. Done.") }

func withModel(name string) func(*vakrav1.Claim) {
	return func(c *vakrav1.Claim) { c.GetAgent().GetRemote().Model = name }
}

// wantFields compares some of a body's fields. Null stands for one that is not there.
func wantFields(t *testing.T, body []byte, want string) {
	t.Helper()
	var got, wanted object
	check(t, errors.Join(json.Unmarshal(body, &got), json.Unmarshal([]byte("{"+want+"}"), &wanted)))
	for name, value := range wanted {
		if !reflect.DeepEqual(got[name], value) {
			t.Errorf("%s = %v; want %v", name, got[name], value)
		}
	}
}

func TestASettingReachesEachProviderAsItSpellsIt(t *testing.T) {
	const schema = `{"type": "object"}`
	asked := map[string]string{
		chatRoute: `"tools": [{"type": "function", "function": {"name": "a.b"}}, {"type": "function", "function": {"name": "c"}}],
			"tool_choice": {"type": "function", "function": {"name": "a.b"}}, "parallel_tool_calls": false, "max_completion_tokens": 99, "reasoning_effort": "low",
			"response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": ` + schema + `}}, "stream_options": null`,
		responsesRoute: `"tools": [{"type": "function", "name": "a.b"}, {"type": "function", "name": "c"}],
			"tool_choice": {"type": "function", "name": "a.b"}, "parallel_tool_calls": false, "max_output_tokens": 99, "reasoning": {"effort": "low"},
			"text": {"format": {"type": "json_schema", "name": "reply", "schema": ` + schema + `}}, "store": true, "include": ["x"], "client_metadata": {}`,
		messagesRoute: `"tools": [{"name": "a.b", "cache_control": {"type": "ephemeral"}}, {"name": "c"}],
			"tool_choice": {"type": "tool", "name": "a.b", "disable_parallel_tool_use": true}, "max_tokens": 99, "thinking": {"type": "adaptive"},
			"output_config": {"effort": "low", "format": {"type": "json_schema", "schema": ` + schema + `}}, "context_management": {"edits": []}`,
	}
	alias := model.Alias("a.b")
	sent := map[string]string{
		"openai": `"tool_choice": {"type": "function", "function": {"name": "` + alias + `"}}, "parallel_tool_calls": false, "max_tokens": 99, "reasoning_effort": "low",
			"response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": ` + schema + `}}, "thinking": null, "store": null, "include": null`,
		"responses": `"tool_choice": {"type": "function", "name": "` + alias + `"}, "parallel_tool_calls": false, "max_output_tokens": 99, "reasoning": {"effort": "low"},
			"text": {"format": {"type": "json_schema", "name": "reply", "schema": ` + schema + `}}, "store": false, "include": ["reasoning.encrypted_content"]`,
		"anthropic": `"tool_choice": {"type": "tool", "name": "` + alias + `", "disable_parallel_tool_use": true}, "max_tokens": 99, "thinking": {"type": "adaptive"},
			"output_config": {"effort": "low", "format": {"type": "json_schema", "schema": ` + schema + `}}`,
		"ollama": `"think": "low", "format": ` + schema + `, "options": {"temperature": 1, "top_p": 1, "num_predict": 99},
			"tools": [{"type": "function", "function": {"name": "` + alias + `", "description": "", "parameters": {"type": "object", "properties": {}}}}]`,
	}
	g, server := startBrokered(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Use(alias, "{}") })
	ep := g.claim()
	for route, settings := range asked {
		for provider, want := range sent {
			t.Run(provider+route, func(t *testing.T) {
				g.want(ep.Url+route, hello[route]+`, "model": "`+provider+`/m", `+settings+"}", http.StatusOK, `"name":"a.b"`)
				wantFields(t, server.Take()[0].Body, want+`, "context_management": null, "client_metadata": null`)
			})
		}
	}
}

func TestSettingsThatNotEveryFormatHas(t *testing.T) {
	const tool, single = `"tools": [{"type": "function", "name": "f"}], `, `"disable_parallel_tool_use": true`
	for name, tc := range map[string]struct{ route, provider, asked, sent, reply, warning string }{
		"a stop sequence goes to Anthropic":    {chatRoute, "anthropic", `"stop": "X"`, `"stop_sequences": ["X"]`, "", ""},
		"and to Chat Completions":              {messagesRoute, "openai", `"stop_sequences": ["X"]`, `"stop": ["X"]`, "", ""},
		"and to Ollama":                        {messagesRoute, "ollama", `"stop_sequences": ["X"], "top_k": 3`, `"options": {"temperature": 1, "top_p": 1, "stop": ["X"], "top_k": 3}`, "", ""},
		"Responses is cut at the first":        {messagesRoute, "responses", `"stop_sequences": ["Done", ". D"]`, ``, `"text":"Ada","type":"text"}]`, ""},
		"which is the reason to stop":          {messagesRoute, "responses", `"stop_sequences": ["Done"]`, ``, `"stop_reason":"stop_sequence","stop_sequence":"Done"`, ""},
		"Anthropic is cut at white space":      {chatRoute, "anthropic", `"stop": [" "]`, `"stop_sequences": null`, `"content":"Ada."`, ""},
		"a budget becomes an effort":           {messagesRoute, "openai", `"thinking": {"type": "enabled", "budget_tokens": 5000}`, `"reasoning_effort": "medium"`, "", ""},
		"but stays one for Anthropic":          {messagesRoute, "anthropic", `"thinking": {"type": "enabled", "budget_tokens": 5000}`, `"thinking": {"type": "enabled", "budget_tokens": 5000}, "output_config": null`, "", ""},
		"an effort alone starts no thinking":   {messagesRoute, "anthropic", `"output_config": {"effort": "max"}`, `"thinking": null, "output_config": {"effort": "max"}`, "", ""},
		"the highest effort is high elsewhere": {messagesRoute, "responses", `"output_config": {"effort": "max"}`, `"reasoning": {"effort": "high"}`, "", ""},
		"no effort is no thinking":             {chatRoute, "anthropic", `"reasoning_effort": "none"`, `"thinking": {"type": "disabled"}`, "", ""},
		"required is any":                      {responsesRoute, "anthropic", tool + `"tool_choice": "required"`, `"tool_choice": {"type": "any"}`, "", ""},
		"one call at a time":                   {responsesRoute, "anthropic", tool + `"parallel_tool_calls": false`, `"tool_choice": {"type": "auto", ` + single + `}`, "", ""},
		"a choice needs tools":                 {responsesRoute, "openai", `"tool_choice": "auto", "parallel_tool_calls": false`, `"tool_choice": null, "parallel_tool_calls": null`, "", ""},
		"only allowed tools are offered":       {responsesRoute, "openai", tool + `"tool_choice": {"type": "allowed_tools", "mode": "auto", "tools": []}`, `"tools": null`, "", ""},
		"Ollama is offered none":               {responsesRoute, "ollama", tool + `"tool_choice": "none"`, `"tools": null`, "", ""},
		"and cannot be made to call":           {responsesRoute, "ollama", tool + `"tool_choice": "required"`, ``, "", "tool_choice"},
		"a hint stays within its format":       {responsesRoute, "responses", `"prompt_cache_key": "k", "text": {"verbosity": "low"}`, `"prompt_cache_key": "k", "text": {"verbosity": "low"}`, "", ""},
		"and is left out of another":           {messagesRoute, "openai", `"metadata": {"user_id": "u"}`, `"metadata": null`, "", ""},
		"what shapes a reply is warned of":     {chatRoute, "anthropic", `"seed": 1, "presence_penalty": 1, "frequency_penalty": 0`, `"presence_penalty": null`, "", "agent's presence_penalty, seed,"},
		"an unknown field is the provider's":   {responsesRoute, "openai", `"chat_template_kwargs": {"a": 1}`, `"chat_template_kwargs": {"a": 1}`, "", ""},
		"Responses has a least limit":          {messagesRoute, "responses", `"max_tokens": 1`, `"max_output_tokens": 16`, "", ""},
		"a web search is left out":             {responsesRoute, "responses", `"tools": [{"type": "web_search"}]`, `"tools": null`, "", "not offered: web_search"},
	} {
		t.Run(name, func(t *testing.T) {
			g, server := startBrokered(t, sayAda)
			ep := g.claim()
			g.want(ep.Url+tc.route, hello[tc.route]+`, "model": "`+tc.provider+`/m", `+tc.asked+"}", http.StatusOK, tc.reply)
			wantFields(t, server.Take()[0].Body, tc.sent)
			g.want(ep.Url+"/answer", `{"answer": ""}`, http.StatusOK)
			if got := strings.Join(g.wantEnding(vakrav1.Status_STATUS_ANSWERED).GetWarnings(), ";"); !strings.Contains(got, tc.warning) || tc.warning == "" && got != "" {
				t.Errorf("warnings = %q; want %q", got, tc.warning)
			}
		})
	}
}

func TestWhatCannotBeHonouredIsRefused(t *testing.T) {
	g, server := startBrokered(t, sayAda)
	ep := g.claim()
	for _, tc := range []struct{ route, asked, says string }{
		{chatRoute, `"response_format": {"type": "json_object"}`, "give one of the type json_schema"},
		{chatRoute, `"logprobs": true`, "logprobs"},
		{chatRoute, `"tool_choice": {"type": "function", "function": {"name": "f"}}`, "none of the request's functions"},
		{responsesRoute, `"background": true`, "wait for the response"},
		{responsesRoute, `"previous_response_id": "resp_1"`, "only within their episode"},
		{responsesRoute, `"tools": [{"type": "mcp"}]`, "tools[0]: the type"},
		{responsesRoute, `"tools": [{"type": "web_search"}], "tool_choice": {"type": "web_search"}`, "tool_choice"},
		{responsesRoute, `"input": [{"role": "user", "content": [{"type": "input_image"}]}]`, "input[0]: content[0]"},
		{responsesRoute, `"api_base": "elsewhere"`, "the gateway's to set"},
		{messagesRoute, `"mcp_servers": [{}]`, "connect to the server from the agent"},
		{messagesRoute, `"tools": [{"type": "bash_20250124", "name": "bash"}]`, "offer it as a function"},
		{messagesRoute, `"messages": [{"role": "user", "content": [{"type": "tool_result", "content": [{"type": "image"}]}]}]`, "messages[0]: content[0]: content[0]"},
	} {
		g.want(ep.Url+tc.route, hello[tc.route]+`, "model": "anthropic/m", `+tc.asked+"}", http.StatusBadRequest, tc.says)
	}
	if n := len(server.Take()); n > 0 {
		t.Errorf("%d of them reached the model", n)
	}
}

func TestWhichModelANameMeans(t *testing.T) {
	for _, tc := range []struct{ own, route, name, want string }{
		{"", chatRoute, "gpt", "openai/gpt"},
		{"", responsesRoute, "Qwen/Qwen3-32B", "openai/Qwen/Qwen3-32B"},
		{"", messagesRoute, "claude", "anthropic/claude"},
		{"", messagesRoute, "ollama/m", "ollama/m"},
		{"ollama/own", messagesRoute, "claude", "ollama/own"},
		{"ollama/own", chatRoute, "Qwen/Qwen3-32B", "ollama/own"},
		{"ollama/own", responsesRoute, "", "ollama/own"},
		{"ollama/own", chatRoute, "openai/other", "openai/other"},
	} {
		g, called := start(t), make(chan string, 1)
		g.model = func(name string) agent.Model { called <- name; return g }
		g.want(g.claim(withModel(tc.own)).Url+tc.route, hello[tc.route]+`, "model": "`+tc.name+`"}`, http.StatusOK)
		if got := <-called; got != tc.want {
			t.Errorf("%+v: it called %s", tc, got)
		}
	}
}

func TestAGrantHoldsOnEveryRoute(t *testing.T) {
	c := startClosed(t)
	url := c.claimAtNight().GetUrl()
	for route, body := range hello {
		c.wantHTTPS("mine", url+route, body+`, "model": "large"}`, http.StatusForbidden, `/large\"`)
		c.wantHTTPS("mine", url+route, body+`, "model": "openai/small"}`, http.StatusOK, "Ada")
	}
	c.wantHTTPS("mine", url+responsesRoute, hello[responsesRoute]+`, "model": "small"}`, http.StatusOK, "Ada")
	c.wantHTTPS("mine", url+openAIPath+"/embeddings", `{"model": "large", "input": "a"}`, http.StatusForbidden, "not granted")
	c.wantHTTPS("mine", url+openAIPath+"/embeddings", `{"model": "small", "input": "a"}`, http.StatusOK, "[3,4,1]")
	for token, want := range map[string]string{
		"mine":    `"data":[{"created_at":"1970-01-01T00:00:00Z","display_name":"openai/small","id":"openai/small","lifecycle":"active","type":"model"}]`,
		"unknown": `"type":"authentication_error"},"type":"error"`,
	} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+anthropicPath+"/v1/models", nil)
		check(t, err)
		req.Header.Set("X-Api-Key", c.tokens[token])
		response, err := c.https.Do(req)
		check(t, err)
		got, err := io.ReadAll(response.Body)
		if check(t, errors.Join(err, response.Body.Close())); !strings.Contains(string(got), want) {
			t.Errorf("with the token %s as its key, the list is %s", token, got)
		}
	}
}

func TestAnAgentIsNotBlamedForTheRunsModel(t *testing.T) {
	rejected, unknown := &model.Error{Kind: model.Rejected, Message: "no tools"}, &model.Error{Kind: model.Misconfigured, Message: "404: no such model"}
	for name, tc := range map[string]struct {
		model  string
		faults []error
		scored bool
	}{
		"it refuses a call":           {"m", []error{rejected}, false},
		"it does not exist":           {"m", []error{unknown}, false},
		"it has answered since":       {"m", []error{rejected, nil}, true},
		"the agent has named another": {"openai/other", []error{unknown, rejected}, true},
	} {
		g, faults := start(t), make(chan error, 1)
		g.complete = func(context.Context, *model.Request, time.Duration) (*model.Reply, time.Duration, error) {
			return said("Ada"), 0, <-faults
		}
		ep := g.claim(withModel("openai/own"))
		for _, fault := range tc.faults {
			faults <- fault
			g.post(ep.Url+chatRoute, chatWith(tc.model, ""))
		}
		g.post(ep.Url+"/answer", `{"error": "exit status 1"}`)
		if got := <-g.outcomes; (got.err == nil) != tc.scored {
			t.Errorf("%s: the outcome is %v", name, got)
		}
	}
}

func TestAnAnswerIsReadAsTheBuiltInLoopReadsIt(t *testing.T) {
	const thought = "<think>Bob?</think> Ada"
	calling := said("")
	calling.Message.ToolCalls = []*vakrav1.ToolCall{{Name: "zebra"}}
	for name, tc := range map[string]struct {
		replies      []*model.Reply // nil is a refusal
		answer, want string         // none is wanted of an episode that is given back
	}{
		"the model's thoughts go":      {[]*model.Reply{said(thought + "\n")}, thought, "Ada"},
		"the agent's own text stays":   {[]*model.Reply{said("Ada")}, thought, thought},
		"the first call was refused":   {[]*model.Reply{nil}, "Error 400", ""},
		"so was one in mid-play":       {[]*model.Reply{calling, nil}, "Error 400", ""},
		"the model had given its last": {[]*model.Reply{said("Ada"), nil}, "Ada", "Ada"},
	} {
		g, replies := start(t), make(chan *model.Reply, 1)
		g.complete = func(context.Context, *model.Request, time.Duration) (*model.Reply, time.Duration, error) {
			if reply := <-replies; reply != nil {
				return reply, 0, nil
			}
			return nil, 0, &model.Error{Kind: model.Rejected, Message: "bad template"}
		}
		ep := g.claim(withModel("openai/own"))
		for _, reply := range tc.replies {
			replies <- reply
			g.post(ep.Url+chatRoute, chatWith("m", ""))
		}
		g.post(ep.Url+"/answer", `{"answer": "`+tc.answer+`"}`)
		if got := <-g.outcomes; got.ending.GetAnswer() != tc.want || (got.err == nil) != (tc.want != "") {
			t.Errorf("%s: the outcome is %v", name, got)
		}
	}
}

func TestTheRunsModelGetsTemperatureZeroIfItTakesIt(t *testing.T) {
	g, _ := startBrokered(t, func(req *fakemodel.Request) fakemodel.Response {
		if req.Temperature != nil {
			return fakemodel.Fail(400, "", "Unsupported value: 'temperature'")
		}
		return fakemodel.Say("Ada")
	})
	ep := g.claim(withModel("openai/own"))
	g.want(ep.Url+chatRoute, hello[chatRoute]+`, "model": "openai/own", "temperature": 0.5}`, http.StatusBadRequest, "temperature")
	for route, body := range hello {
		g.want(ep.Url+route, body+`, "model": "openai/own", "temperature": 0}`, http.StatusOK, "Ada")
	}
	g.want(ep.Url+"/answer", `{"answer": "Ada"}`, http.StatusOK)
	if got := g.wantEnding(vakrav1.Status_STATUS_ANSWERED).GetWarnings(); len(got) != 1 || !strings.Contains(got[0], "temperature") {
		t.Errorf("warnings = %q", got)
	}
}

func TestAModelThatStandsInIsSparedTheSettingsThatItRefuses(t *testing.T) {
	g, server := startBrokered(t, func(req *fakemodel.Request) fakemodel.Response {
		switch {
		case req.MaxTokens != nil:
			return fakemodel.Fail(400, "", "max_tokens is too large: 128000")
		case req.ReasoningEffort != "":
			return fakemodel.Fail(400, "", "Unrecognized request argument supplied: reasoning_effort")
		case req.Temperature != nil:
			return fakemodel.Fail(400, "", "Unsupported value: 'temperature'")
		}
		return fakemodel.Say("Ada")
	})
	ep := g.claim(withModel("openai/own"))
	body := hello[messagesRoute] + `, "max_tokens": 128000, "temperature": 0.5, "output_config": {"effort": "high"}, "model": `
	for _, tries := range []int{4, 1} {
		if g.want(ep.Url+messagesRoute, body+`"claude"}`, http.StatusOK, "Ada"); len(server.Take()) != tries {
			t.Errorf("want %d tries", tries)
		}
	}
	g.want(ep.Url+messagesRoute, body+`"own"}`, http.StatusBadRequest, "reasoning_effort")
	g.want(ep.Url+messagesRoute, hello[messagesRoute]+`, "max_tokens": 100, "model": "claude"}`, http.StatusBadRequest, "too large")
	g.want(ep.Url+"/answer", `{"answer": ""}`, http.StatusOK)
	want := []string{"openai/own refuses the agent's max_tokens, reasoning, temperature, so calls went without"}
	if got := g.wantEnding(vakrav1.Status_STATUS_ANSWERED).GetWarnings(); !slices.Equal(got, want) {
		t.Errorf("warnings = %q", got)
	}
}

func TestCodingAgentsConversationsSuitAnyTemplate(t *testing.T) {
	g, server := startBrokered(t, func(*fakemodel.Request) fakemodel.Response {
		return fakemodel.Use("files__patch", `{"input": "a\nb"}`)
	})
	ep := g.claim(withModel("openai/own"))
	want := func(tools int, conversation ...string) {
		t.Helper()
		sent := server.Take()[0]
		var got []string
		for _, m := range sent.Messages {
			if got = append(got, m.Role+": "+m.Content); m.ToolCalls != nil {
				got[len(got)-1] += m.ToolCalls[0].Function.Name + m.ToolCalls[0].Function.Arguments
			}
		}
		if !slices.Equal(got, conversation) || len(sent.Tools) != tools {
			t.Errorf("the model got %q and %d tools", got, len(sent.Tools))
		}
	}
	g.want(ep.Url+messagesRoute, `{"system": [{"type": "text", "text": "x-anthropic-billing-header: 1"}, {"type": "text", "text": "A"}, {"type": "text", "text": "B"}],
		"tools": [{"name": "old"}, {"name": "kept"}], "messages": [{"role": "user", "content": "C"}, {"role": "system", "content": [{"type": "text", "text": "D"},
			{"type": "tool_removal", "tool": {"type": "tool_reference", "name": "old"}},
			{"type": "tool_addition", "tool": {"type": "tool_definition", "definition": {"name": "new"}}}]}]}`, http.StatusOK)
	want(2, "system: A\n\nB", "user: C\n\nD")
	g.want(ep.Url+responsesRoute, `{"instructions": "A", "input": [{"role": "developer", "content": "B"}, {"role": "user", "content": "C"},
		{"type": "additional_tools", "tools": [{"type": "tool_search", "execution": "client"}]},
		{"type": "tool_search_call", "call_id": "1", "arguments": {}},
		{"type": "tool_search_output", "call_id": "1", "tools": [{"type": "namespace", "name": "files", "tools": [{"type": "custom", "name": "patch"}]}]},
		{"type": "custom_tool_call", "call_id": "2", "namespace": "files", "name": "patch", "input": "x"},
		{"type": "custom_tool_call_output", "call_id": "2", "output": [{"type": "input_text", "text": "D"}]}]}`,
		http.StatusOK, `"input":"a\nb","name":"patch","namespace":"files","status":"completed","type":"custom_tool_call"`)
	want(2, "system: A\n\nB", "user: C", "assistant: tool_search{}", "tool: Tools found: files__patch.", `assistant: files__patch{"input":"x"}`, "tool: D")
}

func TestAGarbledCallDoesNotRunAsIfItHadNoArguments(t *testing.T) {
	g, _ := startBrokered(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Use("f", `{"x": `) })
	g.want(g.claim().Url+messagesRoute, hello[messagesRoute]+`, "model": "openai/m"}`, http.StatusOK, `"input":{"INVALID_JSON":"{\"x\": "}`)
}

func TestALongWaitShowsSignsOfLife(t *testing.T) {
	overflow := &model.Error{Kind: model.ContextOverflow, Message: "long"}
	for name, tc := range map[string]struct {
		route, more string
		fault       error
		sign, end   string
	}{
		"chat":                    {chatRoute, `, "stream": true`, nil, ": waiting", "[DONE]"},
		"responses":               {responsesRoute, `, "stream": true`, nil, "event: response.in_progress", "event: response.completed"},
		"messages":                {messagesRoute, `, "stream": true`, nil, "event: ping", "event: message_stop"},
		"chat fails late":         {chatRoute, `, "stream": true`, overflow, ": waiting", `"code":"context_length_exceeded"`},
		"responses fails late":    {responsesRoute, `, "stream": true`, overflow, "event: response.in_progress", "event: response.failed"},
		"messages fails late":     {messagesRoute, `, "stream": true`, overflow, "event: ping", "prompt is too long"},
		"a whole reply":           {chatRoute, "", nil, "\n", `"content":"Ada"`},
		"a whole reply is broken": {chatRoute, "", overflow, "\n", "unexpected EOF"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, seen := start(t, func(s *Server) { s.beat = time.Millisecond }), make(chan struct{})
			g.complete = func(context.Context, *model.Request, time.Duration) (*model.Reply, time.Duration, error) {
				<-seen
				return said("Ada"), 0, tc.fault
			}
			req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, g.claim().Url+tc.route, strings.NewReader(hello[tc.route]+`, "model": "m"`+tc.more+"}"))
			check(t, err)
			req.Header.Set("X-Stainless-Read-Timeout", "0.1")
			transport := &http.Transport{DisableKeepAlives: true}
			response, err := transport.RoundTrip(req)
			check(t, err)
			defer response.Body.Close()
			body := bufio.NewReader(response.Body)
			for line := ""; !strings.HasPrefix(line, tc.sign); check(t, err) {
				line, err = body.ReadString('\n')
			}
			close(seen)
			rest, err := io.ReadAll(body)
			if err != nil {
				rest = []byte(err.Error())
			}
			if !strings.Contains(string(rest), tc.end) {
				t.Errorf("it went on with %q; want %q", rest, tc.end)
			}
		})
	}
}
