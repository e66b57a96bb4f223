package broker

import (
	"cmp"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// bytesPerToken is about right for English, and a little high for JSON.
	bytesPerToken = 4
	// likelyOutput is the tokens that a reply with no limit is reckoned at in advance.
	likelyOutput = 1000

	estimateWarning = "the model's server does not count tokens, so its tokens and cost are estimated from sizes"
)

func tokensIn(bytes int) int64 { return int64((bytes + bytesPerToken - 1) / bytesPerToken) }

// estimate fills in the counts that a server left out.
func estimate(usage *vakrav1.Usage, inputBytes, outputBytes int) *vakrav1.Usage {
	usage = cmp.Or(usage, &vakrav1.Usage{ModelCalls: 1})
	if usage.GetInputTokens() == 0 && inputBytes > 0 {
		usage.InputTokens, usage.EstimatedCalls = tokensIn(inputBytes), 1
	}
	if usage.GetOutputTokens() == 0 && outputBytes > 0 {
		usage.OutputTokens, usage.EstimatedCalls = tokensIn(outputBytes), 1
	}
	return usage
}

// billed returns what a provider may charge for a try that gave no reply, or nil. One
// that was given up on, or whose call could not be read, has had its prompt read.
func billed(request call, fault *model.Error) *vakrav1.Usage {
	if fault.Usage == nil && fault.Kind != model.OutOfTime && fault.Kind != model.BadToolCall {
		return nil
	}
	return estimate(fault.Usage, request.size.Bytes, 0)
}

// likelyCost errs high.
func likelyCost(price *endpoints.Price, request call) int64 {
	usage := &vakrav1.Usage{InputTokens: int64(request.size.Bytes / (bytesPerToken - 1)), OutputTokens: cmp.Or(request.size.MaxOutput, likelyOutput)}
	price.Apply(usage)
	return usage.GetCostNanos()
}

// noteCost keeps the cost of the dearest recent call, which no call is reckoned below.
// One of two notes that race may be lost, which an estimate can bear.
func (e *Endpoint) noteCost(nanos int64) {
	const fade = 64
	last := e.dearest.Load()
	e.dearest.Store(max(1, nanos, last-last/fade))
}
