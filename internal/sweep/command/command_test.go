package command

import (
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/vakra-cluster/vakra/internal/text/shell"
)

func parse(t *testing.T, line string, env map[string]string) *Command {
	t.Helper()
	c, err := Parse(line, env)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestWhatOthersAreShownOfACommand(t *testing.T) {
	for _, tc := range []struct{ line, name, shown string }{
		{"python3 lab/agent.py --depth 3", "agent.py", "python3 lab/agent.py --depth 3"},
		{"/opt/bin/solve 'a b'", "solve", "/opt/bin/solve 'a b'"},
		{"solve --password abc --token=xy", "solve", "solve --password [key] --token=[key]"},
		{"PASSWORD=abc solve opensesame-now", "solve", "PASSWORD=[key] solve [key]"},
		{"solve --db postgres://me:pw@lab/x", "solve", "solve --db [key]"},
		{"sh -c 'solve --key abc123'", "sh", "sh -c [key]"},
		{"$SOLVER now", "sh", "'$SOLVER' now"},
	} {
		if c := parse(t, tc.line, nil); c.Name() != tc.name || c.String() != tc.shown {
			t.Errorf("%s is named %s and shown as %s; want %s and %s", tc.line, c.Name(), c, tc.name, tc.shown)
		}
	}
	if got := parse(t, "solve", map[string]string{"MODE": "fast", "LAB": "opensesame-now", "DB_PASS": "pw"}).String(); got != "DB_PASS=[key] LAB=[key] MODE=fast solve" {
		t.Errorf("with variables it is shown as %s", got)
	}
}

func TestADigestChangesWithAllButAKey(t *testing.T) {
	digest := func(line, variable string) string {
		name, value, _ := strings.Cut(variable, "=")
		return parse(t, line, map[string]string{name: value}).Digest()
	}
	const line = "solve --model lab-4-5-20250929 --api-key one"
	was := digest(line, "MODE=a")
	if digest(strings.Replace(line, "0929", "1001", 1), "MODE=a") == was || digest(line, "MODE=b") == was {
		t.Error("another model or variable has the same digest")
	}
	if digest(strings.Replace(line, "one", "two", 1), "MODE=a") != was || digest(line, "MY_TOKEN=a") != digest(line, "MY_TOKEN=b") {
		t.Error("another key has another digest")
	}
}

func TestACommandThatCannotStartIsRefused(t *testing.T) {
	if _, err := os.Stat(sh); err != nil {
		t.Skip("needs " + sh)
	}
	t.Chdir(t.TempDir())
	if err := os.WriteFile("plain", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"cat": "", "exit 3": "", "A=1 cat | cat": "", "(cat)": "",
		"":                  "empty",
		"A=1":               "empty",
		"cat 'x":            "no closing '",
		"cat |":             "cannot read it",
		"no-such-one":       "no program no-such-one",
		"no-such-one | cat": "no program no-such-one",
		"./plain":           "./plain",
		"sh missing.sh":     "missing.sh: no such file",
	} {
		c, err := Parse(line, nil)
		if err == nil {
			_, err = c.Prepare(t.Context(), nil)
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want %q", line, err, want)
		}
	}
	if _, err := parse(t, "cat", map[string]string{"A": "${NOT_SET_HERE}"}).Prepare(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "not set") {
		t.Errorf("a reference to no variable gives %v", err)
	}
}

func TestThePromptNamesSpeakersOnlyInADialog(t *testing.T) {
	type message = map[string]any
	say := func(role, content string) message { return message{"role": role, "content": content} }
	call := message{"role": "assistant", "content": nil, "tool_calls": []any{message{"function": message{"name": "age", "arguments": "{}"}}}}
	for want, messages := range map[string][]message{
		"Who?\n":              {say("user", "Who?")},
		"Be brief.\n\nWho?\n": {say("system", "Be brief."), say("user", "Who?")},
		"Be brief.\n\nUser: Hi\n\nAssistant: Hello\n\nUser: Who?\n":     {say("system", "Be brief."), say("user", "Hi"), say("assistant", "Hello"), say("user", "Who?")},
		"User: Who?\n\nYou called age with {}\n\nThe tool replied: 3\n": {say("user", "Who?"), call, say("tool", "3")},
	} {
		var opening []*structpb.Struct
		for _, m := range messages {
			s, err := structpb.NewStruct(m)
			if err != nil {
				t.Fatal(err)
			}
			opening = append(opening, s)
		}
		if got := prompt(opening); got != want {
			t.Errorf("prompt = %q; want %q", got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`A=1 x "b\"" 'c' d\ e --token t | y`)
	f.Fuzz(func(t *testing.T, line string) {
		c, err := Parse(line, nil)
		if err != nil {
			return
		}
		if again, _, err := shell.Split(join(c.words)); err != nil || !slices.Equal(again, c.words) || c.Name() == "" || c.String() == "" {
			t.Errorf("%q came back as %q, %v", c.words, again, err)
		}
	})
}
