# The gateways' endpoints, limits and prices: see docs/reference/endpoints.md.
# The presets, such as openai and anthropic, need no entry.
endpoints: {}
