package diagnose

// Analysis is the breakdowns of a group of scored episodes. Each is named for the
// one of the [Facets] that it counts. Lists are never nil, and have no empty bar.
type Analysis struct {
	// Episodes were scored, and Failed are those of them with strict 0.
	Episodes int `json:"episodes"`
	Failed   int `json:"failed"`

	Hops         []Accuracy `json:"hops"`
	Sources      []Accuracy `json:"sources"`
	Toolset      []Accuracy `json:"toolset"`
	ToolsOffered []Accuracy `json:"tools_offered"`
	Policy       []Accuracy `json:"policy"`
	Conduct      []Accuracy `json:"conduct"`

	Sieve       Sieve `json:"sieve"`
	SieveByName Sieve `json:"sieve_by_name"`

	Family       Distribution `json:"family"`
	WrongValue   Distribution `json:"wrong_value"`
	Substitution Pull         `json:"substitution"`

	// FirstWrongStep and CallsAfter show compounding: each bar says how many of its
	// episodes passed in the end.
	FirstWrongStep []Accuracy `json:"first_wrong_step"`
	CallsAfter     []Accuracy `json:"calls_after"`
	Recovered      Rate       `json:"recovered"`
	GaveUp         Rate       `json:"gave_up"`
	WrongOrder     Rate       `json:"wrong_order"`

	ToolHallucination  Rate `json:"tool_hallucination"`
	StateTrackingError Rate `json:"state_tracking_error"`
	RetrySucceeded     Rate `json:"retry_succeeded"`
}

// Accuracy counts the episodes whose facet has a value, and those of them with
// score 1 and with strict 1. A number is written in decimal.
type Accuracy struct {
	Value    string `json:"value"`
	Episodes int    `json:"episodes"`
	Score    int    `json:"score"`
	Strict   int    `json:"strict"`
}

// Sieve is how many of the episodes that entered are left after each of its four stages.
type Sieve struct {
	Of     int     `json:"of"`
	Stages []Stage `json:"stages"`
}

// Stage is a stage of a [Sieve]. The episodes that it Lost have its Value as their facet.
type Stage struct {
	Value string `json:"value"`
	Left  int    `json:"left"`
	Lost  int    `json:"lost"`
}

// Distribution splits the episodes that have a facet by its value, commonest first.
type Distribution struct {
	Of   int   `json:"of"`
	Bars []Bar `json:"bars"`
}

// Bar counts the episodes whose facet has a value.
type Bar struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

// Pull is which tools are called in place of which. Its lists have only the
// commonest, so they can add up to less than Of.
type Pull struct {
	Of    int    `json:"of"`
	Pairs []Pair `json:"pairs"`
	// Called counts by the tool that was called, whichever it stood in for.
	Called []Bar `json:"called"`
}

// Pair counts the episodes with one substitution.
type Pair struct {
	Substitution
	Count int `json:"count"`
}

// Rate counts the episodes whose facet is true, of those that have it.
type Rate struct {
	Count int `json:"count"`
	Of    int `json:"of"`
}
