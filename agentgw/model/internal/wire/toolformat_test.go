package wire

import (
	"fmt"
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestToolsOfOneNameAndLengthAreToldApart(t *testing.T) {
	format := NewToolFormat(func(tool *vakrav1.Tool) any { return tool.GetDescription() + tool.GetInputSchema() })
	for _, texts := range [][2]string{{"a", "1"}, {"a", "1"}, {"b", "1"}, {"b", "2"}, {"", ""}} {
		list := []*vakrav1.Tool{{Name: "f", Description: texts[0], InputSchema: texts[1]}, {Name: "f", Description: "a", InputSchema: "1"}}
		got, err := Body{"model": "m", "tools": Tools{Format: format, List: list}}.Encode("")
		if want := fmt.Sprintf(`{"model":"m","tools":["%s%s","a1"]}`, texts[0], texts[1]); err != nil || got.String() != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
