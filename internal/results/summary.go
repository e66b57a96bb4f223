package results

import (
	"cmp"
	"slices"

	"github.com/vakra-cluster/vakra/internal/score/diagnose"
)

// FormatVersion rises when a field of summary.json or episodes.jsonl changes
// its meaning or goes away. A new field leaves it as it is.
const FormatVersion = 1

// Summary is the content of summary.json.
type Summary struct {
	Format int `json:"format"`
	// Agents are in the order of the run's spec.
	Agents []AgentSummary `json:"agents"`
	// Repair is nil unless the run is one. ToolFaults has an entry for each agent
	// that was played with them.
	Repair     *RepairSummary `json:"repair"`
	ToolFaults []FaultSummary `json:"tool_faults"`
	// Comparable says whether the suite, the judge, the retriever and the
	// capabilities are those of VAKRA's leaderboard. If not, a note says what differs.
	Comparable bool `json:"comparable"`
	// SuspectGold are the tasks that every agent or gold itself failed, sorted.
	// It is nil if the run cannot tell, for want of agents.
	SuspectGold []SuspectTask `json:"suspect_gold"`
	// LeftOut are the selected tasks that could not be played. They are in no figure.
	LeftOut []LeftOutTask `json:"left_out,omitempty"`
	// Excluded are the tasks that --exclude or --exclude-run kept out of the run, and
	// those that repeat a question of an excluded domain.
	Excluded []Task `json:"excluded,omitempty"`
	// UnfitRetriever is what the function of that name says, or nil.
	UnfitRetriever *string `json:"unfit_retriever"`
	// Spent is all that the run has paid for calls with a price, in US dollars. It
	// is nil if calls were made and none had one.
	Spent         *float64 `json:"spent_usd"`
	Budget        *float64 `json:"budget_usd"`
	UnpricedCalls int64    `json:"unpriced_calls"`
	Notes         []string `json:"notes"`
	Manifest      Manifest `json:"manifest"`
}

// Complete reports whether every episode was played and, if it has gold, judged.
func (s *Summary) Complete() bool {
	for _, agent := range s.Agents {
		if !agent.Overall.Complete {
			return false
		}
	}
	return true
}

// CapabilitiesIn lists, sorted, those that a domain's digest covers. A sample may have no
// task in some of them.
func (s *Summary) CapabilitiesIn(domain string) (capabilities []int) {
	for capability := range s.Manifest.Suite.Capabilities[domain] {
		capabilities = append(capabilities, int(capability))
	}
	for _, agent := range s.Agents {
		for _, c := range agent.Capabilities {
			if slices.ContainsFunc(c.Domains, func(d DomainSummary) bool { return d.Domain == domain }) {
				capabilities = append(capabilities, int(c.Capability))
			}
		}
	}
	slices.Sort(capabilities)
	return slices.Compact(capabilities)
}

// BudgetSpent reports whether the run has a budget, and has reached it.
func (s *Summary) BudgetSpent() bool {
	return s.Budget != nil && s.Spent != nil && *s.Spent >= *s.Budget
}

// Ranked returns the agents in the leaderboard's order: those with a score, best first, and
// then the rest as in the run. An order by a bound would pass how far they got for how good they are.
func (s *Summary) Ranked() []AgentSummary {
	rank := func(a AgentSummary) float64 {
		if a.Overall.Score == nil || a.Overall.ScoreBounds != nil {
			return -1
		}
		return a.Overall.Score.Value
	}
	agents := slices.Clone(s.Agents)
	slices.SortStableFunc(agents, func(a, b AgentSummary) int { return cmp.Compare(rank(b), rank(a)) })
	return agents
}

// AgentSummary is one agent's figures.
type AgentSummary struct {
	Agent string `json:"agent"`
	// Folder is the agent's name under submission/ and results/.
	Folder string `json:"folder"`
	// Experiment is "repair" or "tool_faults" for an agent that enters no
	// leaderboard and has no such folders. In a repair its figures have only counts.
	Experiment *string `json:"experiment"`
	// Overall has the mean of the capabilities' rates, and the sum of their counts.
	Overall      Figures             `json:"overall"`
	Capabilities []CapabilitySummary `json:"capabilities"`
	// Analysis is why the agent failed. It is nil if nothing was scored.
	Analysis *diagnose.Analysis `json:"analysis"`
	// Against is set if the agent was held against a base.
	Against *Against `json:"against,omitempty"`
	// HoleReasons are the commonest ones, commonest first.
	HoleReasons []ReasonCount `json:"hole_reasons"`
	// Paused is why the agent stopped before its end, or nil.
	Paused *string `json:"paused"`
	// PausedEpisodes is how many of Overall's InfraErrors the pause left unplayed.
	PausedEpisodes int `json:"paused_episodes"`
	// These are the agent's parts of [Summary.Spent].
	Spent      *float64 `json:"spent_usd"`
	JudgeSpent *float64 `json:"judge_spent_usd"`
}

