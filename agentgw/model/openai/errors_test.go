package openai

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

func TestFailuresAreSortedByKind(t *testing.T) {
	type response = fakemodel.Response
	fail := fakemodel.Fail
	finish := func(reason string) response {
		return response{Body: `{"choices": [{"finish_reason": "` + reason + `", "message": {"role": "assistant"}}]}`}
	}
	for kind, cases := range map[model.Kind]map[string]response{
		model.Passing: {
			"a 200 with an error passes":            {Body: `{"error": {"code": 502, "message": "Provider returned error"}}`},
			"a 200 with no choices passes":          {Body: `{"choices": []}`},
			"a 200 with no message passes":          {Body: `{"choices": [{"message": null}]}`},
			"a 200 that is cut off passes":          {Body: `{"choices": [{"message": {"content": "The ans`},
			"a generation that broke off passes":    finish("error"),
			"an aborted generation passes":          finish("abort"),
			"so does DeepSeek's lack of resources":  finish("insufficient_system_resource"),
			"so does a reason that nobody knows":    finish("evicted"),
			"so does a call that is only announced": {Body: `{"choices": [{"finish_reason": "tool_calls", "message": {"content": null, "tool_calls": []}}]}`},
			"a proxy's page passes":                 {Status: 502, Body: "<html>Bad Gateway</html>"},
			"an overload passes":                    fail(529, "", "Overloaded"),
			"a request timeout passes":              fail(408, "", "timed out"),
			"llama.cpp's full shared cache passes":  fail(500, "", "Context size has been exceeded."),
		},
		model.Throttled: {
			"a limit per minute throttles":            fail(429, "rate_limit_exceeded", "Rate limit reached on tokens per minute (TPM): Limit 6000, Used 5914"),
			"too many tokens in a 429 throttles":      fail(429, "", "Too many tokens, please wait"),
			"OpenRouter's 429 inside a 200 throttles": {Body: `{"error": {"code": 429, "message": "Provider returned error"}}`},
			"Gemini's quota per minute throttles": {Status: 429, Body: `[{"error": {"message": "You exceeded your current quota, please check your plan and billing details.",
				"details": [{"violations": [{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel-FreeTier"}]}]}}]`},
		},
		model.Unavailable: {
			"OpenAI's spent quota halts":   fail(429, "insufficient_quota", "You exceeded your current quota"),
			"Groq's limit per day halts":   fail(429, "rate_limit_exceeded", "Rate limit reached on tokens per day (TPD)"),
			"Gemini's quota per day halts": {Status: 429, Body: `[{"error": {"details": [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]}}]`},
			"a 402 halts":                  fail(402, "", "Add more credits"),
			"a key's spending limit halts": fail(403, "", "Key limit exceeded"),
		},
		model.Misconfigured: {
			"a 401 is a bad setting":                  fail(401, "", "no"),
			"an unknown model is a bad setting":       fail(404, "", `model "qwen" not found, try pulling it first`),
			"Gemini's 400 for a key is a bad setting": fail(400, "", "API key not valid. Please pass a valid API key."),
		},
		model.Rejected: {
			"a refused setting is rejected":         fail(400, "unsupported_value", "'temperature' does not support 0 with this model"),
			"a tool named daily is not a quota":     fail(400, "", "Invalid schema for function 'get_daily_sales_per_day'"),
			"a long description is not an overflow": fail(400, "string_above_max_length", "Invalid 'tools[13].function.description': string too long. Expected a string with maximum length 1024"),
			"nor are too many tools":                fail(400, "array_above_max_length", "Invalid 'tools': array too long. Expected an array with maximum length 128"),
			"nor is Groq's limit on a reply":        fail(400, "", "`max_tokens` must be less than or equal to `512`, the maximum value for `max_tokens` is less than the `context_window`"),
			"nor Cohere's":                          fail(400, "", "too many tokens: max tokens must be less than or equal to 4096"),
			"nor a rate of output tokens":           fail(429, "rate_limit_exceeded", "Request too large for model on output tokens per minute (OTPM): Limit 1000"),
			"nor a bad schema for an input":         fail(400, "", "Input should be a valid dictionary; tools.3.input_schema exceeds the nesting limit"),
		},
		model.Filtered: {
			"OpenRouter flags an input":               fail(403, "", "Your input was flagged"),
			"Azure filters a prompt":                  fail(400, "content_filter", "The response was filtered"),
			"DashScope inspects data":                 fail(400, "data_inspection_failed", "Input data may contain inappropriate content."),
			"a filtered reply is not an empty answer": finish("content_filter"),
			"Gemini adds a detail":                    finish("content_filter: RECITATION"),
			"a gateway passes Gemini's reason on":     finish("PROHIBITED_CONTENT"),
		},
		model.ContextOverflow: {
			"OpenAI's code overflows":            fail(400, "context_length_exceeded", "Too long"),
			"vLLM's context length overflows":    {Status: 400, Body: `{"object": "error", "message": "This model's maximum context length is 16384 tokens."}`},
			"vLLM's long prompt overflows":       fail(400, "", "Input prompt (35247 tokens) is too long and exceeds limit of 1000"),
			"a negative max_tokens overflows":    fail(400, "", "max_tokens must be at least 1, got -186."),
			"llama.cpp's 400 overflows":          fail(400, "", "request (4390 tokens) exceeds the available context size (4096 tokens), try increasing it"),
			"llama.cpp's typed 500 overflows":    {Status: 500, Body: `{"error": {"code": 500, "type": "exceed_context_size_error"}}`},
			"Gemini's token count overflows":     fail(400, "", "The input token count (1200000) exceeds the maximum number of tokens allowed"),
			"Groq's advice overflows":            fail(400, "", "Please reduce the length of the messages or completion."),
			"a 413 above the rate overflows":     fail(413, "rate_limit_exceeded", "Request too large for model on tokens per minute (TPM): Limit 6000, Requested 11049"),
			"so does a 429, which no wait mends": fail(429, "rate_limit_exceeded", "Request too large for gpt on tokens per min (TPM): Limit 30000, Requested 41000"),
			"a huge tool response overflows":     fail(400, "string_above_max_length", "Invalid 'messages[3].content': string too long."),
			"DashScope's range overflows":        fail(400, "invalid_parameter_error", "Range of input length should be [1, 30720]"),
			"TGI's 422 overflows":                fail(422, "", "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096."),
			"watsonx's limit overflows":          fail(400, "", "the number of input tokens 4098 cannot exceed the total tokens limit 4096 for this model"),
			"Copilot's count overflows":          fail(400, "", "prompt token count of 1050000 exceeds the limit of 983040"),
			"Cerebras's length overflows":        fail(400, "", "Current length is 12162 while limit is 8192"),
			"TensorRT-LLM's sum overflows":       fail(400, "", "The sum of prompt length (9351.0), query length (0) should not exceed max_num_tokens (8192)"),
			"Bedrock's tokens overflow":          fail(400, "", "prompt tokens (300000) exceed model maximum (262144)"),
			"Z.ai's prompt overflows":            fail(400, "1261", "Prompt exceeds max length"),
			"an overflow inside a 200 overflows": {Body: `{"error": {"code": 400, "message": "This endpoint's maximum context length is 131072 tokens."}}`},
			"a bare 413 overflows":               {Status: 413},
		},
		model.BadToolCall: {
			"Groq's check is a bad call":           fail(400, "tool_use_failed", "Failed to call a function."),
			"what a bad call quotes is not read":   {Status: 400, Body: `{"error": {"code": "tool_use_failed", "failed_generation": "get_daily(note='insufficient balance')"}}`},
			"Ollama's JSON parser is a bad call":   fail(500, "", "error parsing tool call: raw='{', err=unexpected end of JSON input"),
			"Ollama's XML parser is a bad call":    fail(500, "", "XML syntax error on line 7: unexpected EOF"),
			"llama.cpp's parser is a bad call":     fail(500, "", "Failed to parse input at pos 12: <tool_call>{"),
			"so is its newer one":                  fail(500, "", "The model produced output that does not match the expected peg-native format"),
			"vLLM's harmony is a bad call":         fail(500, "", "unexpected tokens remaining in message header: Some(\"to=functions.f\")"),
			"LiteLLM's stop may hide a bad call":   {Body: `{"choices": [{"finish_reason": "stop", "provider_specific_fields": {"native_finish_reason": "MALFORMED_FUNCTION_CALL"}, "message": {"content": ""}}]}`},
			"Gemini's finish reason is a bad call": finish("function_call_filter: MALFORMED_FUNCTION_CALL"),
		},
	} {
		for name, response := range cases {
			t.Run(name, func(t *testing.T) {
				c, _ := serve(t, response)
				if got := faultOf(t, c); got.Kind != kind {
					t.Errorf("fault = %+v; want kind %d", *got, kind)
				}
			})
		}
	}
}

func TestMessageIsFoundInAnyShape(t *testing.T) {
	for name, tc := range map[string]struct{ body, want string }{
		"OpenAI's, with its code":    {`{"error": {"message": "no", "code": "bad_thing"}}`, "no (bad_thing)"},
		"Gemini's list":              {`[{"error": {"message": "no", "code": 400}}]`, "no"},
		"Ollama's string":            {`{"error": "no"}`, "no"},
		"FastAPI's detail":           {`{"detail": "no"}`, "no"},
		"OpenRouter's inner cause":   {`{"error": {"message": "Provider returned error", "metadata": {"raw": "no"}}}`, "Provider returned error: no"},
		"a page becomes a line":      {"<p>\n  no\xff</p>", "<p> no</p>"},
		"a cut keeps runes whole":    {"x" + strings.Repeat("é", 300), "x" + strings.Repeat("é", 249) + "..."},
		"an empty body is called so": {"", "an empty body"},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := serve(t, fakemodel.Response{Status: 400, Body: tc.body})
			if got := faultOf(t, c).Message; got != "HTTP 400: "+tc.want {
				t.Errorf("message = %q; want HTTP 400 and %q", got, tc.want)
			}
		})
	}
}
