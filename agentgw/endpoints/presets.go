package endpoints

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// The wire formats.
const (
	chatFormat      = "chat"
	responsesFormat = "responses"
	ollamaFormat    = "ollama"
	messagesFormat  = "messages"
)

var formats = []string{chatFormat, responsesFormat, messagesFormat, ollamaFormat}

// preset is a provider that works with no config, from its usual variables.
type preset struct {
	format string // chat unless set
	// url holds unless the variable urlEnv is set. path is added to either if it
	// does not end so.
	url, urlEnv, path string
	keyEnv            string
	// needsKey says that url refuses a request without one.
	needsKey       bool
	keyHeader      string
	maxTokensField string
}

var presets = map[string]preset{
	"openai": {
		url: "https://api.openai.com/v1", urlEnv: "OPENAI_BASE_URL", keyEnv: "OPENAI_API_KEY", needsKey: true,
		maxTokensField: "max_completion_tokens",
	},
	"anthropic": {format: messagesFormat, url: "https://api.anthropic.com", urlEnv: "ANTHROPIC_BASE_URL", keyEnv: "ANTHROPIC_API_KEY", needsKey: true},
	// NAME is the deployment's. The v1 API needs no api-version.
	"azure": {
		urlEnv: "AZURE_OPENAI_ENDPOINT", path: "/openai/v1", keyEnv: "AZURE_OPENAI_API_KEY",
		keyHeader: "api-key", maxTokensField: "max_completion_tokens",
	},
	"gemini":     {url: "https://generativelanguage.googleapis.com/v1beta/openai", keyEnv: "GEMINI_API_KEY", needsKey: true},
	"groq":       {url: "https://api.groq.com/openai/v1", keyEnv: "GROQ_API_KEY", needsKey: true, maxTokensField: "max_completion_tokens"},
	"openrouter": {url: "https://openrouter.ai/api/v1", keyEnv: "OPENROUTER_API_KEY", needsKey: true},
	"ollama":     {format: ollamaFormat, url: "http://127.0.0.1:" + ollamaPort, urlEnv: ollamaVariable, path: "/v1"},
	"vllm":       {url: "http://127.0.0.1:8000", urlEnv: "VLLM_BASE_URL", path: "/v1", keyEnv: "VLLM_API_KEY"},
	"litellm":    {url: "http://127.0.0.1:4000", urlEnv: "LITELLM_BASE_URL", keyEnv: "LITELLM_API_KEY"},
}

func presetNames() []string { return slices.Sorted(maps.Keys(presets)) }

// ownHosts are OpenAI's and Azure's, as openai-python and Microsoft's docs have them.
var ownHosts = regexp.MustCompile(`(?i)(^|\.)(api\.openai\.com|(openai|services\.ai|cognitiveservices)\.azure\.(com|us|cn)|api\.cognitive\.microsoft\.com)$`)

// hasResponses reports whether an address is known to have the Responses API beside
// Chat Completions. Azure's addresses of one deployment do not, nor its dated ones.
func hasResponses(base *url.URL) bool {
	return ownHosts.MatchString(base.Hostname()) && strings.HasSuffix(base.Path, "/v1") && !base.Query().Has("api-version")
}

// takesCacheKey reports whether an address is known to take prompt_cache_key. Azure's dated ones may not.
func takesCacheKey(p preset, base *url.URL) bool {
	return hasResponses(base) || p.path == presets["azure"].path && !base.Query().Has("api-version")
}
