package secret

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

func isAlnum(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

var word = regexp.MustCompile(`^([A-Z]?[a-z]{0,11}|[A-Z]{1,11}|\d{1,11})$`)

// isWord is true of what people give a server that wants no key, such as "anything".
func isWord(text string) bool { return word.MatchString(text) }

// credential matches the formats of well-known keys, tokens and hashes of passwords.
var credential = regexp.MustCompile(`^(` +
	`(sk-|[sr]k_(live|test)_|gsk_|hf_|xai-|AIza|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|whsec_)[\w-]{20,}$|(AKIA|ASIA)[A-Z0-9]{16}$|` +
	`eyJ[\w-]{8,}\.[\w-]{8,}\.|\$(2[abxy]?|argon2(id?|d)|s?crypt|pbkdf2[\w-]*|apr1|[156y])\$\S{20}|(pbkdf2|scrypt|argon2|bcrypt)[\w:]*\$\S{20}|` +
	`-----BEGIN [A-Z ]*PRIVATE KEY|[a-z][\w+]*://[^/\s:@]*:[^/\s@]+@)`)

// IsCredential reports whether a text has the format of a well-known kind of key, token
// or hashed password, or is a URL with a password.
func IsCredential(text string) bool { return credential.MatchString(text) }

var (
	keyLetters = regexp.MustCompile(`^[\w+/=.~:-]{8,}$`)
	// random is a stretch that no name has: a very long one, or digits among letters.
	random = regexp.MustCompile(`[A-Za-z0-9]{16}|[A-Za-z]\d+[A-Za-z]+\d+[A-Za-z]|\d[A-Za-z]+\d+[A-Za-z]+\d`)
	// camelCase is a name, however long.
	camelCase = regexp.MustCompile(`^[a-z]{0,11}([A-Z][a-z]{2,14})+$`)
	saysSo    = regexp.MustCompile(`(?i:secret|passw)|^sk[-_]`)
	longMix   = regexp.MustCompile(`^[\w-]{16,}$`)
)

// looksLikeKey judges a value whose place does not say what it is.
func looksLikeKey(text string) bool {
	if !keyLetters.MatchString(text) || isWord(text) || strings.Contains(text, "://") {
		return false
	}
	return IsCredential(text) || saysSo.MatchString(text) || random.MatchString(text) && !camelCase.MatchString(text) ||
		longMix.MatchString(text) && strings.ContainsAny(text, "0123456789") && strings.ToLower(text) != strings.ToUpper(text)
}

var (
	wordStart = regexp.MustCompile(`([a-z\d])([A-Z])`)
	notLetter = regexp.MustCompile(`[^a-z]+`)
	// A name is judged by its end, so token_count and password_changed_at are no secrets.
	secretName = regexp.MustCompile(`(pass ?(word|wd|phrase|code)s?|secrets?|credentials?|token|` +
		`(api|access|private|priv|secret|signing|encryption|auth|license|licence|master|session|ssh|client|app|stripe|webhook) ?keys?|` +
		`(api|access|auth|refresh) tokens|(recovery|backup|reset|verification|security|otp|mfa|totp) (codes?|answer|seed)|secret answer|` +
		`(pass|pw|pwd|pin|key) ?(hash|digest|salt)|hashed ?(pass|pw|pwd|pin)|(^| )(pwd?|t?otp|cvv|cvc|jwt|salt|cookies?))` +
		`( ?(hash|hashed|digest|salt|enc|encrypted|ciphertext|plain|plaintext|text|value|json|hex|b|md|sha|bcrypt|old|new|confirmation))*$`)
	flagName    = regexp.MustCompile(`^(is|has|use|uses|needs?|requires?|must|no|num|n|max|min) `)
	settingName = regexp.MustCompile(`(^| )(key|pass|pat|auth|authorization|bearer|basic|sig|signature)$`)
)

func words(name string) string {
	return strings.TrimSpace(notLetter.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")), " "))
}

// Named reports whether the name of a column or a field says that it holds a secret.
func Named(name string) bool {
	name = words(name)
	return secretName.MatchString(name) && !flagName.MatchString(name)
}

// Is reports whether a field of a request holds a secret. An eos_token of "</s>" is none,
// and nor is a prompt_cache_key.
func Is(name, text string) bool {
	named := Named(name) || slices.Contains([]string{"key", "authorization"}, words(name))
	return IsCredential(text) || named && len(text) >= 8 && !isWord(text) && !strings.ContainsAny(text[:1], "<[")
}

// namesSetting is wider than [Named]: among settings, a key is no primary key.
func namesSetting(name string) bool {
	return Named(name) || settingName.MatchString(words(name))
}

var userInfo = regexp.MustCompile(`://[^/\s"]*@`)

var shapes = []struct {
	pattern *regexp.Regexp
	hidden  string
}{
	{regexp.MustCompile(`\b(sk-|sk_|gsk_|hf_|xai-|AIza|eyJ|ya29\.)[\w.-]{8,}`), Mark},
	{regexp.MustCompile(`(://[^/\s"]+/)[^\s"]{12,}`), "${1}" + Mark},
	{regexp.MustCompile(`(?i)(bearer |(?:key|token|secret|password)[=:])[^\s"&]+`), "${1}" + Mark},
	{regexp.MustCompile(`"[0-9A-Za-z]{32,}"`), `"` + Mark + `"`},
}

// Guess hides what looks like a secret in an error whose secrets have no known value. A
// key that is pasted into the wrong place is quoted by the error about that place.
func Guess(err error) error {
	if err == nil {
		return nil
	}
	text := Hide(err.Error())
	for _, shape := range shapes {
		text = shape.pattern.ReplaceAllString(text, shape.hidden)
	}
	return errors.New(text)
}
