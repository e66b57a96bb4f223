package diagnose

import (
	"slices"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// compounding sets the facets on where an episode first went wrong, and what followed.
func (t *trace) compounding(f *Facets, passed bool) {
	if call := t.firstWrongCall(passed); call != none {
		f.FirstWrongCall, f.FirstWrongStep = &call, new(min(t.firstOpen(call)+1, MaxCount))
		f.CallsAfter, f.Recovered = new(min(len(t.calls)-call-1, MaxCount)), &passed
	} else if missed := t.firstMissed(); missed != none && !passed {
		f.FirstWrongStep = new(min(missed+1, MaxCount))
	}
}

// firstWrongCall returns the first call that brought nothing while a step was open.
func (t *trace) firstWrongCall(passed bool) int {
	// Such an episode found a way of its own, and gold cannot tell which calls were on it.
	ownWay := passed && t.firstMissed() != none
	for i, call := range t.calls {
		switch {
		case t.firstOpen(i) == none:
			return none
		case call.useful, call.idle, call.injected():
		case ownWay && !call.failed():
		default:
			return i
		}
	}
	return none
}

// gaveUp is nil without a tool error. An agent that was cut off did not give up.
func (t *trace) gaveUp(passed bool) *bool {
	first := slices.IndexFunc(t.calls, (*attempt).failed)
	if first == none {
		return nil
	}
	return new(!passed && first == len(t.calls)-1 && t.result.GetEnding().GetStatus() == vakrav1.Status_STATUS_ANSWERED)
}

// retrySucceeded is nil unless a tool that exists was called again after its error.
func (t *trace) retrySucceeded() (succeeded *bool) {
	erred := map[string]bool{}
	for _, call := range t.calls {
		if erred[call.GetName()] {
			if succeeded = new(!call.failed()); *succeeded {
				break
			}
		}
		erred[call.GetName()] = call.failed() && !call.unknown()
	}
	return succeeded
}

// inOrder reports whether gold's steps can be found among the calls in gold's
// order: by its result a step that was achieved, and by its tool any other.
func (t *trace) inOrder() bool {
	at := none
	for _, s := range t.steps {
		// One call can achieve two steps with the same result.
		if s.bypassed || s.by != none && at != none && t.calls[at].sameResult(t.calls[s.by]) {
			continue
		}
		next := slices.IndexFunc(t.calls[at+1:], func(call *attempt) bool {
			if s.by == none {
				return call.GetName() == s.GetName()
			}
			return call.sameResult(t.calls[s.by]) || s.GetRetriever() && call.GetName() == s.GetName()
		})
		if next == none {
			return false
		}
		at += 1 + next
	}
	return true
}
