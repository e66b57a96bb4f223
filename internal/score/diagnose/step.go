package diagnose

import (
	"cmp"
	"slices"
)

// wrongStep explains what the agent did in place of a step that it missed.
func (t *trace) wrongStep(index int) cause {
	want := t.steps[index].GetName()
	// What came before a right call that was spoiled had been put right.
	spoiled := t.lastCall(func(call *attempt) bool {
		return call.injected() && call.aim == index && t.compare(t.steps[index], call).reach() == atAnswer
	})
	if best := t.bestTry(index, spoiled); best != nil {
		return t.wrongArguments(best)
	}
	if call := t.standIn(max(t.begun(index), spoiled)); call != nil {
		why := because(WrongTool, "expected %s, got %s", want, brief(call.GetName()))
		if call.unknown() {
			why.kind, why.evidence = HallucinatedTool, why.evidence+", which does not exist"
		}
		why.call, why.substitution = call, &Substitution{Expected: want, Called: clip(call.GetName())}
		return why
	}
	if spoiled == none {
		spoiled = t.lastCall(func(call *attempt) bool { return call.injected() && !call.useful && call.aim <= index })
	}
	if spoiled > t.begun(index) {
		return because(StoppedEarly, "its call to %s met an injected fault, and it never got that result", brief(t.calls[spoiled].GetName()))
	}
	triedLater := slices.ContainsFunc(t.calls[t.begun(index)+1:], func(call *attempt) bool { return call.aim > index })
	if triedLater || slices.ContainsFunc(t.steps[index+1:], func(s *step) bool { return s.by > t.begun(index) }) {
		return because(WrongTool, "expected %s, but it went on to a later step", want)
	}
	return because(StoppedEarly, "it stopped after step %d of %d, before %s", index, len(t.steps), want)
}

func (t *trace) lastCall(matches func(*attempt) bool) int {
	for i, call := range slices.Backward(t.calls) {
		if matches(call) {
			return i
		}
	}
	return none
}

// bestTry returns the call nearest to a step, of those aimed at it since a call,
// or nil. An agent may try a tool many times. Of equal tries the last counts.
func (t *trace) bestTry(index, since int) (best *mismatch) {
	for _, call := range t.calls[since+1:] {
		if call.aim != index || call.injected() {
			continue
		}
		m := t.compare(t.steps[index], call)
		if best == nil || cmp.Or(cmp.Compare(best.reach(), m.reach()), cmp.Compare(m.size(), best.size())) <= 0 {
			best = m
		}
	}
	return best
}

// standIn returns the call to another tool that took a step's place, or nil.
// Calls up to since were a right beginning, or tries at one.
func (t *trace) standIn(since int) *attempt {
	after := t.calls[since+1:]
	// What follows the next success belongs to a later step, unless nothing came before.
	if next := slices.IndexFunc(after, func(call *attempt) bool { return call.useful }); next > 0 {
		after = after[:next]
	}
	for _, suspect := range []func(*attempt) bool{
		(*attempt).unknown,
		func(call *attempt) bool { return call.aim == none && !call.idle },
		// Another step's tool stood in for this one, unless the call was that step.
		func(call *attempt) bool { return call.aim != none && !t.isStep(call) },
		t.reopens,
	} {
		if i := slices.IndexFunc(after, func(call *attempt) bool { return !call.useful && !call.injected() && suspect(call) }); i != none {
			return after[i]
		}
	}
	return nil
}

// isStep reports whether a call is gold's own for the step that it aims at, but
// perhaps for a value that the agent could not have had.
func (t *trace) isStep(call *attempt) bool {
	m := t.compare(t.steps[call.aim], call)
	return len(m.missing)+len(m.invented) == 0 && len(m.wrong) <= 1
}
