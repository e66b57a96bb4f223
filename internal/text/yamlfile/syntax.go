package yamlfile

import (
	"regexp"
	"slices"
	"sort"
	"strings"
)

var libraryPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

var noBreakSpace = regexp.MustCompile(`^[ -]*([\w$]+:)?\x{a0}`)

var saysNothing = regexp.MustCompile(`^\s*(#|$)`)

// remedy is the usual fix when the library's message holds problem.
type remedy struct{ problem, fix string }

// fixes ends with one that fits any message.
var fixes = []remedy{
	{"mapping values are not allowed", `put a value that holds ": " in quotes, or line this key up with those around it`},
	{"cannot start any token", "put a value that starts with %, @ or ` in quotes"},
	{"expected ',' or", "close the bracket, and inside brackets put text that holds any of , : ? [ ] { } in quotes"},
	{"unexpected end of stream", "close the quote"},
	{"escape", `inside double quotes write \ as \\, or use single quotes`},
	{"hexdecimal", `inside double quotes write \ as \\, or use single quotes`},
	{"unknown anchor", "define it above with &, or put text that starts with * in quotes"},
	{"alphabetic or numeric", "put text that starts with * or & in quotes"},
	{"control characters", "delete the invisible character"},
	{"expected ':'", "write key: value, with a space after the colon"},
	{"", "line it up with the lines around it, and put text that starts with a quote or a bracket wholly in quotes"},
}

// syntaxError explains why text is not YAML.
//
// The library names the line where the enclosing block began, or none. The line
// at fault is the last of the shortest beginning that fails in the same way.
func syntaxError(name, text string) error {
	lines := strings.SplitAfter(text, "\n")
	failure := func(count int) string {
		// Without the blank line, the message for a block that begins on the
		// first line would vary with where the text is cut.
		if _, err := readDocuments("\n" + strings.Join(lines[:count], "")); err != nil {
			return err.Error()
		}
		return ""
	}
	whole := failure(len(lines))
	i := sort.Search(len(lines)-1, func(i int) bool { return failure(i+1) == whole })

	at, problem := Pos{name, i + 1}, libraryPrefix.ReplaceAllString(whole, "")
	switch indent := strings.TrimSuffix(lines[i], strings.TrimLeft(lines[i], " -\t")); {
	case strings.Contains(indent, "\t"):
		return at.Errorf("the line is indented with a tab, which YAML forbids; indent with spaces")
	case strings.HasPrefix(lines[i], "```"):
		return at.Errorf("the line is a Markdown code fence, not YAML; remove it and its partner")
	}
	// A key followed by one reads as text, and the fault shows on the next line
	// that is not blank or a comment.
	previous := max(i-1, 0)
	for previous > 0 && saysNothing.MatchString(lines[previous]) {
		previous--
	}
	for j := previous; j <= i; j++ {
		if noBreakSpace.MatchString(lines[j]) {
			return Pos{name, j + 1}.Errorf("the line has a no-break space where YAML needs a plain one, as after pasting from a web page; retype its spaces")
		}
	}
	fix := fixes[slices.IndexFunc(fixes, func(f remedy) bool { return strings.Contains(problem, f.problem) })].fix
	return at.Errorf("not valid YAML: %s; %s", problem, fix)
}
