package serve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// choice is tool_choice as any format writes it. Their spellings do not clash.
type choice struct {
	Type, Name, Namespace, Mode string
	Function                    struct{ Name string }
	Single                      *bool `json:"disable_parallel_tool_use"`
	Tools                       []choice
	Allowed                     *choice `json:"allowed_tools"`
}

func (c choice) tool() string { return flatName(c.Namespace, cmp.Or(c.Function.Name, c.Name)) }

func (c *Call) choose(raw json.RawMessage) error {
	var chosen choice
	if json.Unmarshal(raw, &chosen) != nil {
		chosen = choice{Type: wire.Text(raw)}
	}
	if chosen.Single != nil {
		c.Options.ParallelCalls = new(!*chosen.Single)
	}
	if chosen.Type == "allowed_tools" {
		allowed, names := cmp.Or(chosen.Allowed, &chosen), map[string]bool{}
		for _, tool := range allowed.Tools {
			names[tool.tool()] = true
		}
		c.Tools = slices.DeleteFunc(slices.Clone(c.Tools), func(t *vakrav1.Tool) bool { return !names[t.GetName()] })
		chosen = choice{Type: allowed.Mode}
	}
	switch chosen.Type {
	case "", "auto", "none":
		c.Options.ToolChoice = chosen.Type
	case "required", "any":
		if c.Options.ToolChoice = "required"; len(c.Tools) == 0 {
			return errors.New("it requires a call, and no function is offered; give one in \"tools\"")
		}
	case "function", "custom", "tool":
		c.Options.ToolChoice, c.Options.ForcedTool = "required", chosen.tool()
		if !slices.ContainsFunc(c.Tools, func(t *vakrav1.Tool) bool { return t.GetName() == chosen.tool() }) {
			return fmt.Errorf("%.100q is none of the request's functions", chosen.tool())
		}
	default:
		return fmt.Errorf("%.60q is not brokered; give auto, none, required or one function", chosen.Type)
	}
	return nil
}
