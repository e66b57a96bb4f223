# LiteLLM's proxy as the peer of `bench gateway`, with the settings of its "Production Best
# Practices" that bear on one call. It has no database, cache or callbacks to slow it.
model_list:
  - model_name: openai/model
    litellm_params:
      model: openai/model
      api_base: os.environ/OPENAI_BASE_URL
      api_key: os.environ/OPENAI_API_KEY
      use_chat_completions_api: true # the model speaks nothing else
general_settings:
  master_key: os.environ/PROXY_KEY
  disable_spend_logs: true
  disable_error_logs: true
litellm_settings:
  use_chat_completions_url_for_anthropic_messages: true
  set_verbose: false
  json_logs: true
  telemetry: false
router_settings:
  routing_strategy: simple-shuffle
