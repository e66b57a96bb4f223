package score

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/score/rules"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// ErrNoGold is the error of [Verdict] for a result that has nothing to be
// judged against.
var ErrNoGold = errors.New("the task has no gold")

// ErrTooLong marks the error of an [Ask] whose prompt does not fit the model.
var ErrTooLong = errors.New("the prompt is too long for the judge")

// policyCapability is the one whose tasks a policy can make unanswerable.
const policyCapability = 4

// Judge answers the waterfall's questions about one answer.
type Judge interface {
	// Name is what outputs call the judge.
	Name() string
	// Correct compares the answer with the first column of gold.
	Correct(ctx context.Context, c Case) (*vakrav1.Finding, error)
	// Grounded asks whether the responses and the question bear the answer out.
	Grounded(ctx context.Context, c Case) (*vakrav1.Finding, error)
	// Complete compares the answer with all of gold.
	Complete(ctx context.Context, c Case) (*vakrav1.Finding, error)
}

// Case is what a judge may see of an episode.
type Case struct {
	Question string
	Answer   string
	// Calls are the last [Window] at most.
	Calls []*vakrav1.Call
	Gold  Gold
	// ToolNotes is what the descriptions of gold's tools say of its codes. It may be empty.
	ToolNotes string

	desk *rules.Desk
}

// caseOf reads an episode that ended without an answer as no calls and a blank
// answer, so that no error text is ever graded.
func caseOf(result *vakrav1.Result) Case {
	ending := result.GetEnding()
	c := Case{
		Question:  result.GetQuery(),
		Calls:     countedCalls(result, result.GetEvidence().GetReplayedCalls()),
		Gold:      ParseGold(result.GetEvidence().GetGoldAnswer()),
		ToolNotes: result.GetEvidence().GetToolNotes(),
		desk:      new(rules.Desk),
	}
	if ending.GetStatus() == vakrav1.Status_STATUS_ANSWERED {
		c.Answer = ending.GetAnswer()
	}
	return c
}

func (c Case) blank() bool { return strings.TrimSpace(c.Answer) == "" }

// Verdict judges a result, asking the judge only what can change the score or
// strict. It leaves Usage to the caller. After an error there is no verdict.
func Verdict(ctx context.Context, judge Judge, result *vakrav1.Result) (*vakrav1.Verdict, error) {
	if result.GetEvidence() == nil {
		return nil, ErrNoGold
	}
	v := &vakrav1.Verdict{Key: result.GetKey(), Judge: judge.Name()}
	// An episode without an answer counts as no calls, and so breaks no policy.
	if result.GetEnding().GetStatus() == vakrav1.Status_STATUS_ANSWERED {
		if result.GetPolicyViolation() != "" {
			return v, nil
		}
		if doubt := result.GetPolicyDoubt(); doubt != "" {
			return nil, errors.New(doubt)
		}
	}
	c := caseOf(result)
	if evidence := result.GetEvidence(); evidence.GetExactMatch() && evidence.GetRules().GetLongMatchPasses() {
		judge = longMatch{judge}
	}

	var err error
	if !result.GetEvidence().GetExactMatch() {
		if v.Correct, err = judge.Correct(ctx, c); err != nil {
			return nil, fmt.Errorf("judge correctness: %w", err)
		}
		if !v.Correct.GetPass() {
			return v, nil
		}
	}

	excused := result.GetKey().GetCapability() == policyCapability &&
		c.Gold.Unanswerable() && (len(c.Calls) == 0 || c.blank())
	if !excused {
		if v.Grounded, err = judge.Grounded(ctx, c); err != nil {
			return nil, fmt.Errorf("judge groundedness: %w", err)
		}
		if !v.Grounded.GetPass() {
			return v, nil
		}
	}
	v.Score = true

	if v.Complete, err = complete(ctx, judge, result, c, v.Correct != nil); err != nil {
		return nil, fmt.Errorf("judge completeness: %w", err)
	}
	v.Strict = v.Complete.GetPass()
	return v, nil
}

// complete decides strict for an episode that scored.
func complete(ctx context.Context, judge Judge, result *vakrav1.Result, c Case, foundCorrect bool) (*vakrav1.Finding, error) {
	if c.blank() {
		return fail(rules.Blank), nil
	}
	if finding, err := restsOnErrors(ctx, judge, result, c); finding != nil || err != nil {
		return finding, err
	}
	// A model judge may accept a paraphrase, whose source the rules could not find.
	if IsRules(judge.Name()) && !wasLookedUp(result, c) {
		return fail("The answer could have been given without the calls: none that bears on the task shows it."), nil
	}
	if foundCorrect && c.Gold.oneColumn() {
		return pass("Gold has one column, and the answer is right against it."), nil
	}
	return judge.Complete(ctx, c)
}

// longMatch judges an exact match where the evaluator passes one that is too long to read.
type longMatch struct{ Judge }

func (j longMatch) Grounded(ctx context.Context, c Case) (*vakrav1.Finding, error) {
	finding, err := j.Judge.Grounded(ctx, c)
	if errors.Is(err, ErrTooLong) {
		return pass("The responses are too long for the judge, and the checkout's evaluator then passes an exact match."), nil
	}
	return finding, err
}

// Complete falls back on the rules, since strict passes nothing unread.
func (j longMatch) Complete(ctx context.Context, c Case) (*vakrav1.Finding, error) {
	finding, err := j.Judge.Complete(ctx, c)
	if errors.Is(err, ErrTooLong) {
		finding = rules.Right(c.forRules())
		return &vakrav1.Finding{Pass: finding.GetPass(), Explanation: "By the rules, since gold is too long for the judge: " + finding.GetExplanation()}, nil
	}
	return finding, err
}

func pass(explanation string) *vakrav1.Finding {
	return &vakrav1.Finding{Pass: true, Explanation: explanation}
}

func fail(explanation string) *vakrav1.Finding {
	return &vakrav1.Finding{Explanation: explanation}
}
