package model

import (
	"regexp"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// A server without the right parsers leaves a model's own markup in the text. The
// forms here are those of vLLM's and SGLang's reasoning and tool parsers.
const thoughtTag = `(?:\w+:)?(?:think|thinking|thought|thoughts|reasoning|scratchpad|analysis|inner_monologue)`

var (
	thoughtOpens = regexp.MustCompile(`(?i)(?:<` + thoughtTag + `>|\[THINK\]|◁think▷|<\|(?:START_THINKING|begin_of_thought)\|>|` +
		`<\|channel>thought|(?:<\|start\|>assistant)?<\|channel\|>analysis|<\|open\|>think)`)
	thoughtCloses = regexp.MustCompile(`(?i)</` + thoughtTag + `>|\[/THINK\]|◁/think▷|<\|(?:END_THINKING|end_of_thought)\|>|` +
		`<channel\|>|<\|channel\|>final<\|message\|>|<\|close\|>think<\|sep\|>`)

	// callMarkup is a call in a model family's own form. JSON in <tool_call> is not
	// among them: agents read that themselves, and if it is garbled the model is at fault.
	callMarkup = regexp.MustCompile(`<function=[\w.-]+>|<(?:\w+:)?invoke name="[\w.-]+"|<(?:\w+[:_])?tool_call>\s*[\w.-]+\s*(?:<(?:\w+_)?arg_key>|</)|` +
		`\[TOOL_CALLS\]\s*[\w.-]+(?:\[CALL_ID\]|\[ARGS\]|\{)|｜DSML｜|<｜tool[▁_]call[▁_]begin｜>|<\|tool_call_begin\|>|<\|open\|>tools|` +
		`to=functions\.[\w.-]+|(?:<\|tool_call>|<start_function_call>)call:|` +
		`(?:<\|(?:tool_call_start|python_start|python_tag)\|>|<function_calls>)\s*\[?[\w.]+\(|<\|START_ACTION\|>`)
	// pythonCall is a whole reply such as [f(id=3)], as Llama 3.2 and 4 write calls.
	pythonCall = regexp.MustCompile(`(?s)^\s*\[([\w.-]+)\(.*\)\]\s*$`)
)

// WithoutThoughts drops the reasoning that a reply's text holds. Some templates open
// the tag themselves, in the prompt, so a closing tag alone drops all before it.
func WithoutThoughts(content string) string {
	if !strings.ContainsAny(content, "<[◁") {
		return content
	}
	var said strings.Builder
	rest, marked := content, false
	for {
		end := thoughtCloses.FindStringIndex(rest)
		if end == nil {
			break
		}
		if start := thoughtOpens.FindStringIndex(rest[:end[0]]); start != nil {
			said.WriteString(rest[:start[0]])
		}
		rest, marked = rest[end[1]:], true
	}
	// If it was cut off while thinking, its guesses are neither an answer nor calls.
	if start := thoughtOpens.FindStringIndex(rest); start != nil && strings.TrimSpace(rest[:start[0]]) == "" {
		rest, marked = "", true
	}
	if !marked {
		return content
	}
	return strings.TrimSpace(said.String() + rest)
}

// UnreadCall returns the markup of a call that a server left in text, or "".
func UnreadCall(text string, offered []*vakrav1.Tool) string {
	if call := pythonCall.FindStringSubmatch(text); call != nil {
		if _, known := RealName(call[1], offered); known {
			return "[" + call[1] + "("
		}
	}
	if !strings.ContainsAny(text, "<[=") {
		return ""
	}
	return callMarkup.FindString(text)
}
