package sql

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// memoBytes holds every response that gold has in several domains.
const memoBytes = 64 << 20

// Responses has the latest responses of all of a process's domains.
type Responses = memo.Memo[callKey, outcome]

// NewResponses returns an empty memory.
func NewResponses() *Responses { return memo.New[callKey, outcome](memoBytes) }

// callKey has the run's time, so no run reads a date that another has computed.
type callKey struct {
	kind, now       int64
	name, arguments string
}

type outcome struct {
	response string
	failure  error
}

// kinds numbers them, since a pointer in a key would keep a closed one in memory.
var kinds atomic.Int64

// recall runs a tool unless its response is known. A failure is not kept, since it may
// be a limit's, and nothing is shared that depends on chance or on the real clock.
func (in instance) recall(ctx context.Context, tool *Tool, db *sqlite.DB, args *pyjson.Object) (string, error) {
	key := callKey{in.serial, in.now.UnixMicro(), tool.def.Name, pyjson.Dumps(args)}
	got, err := in.responses.Get(ctx, key, func() (outcome, int, error) {
		var uses sqlite.Uses
		response, err := tool.run(ctx, db, args, in.now, in.limits, &uses)
		_, failed := errors.AsType[tools.Failure](err)
		switch {
		case err != nil && !failed:
			return outcome{}, 0, err
		case uses.Chance || uses.Dates && in.now.IsZero():
			return outcome{response, err}, memo.Unshared, nil
		case failed:
			return outcome{failure: err}, memo.Unkept, nil
		}
		return outcome{response: response}, len(key.arguments) + len(response), nil
	})
	if err != nil {
		return "", err
	}
	return got.response, got.failure
}
