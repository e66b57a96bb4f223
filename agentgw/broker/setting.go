package broker

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
)

// settingNames has a group for each setting, named as in sweep.yaml, that matches
// what providers call it.
var settingNames = regexp.MustCompile(`(?i)\b(?:(?P<temperature>temperature)|(?P<top_p>top_?p)|` +
	`(?P<max_tokens>max_?(?:completion_?|output_?|new_?)?tokens)|(?P<seed>(?:random_)?seed)|` +
	`(?P<reasoning>reasoning(?:_effort)?|thinking(?:_?budget|_?config)?|budget_tokens))\b`)

// settingFix says how to leave unsent the first setting that a refusal names, since
// any later one is usually a suggestion. It is empty if the refusal names none.
func settingFix(refusal string) string {
	_, refusal, _ = strings.Cut(refusal, ": ") // a model's own name may hold such a word
	for i, match := range settingNames.FindStringSubmatch(refusal) {
		if name := settingNames.SubexpNames()[i]; name != "" && match != "" {
			flag := map[string]string{"temperature": "pass --temperature none, or ", "seed": "leave out --seed, or "}[name]
			return fmt.Sprintf("to leave %s unsent, %sset it to null in sweep.yaml", name, flag)
		}
	}
	return ""
}

// What to change on the servers that people run, in the words of their own docs.
const (
	windowFix = "raise the server's context window (llama.cpp: --ctx-size, Ollama: OLLAMA_CONTEXT_LENGTH, vLLM: --max-model-len, " +
		"SGLang: --context-length), or offer fewer tools with --top-k-tools"
	toolParserFix      = "start it with that (vLLM: --enable-auto-tool-choice --tool-call-parser, SGLang: --tool-call-parser, llama.cpp: --jinja)"
	reasoningParserFix = "start it with the model's reasoning parser, or with none if the model does not reason " +
		"(vLLM and SGLang: --reasoning-parser, llama.cpp: --reasoning-format)"
	templateFix = "give the model a chat template that has tools (llama.cpp: --chat-template-file, vLLM: --chat-template, Ollama: TEMPLATE in a Modelfile)"
)

var (
	noToolsWords   = regexp.MustCompile(`(?i)does not support tools`)
	manyToolsWords = regexp.MustCompile(`(?i)'tools'.{0,20}too long|(maximum|too many|at most|more than).{0,30}\b(tools|functions)\b`)
	accountWords   = regexp.MustCompile(`(?i)per min`)
)

// refusal returns an error, with its fix, if err shows that no run could work. It
// returns nil for any other.
func refusal(err error) error {
	fault, ok := errors.AsType[*model.Error](err)
	if !ok {
		return nil
	}
	message, fix := fault.Message, ""
	switch kind := fault.Kind; {
	case kind == model.Misconfigured, kind == model.Mangled:
	case kind == model.ContextOverflow && accountWords.MatchString(message):
		fix = "raise that limit, or offer fewer tools with --top-k-tools"
	case kind == model.ContextOverflow:
		fix = "the run's prompts do not fit, so " + windowFix
	case kind != model.Rejected:
		return nil
	case noToolsWords.MatchString(message):
		fix = templateFix
	case manyToolsWords.MatchString(message):
		fix = "offer fewer tools with --top-k-tools"
	default:
		fix = settingFix(message)
	}
	return &model.Error{Kind: model.Misconfigured, Message: strings.TrimSuffix(message+"; "+fix, "; ")}
}
