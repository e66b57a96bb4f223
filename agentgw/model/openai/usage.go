package openai

import (
	"encoding/json"

	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type tokenDetails struct {
	Cached    float64 `json:"cached_tokens"`
	Written   float64 `json:"cache_write_tokens"`
	Reasoning float64 `json:"reasoning_tokens"`
}

// decodeUsage reads the counts of either format, which differ only in names.
func decodeUsage(raw json.RawMessage) *vakrav1.Usage {
	var u struct {
		Prompt            float64      `json:"prompt_tokens"`
		Completion        float64      `json:"completion_tokens"`
		PromptDetails     tokenDetails `json:"prompt_tokens_details"`
		CompletionDetails tokenDetails `json:"completion_tokens_details"`
		Input             float64      `json:"input_tokens"`
		Output            float64      `json:"output_tokens"`
		InputDetails      tokenDetails `json:"input_tokens_details"`
		OutputDetails     tokenDetails `json:"output_tokens_details"`
		Total             float64      `json:"total_tokens"`
		Hits              float64      `json:"prompt_cache_hit_tokens"` // DeepSeek
		Read              float64      `json:"cache_read_input_tokens"` // LiteLLM
		Created           float64      `json:"cache_creation_input_tokens"`
	}
	_ = json.Unmarshal(raw, &u) // a reply is good without its counts
	usage := &vakrav1.Usage{
		ModelCalls:        1,
		InputTokens:       wire.Count(max(u.Prompt, u.Input)),
		OutputTokens:      wire.Count(max(u.Completion, u.Output)),
		CachedInputTokens: wire.Count(max(u.PromptDetails.Cached, u.InputDetails.Cached, u.Hits, u.Read)),
		CacheWriteTokens:  wire.Count(max(u.PromptDetails.Written, u.InputDetails.Written, u.Created)),
		ReasoningTokens:   wire.Count(max(u.CompletionDetails.Reasoning, u.OutputDetails.Reasoning)),
	}
	unlisted := func() int64 { return wire.Count(u.Total) - usage.InputTokens - usage.OutputTokens }
	// A token may be both read from a cache and written to one, so only a single count
	// above the prompt's, or the total, shows that the server left them out of it.
	read, written := usage.CachedInputTokens, usage.CacheWriteTokens
	if max(read, written) > usage.InputTokens || read+written == unlisted() {
		usage.InputTokens += read + written
	}
	// Gemini's thinking is billed as output, and shows only in the total.
	if thought := unlisted(); thought > 0 && usage.InputTokens > 0 {
		usage.OutputTokens += thought
		usage.ReasoningTokens = max(usage.ReasoningTokens, thought)
	}
	if usage.ReasoningTokens > usage.OutputTokens {
		usage.OutputTokens += usage.ReasoningTokens
	}
	return usage
}
