package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/vakra-cluster/vakra/internal/text/secret"
)

const (
	// maxTries counts tries in a row that gained nothing. Their waits add up to 31 s.
	maxTries = 6
	// maxWait is twice the window of the Hub's rate limits.
	maxWait = 10 * time.Minute
)

// ErrGated marks a dataset whose owner has not given this user access.
var ErrGated = errors.New("is gated")

// transient is an error that another try may mend.
type transient struct {
	error
	// after is the wait that the server asked for, if it did.
	after time.Duration
}

func (t transient) Unwrap() error { return t.error }

// retry calls try until it succeeds or fails for good. A try that gained
// something starts the count again, so a large file outlasts many cuts.
func (c *Client) retry(ctx context.Context, what string, try func() (gained bool, err error)) error {
	for tries := 1; ; tries++ {
		gained, err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		passing, ok := errors.AsType[transient](err)
		if !ok {
			return fmt.Errorf("%s: %w", what, err)
		}
		if gained {
			tries = 1
		}
		if tries == maxTries {
			return fmt.Errorf("%s: %w; gave up after %d tries, so check the connection to %s and run the command again", what, err, tries, c.endpoint.Host)
		}
		wait := max(passing.after, time.Second<<(tries-1))
		c.note("%s: %v; trying again in %s", what, err, wait)
		if c.wait(ctx, wait) != nil {
			return context.Cause(ctx)
		}
	}
}

// refusal explains a response that is no success.
func (c *Client) refusal(repo string, response *http.Response) error {
	const login = `set HF_TOKEN, or run "hf auth login"`
	status, code := response.StatusCode, response.Header.Get("X-Error-Code")
	answer := fmt.Errorf("%s answered %d %s", response.Request.URL.Host, status, http.StatusText(status))
	if message := response.Header.Get("X-Error-Message"); message != "" {
		answer = fmt.Errorf("%w (%.200q)", answer, secret.Hide(message))
	}
	switch page := c.endpoint.String() + "/datasets/" + repo; {
	case status == http.StatusTooManyRequests:
		return transient{answer, askedWait(response.Header)}
	case status >= 500 || status == http.StatusRequestTimeout:
		return transient{error: answer}
	case status == http.StatusForbidden && code == "" && !c.isHub(response.Request.URL):
		return transient{error: answer} // a signed link expires, and the next try gets a new one
	case code == "GatedRepo" && c.token == "":
		return fmt.Errorf("%s %w; ask for access at %s, then %s", repo, ErrGated, page, login)
	case code == "GatedRepo":
		return fmt.Errorf("%s %w, and your token does not open it; ask for access at %s, and use a token that may read gated repositories", repo, ErrGated, page)
	case code == "RevisionNotFound":
		return fmt.Errorf("%s has no such revision; give a branch, tag or commit listed at %s", repo, page)
	case status == http.StatusUnauthorized && c.token != "" && code == "":
		return fmt.Errorf("%w; your token was refused, so %s with a valid one", answer, login)
	case status == http.StatusUnauthorized || code == "RepoNotFound":
		// The Hub does not tell a missing repository from a private one.
		return fmt.Errorf("%w; %s is missing or private, so check HF_ENDPOINT, %s", answer, repo, login)
	}
	return answer
}

// rateLimitReset reads a header such as: "resolvers";r=0;t=55
var rateLimitReset = regexp.MustCompile(`;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)`)

func askedWait(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if match := rateLimitReset.FindStringSubmatch(header.Get("RateLimit")); match != nil {
		text = match[1]
	}
	seconds, _ := strconv.ParseUint(text, 10, 16)
	return min(time.Duration(seconds)*time.Second, maxWait)
}
