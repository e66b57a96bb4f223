package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Facts is [React] with a record of what it has found. After each round of calls
// the same model, in a conversation of its own, brings the record up to date, and
// the agent reads it before it goes on. That takes a second model call a round.
type Facts React

const recorderGuide = `You keep the record of facts for an assistant that is answering a question with tools.

Write the record again with what the new results add. Give one fact a line, with names, ids, handles and numbers exactly as the results have them. Keep every earlier fact that still bears on the question, and note calls that failed or found nothing. State nothing that no result shows, and do not answer the question. Reply with the record alone.`

// recorderBytes is how much of one response the recorder reads. The agent has all of it.
const recorderBytes = 16 << 10

// Play implements [Agent].
func (f Facts) Play(ctx context.Context, ep *Episode) (*vakrav1.Ending, error) {
	return React(f).play(ctx, ep, func(s *session) (string, error) {
		t, record := s.thread("agent", s.offered, slices.Concat(s.instructions(""), s.dialog())), ""
		note := func(calls []*vakrav1.ToolCall, responses []*vakrav1.Message) (err error) {
			if record, err = updateRecord(ctx, s, record, calls, responses); err != nil {
				return err
			}
			t.add(say(vakrav1.Role_ROLE_USER, "Facts found so far:\n"+cmp.Or(record, "(none)")+"\n\nGo on with the question: "+ep.Briefing.GetQuery()))
			return nil
		}
		if calls, responses := t.recall(); len(calls) > 0 {
			if err := note(calls, responses); err != nil {
				return "", err
			}
		}
		return t.converse(ctx, func(calls []*vakrav1.ToolCall) error {
			if err := t.use(calls); err != nil {
				return err
			}
			return note(calls, t.request.Messages[len(t.request.Messages)-len(calls):])
		})
	})
}

// updateRecord keeps the old record if the model gives none.
func updateRecord(ctx context.Context, s *session, record string, calls []*vakrav1.ToolCall, responses []*vakrav1.Message) (string, error) {
	var news strings.Builder
	fmt.Fprintf(&news, "Question: %s\n\nThe record so far:\n%s\n\nNew results:", s.ep.Briefing.GetQuery(), cmp.Or(record, "(empty)"))
	for i, call := range calls {
		response := responses[i].GetContent()
		if len(response) > recorderBytes {
			response = strings.ToValidUTF8(response[:recorderBytes], "") + fmt.Sprintf("\n(cut: %d more bytes)", len(response)-recorderBytes)
		}
		fmt.Fprintf(&news, "\n\n%s %s\n%s", call.GetName(), call.GetArguments(), response)
	}
	recorder := s.thread("recorder", nil, []*vakrav1.Message{say(vakrav1.Role_ROLE_SYSTEM, recorderGuide), say(vakrav1.Role_ROLE_USER, news.String())})
	reply, err := recorder.ask(ctx)
	return cmp.Or(strings.TrimSpace(model.WithoutThoughts(reply.GetContent())), record), err
}
