package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/runspec"
)

func TestTags(t *testing.T) {
	t.Chdir(t.TempDir())
	var many []string
	for i := range 33 {
		many = append(many, fmt.Sprintf("t%d=x", i))
	}
	for name, tc := range map[string]struct {
		file string
		tags []string
		want string
	}{
		"a mapping keeps numbers as typed": {"tag: {step: 007, lr: 1e-5}", nil, "map[lr:1e-5 step:007]"},
		"a list is as the flag":            {"tag: ['note=a, b=c']", nil, "map[note:a, b=c]"},
		"the command line wins by key":     {"tag: {step: 1, recipe: sft, old: x}", []string{"step=2", "old="}, "map[recipe:sft step:2]"},
		"a commit is no secret":            {"", []string{"commit=a44036a1b2c3d4e5f60718293a4b5c6d7e8f9012"}, "map[commit:a44036a"},
		"no value":                         {"", []string{"step"}, "--tag: a tag has no equals sign"},
		"a key twice":                      {"", []string{"a=1", "a=2"}, "given twice"},
		"a bad key has its line":           {"\ntag: {1st: x}", nil, `sweep.yaml:3: tag: "1st" cannot name a tag`},
		"a list as a value":                {"tag: {a: [1]}", nil, "tag a is not text"},
		"two lines":                        {"", []string{"a=x\ny"}, "control character"},
		"a long value":                     {"", []string{"a=" + strings.Repeat("x", 201)}, "up to 200"},
		"too many":                         {"", many, "at most 32"},
		"a secret":                         {"", []string{"note=sk-" + strings.Repeat("a1", 12)}, "looks like a secret"},
	} {
		t.Run(name, func(t *testing.T) {
			var args []string
			for _, tag := range tc.tags {
				args = append(args, "--tag", tag)
			}
			o, err := read("epochs: 1\n"+tc.file, args...)
			got := fmt.Sprint(runspec.Tags(o.Spec))
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, tc.want) {
				t.Errorf("got %q; want %q", got, tc.want)
			}
		})
	}
}

func FuzzTag(f *testing.F) {
	for _, seed := range []string{"step=1", "=", "key=", "a=b=c", " a = \xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, item string) {
		if o := New(); o.addTags([]string{item}) == nil && (len(o.Spec.GetTags()) != 1 || runspec.CheckTags(o.Spec) != nil) {
			t.Errorf("%q gave %v, which a coordinator would refuse", item, o.Spec.GetTags())
		}
	})
}
