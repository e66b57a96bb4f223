package wire

import (
	"fmt"
	"regexp"

	"github.com/vakra-cluster/vakra/agentgw/model"
)

// Finish reasons, from the providers' SDKs and LiteLLM's core_helpers.py. Gateways
// pass on the provider's own letter case, and Gemini adds a detail after a colon.
var (
	wholeReasons  = regexp.MustCompile(`(?i)^(|stop|stop_sequence|eos|eos_token|end|end_turn|completed?|tool_calls?|tool_use|function_call)$`)
	lengthReasons = regexp.MustCompile(`(?i)^(length|max_tokens|max_output_tokens|model_length|token_limit|repetition)$`)
	callReasons   = regexp.MustCompile(`(?i)^(tool_calls?|tool_use|function_call)$`)
	failedReasons = []wording{
		says(model.BadToolCall, `malformed_(function_call|tool_use|model_output)|unexpected_tool_call|too_many_tool_calls`),
		says(model.Filtered, `^(content_filter|sensitive|refusal|guardrail|error_toxic|safety|recitation|blocklist|prohibited_content|spii|model_armor)`),
		says(model.ContextOverflow, `^model_context_window_exceeded`),
		says(model.Passing, `error|abort|interrupt|timeout|insufficient_system_resource`),
	}
	failureTexts = map[model.Kind]string{
		model.BadToolCall:     "the provider could not read the call",
		model.Filtered:        "the provider's content filter stopped the reply",
		model.ContextOverflow: "the reply reached the end of the context window",
		model.Passing:         "the server broke the reply off",
	}
)

// Finish returns the reply if reason is known to mean a whole one, or one that
// reached a limit on its length. native is the reason as the provider behind a router
// gave it: LiteLLM reports some failures as "stop", and OpenRouter a bad call as "error".
func Finish(reply *model.Reply, reason, native string) (*model.Reply, error) {
	fail := func(kind model.Kind, text, reason string) (*model.Reply, error) {
		return nil, &model.Error{Kind: kind, Message: fmt.Sprintf("%s (%.80s)", text, reason), Usage: reply.Usage}
	}
	for _, said := range []string{native, reason} {
		if kind, failed := sorted(failedReasons, said); failed {
			return fail(kind, failureTexts[kind], said)
		}
	}
	switch message := reply.Message; {
	case lengthReasons.MatchString(reason):
		message.Cut = reason
	case !wholeReasons.MatchString(reason):
		return fail(model.Passing, "the reply ended for a reason that is not known to mean a whole one", reason)
	case callReasons.MatchString(reason) && len(message.GetToolCalls()) == 0 && message.GetContent() == "":
		return fail(model.Passing, "the server announced a call and sent none", reason)
	}
	return reply, nil
}
