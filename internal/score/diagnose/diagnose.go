// Package diagnose says why an episode failed, without a model.
//
// It holds the episode against gold's path. Other paths can be valid too, so a
// diagnosis says where a failed episode left gold's, which is not always where
// it went wrong.
//
// The package does no I/O and reads no clock.
package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/rules"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The kinds of failure, in the order in which they are tried. Outputs use these names.
const (
	NoPrediction         = "no_prediction"
	PolicyViolation      = "policy_violation"
	StepLimit            = "step_limit"
	Timeout              = "timeout"
	ContextOverflow      = "context_overflow"
	OutputLimit          = "output_limit"
	AgentError           = "agent_error"
	MissedRefusal        = "missed_refusal"
	FalseRefusal         = "false_refusal"
	NoToolCall           = "no_tool_call"
	HallucinatedTool     = "hallucinated_tool"
	WrongTool            = "wrong_tool"
	MissingArgument      = "missing_argument"
	HallucinatedArgument = "hallucinated_argument"
	WrongValue           = "wrong_value"
	StoppedEarly         = "stopped_early"
	ExtractionError      = "extraction_error"
	HallucinatedAnswer   = "hallucinated_answer"
)

// Unpredicted is the error of an episode whose task a submission lacks. Stored results hold these words.
const Unpredicted = "the submission has no prediction for this task"

// Diagnosis is why an episode failed. The zero value is no failure.
type Diagnosis struct {
	Kind string
	// Step is the first gold step that the agent never achieved, from 1. It is 0 if
	// there is none.
	Step int
	// Evidence is one sentence.
	Evidence string
}

// Explain says why an episode is not strictly right, and gives its facets. The diagnosis is
// zero for one that is right, and without a verdict so are both.
func Explain(result *vakrav1.Result, verdict *vakrav1.Verdict) (Diagnosis, *Facets) {
	if verdict == nil {
		return Diagnosis{}, nil
	}
	t := newTrace(result)
	declines := score.ParseGold(result.GetEvidence().GetGoldAnswer()).Unanswerable()
	if verdict.GetStrict() {
		return Diagnosis{}, t.facets(declines, nil)
	}
	why := t.explain(verdict, declines)
	return Diagnosis{why.kind, t.firstMissed() + 1, why.evidence + t.goldCaveat()}, t.facets(declines, &why)
}

// Grade returns what may be told to one who will play the task again: the kind of failure,
// which is empty for none, and the share of gold's steps that were achieved. Gold without
// steps has them all achieved.
func Grade(result *vakrav1.Result, verdict *vakrav1.Verdict) (kind string, reached float64) {
	t := newTrace(result)
	if !verdict.GetStrict() {
		kind = t.explain(verdict, score.ParseGold(result.GetEvidence().GetGoldAnswer()).Unanswerable()).kind
	}
	if len(t.steps) == 0 {
		return kind, 1
	}
	for _, s := range t.steps {
		if !s.missed() {
			reached++
		}
	}
	return kind, reached / float64(len(t.steps))
}

// cause is a kind of failure, with what the breakdowns need to know of it.
type cause struct {
	kind, evidence string
	// try is the best try at the missed step, if the fault is in its arguments.
	try *mismatch
	// substitution is set if another tool stood in for the missed step's.
	substitution *Substitution
	// call is the one that the evidence speaks of, if there is one.
	call *attempt
}

func because(kind, format string, args ...any) cause {
	return cause{kind: kind, evidence: fmt.Sprintf(format, args...)}
}

func (t *trace) explain(verdict *vakrav1.Verdict, goldDeclines bool) cause {
	answer := t.result.GetEnding().GetAnswer()
	// A judge that read the answer knows better than a pattern whether it declines.
	reading := cmp.Or(verdict.GetComplete(), verdict.GetCorrect())
	switch missed := t.firstMissed(); {
	case len(t.calls) == 0 && t.result.GetEnding().GetError() == Unpredicted:
		return because(NoPrediction, Unpredicted)
	case t.result.GetPolicyViolation() != "":
		return because(PolicyViolation, "%s", brief(t.result.GetPolicyViolation()))
	case t.result.GetEnding().GetStatus() != vakrav1.Status_STATUS_ANSWERED:
		kind, evidence := unanswered(t.result)
		return cause{kind: kind, evidence: evidence}
	case goldDeclines && !reading.GetPass() && (reading != nil || !rules.Declines(answer)):
		return because(MissedRefusal, "gold declines, but it answered %q", brief(answer))
	case !goldDeclines && !reading.GetPass() && rules.Declines(answer):
		return because(FalseRefusal, "gold has an answer, but it said %q", brief(answer))
	case goldDeclines || missed == none:
		return t.wrongAnswer(verdict)
	case len(t.calls) == 0:
		return because(NoToolCall, "it answered without calling a tool")
	default:
		return t.wrongStep(missed)
	}
}

// goldCaveat ends the evidence where the fault may be the task's.
func (t *trace) goldCaveat() string {
	if i := slices.IndexFunc(t.steps, (*step).failed); i != none {
		return fmt.Sprintf(" (gold's own step %d fails when replayed)", i+1)
	}
	return ""
}

func unanswered(result *vakrav1.Result) (kind, evidence string) {
	kind = cmp.Or(map[vakrav1.Status]string{
		vakrav1.Status_STATUS_STEP_LIMIT:       StepLimit,
		vakrav1.Status_STATUS_TIMEOUT:          Timeout,
		vakrav1.Status_STATUS_CONTEXT_OVERFLOW: ContextOverflow,
		vakrav1.Status_STATUS_OUTPUT_LIMIT:     OutputLimit,
	}[result.GetEnding().GetStatus()], AgentError)

	evidence = "no answer after " + plain.Count(len(result.GetCalls()), "call")
	if why := brief(result.GetEnding().GetError()); why != "" {
		evidence += ": " + why
	}
	return kind, evidence
}

// brief puts text from an agent, a tool or a judge on one short line.
func brief(text string) string {
	return cutTo(strings.Join(strings.Fields(cutTo(text, 4000)), " "), 200)
}

// clip shortens a value, and keeps its spaces, which may be what is wrong with it.
func clip(text string) string { return cutTo(text, 80) }

func cutTo(text string, runes int) string {
	for i := range text {
		if runes--; runes < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
