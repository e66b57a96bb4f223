package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// contest is a kind of run against a base. In each metric, a task flips with chance flips.
type contest struct {
	tasks       int
	flips, drop float64
	// own is the chance that strict flips by itself, and not with score.
	own float64
	// exact makes the difference over all tasks the drop itself, where otherwise luck adds to it.
	exact  bool
	margin float64
	pairs  int
}

// play has VAKRA's sizes of capabilities, and a third of the fourth counts double.
func (c contest) play(random *rand.Rand) (s *Sequence, metrics [2][]Task) {
	var tasks []Task
	for i := range c.tasks {
		at, _ := slices.BinarySearch([]float64{0.400, 0.708, 0.876}, float64(i)/float64(c.tasks))
		t := Task{Capability: int32(at + 1), Weight: 1}
		if at == 3 && i%3 == 0 {
			t.Weight = 2
		}
		tasks = append(tasks, t)
	}
	flip := func(u float64) float64 {
		switch {
		case u < (c.flips+c.drop)/2:
			return -1
		case u < c.flips:
			return 1
		}
		return 0
	}
	for _, i := range Shuffle(tasks, func(int) float64 { return 1 - random.Float64() }) {
		score, strict := tasks[i], tasks[i]
		if score.Value = flip(random.Float64()); c.exact {
			_, spread := math.Modf(float64(i) * math.Phi)
			score.Value = flip(spread)
		}
		if strict.Value = score.Value; random.Float64() < c.own {
			strict.Value = flip(random.Float64())
		}
		metrics[0], metrics[1] = append(metrics[0], score), append(metrics[1], strict)
	}
	s = NewSequence(Draws(metrics[0]), 2, max(1, c.pairs), c.margin)
	for i := 0; i < c.tasks && s.Shown() == Nothing; i++ {
		s.Add(Span{metrics[0][i].Value, metrics[0][i].Value}, Span{metrics[1][i].Value, metrics[1][i].Value})
	}
	return s, metrics
}

// gate is the verdict on a run that showed nothing early.
func gate(metrics [2][]Task, pairs int) (shown Shown) {
	for _, tasks := range metrics {
		if d := Paired(tasks); float64(max(1, pairs))*OfTwo(d.ByTask.P, Likeness(metrics[0], metrics[1])) < Alpha && shown != Worse {
			shown = map[bool]Shown{true: Worse, false: Better}[d.Value < 0]
		}
	}
	return shown
}

