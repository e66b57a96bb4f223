package wire

import (
	"regexp"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
)

// wording is what some servers say for one kind of failure. They agree on few codes,
// so the words of the body decide.
type wording struct {
	kind  model.Kind
	words *regexp.Regexp
}

func says(kind model.Kind, patterns ...string) wording {
	return wording{kind, regexp.MustCompile(`(?is)` + strings.Join(patterns, "|"))}
}

// anyStatus is read first, since these come as a 400 or a 500 alike, and a body may
// quote whatever the model wrote. The first row that matches decides.
var anyStatus = []wording{
	says(model.BadToolCall,
		`tool_use_failed|output_parse_failed`,                                                    // Groq's codes
		`(error parsing|failed to (parse|generate)) (\w+ ){0,2}tool[ _]call`,                     // Ollama's harmonyparser.go, llama.cpp's chat.cpp, Cerebras
		`XML syntax error|expected element type|failed to parse XML`,                             // Ollama's model/parsers
		`incomplete GLM tool call|mismatched arg_key`,                                            // the same
		`failed to parse input at pos|does not match the expected [\w -]+ format|Invalid diff: `, // llama.cpp's chat.cpp
		`HarmonyError|tokens remaining in message header|could not decode header`,                // vLLM with openai/harmony
		`unexpected token \d+ while expecting|unexpected EOS while waiting for message header`,   // the same
		`(malformed|incomplete)_(function_call|tool_call|tool_use)`,                              // Gemini, SGLang's core_types.py, Bedrock
		`failed to parse generated text`,                                                         // TGI's chat.rs
		`model produced invalid (sequence|content)`,                                              // Bedrock, OpenAI
	),
	// llama.cpp has sent this as a 500. Its other 500, "Context size has been
	// exceeded", can come of a cache that requests share, so that one passes.
	says(model.ContextOverflow, `exceed_context_size_error|exceeds the available context size|ContextWindowExceededError`),
	says(model.Rejected, `requires --jinja flag|UnsupportedParamsError`), // llama.cpp and LiteLLM have sent these as a 500
}

// refusals are read in a 4xx that is not about the key, the money or the rate.
var refusals = []wording{
	says(model.Filtered,
		`content_filter|ResponsibleAIPolicyViolation|content management policy`, // Azure, Moonshot
		`(content|cyber|bio|misalignment)_?policy|(was|been) flagged`,           // OpenAI, OpenRouter, LiteLLM
		`data_?inspection_?failed|may contain inappropriate content`,            // DashScope
		`unsafe or sensitive content|不安全或敏感内容|Content Exists Risk`,              // Z.ai, DeepSeek
		`blocked by (our )?content filter|PROHIBITED_CONTENT`,                   // Anthropic, Bedrock, Gemini
	),
	// These look like an overflow, and are a limit on something other than the conversation.
	says(model.Rejected,
		`tools\[\d+\]|'tools': array too long|array_above_max_length`,                      // OpenAI
		`(tool|function)[\w .']{0,20}(name|description)\b.{0,40}(too long|exceed|at most)`, // DashScope
		`rate_limit_exceeded`, // Groq: the account's limit says nothing of the window
		"max[_ ]?(completion_|output_?|new_)?tokens`? (must be less than or equal|is too large: \\d+\\. ?this model supports)", // Groq, Cohere, OpenAI, SGLang
		`max_tokens(=\d+ cannot be greater| \(\d+\) exceeds)|maximum tokens you requested exceeds`,                             // vLLM, Ollama's cloud, Bedrock
	),
	says(model.ContextOverflow,
		`context[ _](length|window|size)|exceed context limit`,       // OpenAI, Azure, vLLM, SGLang, Ollama, LM Studio, Mistral, OpenRouter, Anthropic
		`maximum (model|sequence|prompt|(allowed )?input) length`,    // vLLM's input_processor.py, xAI, TensorRT-LLM
		`(prompt|input)( \(\d+ tokens\))? (is )?too (long|large)`,    // Anthropic, Bedrock, Fireworks, Z.ai, Mistral
		`too many (input )?tokens|input_too_large|Prompt 超长`,         // Cohere, Bedrock, xAI, Z.ai
		`reduce the length of the (messages|prompt)`,                 // Groq, DeepSeek, SambaNova
		`range of input length`,                                      // DashScope
		`model token limit|current length is \d+ while limit`,        // Moonshot, Cerebras
		"`inputs` (must have less than|tokens \\+ `max_new_tokens`)", // TGI's validation.rs, Together
		`tokens in request more than max tokens allowed`,             // quoted in opencode's tests
		`string_above_max_length|request payload size exceeds`,       // OpenAI on a message, Gemini
		`max_(completion_)?tokens.{0,60}(got|is|of) -\d`,             // vLLM, when no room is left
		// The form that Gemini, Bedrock, watsonx, Copilot, Volcengine, TensorRT-LLM and Z.ai share.
		`\b(input|prompt)(?:[ _](tokens?|length|len))+\b[^;"]{0,60}\b(exceed|(longer|larger|greater|more) than)|\b(input|prompt) exceeds (the )?max`,
	),
}

func sorted(table []wording, body string) (model.Kind, bool) {
	for _, row := range table {
		if row.words.MatchString(body) {
			return row.kind, true
		}
	}
	return 0, false
}

var (
	moneyWords = regexp.MustCompile(`(?i)insufficient_quota|billing_hard_limit|insufficient (credits|balance)|credit balance is|key limit exceeded|` +
		`billing_error|spend_limit_reached|reached your specified (\w+ )?API usage limits`)
	// A 400 may quote a tool such as get_daily_sales, so these count only in a 429.
	dailyWords = regexp.MustCompile(`(?i)per[ _-]?day|daily`)
	// Gemini refuses a key with a 400, and Bedrock an old token with a 403.
	badKeyWords = regexp.MustCompile(`(?i)api[ _]key (is )?(not valid|invalid|expired)|(invalid|incorrect)[ _]api[ _]key|token [\w ]{0,30}(has|is) expired|ExpiredToken`)
	// One request is larger than the account's whole rate, so no wait lets it through.
	aboveRateWords = regexp.MustCompile(`(?is)request too large.*per min`)
	// OpenRouter has already sent its 200 when the provider behind it refuses.
	innerStatus  = regexp.MustCompile(`"code":\s*(4\d\d)\b`)
	innerLimit   = regexp.MustCompile(`"rate_limit_(error|exceeded)"`)
	busyWords    = regexp.MustCompile(`(?i)overload|capacity|high demand|\bbusy\b|too many (\w+ )?requests|no slots? available|queue is full|slow[ _]down`)
	loadingWords = regexp.MustCompile(`(?i)loading (the )?model|(is|still|currently) (loading|starting|initiali[sz]ing)|being loaded|(warming|starting) up|model (is )?not (yet )?ready`)
)
