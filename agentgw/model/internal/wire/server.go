// Package wire is what the providers' formats share: one HTTP exchange, the
// sorting of its errors, lenient reading, and the merging of extra fields.
//
// It never retries. No reply or error of it holds a secret.
package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// maxReplyBytes is two million tokens, far above any model's output. Every episode in
	// flight can hold several copies of one.
	maxReplyBytes = 8 << 20
	// maxBodyBytes bounds the other responses, of which a batch of vectors is the longest.
	maxBodyBytes = 32 << 20
	// maxErrorBytes is how much of an error is searched for its kind.
	maxErrorBytes = 256 << 10
)

// Server is where requests go.
type Server struct {
	HTTP    *http.Client
	BaseURL *url.URL
	// Key goes in KeyHeader, or else is a bearer token. An empty one is not sent.
	Key, KeyHeader string
	// Fixed holds the format's own headers, and Header the user's, which win and
	// whose values are secrets.
	Fixed, Header http.Header
}

// Complete posts a request and reads the reply with decode, whose error is a
// [*model.Error] or [ErrNoMessage]. With the latter, a reply may give the usage.
func (s Server) Complete(ctx context.Context, path string, body *Payload, decode func([]byte) (*model.Reply, error)) (*model.Reply, error) {
	response, err := s.post(ctx, path, body, maxReplyBytes)
	if err != nil {
		return nil, err
	}
	if response.Status != http.StatusOK {
		return nil, s.Refused(response, nil)
	}
	reply, err := decode(response.Body)
	if fault, ok := errors.AsType[*model.Error](err); ok {
		fault.Message = oneLine(s.secrets().InError(fault.Message))
	}
	if !errors.Is(err, ErrNoMessage) {
		return reply, err
	}
	fault := s.Refused(response, ErrNoMessage)
	if reply != nil && reply.Usage.GetInputTokens()+reply.Usage.GetOutputTokens() > 0 {
		fault.Usage = reply.Usage
	}
	return nil, fault
}

// Response is a whole HTTP response.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Post returns a response of any status.
func (s Server) Post(ctx context.Context, path string, payload *Payload) (*Response, error) {
	return s.post(ctx, path, payload, maxBodyBytes)
}

func (s Server) post(ctx context.Context, path string, payload *Payload, most int64) (*Response, error) {
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, s.BaseURL.JoinPath(path).String(), nil)
	if err != nil {
		return nil, s.lost(err)
	}
	post.Body, _ = payload.open() // which cannot fail the first time
	post.GetBody, post.ContentLength = payload.open, payload.size
	post.Header.Set("Content-Type", "application/json")
	return s.do(post, most)
}

// Get returns a response of any status.
func (s Server) Get(ctx context.Context, path string) (*Response, error) {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, s.BaseURL.JoinPath(path).String(), nil)
	if err != nil {
		return nil, s.lost(err)
	}
	return s.do(get, maxBodyBytes)
}

func (s Server) do(request *http.Request, most int64) (*Response, error) {
	switch {
	case s.Key == "":
	case s.KeyHeader == "":
		request.Header.Set("Authorization", "Bearer "+s.Key)
	default:
		request.Header.Set(s.KeyHeader, s.Key)
	}
	for _, header := range []http.Header{s.Fixed, s.Header} {
		for name, values := range header {
			request.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host) // net/http ignores the header
	client := *cmp.Or(s.HTTP, http.DefaultClient)
	client.CheckRedirect = stayOnServer
	response, err := client.Do(request)
	var body []byte
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			most = maxErrorBytes
		}
		body, err = io.ReadAll(io.LimitReader(response.Body, most+1))
	}
	if int64(len(body)) > most && response.StatusCode == http.StatusOK {
		return nil, &model.Error{
			Kind: model.Mangled, Usage: &vakrav1.Usage{ModelCalls: 1}, // it may be billed
			Message: fmt.Sprintf("the reply from %s is longer than the limit of %d MiB; check that this is the model's address", s.BaseURL.Host, most>>20),
		}
	}
	if err != nil {
		return nil, cmp.Or(request.Context().Err(), s.lost(err))
	}
	return &Response{Status: response.StatusCode, Header: response.Header, Body: []byte(s.secrets().InReply(string(body)))}, nil
}

// stayOnServer stops at a redirect to another server. net/http would withhold
// Authorization from it, but no other header that holds a key.
func stayOnServer(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme || len(via) >= 10 {
		return http.ErrUseLastResponse
	}
	return nil
}

// Refused is the error of a response that holds no reply. flaw is what is wrong
// with it if its status is 200.
func (s Server) Refused(response *Response, flaw error) *model.Error {
	code, body := response.Status, string(response.Body[:min(len(response.Body), maxErrorBytes)])
	what := fmt.Sprintf("HTTP %d", code)
	if code == http.StatusOK {
		what = flaw.Error()
	} else if code/100 == 3 {
		what += ", a redirect that is not followed, so set the server's own address"
	}
	fault := &model.Error{
		Kind: classify(code, body),
		// Keys are removed once JSON's escapes are undone, and before a cut could halve one.
		Message:    what + ": " + oneLine(s.secrets().InError(describe(body))),
		RetryAfter: retryAfter(response.Header, body),
	}
	switch {
	case fault.Kind == model.Passing:
		fault.Overloaded, fault.Loading = strain(code, body)
	case fault.Kind == model.ContextOverflow && aboveRateWords.MatchString(body):
		fault.Message = "the request is larger than the account's limit on tokens per minute: " + fault.Message
	}
	fault.KeyRefused = code == http.StatusUnauthorized || fault.Kind == model.Misconfigured && badKeyWords.MatchString(body)
	return fault
}

// lost is the error of a request that got no whole response.
func (s Server) lost(err error) error {
	// A url.Error would print the whole address, which may hold a key.
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return &model.Error{Kind: model.Passing, Message: fmt.Sprintf("no reply from %s: %s", s.BaseURL.Host, s.secrets().InError(err.Error()))}
}

// secrets is all that the server is given and could quote.
func (s Server) secrets() *secret.Set {
	given := new(secret.Set)
	given.Key(s.Key)
	given.Address(s.BaseURL.String())
	for name, values := range s.Header {
		for _, value := range values {
			given.Setting(name, value)
		}
	}
	return given
}
