package mcp

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/text/shell"
)

// Server says where a server is, or how to start it. Either URL or Command is set.
type Server struct {
	// Name is what suites call the server.
	Name string
	URL  string
	// Command is a program and its arguments.
	Command []string
	// Env holds VAR=value pairs to set for the command.
	Env []string
}

var (
	serverName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)
	urlScheme  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
	hostPort   = regexp.MustCompile(`^[A-Za-z0-9.-]*:\d+(/|$)`)
)

// ParseServer reads the value of --mcp: NAME=URL, or NAME=[VAR=value ...]
// COMMAND [ARG ...] with a shell's quotes and backslashes. Its errors repeat
// only the name, since the rest can hold secrets.
func ParseServer(flag string) (Server, error) {
	name, where, ok := strings.Cut(flag, "=")
	s := Server{Name: strings.TrimSpace(name)}
	if !ok || !serverName.MatchString(s.Name) {
		return Server{}, errors.New("want NAME=URL or 'NAME=COMMAND ARGS', where NAME is the suite's name for the server (letters, digits, _ . -)")
	}
	var err error
	switch where = strings.TrimLeft(where, blanks); {
	case urlScheme.MatchString(where):
		s.URL = strings.TrimRight(where, blanks)
	case hostPort.MatchString(where):
		err = errors.New("an address must begin with http:// or https://")
	default:
		s.Command, err = splitWords(where)
		for len(s.Command) > 0 && shell.IsAssignment(s.Command[0]) {
			s.Env, s.Command = append(s.Env, s.Command[0]), s.Command[1:]
		}
	}
	if err == nil {
		err = s.check()
	}
	if err != nil {
		return Server{}, s.blame(err)
	}
	return s, nil
}

func (s Server) check() error {
	switch {
	case s.URL == "" && (len(s.Command) == 0 || s.Command[0] == ""):
		return errors.New("give a URL or a command after the =")
	case s.URL == "":
		return nil
	case len(s.Command) > 0:
		return errors.New("give a URL or a command, not both")
	}
	u, err := url.Parse(s.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.ContainsAny(s.URL, blanks) {
		return errors.New("want a URL like http://localhost:8000/mcp, or https, with no spaces")
	}
	return nil
}

// tokenVariable names the variable that holds the server's bearer token.
func (s Server) tokenVariable() string {
	return "VAKRA_MCP_TOKEN_" + strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToUpper(s.Name))
}

// secrets is all that the server is given and could quote.
func (s Server) secrets(token string) *secret.Set {
	given := new(secret.Set)
	given.Key(token)
	given.Address(s.URL)
	for _, pair := range s.Env {
		name, value, _ := strings.Cut(pair, "=")
		given.Setting(name, value)
	}
	if len(s.Command) > 0 {
		given.Arguments(s.Command[1:])
	}
	return given
}

// blame names the server in an error.
func (s Server) blame(err error) error { return fmt.Errorf("MCP server %s: %w", s.Name, err) }

const blanks = " \t\r\n"

// splitWords refuses what a shell would expand or act on, unless it is quoted: passed on as
// it is, it would do something else than the user meant.
func splitWords(line string) ([]string, error) {
	words, operator, err := shell.Split(line)
	if operator != 0 {
		return nil, fmt.Errorf("no shell runs the command, so %c means nothing there; write it out in full, quote it, or use sh -c", operator)
	}
	return words, err
}
