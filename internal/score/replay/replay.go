// Package replay runs a task's gold on live tools.
package replay

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// ErrNoTable marks a task of capability 1 that no agent could do.
var ErrNoTable = errors.New("the task has no table")

// maxGoldBytes bounds gold's arguments and responses together, which are all kept.
const maxGoldBytes = 256 << 20

var errGoldTooLarge = fmt.Errorf("gold's arguments and responses pass %d MiB", maxGoldBytes>>20)

// Opening makes the call that comes before any other in a task with a table, and
// returns nil for any other task. If the table does not load, the error wraps
// [ErrNoTable].
func Opening(ctx context.Context, session *tools.Session, task *suite.Task) (*vakrav1.Call, error) {
	if task.Capability != suite.TableTools {
		return nil, nil
	}
	if task.Universe == nil {
		return nil, fmt.Errorf("%w: the suite does not say which it is about", ErrNoTable)
	}
	call, err := session.Call(ctx, "get_data", pyjson.Dumps(pyjson.NewObject("tool_universe_id", task.Universe.ID)))
	if err == nil && call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK {
		err = fmt.Errorf("%w: %s", ErrNoTable, call.GetResponse())
	}
	return call, err
}

// Gold runs a task's gold in a fresh session, and returns its calls as they were
// made, labels resolved. The opening is not among them. A call that fails is a
// finding about the task; an error is a fault of ours.
func Gold(ctx context.Context, session *tools.Session, task *suite.Task) ([]*vakrav1.Call, error) {
	opening, err := Opening(ctx, session, task)
	if err != nil {
		return nil, err
	}
	labels := newLabels(session)
	labels.add(suite.StartLabel, opening)
	calls := make([]*vakrav1.Call, len(task.Gold.Calls))
	for i, step := range task.Gold.Calls {
		name, arguments, err := resolve(ctx, labels, step, opening != nil)
		if err == nil {
			calls[i], err = session.Call(ctx, name, arguments)
		}
		if err == nil {
			err = labels.spend(len(step.Arguments) + len(calls[i].GetResponse()))
		}
		if err != nil {
			return nil, fmt.Errorf("replay gold's call %d: %w", i+1, err)
		}
		labels.add(step.Label, calls[i])
	}
	return calls, nil
}

// resolve returns the call that a step of gold's stands for.
func resolve(ctx context.Context, labels *labels, step suite.GoldCall, onTables bool) (name, arguments string, err error) {
	args := pyjson.ParseObject(step.Arguments) // what is no object is for the tool to refuse
	if args == nil || len(labels.values) == 0 {
		return step.Name, step.Arguments, nil
	}
	if err := labels.substitute(ctx, args); err != nil {
		return "", "", err
	}
	if name = step.Name; onTables {
		name, args = bi.Restate(ctx, name, args)
	}
	return name, pyjson.Dumps(args), ctx.Err()
}

// Expected returns gold's replayed calls as an agent has to match them. Those to
// a retriever have the passages that gold stores, not those found today.
func Expected(gold *suite.Gold, replayed []*vakrav1.Call) []*vakrav1.Call {
	expected := make([]*vakrav1.Call, len(replayed))
	for i, call := range replayed {
		if expected[i] = call; len(gold.Calls[i].Passages) == 0 {
			continue
		}
		results := make([]any, len(gold.Calls[i].Passages))
		for j, text := range gold.Calls[i].Passages {
			results[j] = pyjson.NewObject("text", text)
		}
		expected[i] = proto.CloneOf(call)
		expected[i].Response = pyjson.DumpsIndented(pyjson.NewObject("results", results))
		expected[i].Retriever, expected[i].Outcome = true, vakrav1.CallOutcome_CALL_OUTCOME_OK
	}
	return expected
}
