package command

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vakra-cluster/vakra/client"
)

// proxy serves one episode's tools and models on loopback, with no TLS. So a process needs
// neither the gateway's authority nor the agent's token, which would let it claim episodes.
// The paths hold the episode's own token, which keeps the machine's other users out.
type proxy struct {
	mcp, openAI, anthropic string

	server  *http.Server
	gateway *http.Client
	// used says that any request came, and replied that a model has answered one.
	used, replied atomic.Bool
	// broken is why a request did not reach the episode, and refused the gateway's words for
	// one that the agent's token does not allow, or that names a model that does not exist.
	broken, refused atomic.Pointer[string]
}

func startProxy(gateway *http.Client, ep *client.Episode) (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p, quiet := &proxy{gateway: gateway}, log.New(io.Discard, "", 0)
	forward := &httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {}, Transport: gateway.Transport, ErrorLog: quiet, ModifyResponse: p.inspect,
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			p.fail(r, err)
			w.WriteHeader(http.StatusBadGateway)
		},
	}
	var roots []string
	local := func(address string) string {
		u, err := url.Parse(address)
		if err != nil || u.Path == "" {
			return ""
		}
		roots = append(roots, u.Path+"/")
		return "http://" + listener.Addr().String() + u.Path
	}
	p.mcp, p.openAI, p.anthropic = local(ep.GetMcpUrl()), local(ep.GetOpenaiUrl()), local(ep.GetAnthropicUrl())
	p.server = &http.Server{ErrorLog: quiet, ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path, r.URL.RawPath = path.Clean(r.URL.Path), ""
		for _, root := range roots {
			if strings.HasPrefix(r.URL.Path+"/", root) {
				p.used.Store(true)
				// Or else a reply that came early would close the body while it is still being sent on.
				_ = http.NewResponseController(w).EnableFullDuplex()
				forward.ServeHTTP(w, r)
				return
			}
		}
		http.Error(w, "only VAKRA_MCP_URL, OPENAI_BASE_URL and ANTHROPIC_BASE_URL are served here", http.StatusNotFound)
	})}
	go func() { _ = p.server.Serve(listener) }() // until close
	return p, nil
}

// fail notes a fault, unless the process itself hung up.
func (p *proxy) fail(r *http.Request, err error) {
	if r.Context().Err() == nil {
		p.broken.CompareAndSwap(nil, new(err.Error()))
	}
}

var modelRoutes = []string{"completions", "responses", "messages"}

// inspect notes the replies that are no fault of the process.
func (p *proxy) inspect(reply *http.Response) error {
	if reply.StatusCode < http.StatusBadRequest {
		if reply.Request.Method == http.MethodPost && slices.Contains(modelRoutes, path.Base(reply.Request.URL.Path)) {
			p.replied.Store(true)
		}
		reply.Body = watched{reply.Body, func(err error) { p.fail(reply.Request, err) }}
		return nil
	}
	body, err := io.ReadAll(reply.Body)
	_ = reply.Body.Close()
	reply.Body = io.NopCloser(bytes.NewReader(body))
	var said struct {
		Error struct{ Message, Code string }
	} // in OpenAI's shape and in Anthropic's
	_ = json.Unmarshal(body, &said)
	switch code := reply.StatusCode; {
	case code == http.StatusNotFound && strings.Contains(said.Error.Message, "no episode with that token"):
		return errors.New("another gateway answered; a load balancer must keep each client on one")
	case code == http.StatusBadGateway, code == http.StatusGatewayTimeout: // a load balancer's
		return errors.New(reply.Status)
	case code == http.StatusUnauthorized, said.Error.Code == "model_not_found", code == http.StatusForbidden && reply.Request.Header.Get("Origin") == "":
		p.refused.CompareAndSwap(nil, new(cmp.Or(said.Error.Message, reply.Status)))
	}
	return err
}

// watched is a reply that says if it breaks off.
type watched struct {
	io.ReadCloser
	broke func(error)
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.broke(err)
	}
	return n, err
}

func (p *proxy) close() {
	_ = p.server.Close()
	p.gateway.CloseIdleConnections()
}
