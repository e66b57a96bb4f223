package compare

import (
	"errors"
	"math"
	"strings"
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// drawn makes a run's first task count double. With sizes, it is a sample of so many
// tasks that count double and once.
func drawn(seed int64, sizes ...int32) func(*vakrav1.RunSpec) {
	return func(spec *vakrav1.RunSpec) {
		if spec.Shards[0].Tasks[0].BothSources = true; len(sizes) > 0 {
			spec.Sample = &vakrav1.Sample{Seed: seed, Strata: []*vakrav1.StratumSize{
				{Capability: 4, Weight: 2, HasGold: true, Tasks: sizes[0]}, {Capability: 4, Weight: 1, HasGold: true, Tasks: sizes[1]},
			}}
		}
	}
}

func TestASampleCountsForWhatItWasDrawnFrom(t *testing.T) {
	whole := export(t, drawn(0), "a:"+tasks(41, 0))
	sample := func(seed int64, of int32, passes int) string {
		return export(t, drawn(seed, 1, of), "a: F "+tasks(passes, 0))
	}
	for name, tc := range map[string]struct {
		base, next string
		change     float64
		gate       error
	}{
		"a sample of the base's tasks":  {whole, sample(0, 40, 4), -2. / 42, nil},
		"the base is the sample":        {sample(0, 40, 4), whole, 2. / 42, nil},
		"a sample of half of them":      {whole, sample(0, 20, 4), -2. / 22, ErrPartial},
		"a smaller sample of one seed":  {export(t, drawn(0, 1, 40), "a:"+tasks(11, 0)), sample(0, 40, 4), -2. / 42, nil},
		"another seed shares by chance": {export(t, drawn(1, 1, 40), "a:"+tasks(3, 0)), sample(0, 40, 4), -2. / 402, nil},
	} {
		r := mustRun(t, Options{Base: tc.base, New: tc.next})
		if got, err := r.Pairs[0].Overall.Change.Value, r.Gate(DefaultMinShared); math.Abs(got-tc.change) > 1e-9 || !errors.Is(err, tc.gate) {
			t.Errorf("%s: got %v and %v; want %v and %v", name, got, err, tc.change, tc.gate)
		}
	}
	var text strings.Builder
	r := mustRun(t, Options{Base: whole, New: sample(0, 40, 4)})
	if err := r.WriteText(&text); err != nil || len(r.Warnings) > 0 || !strings.Contains(strings.Join(strings.Fields(text.String()), " "), "a sample of 5 of 41 tasks") {
		t.Errorf("got %v and %v, with:\n%s", err, r.Warnings, &text)
	}
}

func TestARunOfFailuresNeverPassesTheGate(t *testing.T) {
	again := export(t, func(spec *vakrav1.RunSpec) { spec.Name, spec.FailedIn = "again", "run" }, "a:"+tasks(10, 0))
	if _, err := Run(t.Context(), Options{Base: export(t, nil, "a:"+tasks(0, 10)), New: again}); err == nil || !strings.Contains(err.Error(), "chance alone") {
		t.Errorf("against the run that chose its tasks: %v", err)
	}
	r := mustRun(t, Options{Base: export(t, func(spec *vakrav1.RunSpec) { spec.Name = "other" }, "a:"+tasks(10, 0)), New: again})
	if err := r.Gate(0); !errors.Is(err, ErrPartial) || !strings.Contains(strings.Join(r.Warnings, " "), "no score of the suite") {
		t.Errorf("against another: %v, with %v", err, r.Warnings)
	}
}
