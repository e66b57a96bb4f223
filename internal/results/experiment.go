package results

import vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"

// The experiments, as outputs name them.
const (
	RepairExperiment = "repair"
	FaultExperiment  = "tool_faults"
)

// ExperimentOf is nil for an agent that enters the leaderboard.
func ExperimentOf(spec *vakrav1.RunSpec, agent *vakrav1.AgentSpec) *string {
	switch {
	case spec.GetRepair() != nil:
		return new(RepairExperiment)
	case agent.GetToolFaults() != nil:
		return new(FaultExperiment)
	}
	return nil
}

// NoStep is the step of a failure that came after every one of gold's.
const NoStep = "none"

// Share is how many of some scored episodes passed, with strict 1.
type Share struct {
	Episodes int `json:"episodes"`
	Passed   int `json:"passed"`
	// Rate is nil if there are none. Its interval counts a task's epochs as one sample.
	Rate *Estimate `json:"rate"`
}

// EpisodeRepair is how an episode of a repair had failed, and what it was given.
type EpisodeRepair struct {
	Failure     string `json:"failure"`
	FailureStep *int   `json:"failure_step"`
	GivenSteps  int    `json:"given_steps"`
	GoldSteps   int    `json:"gold_steps"`
}

// RepairSummary is what came of giving failed episodes gold's first steps.
type RepairSummary struct {
	// Run is the one that they failed in.
	Run    string        `json:"run"`
	Agents []AgentRepair `json:"agents"`
	// LeftOut counts the failed episodes that gold's steps cannot help, by reason.
	LeftOut map[string]int32 `json:"left_out"`
}

// AgentRepair is one agent's part of a repair.
type AgentRepair struct {
	Agent string `json:"agent"`
	RepairShares
	// ByFailure is by the kind of the first failure, commonest first. ByStep is by
	// its step, in order, and ends with "none" for failures after gold's last step.
	ByFailure []RepairGroup `json:"by_failure"`
	ByStep    []RepairGroup `json:"by_step"`
}

// RepairGroup is the episodes that had failed in one way.
type RepairGroup struct {
	Value string `json:"value"`
	RepairShares
}

// RepairShares keeps apart two things that a pass can show.
type RepairShares struct {
	// StepsLeft had some of gold's steps still to make.
	StepsLeft Share `json:"steps_left"`
	// AllGiven had only to answer.
	AllGiven Share `json:"all_given"`
}

// FaultSummary holds an agent under tool faults against itself without them.
type FaultSummary struct {
	Agent      string `json:"agent"`
	CleanAgent string `json:"clean_agent"`
	// Score and Strict are nil if no task was scored on both sides.
	Score  *FaultEffect `json:"score"`
	Strict *FaultEffect `json:"strict"`
	// Recovery is of the episodes that met a fault, and passed without faults in
	// the same epoch.
	Recovery Share `json:"recovery"`
	// Calls is all that the agent made, and Kinds counts those with a fault.
	Calls int         `json:"calls"`
	Kinds []FaultKind `json:"kinds"`
}

// FaultEffect compares a rate on the tasks that both sides scored.
type FaultEffect struct {
	Tasks   int     `json:"tasks"`
	Clean   float64 `json:"clean"`
	Faulted float64 `json:"faulted"`
	// Change is Faulted less Clean, from -1 to 1, and P its two-sided p-value.
	Change Estimate `json:"change"`
	P      float64  `json:"p"`
}

// FaultKind is what an agent made of one kind of fault.
type FaultKind struct {
	Kind     string `json:"kind"`
	Injected int    `json:"injected"`
	// Retried were followed by the same call, and Mended by one that went through whole.
	Retried int `json:"retried"`
	Mended  int `json:"mended"`
	// Recovery is the part of [FaultSummary.Recovery] that met this kind.
	Recovery Share `json:"recovery"`
}
