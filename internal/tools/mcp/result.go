package mcp

import sdk "github.com/modelcontextprotocol/go-sdk/mcp"

// Result is a tool's response, for a server that answers in place of the SDK's registry.
//
// The newest protocol requires resultType, and Python's mcp 2 fails a call without it. The
// SDK sets it only for the tools of its registry, and keeps the field to itself.
func Result(text string, failed bool) *sdk.CallToolResult {
	result := &sdk.CallToolResult{}
	_ = result.UnmarshalJSON([]byte(`{"resultType": "complete"}`)) // which is valid
	result.Content, result.IsError = []sdk.Content{&sdk.TextContent{Text: text}}, failed
	return result
}
