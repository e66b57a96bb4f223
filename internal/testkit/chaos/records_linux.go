package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/testkit/chaos/history"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/archive"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

func episodeName(agent, task string) string { return agent + " " + task }

func nameOf(key *vakrav1.EpisodeKey) string { return episodeName(key.GetAgent(), key.GetTask()) }

func digest(data []byte) string { return chunk.Digest(data)[:12] }

// digestOf is "" for a nil message.
func digestOf(m proto.Message) string {
	if !m.ProtoReflect().IsValid() {
		return ""
	}
	data, _ := proto.MarshalOptions{Deterministic: true}.Marshal(m) // it was decoded from bytes
	return digest(data)
}

func outcome(status string, score, strict bool, answer string) string {
	return fmt.Sprintf("%s, score %t, strict %t: %q", status, score, strict, answer)
}

func exported(e *vakrav1.EpisodeRecord) history.Record {
	result, verdict := e.GetResult(), e.GetVerdict()
	r := history.Record{Episode: nameOf(e.GetKey()), Result: digestOf(result), Verdict: digestOf(verdict), Hole: e.GetHole()}
	if result != nil {
		r.Trajectory = trajectory(result)
	}
	if ending := result.GetEnding(); verdict != nil {
		status := strings.ToLower(strings.TrimPrefix(ending.GetStatus().String(), "STATUS_"))
		r.Outcome = outcome(status, verdict.GetScore(), verdict.GetStrict(), ending.GetAnswer())
	}
	return r
}

// trajectory digests all of a result but its run, its timings, and how much of it
// was replayed. A field that is added later is compared unless it is named here.
func trajectory(result *vakrav1.Result) string {
	r := proto.CloneOf(result)
	r.Key.Run, r.WallTime = "", nil
	if r.Ending != nil {
		r.Ending.AgentTime, r.Ending.Replayed = nil, nil
	}
	for _, call := range r.GetCalls() {
		call.Duration = nil
	}
	for _, step := range r.GetEvidence().GetGoldSteps() {
		step.Call.Duration = nil
	}
	return digestOf(r)
}

// archived walks a run's batches back from its head, with no coordinator's help.
func archived(ctx context.Context, location, head string) (records []history.Record, err error) {
	objects, err := archive.Locate(ctx, location)
	if err != nil {
		return nil, err
	}
	store, err := archive.Open(ctx, objects)
	if err != nil {
		return nil, err
	}
	for head != "" {
		batch, err := store.Batch(ctx, head)
		if err != nil {
			return nil, err
		}
		for _, result := range batch.GetResults() {
			records = append(records, history.Record{Episode: nameOf(result.GetKey()), Result: digestOf(result)})
		}
		for _, verdict := range batch.GetVerdicts() {
			records = append(records, history.Record{Episode: nameOf(verdict.GetKey()), Verdict: digestOf(verdict)})
		}
		head = batch.GetPrevious()
	}
	return records, nil
}

// written reads an episodes.jsonl.
func written(path string) (records []history.Record, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var line struct {
			Agent, Task, Status, Answer string
			Score, Strict               *int
		}
		if err := decoder.Decode(&line); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		r := history.Record{Episode: episodeName(line.Agent, line.Task), Outcome: line.Status + ", not scored"}
		if line.Score != nil && line.Strict != nil {
			r.Outcome = outcome(line.Status, *line.Score == 1, *line.Strict == 1, line.Answer)
		}
		records = append(records, r)
	}
	return records, nil
}
