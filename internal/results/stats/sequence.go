package stats

import (
	"math"
	"slices"
)

// Draw is one task of a population that is drawn at random, without replacement.
type Draw struct {
	// Chance is what each draw favours the task by, among those that are left, and Weight
	// its part in the mean. Each adds up to 1 over the population.
	Chance, Weight float64
}

// Span is what is known of a task's difference, from -1 to 1. Its ends differ if a result is missing.
type Span struct{ Low, High float64 }

// Shown is what a [Sequence] has found of the new side.
type Shown string

// The findings. Within is by the margin, both ways.
const (
	Nothing Shown = ""
	Worse   Shown = "worse"
	Better  Shown = "better"
	Within  Shown = "within"
)

// Sequence is a confidence sequence for the mean of paired differences, in each of some
// metrics. It may be asked after every task, and errs at most with chance [Alpha] in all.
//
// It is the betting of Waudby-Smith and Ramdas, "Estimating means of bounded random variables
// by betting", without replacement. A bet against a mean gains nothing on average if that is
// the true one, so its wealth reaches 1/a with chance a at most.
type Sequence struct {
	draws []Draw
	// left is the chance that remains before each draw.
	left []float64
	// scale keeps a difference within -1 to 1 when it is weighted by Weight/Chance.
	scale float64
	// goal is the wealth that counts as proof.
	goal    float64
	metrics []metricBets
	added   int
}

// sparing has a difference shown with half of the error, since a run that shows nothing is
// tested once more at its end.
const sparing = 2

type metricBets struct {
	spans []Span
	// These hold that the mean is below or above zero, below the margin, and above its negative.
	worse, better, under, over bet
}

// NewSequence starts on a population in the order that it was drawn. The error is shared
// with the other pairs of agents that are tested.
func NewSequence(draws []Draw, metrics, pairs int, margin float64) *Sequence {
	s := &Sequence{draws: draws, left: make([]float64, len(draws)), goal: float64(2*metrics*pairs) / Alpha}
	left := 0.0
	for i, d := range slices.Backward(draws) {
		left += d.Chance
		s.left[i], s.scale = left, max(s.scale, d.Weight/d.Chance)
	}
	for range metrics {
		s.metrics = append(s.metrics, metricBets{
			worse: newBet(below, 0, true), better: newBet(above, 0, true), under: newBet(below, margin, false), over: newBet(above, -margin, false),
		})
	}
	return s
}

// Add takes the next task's difference in each metric. Each bet gets the end of a span that
// is worst for it, so whatever is shown holds however the missing results turn out.
func (s *Sequence) Add(spans ...Span) {
	for i, span := range spans {
		m := &s.metrics[i]
		m.spans = append(m.spans, span)
		for _, b := range []*bet{&m.worse, &m.better, &m.under, &m.over} {
			b.play(s, s.added, span)
		}
	}
	s.added++
}

// Added is how many tasks have been.
func (s *Sequence) Added() int { return s.added }

// Of is what has been shown of one metric.
func (s *Sequence) Of(metric int) Shown {
	switch m := &s.metrics[metric]; {
	case m.worse.peak >= sparing*s.goal:
		return Worse
	case m.better.peak >= sparing*s.goal:
		return Better
	case m.under.peak >= s.goal && m.over.peak >= s.goal:
		return Within
	}
	return Nothing
}

// Shown is the finding for all metrics. A drop in one outranks a gain in another, so a gain
// waits until no metric can have dropped by the margin. With every task added there is
// nothing left to save, and nothing is shown: that is for [Paired].
func (s *Sequence) Shown() Shown {
	if s.added == len(s.draws) {
		return Nothing
	}
	better, safe, within := false, true, true
	for i := range s.metrics {
		shown := s.Of(i)
		if shown == Worse {
			return Worse
		}
		better, within = better || shown == Better, within && shown == Within
		safe = safe && (shown == Better || s.metrics[i].over.peak >= s.goal)
	}
	switch {
	case better && safe:
		return Better
	case within:
		return Within
	}
	return Nothing
}

// Test has the means that no bet has ruled out, and a p-value that holds at any stop. Both
// are adjusted for the metrics and pairs. The interval is for the difference that playing
// every task would give, so it can leave out zero where that difference may be luck.
func (s *Sequence) Test(metric int) Test {
	m := &s.metrics[metric]
	end := func(side float64) float64 {
		kept, out := -side, side
		for range 24 {
			mean := (kept + out) / 2
			b := newBet(side, mean, false)
			for i, span := range m.spans {
				b.play(s, i, span)
			}
			if b.peak >= s.goal {
				out = mean
			} else {
				kept = mean
			}
		}
		return kept
	}
	low, high := end(above), end(below)
	return Test{min(low, high), max(low, high), min(1, Alpha*sparing*s.goal/max(m.worse.peak, m.better.peak))}
}

// A bet holds that the true mean is on one side of its own.
const (
	below = 1.0
	above = -1.0
)

// stakes are the parts of its wealth that a bet risks on a task. It divides its money among
// them, since the best depends on the difference: a gross one wants much, and a slight one little.
var stakes = [...]float64{0.04, 0.08, 0.15, 0.25, 0.4, 0.55, 0.7, 0.85, 0.98}

// bet keeps its figures multiplied by its side, so that it always bets on less.
type bet struct {
	side, mean float64
	// wary also allows for agents that are equal but for chance. Over all tasks those differ
	// a little, which a bet that counts on the tasks left to make up for it would come to prove.
	wary   bool
	seen   float64 // the weighted sum so far
	wealth [len(stakes)]float64
	peak   float64
}

func newBet(side, mean float64, wary bool) bet {
	b := bet{side: side, mean: side * mean, wary: wary, peak: 1}
	for i := range b.wealth {
		b.wealth[i] = 1 / float64(len(stakes))
	}
	return b
}

// plenty ends a bet long before it could overflow.
const plenty = 1e30

func (b *bet) play(s *Sequence, i int, span Span) {
	if b.peak >= plenty {
		return
	}
	d, difference := s.draws[i], max(b.side*span.Low, b.side*span.High)
	// If the mean were the bet's, this is what the tasks that are left would have to average.
	expected := (b.mean - b.seen) / s.left[i]
	if b.wary {
		expected = min(expected, b.mean)
	}
	b.seen += d.Weight * difference
	room := s.scale - max(expected, -s.scale)
	if room < -1e-9 { // they cannot
		b.peak = plenty
		return
	}
	odds, total := max(0, s.scale-difference*d.Weight/d.Chance)/max(room, 1e-9), 0.0
	for k, stake := range stakes {
		b.wealth[k] *= 1 - stake + stake*odds
		total += b.wealth[k]
	}
	b.peak = max(b.peak, total)
}

// AtAnyStop widens the test of a difference over some tasks, whose number was chosen by
// looking at results. It is Robbins's normal mixture, at its tightest near 200 tasks.
func AtAnyStop(t Test, tasks int) Test {
	const prior = 25
	n := float64(tasks)
	shrink := prior / (n + prior)
	widen := math.Sqrt((-2*math.Log(Alpha)-math.Log(shrink))/(1-shrink)) / z95
	centre, half := (t.Low+t.High)/2, (t.High-t.Low)/2
	z := math.Sqrt2 * math.Erfcinv(max(t.P, 1e-15))
	return newTest(Interval{Low: centre - widen*half, High: centre + widen*half}, min(1, math.Exp(-z*z*(1-shrink)/2)/math.Sqrt(shrink)))
}
