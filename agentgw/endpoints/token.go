package endpoints

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/sync/singleflight"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// tokenLife is for a token that does not say when it expires. The commands of Azure
	// and Google hand out one that they have kept, until it has about five minutes left.
	tokenLife = 4 * time.Minute
	// tokenMargin is how long before its stated end a token is replaced, at most.
	tokenMargin  = time.Minute
	commandLimit = time.Minute
)

// command is a program and its arguments. The config gives them as a list, or as a line for sh.
type command []string

func (c *command) UnmarshalNode(n *yamlfile.Node) error {
	if n.Kind == yamlfile.Scalar {
		*c = command{"sh", "-c", n.Text}
		return nil
	}
	return n.DecodeAs("key_command", (*[]string)(c))
}

// token is what a command last printed. It is safe for concurrent use.
type token struct {
	command command
	running singleflight.Group

	mu    sync.Mutex
	value string
	until time.Time // on the wall clock, which goes on under a laptop's lid
}

// token needs the lock.
func (c *Catalog) token(cmd command) *token {
	name := strings.Join(cmd, "\x00")
	if c.tokens[name] == nil {
		c.tokens[name] = &token{command: cmd}
	}
	return c.tokens[name]
}

// get runs the command if the token has expired, or is the one that was refused.
func (t *token) get(ctx context.Context, refused string) (string, error) {
	good := func() (string, bool) {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.value, t.value != refused && time.Now().Before(t.until)
	}
	if value, ok := good(); ok {
		return value, nil
	}
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case outcome := <-t.running.DoChan("", func() (any, error) {
		if value, ok := good(); ok {
			return value, nil
		}
		return t.renew()
	}):
		return outcome.Val.(string), outcome.Err
	}
}

// renew never shows what the command printed on its standard output.
func (t *token) renew() (string, error) {
	ctx, cancel := awake.WithTimeout(context.Background(), commandLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, t.command[0], t.command[1:]...)
	cmd.WaitDelay = time.Second
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	printed, err := cmd.Output()
	value := strings.TrimSpace(string(printed))
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		// One that has worked may fail for a moment, as its network does.
		fault := &model.Error{Kind: model.Passing, Message: fmt.Sprintf("key_command failed (%v): %.300s", err, t.hide(complaint.String(), value))}
		if t.value == "" {
			fault.Kind = model.Misconfigured
		}
		return "", fault
	}
	if value == "" || strings.ContainsFunc(value, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return "", &model.Error{Kind: model.Misconfigured, Message: "key_command must print the token and nothing else"}
	}
	t.value, t.until = value, time.Now().Round(0).Add(lifeOf(value))
	return value, nil
}

// hide needs the lock. A command that fails may have shown a token that it never handed
// over, so this also goes by looks.
func (t *token) hide(complaint, printed string) string {
	var given secret.Set
	given.Arguments(t.command[1:])
	given.Key(t.value)
	given.Setting("token", printed)
	return secret.Guess(errors.New(strings.Join(strings.Fields(given.InError(complaint)), " "))).Error()
}

// lifeOf reads a JSON Web Token's own word on it, as Entra ID's have.
func lifeOf(value string) time.Duration {
	var claims struct{ Exp float64 }
	if parts := strings.Split(value, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(parts[1]) // any other token has no claims
		_ = json.Unmarshal(payload, &claims)
	}
	left := time.Until(time.Unix(int64(claims.Exp), 0))
	if left <= 0 {
		return tokenLife
	}
	return left - min(tokenMargin, left/2)
}

// keyed is a provider whose key is a token. A request whose token is refused is sent
// once more, if the command then prints another.
type keyed struct {
	token *token
	build func(key string) model.Provider

	mu       sync.Mutex
	key      string
	provider model.Provider
}

func (k *keyed) Complete(ctx context.Context, req *model.Request) (reply *model.Reply, err error) {
	err = k.use(ctx, func(p model.Provider) (err error) {
		reply, err = p.Complete(ctx, req)
		return err
	})
	return reply, err
}

func (k *keyed) Embed(ctx context.Context, texts []string) (vectors [][]float32, usage *vakrav1.Usage, err error) {
	err = k.use(ctx, func(p model.Provider) (err error) {
		vectors, usage, err = p.(model.Embedder).Embed(ctx, texts)
		return err
	})
	return vectors, usage, err
}

func (k *keyed) use(ctx context.Context, send func(model.Provider) error) error {
	key, err := k.token.get(ctx, "")
	if err != nil {
		return err
	}
	refusal := send(k.with(key))
	if fault, ok := errors.AsType[*model.Error](refusal); !ok || !fault.KeyRefused {
		return refusal
	}
	fresh, err := k.token.get(ctx, key)
	switch {
	case err != nil:
		return err
	case fresh == key:
		return refusal
	}
	return send(k.with(fresh))
}

func (k *keyed) with(key string) model.Provider {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.key != key {
		k.key, k.provider = key, k.build(key)
	}
	return k.provider
}
