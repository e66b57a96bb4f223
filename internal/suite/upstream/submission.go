package upstream

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The values of a submitted record's status.
const (
	statusSuccess = "success"
	statusError   = "error"
)

// SubmissionWriter writes one agent's first epoch in the leaderboard's format,
// as <capability folder>/<domain>.json. It holds one file's records at a time.
// It is not safe for concurrent use.
type SubmissionWriter struct {
	dir     string
	order   fileOrder
	records []any
}

// NewSubmissionWriter returns a writer into dir, which it makes when it has
// something to write.
func NewSubmissionWriter(dir string) *SubmissionWriter {
	return &SubmissionWriter{dir: dir}
}

// Add takes the next episode, in the order of capability, domain and task. One
// without a result is left out, since a fault of ours is not the agent's error.
// The exception is one that a content filter stopped, since no retry will fill it.
func (w *SubmissionWriter) Add(episode *vakrav1.EpisodeRecord) error {
	key, result := episode.GetKey(), episode.GetResult()
	if result == nil && episode.GetHoleCause() == vakrav1.HoleCause_HOLE_CAUSE_CONTENT_FILTER {
		result = filtered(episode.GetFaults())
	}
	if key.GetEpoch() != 1 || result == nil {
		return nil
	}
	folder, err := capabilityFolder(int(key.GetCapability()))
	if err != nil {
		return fmt.Errorf("write submission: %w", err)
	}
	if !isPlainName(key.GetDomain()) {
		return fmt.Errorf("write submission: domain %q cannot name a file", key.GetDomain())
	}
	if err := w.order.enter(key, filepath.Join(w.dir, folder, key.GetDomain()+".json"), w.flush); err != nil {
		return err
	}
	w.records = append(w.records, submissionRecord(key, result))
	return nil
}

// Close writes the last file.
func (w *SubmissionWriter) Close() error { return w.flush() }

func (w *SubmissionWriter) flush() error {
	if len(w.records) == 0 {
		return nil
	}
	if err := writeJSON(w.order.path, w.records); err != nil {
		return fmt.Errorf("write submission: %w", err)
	}
	w.records = nil
	return nil
}

// filtered stands in for the result that a content filter prevented. Upstream's
// evaluator fails on a record that lacks the task's turn. The provider's own words
// stay out, since a submission is public.
func filtered(faults []*vakrav1.Fault) *vakrav1.Result {
	result := &vakrav1.Result{Ending: &vakrav1.Ending{Error: "content_filter: the provider's content filter stopped the episode"}}
	for _, fault := range faults {
		if fault.GetCause() == vakrav1.HoleCause_HOLE_CAUSE_CONTENT_FILTER {
			result.Query, result.TurnId = fault.GetQuery(), fault.GetTurnId()
		}
	}
	return result
}

func submissionRecord(key *vakrav1.EpisodeKey, result *vakrav1.Result) *pyjson.Object {
	ending := result.GetEnding()
	status, reason := statusSuccess, ""
	if ending.GetStatus() != vakrav1.Status_STATUS_ANSWERED {
		status = statusError
		reason = cmp.Or(ending.GetError(), strings.ToLower(strings.TrimPrefix(ending.GetStatus().String(), "STATUS_")))
	}
	calls, answer := submitted(result)
	// The opening get_data is not among these: upstream's evaluator adds its own.
	toolCalls := make([]any, len(calls))
	for i, c := range calls {
		// The format allows nothing but an object.
		toolCalls[i] = pyjson.NewObject("name", c.GetName(), "arguments", cmp.Or(pyjson.ParseObject(c.GetArguments()), pyjson.NewObject()))
	}
	return pyjson.NewObject(
		"uuid", key.GetTask(),
		"domain", key.GetDomain(),
		"status", status,
		"error", reason,
		"duration_s", cmp.Or(ending.GetAgentTime(), result.GetWallTime()).AsDuration().Seconds(),
		"output", []any{pyjson.NewObject(
			"turn_id", int64(result.GetTurnId()),
			"query", result.GetQuery(),
			"answer", answer,
			"sequence", pyjson.NewObject("tool_call", toolCalls),
		)},
	)
}
