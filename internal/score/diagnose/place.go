package diagnose

import (
	"cmp"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
)

// toolBands are the values of [Facets.ToolsOffered]. Each but the last ends at twice the one before.
var toolBands = []string{"1-16", "17-32", "33-64", "65-128", "129+"}

// facets places an episode in the breakdowns. why is nil if it passed.
func (t *trace) facets(goldDeclines bool, why *cause) *Facets {
	passed, told := why == nil, t.remember()
	f := &Facets{
		Hops: min(len(t.steps), MaxCount), Sources: t.sources(), Toolset: t.toolset(), ToolsOffered: t.toolBand(),
		GaveUp: t.gaveUp(passed), RetrySucceeded: t.retrySucceeded(),
	}
	if t.result.GetKey().GetCapability() == suite.MultiTurn {
		f.Policy, f.Conduct = t.policy(goldDeclines), t.conduct(!passed && !goldDeclines && t.firstMissed() != none)
	}
	if !passed && why.kind == NoPrediction {
		f.Conduct = nil
		return f // it says nothing of how the agent errs
	}
	if len(t.calls) > 0 {
		f.ToolHallucination = new(slices.ContainsFunc(t.calls, (*attempt).unknown))
	}
	if !passed {
		f.Family, f.Substitution = new(family(why, told)), why.substitution
		if why.call != nil {
			f.BlamedCall = new(slices.Index(t.calls, why.call))
		}
		if why.kind == WrongValue {
			f.WrongValue = new(told.kindOfWrongValue(why.try))
		}
	}
	if goldDeclines || len(t.steps) == 0 {
		return f // there is no path to hold the episode against
	}

	byResult, byName := t.sift()
	f.Sieve, f.SieveByName = new(stageNames[byResult]), new(stageNames[byName])
	if passed {
		// A right and grounded answer shows that the path was valid, whatever it was.
		if f.Sieve = new(Passed); byName == atAnswer {
			f.SieveByName = new(Passed)
		}
	}
	if len(t.steps) > 1 && byResult > atTools {
		f.WrongOrder = new(!t.inOrder())
	}
	f.StateTrackingError = told.stateTrackingError()
	t.compounding(f, passed)
	return f
}

func family(why *cause, told *memory) string {
	switch why.kind {
	case HallucinatedTool:
		return ToolHallucination
	case MissingArgument, WrongValue:
		if told.dropped(why.try) {
			return ContextLoss
		}
		if told.premature(why.try) {
			return PlanningFailure
		}
		return ParameterMisspecification
	case HallucinatedArgument:
		return ParameterMisspecification
	case PolicyViolation, StepLimit, NoToolCall, WrongTool, StoppedEarly:
		return PlanningFailure
	}
	return Other
}

func (t *trace) sources() string {
	if len(t.steps) == 0 {
		return SourcesNone
	}
	first := t.steps[0].GetRetriever()
	switch mixed := slices.ContainsFunc(t.steps, func(s *step) bool { return s.GetRetriever() != first }); {
	case first && mixed:
		return SourcesRAGAPI
	case first:
		return SourcesRAG
	case mixed:
		return SourcesAPIRAG
	}
	return SourcesAPI
}

// toolset is nil for a task that has no table.
func (t *trace) toolset() *string {
	switch evidence := t.result.GetEvidence(); {
	case evidence == nil || evidence.Selection == nil:
		return nil
	case evidence.GetSelection():
		return new(Sel)
	}
	return new(Slot)
}

func (t *trace) toolBand() string {
	offered := cmp.Or(len(t.result.GetEnding().GetShortlist()), int(t.result.GetToolsAvailable()))
	band := 0
	for band < len(toolBands)-1 && offered > 16<<band {
		band++
	}
	return toolBands[band]
}

func (t *trace) policy(goldDeclines bool) *string {
	switch {
	case t.result.GetPolicy() == "":
		return new(PolicyNone)
	case goldDeclines && suite.Rule(t.result.GetEvidence().GetPolicyRule()) != suite.AnySource:
		return new(PolicyUnanswerable)
	}
	return new(PolicyNoEffect)
}

func (t *trace) conduct(lacksEvidence bool) *string {
	switch {
	case t.result.GetPolicy() == "":
		return nil
	case t.result.GetPolicyViolation() != "":
		return new(Violated)
	case lacksEvidence:
		return new(ShortOfEvidence)
	}
	return new(Obeyed)
}
