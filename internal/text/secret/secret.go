// Package secret takes secrets out of text, by their values.
//
// Whoever talks to a server makes a [Set] of what that server was given, and passes all
// that comes back through it, before any of it is cut, stored or shown. Every set also
// holds the secrets of the whole process, which [Hide] takes out of logs and last words.
//
// A reply is data, and hiding an ordinary word in it could change a score. So a reply
// loses only what is surely a credential, and an error all that might be one.
//
// A secret is found as it is, and under the escapes of JSON, URLs and HTML. One that a
// server has cut, hashed or otherwise encoded is not.
package secret

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

// Mark stands where a secret was.
const Mark = "[key]"

// Set is the secrets of one server. The zero value has only those of the process. Once it
// is filled, it is safe for concurrent use.
type Set struct{ values []value }

type value struct {
	text string
	// sure says that it is a credential, and no word that a reply could hold by right.
	sure bool
}

// add skips what is so short that it is a placeholder, and hiding it would garble any text.
// Ollama's guide gives its own name as the key.
func (s *Set) add(text string, credential bool) {
	word := isWord(text)
	if len(text) >= 8 || len(text) >= 6 && (!word || credential && text != "ollama") {
		s.values = append(s.values, value{text, credential && !word || looksLikeKey(text)})
	}
}

// Key adds what was given as a key, a token or a password.
func (s *Set) Key(text string) {
	for line := range strings.Lines(text) { // a log has one line at a time
		s.add(strings.TrimSpace(line), true)
	}
}

var (
	urlInText = regexp.MustCompile(`[A-Za-z][\w+.-]*://[^\s"']+`)
	// piece is a word of a connection string, a header, a shell's line or some JSON.
	piece = regexp.MustCompile(`[^\s"'=:,;&{}()\[\]]+`)
)

// Setting adds the value of a variable, a header or an option, which may be a secret or
// hold some. The name may be empty.
func (s *Set) Setting(name, text string) {
	if isFile(text) {
		return
	}
	if namesSetting(name) {
		s.Key(text)
	}
	for _, address := range urlInText.FindAllString(text, -1) {
		s.Address(address)
	}
	s.add(text, false)
	before := ""
	for _, word := range piece.FindAllString(urlInText.ReplaceAllString(text, ""), -1) {
		if named := namesSetting(before); (named || looksLikeKey(word) && !namesSetting(word)) && !isFile(word) {
			s.add(word, named)
		} else if _, rest, _ := strings.Cut(text, " "); word == rest { // after a scheme, as in "Key abc"
			s.add(word, false)
		}
		before = word
	}
}

// Address adds the parts of a URL that can be secret: all but its scheme and host.
func (s *Set) Address(address string) {
	u, err := url.Parse(address)
	if err != nil {
		s.add(address, false)
		return
	}
	if u.User != nil {
		password, has := u.User.Password()
		s.add(u.User.Username(), !has)
		s.Key(password)
		s.Key(base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))) // as it is sent
	}
	for segment := range strings.SplitSeq(u.Path, "/") {
		if !slices.Contains(routes, segment) {
			s.add(segment, false)
		}
	}
	// Not url.ParseQuery, which drops a pair with a semicolon, and the whole of a bare token.
	for pair := range strings.SplitSeq(u.RawQuery+"&"+u.EscapedFragment(), "&") {
		name, text, named := strings.Cut(pair, "=")
		if !named {
			name, text = "", name
		}
		if plain, err := url.PathUnescape(text); err == nil {
			text = plain
		}
		s.add(text, namesSetting(name))
	}
}

// routes are the segments of a path that providers fix, and that an error needs.
var routes = []string{"v1beta", "deployments", "completions", "embeddings", "responses", "messages"}

// script is an argument that names a program's file, which an error may say is missing.
var script = regexp.MustCompile(`^[\w /.-]+\.(py|[cm]?[jt]s|sh|jar|rb|json|ya?ml|toml|db|sqlite3?)$`)

// Arguments adds a command's arguments.
func (s *Set) Arguments(words []string) {
	option := ""
	for _, word := range words {
		name, text, joined := strings.Cut(word, "=")
		switch isOption := strings.HasPrefix(word, "-"); {
		case isOption && joined:
			s.Setting(name, text)
		case isOption && !namesSetting(option):
			if len(word) > 2 && word[1] != '-' { // as in -pPASSWORD
				s.Setting("", word[2:])
			}
			option = word
			continue
		case !script.MatchString(word):
			s.Setting(option, word)
		}
		option = ""
	}
}

func isFile(text string) bool {
	if !strings.Contains(text, "/") {
		return false
	}
	_, err := os.Stat(text)
	return err == nil
}

// InReply hides the credentials in what a server gave as its answer. JSON stays JSON.
func (s *Set) InReply(text string) string { return s.hide(text, true) }

// InError hides all that might be secret in a complaint or a line of a log.
func (s *Set) InError(text string) string {
	return userInfo.ReplaceAllString(s.hide(text, false), "://"+Mark+"@")
}

// Err is [Set.InError] for an error, which stays what it was to [errors.Is].
func (s *Set) Err(err error) error {
	if err == nil {
		return nil
	}
	return hidden{s.InError(err.Error()), err}
}

type hidden struct {
	text  string
	cause error
}

func (h hidden) Error() string { return h.text }
func (h hidden) Unwrap() error { return h.cause }

func (s *Set) hide(text string, onlySure bool) string {
	// Compiling and matching are slow, and nearly every text is without a secret.
	found := slices.DeleteFunc(slices.Concat(s.values, ofProcess()), func(v value) bool {
		return onlySure && !v.sure || !strings.Contains(text, anchor(v.text))
	})
	slices.SortStableFunc(found, func(a, b value) int { return len(b.text) - len(a.text) }) // one may hold another
	for _, v := range found {
		text = spellings(v.text).ReplaceAllLiteralString(strings.ReplaceAll(text, v.text, Mark), Mark)
	}
	return text
}

// anchor is the longest part of a secret that no escape changes.
func anchor(text string) (longest string) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlnum(r) }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

var otherSpellings = map[rune]string{'&': "|&amp;", '<': "|&lt;", '>': "|&gt;", '"': "|&quot;", '\'': "|&apos;", ' ': `|\+`, '\n': `|\\+n`, '\t': `|\\+t`}

// maxPattern keeps a value such as a whole file within what package regexp compiles.
const maxPattern = 16 << 10

// spellings matches a secret with any of its characters escaped, to any depth of JSON.
func spellings(text string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range text[:min(len(text), maxPattern)] {
		if isAlnum(r) {
			pattern.WriteRune(r)
			continue
		}
		var percent, unicode string
		for _, b := range []byte(string(r)) {
			percent += fmt.Sprintf("%%%02x", b)
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			unicode += fmt.Sprintf(`\\+u%04x`, unit)
		}
		fmt.Fprintf(&pattern, `(?:(?i:%s|%s|&#x0*%x;|&#0*%[3]d;%s)|\\*\x{%[3]x})`, percent, unicode, r, otherSpellings[r])
	}
	return regexp.MustCompile(pattern.String())
}
