package chaos

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func fromShell(line string) (Options, error) {
	env := map[string]string{}
	for assignment := range strings.FieldsSeq(line) {
		name, value, _ := strings.Cut(assignment, "=")
		env[name] = value
	}
	return ReadOptions(func(name string) string { return env[name] })
}

func TestTheCommandThatRepeatsASeedIsReadBack(t *testing.T) {
	o, err := fromShell("VAKRA_CHAOS_SEEDS=4-6,9 VAKRA_CHAOS_NAMESPACES=1")
	if err != nil || !slices.Equal(o.Seeds, []uint64{4, 5, 6, 9}) {
		t.Fatalf("options = %+v, %v", o, err)
	}
	if o, err = fromShell(o.Only(5)); err != nil || !slices.Equal(o.Seeds, []uint64{5}) || !o.Namespaces {
		t.Errorf("options = %+v, %v; want seed 5 in namespaces", o, err)
	}
}

func TestABadOptionIsNamed(t *testing.T) {
	for _, bad := range []string{"SEEDS=9-1", "SEEDS=1,", "SEEDS=1-99999999999", "PARALLEL=0", "NAMESPACES=yes"} {
		name, _, _ := strings.Cut(prefix+bad, "=")
		if _, err := fromShell(prefix + bad); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s gives %v; want an error that names it", bad, err)
		}
	}
}

func FuzzSeeds(f *testing.F) {
	f.Add("1-50,77")
	f.Add("9223372036854775807")
	f.Fuzz(func(t *testing.T, text string) {
		seeds := parseSeeds(text)
		listed := strings.ReplaceAll(strings.Trim(fmt.Sprint(seeds), "[]"), " ", ",")
		if again := parseSeeds(listed); !slices.Equal(again, seeds) {
			t.Errorf("%q is %v, which reads back as %v", text, seeds, again)
		}
	})
}
