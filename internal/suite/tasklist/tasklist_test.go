package tasklist

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// read gives the names of each line's loosest reading.
func read(t *testing.T, text string) (string, error) {
	path := filepath.Join(t.TempDir(), "skip.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	entries, err := ReadFile(path)
	var names []string
	for _, e := range entries {
		names = append(names, e.Readings[len(e.Readings)-1]...)
	}
	return strings.Join(names, "|"), err
}

func TestAListAsUsersWriteIt(t *testing.T) {
	for name, text := range map[string]string{
		"a name a line":            "2/zoo/a\n3/zoo/b\n",
		"from Windows":             "\ufeff2/zoo/a \r\n\r\n3/zoo/b",
		"from PowerShell":          "\xff\xfe" + strings.Join(strings.Split("2/zoo/a\r\n3/zoo/b", ""), "\x00") + "\x00",
		"with comments":            "# broken\n2/zoo/a  # since May, at least\n  #3/zoo/c\n3/zoo/b\n",
		"as the terminal lists it": "2/zoo/a, 3/zoo/b",
		"parted by spaces":         "2/zoo/a 3/zoo/b",
		"as JSON":                  "[\n  \"2/zoo/a\",\n  \"3/zoo/b\"\n]\n",
		"as Python prints it":      "['2/zoo/a', '3/zoo/b']",
		"as YAML or Markdown":      "---\n- 2/zoo/a\n* `3/zoo/b`\n",
		"a column":                 "Task\n2/zoo/a\n3/zoo/b\n",
		"a column with notes":      "sep=;\nwhy;Task ID\n\"two; or\nthree\";2/zoo/a\n;\nnone;3/zoo/b\n",
		"from pandas, fenced":      "```csv\ncapability,domain,task\n2.0,zoo,a\n# not, this, one\n3.0,zoo,b\n```\n",
		"under a title":            "Broken tasks,,\nMay,,\n\ncapability,domain,task\n2,zoo,a\n3,zoo,b\n",
		"our own export":           "agent,capability,domain,task,answer\nx,2,zoo,a,\"1,2\"\nx,3,zoo,b,\n",
		"tabs, with an empty cell": "note\tdomain\tcapability\ttask\n\tzoo\t2\ta\n\tzoo\t3\t3/zoo/b\n",
	} {
		if got, err := read(t, text); got != "2/zoo/a|3/zoo/b" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestABrokenListIsRefusedByLine(t *testing.T) {
	for _, text := range []string{"# mine\ntask,why\na,\"open\nb,x\n", "a\nb\n\xe9t\xe9\n", "\n\ntask why\n"} {
		if got, err := read(t, text); err == nil || !strings.Contains(err.Error(), "skip.txt:3") {
			t.Errorf("%q gives %q, %v; want an error at line 3", text, got, err)
		}
	}
}

func TestAnyIDCanBeReadWhole(t *testing.T) {
	const name = `2/zoo/the "big" one; #2`
	if e, _ := Line(name + "\n"); !slices.Equal(e.Readings[0], []string{name}) {
		t.Errorf("the readings are %q", e.Readings)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("# c\n- a, b\n")
	f.Add("task;domain\n\"a\";zoo\n")
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := parse("f", text)
		for _, e := range entries {
			empty := func(names []string) bool { return len(names) == 0 || slices.Contains(names, "") }
			if len(e.Readings) == 0 || slices.ContainsFunc(e.Readings, empty) || e.At.Line < 1 || e.At.Line > strings.Count(text, "\n")+1 {
				t.Fatalf("%q gives %+v", text, e)
			}
		}
	})
}
