package model

import (
	"slices"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Record adds a reply to the accounts of an episode.
func Record(ending *vakrav1.Ending, reply *Reply) {
	if ending.Usage == nil {
		ending.Usage = &vakrav1.Usage{}
	}
	AddUsage(ending.Usage, reply.Usage)
	if reply.Replayed {
		if ending.Replayed == nil {
			ending.Replayed = &vakrav1.Usage{}
		}
		AddUsage(ending.Replayed, reply.Usage)
	}
	if reply.Warning != "" && !slices.Contains(ending.Warnings, reply.Warning) {
		ending.Warnings = append(ending.Warnings, reply.Warning)
	}
}

// Paid returns what an attempt itself paid for: its usage, less what was replayed.
func Paid(ending *vakrav1.Ending) *vakrav1.Usage {
	paid := &vakrav1.Usage{}
	AddUsage(paid, ending.GetUsage())
	addUsage(paid, ending.GetReplayed(), -1)
	return paid
}

// AddUsage adds more to total.
func AddUsage(total, more *vakrav1.Usage) { addUsage(total, more, 1) }

func addUsage(total, more *vakrav1.Usage, times int64) {
	total.ModelCalls += times * more.GetModelCalls()
	total.InputTokens += times * more.GetInputTokens()
	total.OutputTokens += times * more.GetOutputTokens()
	total.CachedInputTokens += times * more.GetCachedInputTokens()
	total.CacheWriteTokens += times * more.GetCacheWriteTokens()
	total.ReasoningTokens += times * more.GetReasoningTokens()
	total.CostNanos += times * more.GetCostNanos()
	total.EstimatedCalls += times * more.GetEstimatedCalls()
	total.UnpricedCalls += times * more.GetUnpricedCalls()
}
