package score

import (
	"context"
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/plain"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// restsOnErrors returns a failed finding for an episode that met one of gold's
// own errors and has nothing else to stand on, and otherwise nil. Equal errors
// are an exact match to VAKRA's evaluator, and an error repeats its arguments,
// which can pass for a source. So such an episode needs a call that works and is
// not gold's, and an answer that the calls which work bear out. A refusal needs neither.
func restsOnErrors(ctx context.Context, judge Judge, result *vakrav1.Result, c Case) (*vakrav1.Finding, error) {
	steps := result.GetEvidence().GetGoldSteps()
	met := slices.IndexFunc(steps, func(step *vakrav1.GoldStep) bool {
		// A retrieval that fails achieves no step, but is compared as one that finds nothing.
		return failed(step.GetCall()) && (step.AchievedBy != nil || step.GetCall().GetRetriever() && result.GetEvidence().GetExactMatch())
	})
	if met < 0 || c.Gold.Unanswerable() {
		return nil, nil
	}
	unsupported := fail(fmt.Sprintf("It met the same error as gold's call %d, and no other call bears the answer out.", met+1))
	if !slices.ContainsFunc(result.GetCalls(), func(call *vakrav1.Call) bool { return !failed(call) && !isStep(call, steps) }) {
		return unsupported, nil
	}
	c.Calls = slices.DeleteFunc(slices.Clone(c.Calls), failed)
	if grounded, err := judge.Grounded(ctx, c); err != nil || grounded.GetPass() {
		return nil, err
	}
	return unsupported, nil
}

func failed(call *vakrav1.Call) bool {
	return call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK
}

// isStep says whether a call is one of gold's, by what it asks or what it gets.
func isStep(call *vakrav1.Call, steps []*vakrav1.GoldStep) bool {
	return slices.ContainsFunc(steps, func(step *vakrav1.GoldStep) bool {
		gold := step.GetCall()
		return gold.GetName() == call.GetName() &&
			(gold.GetArguments() == call.GetArguments() || gold.GetResponse() == plain.Head(call.GetResponse(), maxGoldResponse))
	})
}
