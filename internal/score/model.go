package score

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/internal/score/rules"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// ErrUnreadable marks a model's reply that holds no verdict, or more than one.
var ErrUnreadable = errors.New("the judge's reply has no clear verdict")

// maxQuotedReply bounds the reply in an error, which is stored and shown.
const maxQuotedReply = 2000

// Ask puts a prompt to a model. Each vote, counted from 0, must be a call of its
// own. readable tells a caller that keeps replies which ones are worth keeping.
type Ask func(ctx context.Context, prompt string, vote int, readable func(reply string) bool) (string, error)

// Panel returns a judge that puts each question to a model through ask, as often
// as the spec has votes, with the spec's prompts where it has them.
// [CheckPrompts] finds a bad prompt before the first episode does.
func Panel(spec *vakrav1.JudgeSpec, ask Ask) Judge {
	return modelJudge{
		name:         spec.GetName(),
		correctness:  cmp.Or(spec.GetCorrectnessPrompt(), correctnessPrompt),
		groundedness: cmp.Or(spec.GetGroundednessPrompt(), groundednessPrompt),
		votes:        max(1, int(spec.GetVotes())),
		ask:          ask,
	}
}

type modelJudge struct {
	name                      string
	correctness, groundedness string
	votes                     int
	ask                       Ask
}

func (j modelJudge) Name() string { return j.name }

func (j modelJudge) Correct(ctx context.Context, c Case) (*vakrav1.Finding, error) {
	gold := c.Gold.firstColumnText()
	if c.blank() && squeeze(gold) == "" {
		return pass("Gold is empty, and so is the answer."), nil
	}
	return j.compare(ctx, j.correctness, c, gold)
}

func (j modelJudge) Complete(ctx context.Context, c Case) (*vakrav1.Finding, error) {
	if c.Gold.Unanswerable() {
		// VAKRA's prompt fails an answer that is unsure, and a refusal reads as one.
		return j.compare(ctx, correctnessPrompt, c, c.Gold.text())
	}
	return j.compare(ctx, j.correctness, c, c.Gold.text())
}

func (j modelJudge) compare(ctx context.Context, prompt string, c Case, gold string) (*vakrav1.Finding, error) {
	if c.blank() {
		return fail(rules.Blank), nil
	}
	return j.consult(ctx, prompt, readCorrectness, map[string]string{
		"question":   squeeze(c.Question),
		"answer":     squeeze(gold),
		"prediction": squeeze(c.Answer),
	})
}

// Grounded asks even about a blank answer, which the leaderboard's judge may pass.
func (j modelJudge) Grounded(ctx context.Context, c Case) (*vakrav1.Finding, error) {
	responses := make([]string, len(c.Calls))
	for i, call := range c.Calls {
		responses[i] = squeeze(compared(call))
	}
	return j.consult(ctx, j.groundedness, readGroundedness, map[string]string{
		"doc":      "QUERY: " + c.Question + " " + strings.Join(responses, " "),
		"response": squeeze(c.Answer),
	})
}

// consult asks one question. read returns nil for a reply without a verdict.
func (j modelJudge) consult(ctx context.Context, template string, read func(string) *vakrav1.Finding, fields map[string]string) (*vakrav1.Finding, error) {
	prompt, _, err := format(template, fields)
	if err != nil {
		return nil, fmt.Errorf("fill in the prompt: %w", err)
	}
	var replies []string
	var unreadable string
	sides := map[bool][]*vakrav1.Finding{}
	for vote := range j.votes {
		reply, err := j.ask(ctx, prompt, vote, func(reply string) bool { return read(reply) != nil })
		if err != nil {
			return nil, fmt.Errorf("ask %s: %w", j.name, err)
		}
		reply = strings.ToValidUTF8(reply, "\uFFFD") // a proto string cannot hold the rest
		replies = append(replies, reply)
		finding := read(reply)
		if finding == nil {
			unreadable = reply
			continue
		}
		finding.Raw = reply
		sides[finding.Pass] = append(sides[finding.Pass], finding)
		// A majority is of all the votes, so those not yet asked cannot change it.
		if side := sides[finding.Pass]; 2*len(side) > j.votes {
			if j.votes > 1 {
				side[0].Votes = replies
			}
			return side[0], nil
		}
	}
	return nil, fmt.Errorf("%w: %q", ErrUnreadable, plain.Excerpt(unreadable, maxQuotedReply))
}

// squeeze is the leaderboard's folding of a judge's inputs: lower case, and one
// space for each run of what Python takes as white space.
func squeeze(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f'
	}), " ")
}
