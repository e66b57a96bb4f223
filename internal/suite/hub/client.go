// Package hub downloads files of a dataset from the Hugging Face Hub.
//
// A listing is of one commit, and its files are fetched at that commit. A file
// takes its name only once its checksum agrees with the listing, and an
// interrupted download goes on where it stopped. The token goes to the Hub's
// own address only, never to the storage that it redirects to.
//
// It speaks plain HTTP, not Xet's chunk protocol, so a file may be 50 GB at most.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/text/secret"
)

const (
	defaultEndpoint = "https://huggingface.co"
	// stallLimit ends a request that gets no bytes. A whole download has no limit.
	stallLimit = time.Minute
)

var errStalled = errors.New("the server stopped sending")

// Client is safe for concurrent use.
type Client struct {
	// Note, if set, is told of waits and of files that are kept although they differ.
	Note func(string)

	endpoint *url.URL
	token    string
	login    *url.Userinfo // a mirror's, from its address
	stall    time.Duration
	wait     func(context.Context, time.Duration) error
}

// FromEnvironment reads the variables and the token file of Hugging Face's own tools.
func FromEnvironment() (*Client, error) {
	endpoint, err := url.Parse(strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint), "/"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, fmt.Errorf("HF_ENDPOINT is not an address such as %s; correct it, or unset it", defaultEndpoint)
	}
	token := findToken()
	secret.Remember("Hugging Face", token)
	c := &Client{endpoint: endpoint, token: token, login: endpoint.User, stall: stallLimit, wait: await.Sleep}
	endpoint.User = nil // messages quote the address
	return c, nil
}

// findToken takes an unreadable file as no token, since public data needs none.
func findToken() string {
	if token := strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"))); token != "" {
		return token
	}
	// The cache is ~/.cache on every system, unlike os.UserCacheDir.
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache")
	path := cmp.Or(os.Getenv("HF_TOKEN_PATH"), cmp.Or(os.Getenv("HF_HOME"), cache+"/huggingface")+"/token")
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		path = filepath.Join(home, rest)
	}
	token, _ := os.ReadFile(path)
	return strings.TrimSpace(string(token))
}

func (c *Client) note(format string, args ...any) {
	if c.Note != nil {
		c.Note(secret.Hide(fmt.Sprintf(format, args...)))
	}
}

func (c *Client) isHub(address *url.URL) bool {
	return address.Scheme == c.endpoint.Scheme && strings.EqualFold(address.Host, c.endpoint.Host)
}

// authorizer adds the token, or else the login, hop by hop. Set on the first request,
// net/http would pass it on to subdomains and other ports, where the Hub's storage is.
type authorizer struct{ *Client }

func (a authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	if a.isHub(request.URL) {
		request = request.Clone(request.Context())
		if a.token != "" {
			request.Header.Set("Authorization", "Bearer "+a.token)
		} else if a.login != nil {
			password, _ := a.login.Password()
			request.SetBasicAuth(a.login.Username(), password)
		}
	}
	return http.DefaultTransport.RoundTrip(request)
}

// get makes one request, and hands a successful response to read. Errors that
// another try may mend, those of reading the body included, are transient.
func (c *Client) get(ctx context.Context, repo, address string, header http.Header, read func(*http.Response, io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.stall, func() { cancel(errStalled) })
	defer watchdog.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	if header != nil {
		request.Header = header
	}
	response, err := (&http.Client{Transport: authorizer{c}}).Do(request)
	if err != nil {
		// The address is left out: after a redirect it holds a signature.
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err
		}
		return transient{error: err}
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		return c.refusal(repo, response)
	}
	return read(response, watchedBody{response.Body, func() { watchdog.Reset(c.stall) }})
}

type watchedBody struct {
	io.Reader
	alive func()
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.alive()
	if err != nil && !errors.Is(err, io.EOF) {
		err = transient{error: err}
	}
	return n, err
}
