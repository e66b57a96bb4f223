package auth

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v3"
)

// tokenPrefix lets a secret scanner, or a reader, know a token on sight.
const tokenPrefix = "vakra_"

const emptyTokens = `# Digests of the tokens that this cluster accepts. Roles read it again when it changes.
format: 1
tokens: []
`

// AddToken adds a new token to a file of grants, and returns it. It is kept nowhere.
func AddToken(path string, g Grant) (token string, err error) {
	err = rewrite(path, func(data []byte) (edited []byte, err error) {
		edited, token, err = withToken(path, data, g)
		return edited, err
	})
	return token, err
}

// RevokeToken removes the token with a name from a file of grants.
func RevokeToken(path, name string) error {
	return rewrite(path, func(data []byte) ([]byte, error) {
		return editList(path, data, func(grants []Grant, list *yaml.Node) error {
			i := slices.IndexFunc(grants, func(g Grant) bool { return g.Name == name })
			if i < 0 {
				return fmt.Errorf("%s has no token named %q; see the names in that file", path, name)
			}
			list.Content = slices.Delete(list.Content, i, i+1)
			return nil
		})
	})
}

func withToken(path string, data []byte, g Grant) (edited []byte, token string, err error) {
	token = tokenPrefix + rand.Text() // 130 bits
	g.SHA256 = digest(token)
	if err := g.check(); err != nil {
		return nil, "", fmt.Errorf("cannot make the token: %w", err)
	}
	edited, err = editList(path, data, func(grants []Grant, list *yaml.Node) error {
		if slices.ContainsFunc(grants, func(o Grant) bool { return o.Name == g.Name }) {
			return fmt.Errorf("%s has a token named %q; choose another with --name, or revoke that one", path, g.Name)
		}
		entry := &yaml.Node{}
		list.Kind, list.Tag, list.Value, list.Style, list.Content = yaml.SequenceNode, "", "", 0, append(list.Content, entry)
		return entry.Encode(g)
	})
	return edited, token, err
}

// editList changes the file's list as nodes, which keeps its comments.
func editList(path string, data []byte, edit func([]Grant, *yaml.Node) error) ([]byte, error) {
	grants, err := parseTokens(path, data)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	var list *yaml.Node
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		if pair[0].Value == "tokens" {
			list = pair[1]
		}
	}
	if list == nil || len(list.Content) != len(grants) {
		return nil, fmt.Errorf("%s has no plain list under tokens:; add the line `tokens: []`, or edit it by hand", path)
	}
	if err := edit(grants, list); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&document), encoder.Close()); err != nil {
		return nil, err
	}
	// Removing an entry can take away an anchor that another uses.
	if _, err := parseTokens(path, out.Bytes()); err != nil {
		return nil, fmt.Errorf("the change would spoil the file, so edit it by hand: %w", err)
	}
	return out.Bytes(), nil
}

// rewrite replaces a file in one step, since running roles read it at any moment.
func rewrite(path string, edit func([]byte) ([]byte, error)) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return fmt.Errorf("%w; want the tokens.yaml of `vakra credentials init`", err)
	}
	// The folder is locked, as the file is about to be another. Without a lock, an
	// addition could bring back a token that was revoked at the same moment.
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, err = edit(data)
	}
	if err != nil {
		return err
	}
	next := path + "." + rand.Text()[:8]
	if err := writeNew(next, data, info.Mode().Perm()); err != nil {
		return err
	}
	if err := os.Rename(next, path); err != nil {
		return errors.Join(err, os.Remove(next))
	}
	return nil
}
