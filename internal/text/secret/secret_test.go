package secret

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"net/url"
	"strings"
	"testing"
)

func TestWhatIsHiddenWhere(t *testing.T) {
	key := func(text string) func(*Set) { return func(s *Set) { s.Key(text) } }
	address := func(text string) func(*Set) { return func(s *Set) { s.Address(text) } }
	setting := func(name, text string) func(*Set) { return func(s *Set) { s.Setting(name, text) } }
	arguments := func(words ...string) func(*Set) { return func(s *Set) { s.Arguments(words) } }
	const nowhere, inErrors, everywhere = 0, 1, 2
	for name, tc := range map[string]struct {
		give   func(*Set)
		quoted string
		hidden int
	}{
		"a key":                        {key("sk-1234"), "sk-1234", everywhere},
		"a short placeholder":          {key("ollama"), "ollama", nowhere},
		"a key that is a word":         {key("anything"), "anything", inErrors},
		"a password that is a word":    {setting("DB_PASSWORD", "letmein"), "letmein", inErrors},
		"a line of a key":              {key("first-line\nsecond-line"), "second-line", everywhere},
		"a token in a path":            {address("http://h/t/9f8a7b6c5d/mcp"), "9f8a7b6c5d", everywhere},
		"a word in a path":             {address("http://h/opensesame/mcp"), "opensesame", inErrors},
		"a provider's route":           {address("http://h/openai/deployments/x"), "deployments", nowhere},
		"a key in a query":             {address("http://h/?api_key=open%2Fsesame"), "open/sesame", everywhere},
		"a date in a query":            {address("http://h/?api-version=2024-10-21"), "2024-10-21", inErrors},
		"a password as it is sent":     {address("http://me:hunter2@h/"), "bWU6aHVudGVyMg==", everywhere},
		"a variable named as a secret": {setting("PGPASSWORD", "hunter2"), "hunter2", everywhere},
		"a variable with a key":        {setting("X", "tok_Planted_12345"), "tok_Planted_12345", everywhere},
		"an ordinary variable":         {setting("TABLE", "customers_2024"), "customers_2024", inErrors},
		"a long name":                  {setting("KIND", "InternationalOrder"), "InternationalOrder", inErrors},
		"a folder":                     {setting("KEY", "/"), "/", nowhere},
		"a password in a URL":          {setting("DB", "postgres://me:hunter2@db/x"), "hunter2", everywhere},
		"a password among pairs":       {setting("DB", "host=db;password=hunter2"), "hunter2", everywhere},
		"a token in JSON":              {setting("CONFIG", `{"token": "open-sesame"}`), "open-sesame", everywhere},
		"an option's value":            {arguments("--api-key", "open-sesame"), "open-sesame", everywhere},
		"a joined option":              {arguments("--token=open-sesame"), "open-sesame", everywhere},
		"a header as an argument":      {arguments("-H", "Authorization: Bearer open-sesame"), "open-sesame", everywhere},
		"a word of a shell's line":     {arguments("-c", "login --client-secret open-sesame"), "open-sesame", everywhere},
		"a script":                     {arguments("servers/crm.py"), "servers/crm.py", nowhere},
		"an option's name":             {arguments("--transport", "stdio"), "--transport", nowhere},
	} {
		t.Run(name, func(t *testing.T) {
			var s Set
			tc.give(&s)
			text := "got " + tc.quoted + "."
			if got := s.InError(text); got == "got [key]." != (tc.hidden >= inErrors) {
				t.Errorf("an error says %q", got)
			}
			if got := s.InReply(text); got == "got [key]." != (tc.hidden == everywhere) {
				t.Errorf("a reply says %q", got)
			}
		})
	}
}

func FuzzAKeyIsHiddenUnderAnyEscape(f *testing.F) {
	for _, middle := range []string{"a/b+c=", `"<&>\`, "é 𝄞", "%2F"} {
		f.Add(middle)
	}
	f.Fuzz(func(t *testing.T, middle string) {
		var s Set
		key := "Zq7" + middle + "9Xw4k"
		s.Setting(middle, middle) // none of these may panic
		s.Address(middle)
		s.Arguments([]string{middle, "-" + middle})
		s.InError(key)
		if strings.ToValidUTF8(middle, "") != middle || len(middle) > 1000 || strings.ContainsFunc(middle, func(r rune) bool { return r < ' ' }) {
			return
		}
		s = Set{}
		s.Key(key)
		once, _ := json.Marshal(key)
		twice, _ := json.Marshal(string(once))
		for _, text := range []string{key, string(once), string(twice), strings.ReplaceAll(string(once), "/", `\/`), url.QueryEscape(key), url.PathEscape(key), html.EscapeString(key)} {
			if got := s.InReply(text); strings.Contains(got, "9Xw4k") || json.Valid([]byte(text)) && !json.Valid([]byte(got)) {
				t.Errorf("%s became %s", text, got)
			}
		}
	})
}

func TestTheEnvironmentsSecrets(t *testing.T) {
	s := Set{fromVariables([]string{
		"AZURE_CLIENT_SECRET=open-sesame", "HTTPS_PROXY=http://me:hunter2@proxy:3128", "OTEL_EXPORTER_OTLP_HEADERS=a=b,Authorization=Basic%20c2VzYW1l0",
		"POSTGRES_PASSWORD=postgres", "PWD=/no/such-place", "EDITOR=some-editor",
	})}
	const kept = " postgres /no/such-place some-editor proxy:3128"
	if got := s.InError("open-sesame hunter2 c2VzYW1l0" + kept); got != "[key] [key] [key]"+kept {
		t.Errorf("InError = %q", got)
	}
}

func TestLogsAndErrorsLoseTheProcesssSecrets(t *testing.T) {
	Remember(t.Name(), "open-sesame")
	defer Remember(t.Name())
	var log strings.Builder
	fmt.Fprint(Lines(&log), "open-sesame at s3://id:pw@bucket")
	err := new(Set).Err(fmt.Errorf("open-sesame: %w", fs.ErrNotExist))
	if log.String() != "[key] at s3://[key]@bucket" || !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "sesame") {
		t.Errorf("the log is %q, and the error %q", &log, err)
	}
}

func TestNamed(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "password_hash PasswordSalt passwd pwd hashed_password api_token apiKey APIKEY client_secret refresh_token private_key totp_secret cvv password_md5 recovery_codes",
		false: "token_count max_tokens password_changed_at has_password sort_key customer_key secretary secret_identity passenger pass zip_code basalt hash",
	} {
		for name := range strings.FieldsSeq(names) {
			if Named(name) != want {
				t.Errorf("Named(%s) = %t", name, !want)
			}
		}
	}
}
