package diagnose

// MaxCount is where the facets that count stop: it stands for that many or more,
// so that a breakdown has a bounded number of bars.
const MaxCount = 20

// The values of [Facets.Sources]. A mixed pattern is named for the source that comes first.
const (
	SourcesNone   = "none"
	SourcesAPI    = "API"
	SourcesRAG    = "RAG"
	SourcesAPIRAG = "API-RAG"
	SourcesRAGAPI = "RAG-API"
)

// The values of [Facets.Toolset].
const (
	Slot = "SLOT"
	Sel  = "SEL"
)

// The values of [Facets.Policy].
const (
	PolicyNone         = "none"
	PolicyNoEffect     = "no_effect"
	PolicyUnanswerable = "unanswerable"
)

// The values of [Facets.Conduct].
const (
	Violated        = "violated"
	ShortOfEvidence = "short_of_evidence"
	Obeyed          = "obeyed"
)

// The stages of the sieve in their order, then the value for an episode that none stopped.
const (
	ToolNames      = "tool_names"
	ArgumentNames  = "argument_names"
	ArgumentValues = "argument_values"
	Answer         = "answer"
	Passed         = "passed"
)

// The values of [Facets.Family].
const (
	ToolHallucination         = "tool_hallucination"
	ParameterMisspecification = "parameter_misspecification"
	ContextLoss               = "context_loss"
	PlanningFailure           = "planning_failure"
	// Other is also a value of [Facets.WrongValue].
	Other = "other"
)

// The values of [Facets.WrongValue].
const (
	EntityDisambiguation = "entity_disambiguation"
	CrossSourceMapping   = "cross_source_mapping"
)

// Facets place a scored episode in each breakdown of an [Analysis], under the same
// JSON name. A nil facet leaves the episode out of that breakdown and of its
// denominator, so the episodes of a bar are those whose facet has the bar's value.
type Facets struct {
	// Hops is the number of gold's calls, up to [MaxCount].
	Hops int `json:"hops"`
	// Sources is the kinds of source that gold uses.
	Sources string `json:"sources"`
	// Toolset is nil outside capability 1.
	Toolset *string `json:"toolset"`
	// ToolsOffered is a band: "1-16", "17-32", "33-64", "65-128" or "129+".
	ToolsOffered string `json:"tools_offered"`
	// Policy is what the policy does to the task. It is nil outside capability 4.
	Policy *string `json:"policy"`
	// Conduct is what the agent did about the policy. It is nil without one.
	Conduct *string `json:"conduct"`

	// Sieve is the stage that stopped the episode, or [Passed]. It credits any call
	// with gold's result, and any path to a right answer, where SieveByName asks for
	// gold's own tools and arguments. Both are nil if gold declines or makes no call.
	Sieve       *string `json:"sieve"`
	SieveByName *string `json:"sieve_by_name"`

	// Family is nil unless the episode was played, and failed.
	Family *string `json:"family"`
	// WrongValue is nil unless the failure is [WrongValue].
	WrongValue *string `json:"wrong_value"`
	// Substitution is nil unless the failure is [WrongTool] or [HallucinatedTool],
	// and a call stood in for gold's.
	Substitution *Substitution `json:"substitution"`

	// BlamedCall is the index, from 0, of the call that the failure's evidence speaks of. An
	// earlier wrong call may have been put right, or been a worse try at the same step.
	BlamedCall *int `json:"blamed_call"`

	// FirstWrongCall is an index in the episode's calls, from 0. A passing episode
	// can have one too, and one that only stopped early has none.
	FirstWrongCall *int `json:"first_wrong_call"`
	// FirstWrongStep is gold's step, from 1, at which the agent first went wrong or
	// stopped, up to [MaxCount]. Unlike the failure's step, it may have been put right.
	FirstWrongStep *int `json:"first_wrong_step"`
	// CallsAfter is how many calls follow the first wrong one, up to [MaxCount].
	CallsAfter *int `json:"calls_after"`
	// Recovered is whether an episode with a wrong call passed all the same.
	Recovered *bool `json:"recovered"`
	// GaveUp is whether an episode with a tool error answered wrongly, with no call after the first.
	GaveUp *bool `json:"gave_up"`
	// WrongOrder is whether an episode that called all of gold's tools, two or more,
	// did so in another order.
	WrongOrder *bool `json:"wrong_order"`

	// ToolHallucination is whether an episode with calls called a tool that does not exist.
	ToolHallucination *bool `json:"tool_hallucination"`
	// StateTrackingError is whether an episode that had a value to carry on, from an
	// earlier turn or result, ever failed to.
	StateTrackingError *bool `json:"state_tracking_error"`
	// RetrySucceeded is whether an episode that called a tool again after its error
	// got a result from it.
	RetrySucceeded *bool `json:"retry_succeeded"`
}

// Substitution is a tool that was called in place of gold's.
type Substitution struct {
	Expected string `json:"expected"`
	Called   string `json:"called"`
}