func TestSimulatedStops(t *testing.T) {
	t.Log("| Tasks | Flips | Drop | Own | Margin | Agents | Worse | Better | Within | Unclear | Median tasks | 90th percentile |")
	for i, row := range []struct {
		contest
		// always rows are run by default, and the rest only with more -trials.
		always bool
	}{
		{contest{tasks: 5200, flips: 0.25, drop: 0.2, own: 0.2, margin: 0.02}, false},
		{contest{tasks: 5200, flips: 0.25, drop: 0.1, own: 0.2, margin: 0.02}, true},
		{contest{tasks: 5200, flips: 0.25, drop: 0.1, margin: 0.02}, true},
		{contest{tasks: 5200, flips: 0.25, drop: 0.1, own: 0.2, margin: 0.02, pairs: 5}, false},
		{contest{tasks: 5200, flips: 0.25, drop: 0.05, own: 0.2, margin: 0.02}, false},
		{contest{tasks: 5200, flips: 0.25, drop: 0.03, own: 0.2, margin: 0.02}, false},
		{contest{tasks: 5200, flips: 0.25, drop: -0.1, own: 0.2, margin: 0.02}, false},
		{contest{tasks: 5200, flips: 0.25, own: 0.2, margin: 0.02}, false},
		{contest{tasks: 5200, flips: 0.25, own: 1, margin: 0.02}, true},
		{contest{tasks: 5200, flips: 0.25, exact: true, margin: 0.02}, false},
		{contest{tasks: 5200, flips: 0.25, own: 0.2, margin: 0.05}, false},
		{contest{tasks: 5200, flips: 0.05, own: 0.2, margin: 0.02}, false},
		{contest{tasks: 5200, margin: 0.02}, false},
		{contest{tasks: 308, flips: 0.25, drop: 0.1, own: 0.2, margin: 0.02}, false},
		{contest{tasks: 308, flips: 0.25, own: 0.2, margin: 0.02}, false},
		{contest{tasks: 1000, flips: 0.25, own: 0.2, margin: 0.02}, false},
	} {
		runs := *trials / 5
		if !row.always && *trials <= 1000 {
			continue
		}
		random, found, stops := rand.New(rand.NewPCG(17, uint64(i))), map[Shown]float64{}, []int{}
		for range runs {
			s, metrics := row.play(random)
			shown := s.Shown()
			if shown == Nothing {
				shown = gate(metrics, row.pairs)
			}
			found[shown] += 100 / float64(runs)
			stops = append(stops, s.Added())
		}
		slices.Sort(stops)
		name := fmt.Sprintf("| %d | %.0f | %.0f | %.0f | %.0f | %d |", row.tasks, 100*row.flips, 100*row.drop, 100*row.own, 100*row.margin, max(1, row.pairs))
		t.Logf("%s %.1f | %.1f | %.1f | %.1f | %d | %d |", name, found[Worse], found[Better], found[Within], found[Nothing], stops[runs/2], stops[runs*9/10])
		if row.tasks == 5200 && row.drop == 0 && found[Worse]+found[Better] > 5 {
			t.Errorf("%s equal agents are called different too often", name)
		}
		if row.tasks == 5200 && row.drop == 0.1 && row.pairs == 0 && (stops[runs/2] > 300 || found[Worse] < 99) {
			t.Errorf("%s the drop is found too late", name)
		}
	}
}

func TestTheIntervalAtTheStopHoldsTheMeanOfAllTasks(t *testing.T) {
	random, missed, widened := rand.New(rand.NewPCG(17, 99)), 0, 0
	const runs = 100
	for range runs {
		s, metrics := contest{tasks: 600, flips: 0.3, drop: 0.15, margin: 0.02}.play(random)
		test, truth := s.Test(0), Mean(metrics[0])
		if truth < test.Low || truth > test.High {
			missed++
		}
		if s.Shown() == Worse && (test.High > 0 || test.P > Alpha) {
			t.Errorf("worse, with %+v", test)
		}
		if test = AtAnyStop(Paired(metrics[0][:s.Added()]).ByTask, s.Added()); truth < test.Low || truth > test.High {
			widened++
		}
	}
	if missed > 5 || widened > 5 {
		t.Errorf("of %d intervals, the sequence's missed %d and the widened ones %d", runs, missed, widened)
	}
}

func TestWhatASequenceShows(t *testing.T) {
	down, same, up, hole := Span{-1, -1}, Span{}, Span{1, 1}, Span{-1, 0}
	for name, tc := range map[string]struct {
		score, strict []Span // repeated
		want          Shown
	}{
		"a drop in one metric is enough":        {[]Span{same}, []Span{down, same}, Worse},
		"a gain waits for the other metric":     {[]Span{up}, []Span{same, same, same, down}, Worse},
		"a gain with no harm is better":         {[]Span{up}, []Span{same}, Better},
		"the same results are within":           {[]Span{same}, []Span{same}, Within},
		"holes show neither a drop nor no drop": {[]Span{same, hole}, []Span{same, hole}, Nothing},
		"a drop shows through holes":            {[]Span{down, {-1, 1}, down}, []Span{same}, Worse},
	} {
		t.Run(name, func(t *testing.T) {
			s := NewSequence(Draws(slices.Repeat([]Task{{Weight: 1}}, 1000)), 2, 1, 0.02)
			for i := 0; i < 1000 && s.Shown() == Nothing; i++ {
				s.Add(tc.score[i%len(tc.score)], tc.strict[i%len(tc.strict)])
			}
			if s.Shown() != tc.want {
				t.Errorf("showed %q after %d tasks; want %q", s.Shown(), s.Added(), tc.want)
			}
		})
	}
}
