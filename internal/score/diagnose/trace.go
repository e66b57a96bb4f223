package diagnose

import (
	"math"
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// none is the index of no call, or of no step.
const none = -1

// trace is an episode's calls, lined up with gold's steps.
type trace struct {
	result *vakrav1.Result
	steps  []*step
	calls  []*attempt
	tables tables
}

// invocation is a call, gold's or the agent's, with its arguments read.
type invocation struct {
	*vakrav1.Call
	args *pyjson.Object
	// malformed arguments are not a JSON object.
	malformed bool
	// handle names the table that the call made, if it made one.
	handle string
}

// step is one of gold's calls.
type step struct {
	invocation
	optional []string
	// by is the first call with the step's result.
	by int
	// bypassed is set if no call had the step's table, but one had a result that gold makes from it.
	bypassed bool
}

// attempt is one of the agent's calls.
type attempt struct {
	invocation
	// useful is set if the call achieved a step, or made a table that led to that.
	useful bool
	// aim is the step that a call which is not useful was a try at.
	aim int
	// idle is set if it only did again what had been done. Then it has no aim.
	idle bool
}

func newTrace(result *vakrav1.Result) *trace {
	t := &trace{result: result}
	for _, call := range result.GetCalls() {
		t.calls = append(t.calls, &attempt{invocation: read(call), aim: none})
	}
	for _, gold := range result.GetEvidence().GetGoldSteps() {
		s := &step{invocation: read(gold.GetCall()), optional: gold.GetOptionalArguments(), by: none}
		if by := int(gold.GetAchievedBy()); gold.AchievedBy != nil && by >= 0 && by < len(t.calls) {
			s.by, t.calls[by].useful = by, true
		}
		t.steps = append(t.steps, s)
	}
	if result.GetOpening() != nil {
		t.followTables()
	}
	for i, call := range t.calls {
		if !call.useful {
			t.aim(i)
		}
	}
	return t
}

func read(call *vakrav1.Call) invocation {
	args, isObject := arguments(call)
	return invocation{Call: call, args: args, malformed: !isObject, handle: handleOf(call)}
}

// aim finds the step that a call is most like, of those with its tool that were
// still open. Gold often uses one tool for several steps.
func (t *trace) aim(index int) {
	call, least := t.calls[index], math.MaxInt
	for i, s := range t.steps {
		if s.GetName() == call.GetName() && s.openAt(index) {
			// Arguments that cannot be read are no more like one step than another.
			if n := t.compare(s, call).size(); n < least && (call.aim == none || !call.malformed) {
				call.aim, least = i, n
			}
		}
	}
	// A repeat that is one argument away from an open step is a try at it, with a stale value.
	if least < 2*weight {
		return
	}
	done := t.steps
	if open := t.firstOpen(index); open != none {
		done = done[:open]
	}
	if t.reopens(call) || slices.ContainsFunc(done, func(s *step) bool {
		if s.by == none || !call.sameResult(t.calls[s.by]) {
			return false
		}
		return (call.GetName() == s.GetName() || call.GetName() == t.calls[s.by].GetName()) && t.compare(s, call).size() < least
	}) {
		call.aim, call.idle = none, true
	}
}

// firstOpen returns the first step that was still to be done when a call was made.
func (t *trace) firstOpen(call int) int {
	return slices.IndexFunc(t.steps, func(s *step) bool { return s.openAt(call) })
}

// firstMissed returns the first step that the agent never achieved.
func (t *trace) firstMissed() int { return slices.IndexFunc(t.steps, (*step).missed) }

// begun returns the last of the calls that achieved the steps before one.
func (t *trace) begun(before int) int {
	last := none
	for _, s := range t.steps[:before] {
		last = max(last, s.by)
	}
	return last
}

func (s *step) missed() bool { return s.by == none && !s.bypassed }

// openAt reports whether the step was still to be done when a call was made.
func (s *step) openAt(call int) bool { return s.missed() || s.by >= call }

func (v invocation) failed() bool { return v.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK }

func (v invocation) unknown() bool {
	return v.GetOutcome() == vakrav1.CallOutcome_CALL_OUTCOME_UNKNOWN_TOOL
}

// injected reports whether the run spoiled the call on purpose. What it would
// have returned is not known, so it is never blamed.
func (v invocation) injected() bool {
	return v.GetToolFault() != vakrav1.ToolFault_TOOL_FAULT_UNSPECIFIED
}

// sameResult compares two of the agent's calls.
func (a *attempt) sameResult(b *attempt) bool {
	if a.GetContentDigest() != "" && b.GetContentDigest() != "" {
		return a.GetContentDigest() == b.GetContentDigest()
	}
	return a.GetResponse() == b.GetResponse()
}
