package model

import (
	"context"
	"errors"
)

// KindNames cross the wire and label metrics, so they must not change.
var KindNames = map[Kind]string{
	Passing:         "passing",
	Throttled:       "throttled",
	Rejected:        "rejected",
	Mangled:         "mangled",
	Misconfigured:   "misconfigured",
	Unavailable:     "unavailable",
	Filtered:        "filtered",
	ContextOverflow: "context_overflow",
	BadToolCall:     "bad_tool_call",
	OutOfTime:       "out_of_time",
	OutputLimit:     "output_limit",
}

// Class says in a word how a call ended: "ok", the name of a model's error,
// "cancelled", or "fault" for anything else.
func Class(err error) string {
	fault, ofModel := errors.AsType[*Error](err)
	switch {
	case err == nil:
		return "ok"
	case ofModel:
		return KindNames[fault.Kind]
	case errors.Is(err, context.Canceled):
		return "cancelled"
	}
	return "fault"
}
