package remote

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/agentgw/model/serve"
)

// kind is one sort of refusal, as each protocol says it.
type kind struct {
	grpc codes.Code
	http int
	code string
}

// No kind that ends an episode has a status that OpenAI's and Anthropic's clients try again
// (408, 409, 429, 5xx).
var (
	badRequest      = kind{codes.InvalidArgument, http.StatusBadRequest, "invalid_request"}
	unknownModel    = kind{codes.InvalidArgument, http.StatusNotFound, "model_not_found"}
	badToolCall     = kind{codes.InvalidArgument, http.StatusBadRequest, "tool_use_failed"}
	contextOverflow = kind{codes.OutOfRange, http.StatusBadRequest, serve.ContextOverflow}
	tooLarge        = kind{codes.ResourceExhausted, http.StatusRequestEntityTooLarge, "request_too_large"}
	tooMany         = kind{codes.ResourceExhausted, http.StatusTooManyRequests, "too_many_requests"}
	callLimit       = kind{codes.ResourceExhausted, http.StatusBadRequest, "model_call_limit"}
	noToken         = kind{codes.Unauthenticated, http.StatusUnauthorized, "unauthenticated"}
	forbidden       = kind{codes.PermissionDenied, http.StatusForbidden, "permission_denied"}
	fromBrowser     = kind{codes.PermissionDenied, http.StatusForbidden, "cross_origin"}
	unknownPath     = kind{codes.Unimplemented, http.StatusNotFound, "unknown_path"}
	unknownTask     = kind{codes.NotFound, http.StatusNotFound, "unknown_task"}
	unknownEpisode  = kind{codes.NotFound, http.StatusNotFound, "unknown_episode"}
	episodeEnded    = kind{codes.FailedPrecondition, http.StatusGone, "episode_ended"}
	givenBack       = kind{codes.Aborted, http.StatusGone, "episode_given_back"}
	unavailable     = kind{codes.Unavailable, http.StatusServiceUnavailable, "unavailable"}
)

// refusal is an error that is meant for the agent.
type refusal struct {
	kind
	message string
}

func refuse(k kind, format string, args ...any) error {
	return &refusal{k, strings.ToValidUTF8(fmt.Sprintf(format, args...), "\uFFFD")}
}

func (r *refusal) Error() string { return r.message }

// failure is any error as HTTP says it.
func failure(err error) serve.Failure {
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		r = &refusal{unavailable, err.Error()}
	}
	return serve.Failure{Status: r.http, Code: r.code, Message: r.message, Ours: r.kind == unavailable || r.kind == givenBack}
}

// GRPCStatus is how the gRPC server reads an error.
func (r *refusal) GRPCStatus() *status.Status { return status.New(r.grpc, r.message) }
