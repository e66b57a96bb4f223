package command

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
)

// prompt writes an episode's opening as plain text. Speakers are named only in a dialog.
func prompt(messages []*structpb.Struct) string {
	text := func(s *structpb.Struct, field string) string { return s.GetFields()[field].GetStringValue() }
	dialog := len(messages) > 2 || len(messages) == 2 && text(messages[0], "role") != "system"
	speakers := map[string]string{"user": "User: ", "assistant": "Assistant: ", "tool": "The tool replied: "}
	var parts []string
	for _, m := range messages {
		calls := m.GetFields()["tool_calls"].GetListValue().GetValues()
		for _, call := range calls {
			function := call.GetStructValue().GetFields()["function"].GetStructValue()
			parts = append(parts, fmt.Sprintf("You called %s with %s", text(function, "name"), text(function, "arguments")))
		}
		if len(calls) == 0 && dialog {
			parts = append(parts, speakers[text(m, "role")]+text(m, "content"))
		} else if len(calls) == 0 {
			parts = append(parts, text(m, "content"))
		}
	}
	return strings.Join(parts, "\n\n") + "\n"
}

// saveMessages writes the opening to a new file, as JSON. A variable would not hold a long dialog.
func saveMessages(messages []*structpb.Struct) (name string, err error) {
	list := make([]map[string]any, len(messages))
	for i, m := range messages {
		list[i] = m.AsMap()
	}
	file, err := os.CreateTemp("", "vakra-messages-*.json")
	if err != nil {
		return "", fmt.Errorf("%w; point TMPDIR at a folder that can be written", err)
	}
	defer file.Close()
	if err := json.NewEncoder(file).Encode(list); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}
