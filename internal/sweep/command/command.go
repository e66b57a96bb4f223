// Package command has a program play episodes as a remote agent: a process for each, with the
// prompt on its standard input and the answer on its standard output.
//
// It is an adapter on package client, and decides only whose fault a process's end was. A
// command comes from the user's own flags or file, never from a run's spec.
//
// It is no sandbox. The process can read whatever its user can.
package command

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/text/shell"
)

const sh = "/bin/sh"

// Command is a program, and the variables that the user gives it.
type Command struct {
	// line is what the shell runs, if the words alone will not do.
	line     string
	words    []string
	forShell bool
	env      map[string]string
}

// Parse reads a command line. env's values may refer to other variables, as ${NAME}.
func Parse(line string, env map[string]string) (*Command, error) {
	words, operator, err := shell.Split(line)
	if err != nil {
		return nil, err
	}
	c, err := New(words, env)
	if err != nil {
		return nil, err
	}
	c.line, c.forShell = line, operator != 0 || strings.ContainsAny(line, "$`*?[({#!\n") || shell.IsAssignment(words[0])
	return c, nil
}

// New takes a program and its arguments as they are.
func New(words []string, env map[string]string) (*Command, error) {
	c := &Command{words: words, env: env, line: join(words)}
	if program := c.program(); len(program) == 0 || program[0] == "" {
		return nil, errors.New("the command is empty; give a program and its arguments, such as python3 agent.py")
	}
	for name, value := range env {
		if !shell.IsAssignment(name+"=") || strings.Contains(name, "=") || strings.ContainsRune(value, 0) {
			return nil, errors.New("a variable's name takes letters, digits and underscores, and its value no NUL byte")
		}
	}
	return c, nil
}

func join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shell.Quote(word)
	}
	return strings.Join(quoted, " ")
}

// program is the words after any leading NAME=value.
func (c *Command) program() []string {
	if i := slices.IndexFunc(c.words, func(word string) bool { return !shell.IsAssignment(word) }); i >= 0 {
		return c.words[i:]
	}
	return nil
}

// all is the whole command as words, its variables first.
func (c *Command) all() (words []string) {
	for _, name := range slices.Sorted(maps.Keys(c.env)) {
		words = append(words, name+"="+c.env[name])
	}
	return append(words, c.words...)
}

var (
	script      = regexp.MustCompile(`^[\w /.-]+\.(py|[cm]?[jt]s|sh|jar|rb|pl)$`)
	interpreter = regexp.MustCompile(`^(python[\d.]*|node|(ba|da|z)?sh|ruby|perl)$`)
	plainWord   = regexp.MustCompile(`^[\w@+./ -]+$`)
)

// Name is short, for an agent that is given none: the file name of its script, or of its program.
func (c *Command) Name() string {
	program := c.program()
	name := program[max(0, slices.IndexFunc(program, script.MatchString))]
	if !plainWord.MatchString(name) {
		return "sh"
	}
	return secret.Hide(path.Base(name))
}

// masked is [Command.all] without the values that are named as secrets, or have a key's format.
func (c *Command) masked() []string {
	words, option := c.all(), ""
	for i, word := range words {
		if name, value, joined := strings.Cut(word, "="); joined && secret.IsVariable(name, value) && plainWord.MatchString(name) {
			words[i] = name + "=" + secret.Mark
		} else if secret.IsVariable(option, word) && !strings.HasPrefix(word, "--") {
			words[i] = secret.Mark
		}
		if option = ""; strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			option = word
		}
	}
	return words
}

// Digest tells one command from another. It leaves out what is surely a secret, so a key can
// be replaced in mid-run, and a password cannot be guessed from it.
func (c *Command) Digest() string {
	sum := sha256.Sum256([]byte(join(c.masked())))
	return fmt.Sprintf("%x", sum[:8])
}

// String is the command for others to read. Whatever might be a secret is hidden.
func (c *Command) String() string {
	words, given := c.masked(), c.secrets()
	for i, word := range words {
		words[i] = given.InError(word)
		if shell.Quote(strings.ReplaceAll(words[i], secret.Mark, "x"))[0] == '\'' {
			words[i] = shell.Quote(words[i])
		}
	}
	return strings.ToValidUTF8(strings.Join(words, " "), "\uFFFD")
}

// secrets is what the program is given, and could print.
func (c *Command) secrets() *secret.Set {
	given, all, program := new(secret.Set), c.all(), c.program()
	for _, pair := range all[:len(all)-len(program)] {
		name, value, _ := strings.Cut(pair, "=")
		given.Setting(name, value)
	}
	given.Arguments(program[1:])
	return given
}

// resolve returns what to execute, or why the command cannot be started. A line that needs no
// shell gets none, which would hide the signal that ended the program.
func (c *Command) resolve(ctx context.Context, env []string) ([]string, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New("commands need Linux or macOS")
	}
	ask := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, sh, args...)
		cmd.Env = env
		out, err := cmd.CombinedOutput()
		return strings.TrimSpace(string(out)), err
	}
	if said, err := ask("-n", "-c", c.line); err != nil {
		return nil, fmt.Errorf("%s cannot read it (%w) %s", sh, err, said)
	}
	program, inShell := c.program(), []string{sh, "-c", c.line}
	if c.forShell && (!plainWord.MatchString(program[0]) || strings.Contains(c.line, "PATH=")) {
		return inShell, nil // only running it will tell
	}
	if len(program) > 1 && interpreter.MatchString(path.Base(program[0])) && script.MatchString(program[1]) {
		if _, err := os.Stat(program[1]); err != nil { // the interpreter's exit code would be scored
			return nil, fmt.Errorf("%w; a command starts in the current folder", err)
		}
	}
	found, err := ask("-c", `command -v "$0"`, program[0])
	if err != nil {
		return nil, fmt.Errorf("there is no program %s; give its path, or put it on PATH", program[0])
	}
	if !strings.Contains(found, "/") { // the shell's own word
		return inShell, nil
	}
	if _, err := exec.LookPath(found); err != nil {
		return nil, fmt.Errorf("%w; make it executable, or name its interpreter first", err)
	}
	if c.forShell {
		return inShell, nil
	}
	return append([]string{found}, program[1:]...), nil
}
