// Package pyre searches text as Python 3.11's re.search does with re.IGNORECASE.
//
// It reads Python's syntax itself, refuses what Python refuses, and spells out
// what engines disagree on: letter case, \w, \s, \d, \b and $. Plain text needs
// no engine. Go's regexp, whose time is linear, runs what it can express. The
// rest goes to a backtracking engine, under a time limit.
//
// The escape \N{name} is not supported, and Unicode's tables are Go's.
package pyre

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
)

// ErrTooSlow says that backtracking on one text took more than a second.
var ErrTooSlow = errors.New("the search takes too long")

const backtrackTime = time.Second

// Pattern is a compiled pattern. It is safe for concurrent use.
type Pattern struct {
	plain        string // folded; used if there is no engine
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

// Compile reads a pattern. Its error says what is wrong, and where.
func Compile(pattern string) (*Pattern, error) {
	if !strings.ContainsAny(pattern, `\.[()*+?{|^$`) {
		return &Pattern{plain: strings.Map(fold, pattern)}, nil
	}
	p := parser{text: []rune(pattern), flags: flags{ignoreCase: true}}
	expression, err := p.parse()
	if err != nil {
		return nil, err
	}
	if !p.backtracks {
		// Go refuses more than 1,000 repeats, which the other engine takes.
		if re, err := regexp.Compile(expression); err == nil {
			return &Pattern{linear: re}, nil
		}
	}
	re, err := regexp2.Compile(expression, regexp2.None)
	if err != nil {
		return nil, errTooComplex
	}
	re.MatchTimeout = backtrackTime
	return &Pattern{backtracking: re}, nil
}

// Search reports whether the pattern is found in text. Its only error is [ErrTooSlow].
func (p *Pattern) Search(text string) (bool, error) {
	switch {
	case p.linear != nil:
		return p.linear.MatchString(text), nil
	case p.backtracking == nil:
		return strings.Contains(strings.Map(fold, text), p.plain), nil
	}
	// The engine's limit is on the wall clock, so a search that a suspension ended is made again.
	for {
		start := awake.Now()
		if found, err := p.backtracking.MatchString(text); err == nil {
			return found, nil
		}
		if awake.Since(start) > backtrackTime*9/10 {
			return false, ErrTooSlow
		}
	}
}
