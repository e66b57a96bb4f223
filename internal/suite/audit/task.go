package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/policy"
	"github.com/vakra-cluster/vakra/internal/score/replay"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// checkTask plays a task as the gold agent would.
func (p *part) checkTask(ctx context.Context, box *toolbox.Box, task *suite.Task) error {
	if task.LeftOut != "" || task.Gold == nil && task.Capability != suite.TableTools {
		return nil
	}
	played, err := Play(ctx, box, task)
	if _, broken := errors.AsType[tools.Failure](err); broken || errors.Is(err, replay.ErrNoTable) {
		p.find(Finding{Kind: BrokenTable, Task: task.ID, Detail: err.Error()})
		return nil
	}
	if err != nil || task.Gold == nil {
		return err
	}
	finding, err := judgeGold(ctx, task, played)
	if finding.Task = task.ID; finding.Kind != "" {
		p.find(finding)
	} else if task.Rule != suite.UnknownRule { // which has had its finding
		p.Sound++
	}
	return err
}

// Play makes a task's opening and its gold's calls. The result has no ending yet.
func Play(ctx context.Context, box *toolbox.Box, task *suite.Task) (*vakrav1.Result, error) {
	inSession := func(use func(*tools.Session) error) error {
		session, err := box.Open(ctx, tools.Scope{Capability: task.Capability, Task: task})
		if err != nil {
			return err
		}
		defer session.Close()
		return use(session)
	}
	result := &vakrav1.Result{Key: &vakrav1.EpisodeKey{Capability: int32(task.Capability)}, Query: task.Query}
	err := inSession(func(session *tools.Session) (err error) {
		result.Opening, err = replay.Opening(ctx, session, task)
		return err
	})
	if err != nil || task.Gold == nil {
		return result, err
	}
	return result, inSession(func(session *tools.Session) (err error) {
		result.Calls, err = replay.Gold(ctx, session, task)
		return err
	})
}

// judgeGold returns the first thing wrong with a replay, or the zero value.
func judgeGold(ctx context.Context, task *suite.Task, result *vakrav1.Result) (Finding, error) {
	for i, call := range result.GetCalls() {
		if call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK {
			return Finding{Kind: GoldFails, Tool: call.GetName(), Detail: fmt.Sprintf("call %d: %.300s", i+1, call.GetResponse())}, nil
		}
	}
	if violation, _ := policy.Check(task.Rule, result.GetCalls()); violation != "" {
		return Finding{Kind: GoldBreaksPolicy, Detail: violation}, nil
	}
	// Gold is held against the passages that it stores: whether a ranking finds
	// them is not the suite's doing.
	result.Calls = replay.Expected(task.Gold, result.GetCalls())
	result.Ending = &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: score.GoldText(task.Gold.Answer)}
	result.Evidence = score.Evidence(result, task.Gold.Answer, result.GetCalls())
	verdict, err := score.Verdict(ctx, score.Rules(), result)
	if err != nil {
		return Finding{}, err
	}
	var last any
	if calls := result.GetCalls(); len(calls) > 0 {
		last, _ = pyjson.Parse(calls[len(calls)-1].GetResponse()) // text that is not JSON has no rows to count
	}
	table, _ := last.(*pyjson.Object)
	rows, isTable := table.Value("num_records").(int64)
	answer, _ := pyjson.Parse(task.Gold.Answer) // the source wrote it
	switch {
	case !verdict.GetScore() && task.Capability == suite.TableTools && rows > suite.PeekRows:
		return Finding{Kind: AnswerNotShown, Detail: fmt.Sprintf("the answer is a table of %d rows, and the tools show %d", rows, suite.PeekRows)}, nil
	case !verdict.GetScore():
		return Finding{Kind: GoldDisagrees, Detail: "gold's answer is not in its responses. " + verdict.GetGrounded().GetExplanation()}, nil
	case !verdict.GetStrict():
		return Finding{Kind: GoldDisagrees, Detail: "gold's own answer is not strict. " + verdict.GetComplete().GetExplanation()}, nil
	case !hasValues(answer) && hasValues(last) && (!isTable || rows > 0 && hasValues(firstValues(table))):
		return Finding{Kind: GoldDisagrees, Detail: "gold's answer is empty, and its last response is not"}, nil
	}
	return Finding{}, nil
}

func hasValues(v any) bool {
	return slices.ContainsFunc(slices.Collect(pyjson.Leaves(v)), func(leaf any) bool { return leaf != nil && leaf != "" })
}

// firstValues returns the cells that a table's response shows.
func firstValues(table *pyjson.Object) []any {
	var values []any
	columns, _ := table.Value("key_details").([]any)
	for _, v := range columns {
		column, _ := v.(*pyjson.Object)
		values = append(values, column.Value("first_3_values"))
	}
	return values
}
