package stats

// Hits counts how many of one task's answers are of some kind.
type Hits struct{ Count, Of int }

// Share estimates the share of all answers that are of the kind, from one or more tasks.
// A judge that misreads a task tends to misread each answer to it, so the tasks are the
// draws. The interval is never narrower than if the answers were independent.
func Share(tasks []Hits) Interval {
	var grouped, apart []Task
	for _, t := range tasks {
		grouped = append(grouped, Task{Weight: float64(t.Of), Value: float64(t.Count) / float64(t.Of)})
		for i := range t.Of {
			apart = append(apart, Task{Weight: 1, Value: float64(min(1, max(0, t.Count-i)))})
		}
	}
	byTask := Rate(grouped)
	return Rate(apart).cover(byTask.Low, byTask.High)
}

// Kappa is Cohen's, for two raters who say yes to the shares a and b of the answers.
// Its interval is that of their agreement, rescaled as the estimate is, and so keeps a
// width where they never differ. a must be neither 0 nor 1.
func Kappa(agreement Interval, a, b float64) Interval {
	chance := a*b + (1-a)*(1-b)
	scale := func(agreed float64) float64 { return max(-1, (agreed-chance)/(1-chance)) }
	return Interval{scale(agreement.Value), scale(agreement.Low), scale(agreement.High)}
}
