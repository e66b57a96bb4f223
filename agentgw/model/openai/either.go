package openai

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Either is a [model.Provider] for a server that has both APIs. It uses Responses,
// since OpenAI's current models take tools only there. A request with a setting that
// only Chat Completions has goes by that, so that the setting is not dropped.
type Either struct {
	Client *Client
}

// chatFields are those of openai-python's completion_create_params.py that its
// response_create_params.py lacks.
var chatFields = []string{
	"audio", "frequency_penalty", "function_call", "functions", "logit_bias", "logprobs", "max_completion_tokens", "max_tokens", "modalities",
	"n", "prediction", "presence_penalty", "reasoning_effort", "response_format", "seed", "stop", "verbosity", "web_search_options",
}

// Complete implements [model.Provider].
func (e Either) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	if needsChat(req.Sampling, wire.Extra(req, vakrav1.ApiFormat_API_FORMAT_CHAT, nil)) {
		return e.Client.Complete(ctx, req)
	}
	return Responses(e).Complete(ctx, req)
}

func needsChat(s *vakrav1.Sampling, fields string) bool {
	var extra wire.Object
	_ = json.Unmarshal([]byte(fields), &extra) // a faulty one is refused when it is sent
	return s != nil && s.Seed != nil || strings.Contains(string(extra["tool_choice"]), `"function":`) ||
		slices.ContainsFunc(chatFields, func(name string) bool { return wire.Text(extra[name]) != "" })
}
