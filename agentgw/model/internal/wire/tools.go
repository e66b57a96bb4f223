package wire

import (
	"encoding/json"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// PastArguments returns a call's arguments for the history. Servers parse them,
// and refuse the whole request if a model once wrote them badly. The tool's reply
// says what was wrong.
func PastArguments(call *vakrav1.ToolCall) string {
	if !isObject(call.GetArguments()) {
		return "{}"
	}
	return call.GetArguments()
}

func isObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}

// Call returns a call as the model meant it. Some servers' parsers encode the
// arguments a second time.
func Call(id, name string, arguments []byte, tools []*vakrav1.Tool) *vakrav1.ToolCall {
	call := &vakrav1.ToolCall{Id: id, Arguments: Text(arguments)}
	if string(arguments) == "null" {
		call.Arguments = "null" // a mistake that the tool reports, while empty text means that there are none
	}
	call.Name, _ = model.RealName(name, tools)
	if inner := Text([]byte(call.GetArguments())); inner != call.GetArguments() && isObject(inner) {
		call.Arguments, call.WrittenArguments = inner, call.GetArguments()
	}
	return call
}

type chatTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

// ChatTools is how Chat Completions and Ollama write a tool.
var ChatTools = NewToolFormat(func(tool *vakrav1.Tool) any {
	t := chatTool{Type: "function"}
	t.Function.Name, t.Function.Description, t.Function.Parameters = model.Alias(tool.GetName()), tool.GetDescription(), model.Parameters(tool.GetInputSchema())
	return t
})

// Roles has the names that OpenAI and Ollama give them.
var Roles = map[vakrav1.Role]string{
	vakrav1.Role_ROLE_SYSTEM:    "system",
	vakrav1.Role_ROLE_USER:      "user",
	vakrav1.Role_ROLE_ASSISTANT: "assistant",
	vakrav1.Role_ROLE_TOOL:      "tool",
}