// CapabilitySummary is an agent's figures in one capability, where every task
// counts the same, but those of capability 4 that use both kinds of source twice.
type CapabilitySummary struct {
	Capability int32 `json:"capability"`
	Figures
	Domains []DomainSummary `json:"domains"`
	// Analysis is the capability's part of [AgentSummary.Analysis].
	Analysis *diagnose.Analysis `json:"analysis"`
}

// DomainSummary is an agent's figures in one domain of one capability. Every
// task counts once, as in the results of VAKRA's evaluator.
type DomainSummary struct {
	Domain string `json:"domain"`
	Figures
}

// Figures describes a group of episodes.
type Figures struct {
	Complete bool `json:"complete"`
	// The rates cover what was scored, and are nil if nothing was.
	Score      *Estimate `json:"score"`
	Strict     *Estimate `json:"strict"`
	ExactMatch *float64  `json:"exact_match"`
	// The bounds are nil unless an episode with gold lacks its score.
	ScoreBounds  *Bounds `json:"score_bounds"`
	StrictBounds *Bounds `json:"strict_bounds"`
	// ScoredDomains is how many domains the intervals rest on. With one, they
	// are for more tasks of that domain, and with several for more domains.
	ScoredDomains int `json:"scored_domains"`
	// PassK has an entry for each k from 1 to the epochs. It is nil in a run of
	// one epoch, without gold, and for a domain.
	PassK []PassK `json:"pass_k"`
	Counts
}

// Counts are the figures that add up across groups. They count episodes.
type Counts struct {
	Coverage Coverage       `json:"coverage"`
	Statuses map[string]int `json:"statuses"`
	Failures map[string]int `json:"failures"`
	// HoleCauses counts those of Coverage's InfraErrors that have a cause, by that.
	HoleCauses map[string]int `json:"hole_causes"`
	// PlayedAfterReport have a result from a later try, after the agent had reported a hole.
	PlayedAfterReport int `json:"played_after_report"`
	// UnansweredPasses scored 1 with no answer, which VAKRA's rule allows when
	// gold declines the question.
	UnansweredPasses int          `json:"unanswered_passes"`
	Usage            Spend        `json:"usage"`
	Shortlisting     Shortlisting `json:"shortlisting"`
}

// Coverage puts every episode in exactly one class, so the rest add up to Total.
type Coverage struct {
	Total  int `json:"total"`
	Scored int `json:"scored"`
	// NoGold were played, and have nothing to be scored against.
	NoGold      int `json:"no_gold"`
	InfraErrors int `json:"infra_errors"`
	Unjudged    int `json:"unjudged"`
	// Pending had not been played when the run stopped.
	Pending int `json:"pending"`
}

// Holes counts the episodes that a retry could still fill.
func (c Coverage) Holes() int { return c.InfraErrors + c.Unjudged + c.Pending }

// Shortlisting counts the episodes whose model saw only some of the tools.
type Shortlisting struct {
	Episodes    int `json:"episodes"`
	GoldToolCut int `json:"gold_tool_cut"`
}

// ReasonCount is how many holes have one reason.
type ReasonCount struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	// IsPause marks the reason that repeats [AgentSummary.Paused].
	IsPause bool `json:"is_pause,omitempty"`
}

// Estimate is a pass rate from 0 to 1, with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Bounds is where a rate can still end up once every hole is filled. It is
// arithmetic, not a confidence interval.
type Bounds struct {
	// Lower takes every hole as a failure, Upper as a pass.
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
}

// PassK is how an agent does when each task is tried K times, by score.
type PassK struct {
	K int `json:"k"`
	// Tasks is how many had at least K scored epochs. The rates cover those.
	Tasks int `json:"tasks"`
	// Any is pass@k, the chance that one of K tries passes, and All is pass^k,
	// the chance that all do. They are nil if a capability has no such task.
	Any *Estimate `json:"pass_at_k"`
	All *Estimate `json:"pass_hat_k"`
	// The bounds are nil unless an episode with gold lacks its score.
	AnyBounds *Bounds `json:"pass_at_k_bounds"`
	AllBounds *Bounds `json:"pass_hat_k_bounds"`
}

// SuspectTask is a task whose gold deserves a look.
type SuspectTask struct {
	Capability int32  `json:"capability"`
	Domain     string `json:"domain"`
	Task       string `json:"task"`
	// Reason is "gold_fails" if one of gold's calls gives an error or the gold
	// agent fails, and otherwise "every_agent_fails".
	Reason string `json:"reason"`
	// Agents and Episodes count the evidence, all of it failures.
	Agents   int `json:"agents"`
	Episodes int `json:"episodes"`
}

// The reasons of a [SuspectTask].
const (
	GoldFails       = "gold_fails"
	EveryAgentFails = "every_agent_fails"
)
