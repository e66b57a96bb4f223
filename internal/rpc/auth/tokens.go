package auth

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const tokensFormat = 1

// Grant is what one token allows.
type Grant struct {
	// Name tells the token from the others, in the file and in refusals.
	Name string   `yaml:"name"`
	Role Identity `yaml:"role"`
	// Agent is the NAME of --agent remote:NAME.
	Agent string `yaml:"agent,omitempty"`
	// Runs, if there are any, are the only ones in which the agent may play.
	Runs []string `yaml:"runs,omitempty,flow"`
	// Models are PROVIDER/NAME, or a start followed by *. With none, none is allowed.
	Models []string `yaml:"models,omitempty,flow"`
	// SHA256 is the token's digest, in hex. Tokens are random, so need no slow hash.
	SHA256 string `yaml:"sha256"`
}

// MayPlay reports whether the grant covers an agent's episodes in a run.
func (g *Grant) MayPlay(agent, run string) bool {
	return g.Role == Agent && g.Agent == agent && (len(g.Runs) == 0 || slices.Contains(g.Runs, run))
}

// MayCall reports whether the grant covers a model.
func (g *Grant) MayCall(model string) bool {
	return slices.ContainsFunc(g.Models, func(pattern string) bool {
		start, open := strings.CutSuffix(pattern, "*")
		// A proxy may read a comma as a list of models.
		return model == pattern || open && strings.HasPrefix(model, start) && !strings.Contains(model, ",")
	})
}

func (g *Grant) check() error {
	digest, err := hex.DecodeString(g.SHA256)
	switch {
	case g.Name == "":
		return errors.New("it needs a name")
	case g.Role != Operator && g.Role != Agent:
		return fmt.Errorf("its role is %q; want operator or agent", g.Role)
	case g.Role == Agent && g.Agent == "":
		return errors.New("an agent's token needs agent: the NAME of --agent remote:NAME")
	case strings.HasPrefix(g.Agent, "remote:"):
		return fmt.Errorf("its agent is %q; give only the NAME of remote:NAME", g.Agent)
	case g.Role == Operator && (g.Agent != "" || len(g.Runs)+len(g.Models) > 0):
		return errors.New("an operator's token cannot be kept to an agent, runs or models; leave them out")
	case err != nil || len(digest) != sha256.Size:
		// The value is not quoted: it may be the token itself.
		return errors.New("sha256 must be the token's digest, as 64 hex digits")
	case slices.Contains(g.Runs, ""):
		return errors.New("a run's name is empty")
	}
	for _, pattern := range g.Models {
		if start, open := strings.CutSuffix(pattern, "*"); strings.Contains(start, "*") || !open && !strings.Contains(start, "/") {
			return fmt.Errorf("the model %q is not PROVIDER/NAME, or a start followed by *", pattern)
		}
	}
	return nil
}

type tokensFile struct {
	Format int     `yaml:"format"`
	Tokens []Grant `yaml:"tokens"`
}

func parseTokens(path string, data []byte) ([]Grant, error) {
	var file tokensFile
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true) // a misspelt "runs" would grant them all
	err := decoder.Decode(&file)
	switch {
	case file.Format > tokensFormat:
		return nil, fmt.Errorf("%s has format %d and this vakra reads %d; upgrade vakra", path, file.Format, tokensFormat)
	case file.Format != tokensFormat && (err == nil || errors.Is(err, io.EOF)), bytes.HasPrefix(data, []byte(tokenPrefix)):
		return nil, fmt.Errorf("%s is not a list of tokens with format: %d; want the tokens.yaml of `vakra credentials init`", path, tokensFormat)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i := range file.Tokens {
		g := &file.Tokens[i]
		g.SHA256 = strings.ToLower(g.SHA256)
		err := g.check()
		if same := slices.IndexFunc(file.Tokens[:i], func(o Grant) bool { return o.Name == g.Name || o.SHA256 == g.SHA256 }); err == nil && same >= 0 {
			err = fmt.Errorf("token %d has the same name or digest; remove one", same+1)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: token %d (%s): %w", path, i+1, g.Name, err)
		}
	}
	return file.Tokens, nil
}

// Tokens is a file of grants, kept up to date. It is safe for concurrent use.
type Tokens struct{ grants *watched[[]Grant] }

// OpenTokens reads the file of --tokens, and returns nil if path is empty.
func OpenTokens(path string, log *slog.Logger) (*Tokens, error) {
	if path == "" {
		return nil, nil
	}
	grants, err := watch(log, func(contents [][]byte) ([]Grant, error) { return parseTokens(path, contents[0]) }, path)
	if err != nil {
		return nil, fmt.Errorf("--tokens: %w", err)
	}
	return &Tokens{grants}, nil
}

// Find returns a token's grant, or nil. Its time does not tell how near a guess was.
func (t *Tokens) Find(token string) *Grant {
	if t == nil || token == "" {
		return nil
	}
	var found *Grant
	grants, sought := t.grants.get(), []byte(digest(token))
	for i := range grants {
		if subtle.ConstantTimeCompare([]byte(grants[i].SHA256), sought) == 1 {
			found = &grants[i]
		}
	}
	return found
}

func digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// Bearer returns the token in an Authorization header's value, or "".
func Bearer(header string) string {
	scheme, token, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}
