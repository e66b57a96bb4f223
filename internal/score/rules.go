package score

import (
	"context"
	"fmt"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// RulesName is the name of the judge that needs no model.
const RulesName = "rules"

// The rules read an answer of up to spareAnswerBytes, and answerPerGold more for each
// byte of gold. Reading one takes up to a hundred times its size in memory.
const (
	spareAnswerBytes = 512 << 10
	answerPerGold    = 4
)

// overlong says why the rules do not read a case's answer, or returns "".
func (c Case) overlong() string {
	most := spareAnswerBytes + answerPerGold*len(c.Gold.source)
	if len(c.Answer) <= most {
		return ""
	}
	return fmt.Sprintf("The answer takes %d bytes, and the limit is %d: %d KiB, and %d times gold's size.", len(c.Answer), most, spareAnswerBytes>>10, answerPerGold)
}

// Rules returns the judge that needs no model. It looks for values and does not
// understand sentences; docs/reference/scoring.md has its rules and limits. It takes time
// about linear in the size of a case, and never returns an error.
func Rules() Judge { return rulesJudge{} }

type rulesJudge struct{}

func (rulesJudge) Name() string { return RulesName }

func (rulesJudge) Correct(_ context.Context, c Case) (*vakrav1.Finding, error) {
	return right(c, !holdsValue(c.Gold.firstColumn())), nil
}

func (rulesJudge) Complete(_ context.Context, c Case) (*vakrav1.Finding, error) {
	return right(c, true), nil
}

func (rulesJudge) Grounded(_ context.Context, c Case) (*vakrav1.Finding, error) {
	return grounded(c), nil
}
