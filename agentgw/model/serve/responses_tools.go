package serve

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
)

// The Responses API has kinds of tool that other formats lack, and that the agent runs itself.
// The model is offered each as a plain function, and its calls are turned back.

// origin is a tool as the agent knows it.
type origin struct {
	// item is the type of its calls.
	item            string
	namespace, name string
}

const (
	functionCall = "function_call"
	customCall   = "custom_tool_call"
	searchCall   = "tool_search_call"

	searchTool = "tool_search"
	// customSchema gives a custom tool's free text a place.
	customSchema = `{"type":"object","properties":{"input":{"type":"string","description":"The tool's whole input, as plain text."}},"required":["input"]}`
)

// flatName leaves out the namespace that functions have by default.
func flatName(namespace, name string) string {
	if namespace == "" || namespace == "functions" {
		return name
	}
	return strings.TrimSuffix(namespace, "__") + "__" + name
}

var responsesTools = newToolFormat(func(tool fields) (entry, error) {
	if tool.text("type") != "namespace" {
		return responsesTool(tool, "")
	}
	var (
		all     entry
		members []fields
	)
	if err := tool.take(Object{"tools": &members}); err != nil {
		return all, err
	}
	namespace := tool.text("name")
	if len(namespace) > maxNamespace {
		return all, fmt.Errorf("a namespace's name may have %d bytes", maxNamespace)
	}
	for i, member := range members {
		one, err := responsesTool(member, namespace)
		if err != nil {
			return all, fmt.Errorf("tools[%d]: %w", i, err)
		}
		all.add(one)
	}
	// What is said of the namespace is said once, with its first tool.
	if about := tool.text("description"); about != "" && len(all.list) > 0 {
		all.list[0].Description = strings.TrimSpace(all.list[0].GetDescription() + "\n\nAbout the tools of " + namespace + ": " + about)
	}
	return all, nil
})

// maxNamespace bounds a name that is repeated for each of its tools.
const maxNamespace = 256

func responsesTool(tool fields, namespace string) (entry, error) {
	e, from := function(tool, "parameters"), origin{functionCall, namespace, tool.text("name")}
	offered := e.list[0]
	switch kind := tool.text("type"); {
	case kind == "function":
	case kind == "custom":
		from.item, offered.InputSchema = customCall, customSchema
		if format := fields(wire.Fields(tool["format"])); format.text("type") == "grammar" {
			offered.Description += "\n\nThe input must follow this " + format.text("syntax") + " grammar:\n" + format.text("definition")
		}
	case kind == searchTool && tool.text("execution") == "client":
		from.item, from.name = searchCall, searchTool
	default:
		return hostedTool(kind)
	}
	if from.name == "" {
		return e, errors.New(`it needs a "name"`)
	}
	if offered.Name = flatName(namespace, from.name); from.item != functionCall || namespace != "" {
		e.origins = map[string]origin{offered.GetName(): from}
	}
	return e, nil
}

// originOf returns a plain function for a name that is none of the tools'.
func (c *Call) originOf(name string) origin {
	return cmp.Or(c.brought.origins[name], c.tools.origins[name], origin{item: functionCall, name: name})
}
