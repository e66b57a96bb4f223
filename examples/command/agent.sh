#!/bin/sh
# A ReAct loop in curl and jq, which plays as the built-in one does:
#   vakra run --agent exec:examples/command/agent.sh --agent-model PROVIDER/NAME
set -eu
# 127 stops the run unscored, where a failure would count against the model.
hash curl jq && [ -n "$VAKRA_MODEL" ] || { echo "this needs curl, jq and --agent-model" >&2; exit 127; }
post() { curl -sS --fail-with-body -H 'Content-Type: application/json' -H 'Accept: application/json, text/event-stream' --data-binary @- "$@"; }
mcp() { jq -c --arg method "$1" '{jsonrpc: "2.0", id: 1, method: $method, params: .}' | post "$VAKRA_MCP_URL"; }
say() { printf '%s\n' "$@"; }

tools=$(say '{}' | mcp tools/list | jq -c '[.result.tools[] | {type: "function", function: {name, description, parameters: .inputSchema}}]')
messages=$(jq -c '.[]' "$VAKRA_MESSAGES")
while :; do
  reply=$(say "$tools" "$messages" | jq -cs '{model: env.VAKRA_MODEL, temperature: 0, tools: .[0], messages: .[1:]}' |
    post -H "Authorization: Bearer $OPENAI_API_KEY" "$OPENAI_BASE_URL/chat/completions") || { say "$reply" >&2; exit 1; }
  calls=$(say "$reply" | jq -c '.choices[0].message.tool_calls[]?')
  [ -n "$calls" ] || break
  messages=$(say "$messages" "$(say "$reply" | jq -c '.choices[0].message')" && say "$calls" | while read -r call; do
    say "$call" | jq '.function | {name, arguments: (.arguments | fromjson? // .)}' | mcp tools/call |
      jq -c --argjson call "$call" '{role: "tool", tool_call_id: $call.id, content: .result.content[0].text}'
  done)
done
say "$reply" | jq -r '.choices[0].message.content // ""'
