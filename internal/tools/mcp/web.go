package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// web carries a connection over HTTP.
type web struct {
	server    Server
	url       *url.URL
	token     string
	sse       bool
	version   atomic.Value // string
	transport *http.Transport
	stream    context.Context // of SSE's one long response
	hangUp    context.CancelFunc
}

func newWeb(server Server, token string, sse bool) *web {
	w := &web{server: server, token: token, sse: sse, transport: http.DefaultTransport.(*http.Transport).Clone()}
	w.transport.MaxIdleConnsPerHost = callsAtOnce
	w.url, _ = url.Parse(server.URL) // checked by NewServers
	w.stream, w.hangUp = context.WithCancel(context.Background())
	return w
}

func (w *web) Connect(ctx context.Context) (sdk.Connection, error) {
	client := &http.Client{Transport: w}
	if !w.sse {
		return (&sdk.StreamableClientTransport{Endpoint: w.server.URL, HTTPClient: client, DisableStandaloneSSE: true, MaxEventSize: messageBytes}).Connect(ctx)
	}
	// The SDK ends the stream with the context that opened it, and ctx is only the handshake's.
	defer context.AfterFunc(ctx, w.hangUp)()
	return (&sdk.SSEClientTransport{Endpoint: w.server.URL, HTTPClient: client, MaxEventSize: messageBytes}).Connect(w.stream)
}

// RoundTrip keeps requests, and so the token, at the address that the settings
// give: a redirect or an SSE server could name any other.
func (w *web) RoundTrip(request *http.Request) (*http.Response, error) {
	if origin(request.URL) != origin(w.url) {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, fmt.Errorf("it sends us on to %s; if that is right, give that address to --mcp", origin(request.URL))
	}
	request = request.Clone(request.Context())
	if w.token != "" {
		request.Header.Set("Authorization", "Bearer "+w.token)
	}
	const versionHeader = "Mcp-Protocol-Version"
	if version, _ := w.version.Load().(string); version != "" && request.Header.Get(versionHeader) == "" {
		request.Header.Set(versionHeader, version)
	}
	response, err := w.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	// A later status is that of a cancellation or a resumed stream, after the tool may have run.
	note(request.Context(), func(e *exchange) {
		if e.status == 0 || e.status/100 == 3 {
			e.status = response.StatusCode
		}
	})
	if request.Method == http.MethodPost {
		response.Body = http.MaxBytesReader(nil, response.Body, messageBytes)
	}
	return response, nil
}

func origin(u *url.URL) string {
	host := strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u.Scheme + "://" + host
}

func (w *web) agreed(version string) { w.version.Store(version) }

func (w *web) explain(err error, e *exchange) error {
	// This error quotes the whole URL, with a query that is of no use to the reader.
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	switch status := e.httpStatus(); {
	case status != http.StatusUnauthorized && status != http.StatusForbidden:
		return fmt.Errorf("%s%s: %w", origin(w.url), w.url.Path, err)
	case w.token == "":
		return fmt.Errorf("%w; put a bearer token in %s", err, w.server.tokenVariable())
	}
	return fmt.Errorf("%w; check the token in %s", err, w.server.tokenVariable())
}

func (w *web) release() {
	w.hangUp()
	w.transport.CloseIdleConnections()
}
