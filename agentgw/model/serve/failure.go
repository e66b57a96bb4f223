package serve

import (
	"cmp"
	"net/http"
	"strings"
)

// ContextOverflow is the code by which OpenAI's clients know that a conversation is too long.
const ContextOverflow = "context_length_exceeded"

// Failure is a refusal, in no format's shape.
type Failure struct {
	Status        int
	Code, Message string
	// Ours says that the sender is not at fault.
	Ours bool
}

// OpenAI returns the body of an error in OpenAI's formats.
func (f Failure) OpenAI() Object {
	class := "invalid_request_error"
	if f.Ours {
		class = "server_error"
	}
	if f.Code == ContextOverflow && !strings.Contains(f.Message, f.Code) {
		f.Message += " (" + f.Code + ")" // LangChain looks for it in the message
	}
	return Object{"error": Object{"message": f.Message, "type": class, "code": f.Code, "param": nil}}
}

var anthropicTypes = map[int]string{
	http.StatusUnauthorized: "authentication_error", http.StatusForbidden: "permission_error", http.StatusNotFound: "not_found_error",
	http.StatusRequestEntityTooLarge: "request_too_large", http.StatusTooManyRequests: "rate_limit_error", http.StatusServiceUnavailable: "api_error",
}

// Anthropic returns the body of an error in Anthropic's format, with our code added.
func (f Failure) Anthropic() Object {
	if f.Code == ContextOverflow {
		f.Message = "prompt is too long: " + f.Message // its clients go by these words
	}
	return Object{"type": "error", "error": Object{"type": cmp.Or(anthropicTypes[f.Status], "invalid_request_error"), "message": f.Message, "code": f.Code}}
}
