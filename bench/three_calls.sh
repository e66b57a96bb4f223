#!/bin/sh
# A command agent that makes three short model calls on one growing conversation, with its
# episode's tools. It stands in for a tool loop where the model is too small to keep one going.
set -eu
post() { curl -sS --fail-with-body -H 'Content-Type: application/json' -H 'Accept: application/json, text/event-stream' --data-binary @- "$@"; }
request=$(echo '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}' | post "$VAKRA_MCP_URL" | jq -c --slurpfile messages "$VAKRA_MESSAGES" \
  '{model: env.VAKRA_MODEL, max_tokens: 8, messages: $messages[0], tools: [.result.tools[] | {type: "function", function: {name, description, parameters: .inputSchema}}]}')
for _ in 1 2 3; do
  printf '%s' "$request" | post -H "Authorization: Bearer $OPENAI_API_KEY" "$OPENAI_BASE_URL/chat/completions" >/dev/null
  request=$(printf '%s' "$request" | jq -c '.messages += [{role: "assistant", content: "Let me see."}, {role: "user", content: "Go on."}]')
done
echo "I do not know."
