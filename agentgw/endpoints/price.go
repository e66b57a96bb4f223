package endpoints

import (
	"math"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Price is in US dollars per million tokens.
type Price struct {
	Input, CachedInput, CacheWrite, Output float64
}

// Apply sets the cost of one call's usage. Without a price, it marks the call as
// unpriced, so that a total never passes for complete.
func (p *Price) Apply(u *vakrav1.Usage) {
	if p == nil {
		u.UnpricedCalls = u.GetModelCalls()
		return
	}
	fresh := max(0, u.GetInputTokens()-u.GetCachedInputTokens()-u.GetCacheWriteTokens())
	micros := float64(fresh)*p.Input + float64(u.GetCachedInputTokens())*p.CachedInput +
		float64(u.GetCacheWriteTokens())*p.CacheWrite + float64(u.GetOutputTokens())*p.Output
	u.CostNanos = int64(math.Round(max(0, micros) * 1000))
}
