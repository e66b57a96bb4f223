// Package shell reads and writes the words of a command line.
package shell

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	assignment = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*=`)
	bare       = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
)

// IsAssignment reports whether a word has the form NAME=value.
func IsAssignment(word string) bool { return assignment.MatchString(word) }

// Quote writes a word so that [Split] gives it back.
func Quote(word string) string {
	if bare.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Split reads quotes and backslashes as a POSIX shell would, and expands nothing. operator is
// the first unquoted character that a shell would act on, or zero. Its errors quote no word,
// since any can be a secret.
func Split(line string) (words []string, operator byte, err error) {
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == 0:
			return nil, operator, errors.New("the command has a NUL byte")
		case c == quote:
			quote = 0
		case quote == '\'':
			word = append(word, c)
		case c == '\\' && (i+1 == len(line) || line[i+1] == 0):
			return nil, operator, errors.New("the command ends in a backslash; double it")
		case c == '\\' && line[i+1] == '\n':
			i++
		case c == '\\' && (quote == 0 || strings.IndexByte("\"\\$`", line[i+1]) >= 0):
			i++
			word, inWord = append(word, line[i]), true
		case quote == '"':
			word = append(word, c)
		case c == '\'' || c == '"':
			quote, inWord = c, true
		case strings.IndexByte("|&;<>$`", c) >= 0 || c == '~' && !inWord:
			operator, word, inWord = cmp.Or(operator, c), append(word, c), true
		case strings.IndexByte(" \t\r\n", c) < 0:
			word, inWord = append(word, c), true
		case inWord:
			words, word, inWord = append(words, string(word)), nil, false
		}
	}
	if quote != 0 {
		return nil, operator, fmt.Errorf("the command has no closing %c", quote)
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, operator, nil
}
