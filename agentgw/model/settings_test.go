package model_test

import (
	"encoding/json"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestSettingIsSentOrRefusedByName(t *testing.T) {
	// A want is the body without the conversation, or else what the refusal names.
	const stateless = `"include":["reasoning.encrypted_content"],`
	for name, tc := range map[string]struct {
		sampling                  *vakrav1.Sampling
		chat, responses, messages string
	}{
		"unset ones are not sent": {nil, `{}`, `{` + stateless + `"store":false}`, `{"max_tokens":16000}`},
		"each format has its names": {
			&vakrav1.Sampling{Temperature: proto.Float64(0), TopP: proto.Float64(0.5), MaxTokens: proto.Int64(99)},
			`{"max_completion_tokens":99,"temperature":0,"top_p":0.5}`,
			`{` + stateless + `"max_output_tokens":99,"store":false,"temperature":0,"top_p":0.5}`, `{"max_tokens":99,"temperature":0,"top_p":0.5}`,
		},
		"only one takes a seed": {&vakrav1.Sampling{Seed: proto.Int64(0)}, `{"seed":0}`, "seed", "seed"},
		"only one takes a budget": {
			&vakrav1.Sampling{ReasoningBudget: proto.Int64(2000)}, "reasoning_budget", "reasoning_budget",
			`{"max_tokens":18000,"thinking":{"budget_tokens":2000,"type":"enabled"}}`,
		},
		"a budget of 0 turns thinking off": {
			&vakrav1.Sampling{ReasoningBudget: proto.Int64(0)}, "reasoning_budget", "reasoning_budget", `{"max_tokens":16000,"thinking":{"type":"disabled"}}`,
		},
		"all take an effort": {
			&vakrav1.Sampling{ReasoningEffort: "low"}, `{"reasoning_effort":"low"}`, `{` + stateless + `"reasoning":{"effort":"low"},"store":false}`,
			`{"max_tokens":32000,"output_config":{"effort":"low"},"thinking":{"type":"adaptive"}}`,
		},
		"extra fields replace, remove and add within": {
			&vakrav1.Sampling{Temperature: proto.Float64(0), TopP: proto.Float64(1), ReasoningEffort: "low", ExtraBody: `{"temperature": null, "top_p": 0.1,
"include": null, "thinking": null, "reasoning": {"n": 12345678901234567890}}`},
			`{"reasoning":{"n":12345678901234567890},"reasoning_effort":"low","top_p":0.1}`,
			`{"reasoning":{"effort":"low","n":12345678901234567890},"store":false,"top_p":0.1}`,
			`{"max_tokens":32000,"output_config":{"effort":"low"},"reasoning":{"n":12345678901234567890},"top_p":0.1}`,
		},
		"the model stays":            {&vakrav1.Sampling{ExtraBody: `{"Model": "x"}`}, "Model", "Model", "Model"},
		"the tools stay":             {&vakrav1.Sampling{ExtraBody: `{"tools": null}`}, "tools", "tools", "tools"},
		"the conversation stays":     {&vakrav1.Sampling{ExtraBody: `{"messages": [], "input": []}`}, "messages", "input", "messages"},
		"streaming stays off":        {&vakrav1.Sampling{ExtraBody: `{"stream": true}`}, "stream", "stream", "stream"},
		"extra fields are an object": {&vakrav1.Sampling{ExtraBody: `[]`}, "extra_body", "extra_body", "extra_body"},
	} {
		eachFormat(t, name, func(r *rig) {
			r.req.Sampling = tc.sampling
			want := map[fakemodel.Format]string{fakemodel.Chat: tc.chat, fakemodel.Responses: tc.responses, fakemodel.Messages: tc.messages}[r.format]
			if want[0] != '{' {
				if got := r.fault(fakemodel.Say("x")); got.Kind != model.Rejected || !strings.Contains(got.Message, want) || len(r.server.Take()) > 0 {
					r.Errorf("fault = %+v; want %s rejected before any request", *got, want)
				}
				return
			}
			var fields map[string]json.RawMessage
			if err := json.Unmarshal(r.sent().Body, &fields); err != nil {
				r.Fatal(err)
			}
			for _, name := range []string{"model", "messages", "input", "system", "tools"} {
				delete(fields, name)
			}
			if got, err := json.Marshal(fields); string(got) != want {
				r.Errorf("settings = %s, %v; want %s", got, err, want)
			}
		})
	}
}
