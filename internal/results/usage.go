package results

import (
	"encoding/json"
	"math"

	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Spend keeps apart what an agent used from what was used around it, so that
// an outage or a dear judge does not make a model look costly.
type Spend struct {
	Agent Usage `json:"agent"`
	// Faults is what attempts lost to the infrastructure had used, less what the
	// last attempt replayed of it, which is in Agent.
	Faults Usage `json:"faults"`
	Judge  Usage `json:"judge"`
}

// Usage counts what providers reported. Its JSON also has cost_usd.
type Usage struct {
	ModelCalls        int64 `json:"model_calls"`
	InputTokens       int64 `json:"input_tokens"`
	OutputTokens      int64 `json:"output_tokens"`
	CachedInputTokens int64 `json:"cached_input_tokens"`
	CacheWriteTokens  int64 `json:"cache_write_tokens"`
	ReasoningTokens   int64 `json:"reasoning_tokens"`
	UnpricedCalls     int64 `json:"unpriced_calls"`
	// EstimatedCalls are those whose tokens were estimated from sizes.
	EstimatedCalls int64 `json:"estimated_calls,omitempty"`
	// CostNanos covers the priced calls. Read back from JSON, it is 0 if any was unpriced.
	CostNanos int64 `json:"-"`
}

// MarshalJSON implements [json.Marshaler].
func (u Usage) MarshalJSON() ([]byte, error) {
	type counts Usage
	return json.Marshal(struct {
		counts
		Cost *float64 `json:"cost_usd"`
	}{counts(u), u.Cost()})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (u *Usage) UnmarshalJSON(data []byte) error {
	type counts Usage
	var read struct {
		counts
		Cost float64 `json:"cost_usd"`
	}
	err := json.Unmarshal(data, &read)
	*u = Usage(read.counts)
	u.CostNanos = int64(math.Round(read.Cost * 1e9))
	return err
}

// Cost is in US dollars. It is nil if any call had no price, so that a part never passes for the whole.
func (u Usage) Cost() *float64 {
	if u.UnpricedCalls > 0 {
		return nil
	}
	return new(usd.Dollars(u.CostNanos))
}

// SpendOf is what an episode used, in all its attempts.
func SpendOf(record *vakrav1.EpisodeRecord) Spend {
	ending := record.GetResult().GetEnding()
	spend := Spend{Agent: UsageOf(ending.GetUsage()), Judge: UsageOf(record.GetVerdict().GetUsage())}
	for _, fault := range record.GetFaults() {
		spend.Faults.Add(UsageOf(fault.GetUsage()))
	}
	// An attempt that died with its gateway reported nothing, so more can be
	// replayed than the faults show.
	spend.Faults.combine(UsageOf(ending.GetReplayed()), func(lost, replayed int64) int64 { return max(0, lost-replayed) })
	return spend
}

// Add adds other to s.
func (s *Spend) Add(other Spend) {
	s.Agent.Add(other.Agent)
	s.Faults.Add(other.Faults)
	s.Judge.Add(other.Judge)
}

// UsageOf takes nil for none.
func UsageOf(u *vakrav1.Usage) Usage {
	return Usage{
		ModelCalls: u.GetModelCalls(), InputTokens: u.GetInputTokens(), OutputTokens: u.GetOutputTokens(),
		CachedInputTokens: u.GetCachedInputTokens(), CacheWriteTokens: u.GetCacheWriteTokens(), ReasoningTokens: u.GetReasoningTokens(),
		UnpricedCalls: u.GetUnpricedCalls(), EstimatedCalls: u.GetEstimatedCalls(), CostNanos: u.GetCostNanos(),
	}
}

// Add adds other to u.
func (u *Usage) Add(other Usage) { u.combine(other, func(a, b int64) int64 { return a + b }) }

func (u *Usage) combine(other Usage, with func(own, other int64) int64) {
	theirs := other.fields()
	for i, own := range u.fields() {
		*own = with(*own, *theirs[i])
	}
}

func (u *Usage) fields() [9]*int64 {
	return [...]*int64{
		&u.ModelCalls, &u.InputTokens, &u.OutputTokens, &u.CachedInputTokens, &u.CacheWriteTokens, &u.ReasoningTokens, &u.UnpricedCalls, &u.EstimatedCalls, &u.CostNanos,
	}
}

// Tokens counts input and output.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }
