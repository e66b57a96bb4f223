package judgecheck

import (
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/stats"
	"github.com/vakra-cluster/vakra/internal/score"
)

// Report is what a check found, in the shape of --json.
type Report struct {
	Judge results.JudgeManifest `json:"judge"`
	Suite string                `json:"suite"`
	// Labels is the file. It is nil if the answers are Generated, and Seed is nil if not.
	Labels    *string  `json:"labels"`
	Generated bool     `json:"generated"`
	Seed      *int64   `json:"seed"`
	Spent     *float64 `json:"spent_usd"`
	Figures
	// Kappa is nil unless both right and wrong answers were judged.
	Kappa         *Estimate `json:"kappa"`
	Kinds         []Kind    `json:"kinds"`
	Disagreements []Outcome `json:"disagreements"`
	Holes         []Outcome `json:"holes"`
	// SetAside are right answers that no judge should find grounded, since gold's own
	// calls do not show gold. They are in no figure.
	SetAside []Outcome `json:"set_aside"`
}

// Figures are of the answers that were judged. A share of no answers is nil.
type Figures struct {
	Answers       int    `json:"answers"`
	Judged        int    `json:"judged"`
	Agreement     *Share `json:"agreement"`
	WrongAccepted *Share `json:"wrong_accepted"`
	RightRejected *Share `json:"right_rejected"`
}

// Kind is the figures of one kind of answer.
type Kind struct {
	Kind string `json:"kind"`
	Figures
}

// Estimate has a 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Share is so many answers of so many.
type Share struct {
	Count int `json:"count"`
	Of    int `json:"of"`
	Estimate
}

// Outcome is a label, and what became of its answer.
type Outcome struct {
	Label
	// Accepted is the episode's strict, and nil for a hole.
	Accepted *bool `json:"accepted"`
	// Why is the finding that decided it, or the reason for the hole.
	Why   string          `json:"why"`
	Query string          `json:"query"`
	Gold  json.RawMessage `json:"gold"`

	goldHidden bool
}

// match pairs each label with its episode.
func match(labels []Label, episodes iter.Seq2[*results.Episode, error]) ([]Outcome, error) {
	outcomes, waiting := make([]Outcome, len(labels)), map[results.Task][]*Outcome{}
	for i, label := range labels {
		outcomes[i] = Outcome{Label: label, Why: "the run stopped before it"}
		waiting[label.episode()] = append(waiting[label.episode()], &outcomes[i])
	}
	for e, err := range episodes {
		if err != nil {
			return nil, err
		}
		gold := results.OrZero(e.Gold)
		if e.Status == results.StatusAnswered && len(e.Calls) == 0 && len(gold.Steps) > 0 {
			return nil, errors.New("an executor did not make gold's calls, so it is older than this vakra; upgrade the cluster's roles, and check again into a new --out")
		}
		for _, o := range waiting[e.TaskKey()] {
			o.goldHidden = o.Right && e.Strict != nil && !score.ShowsGold(e.Query, string(gold.Answer), responsesOf(e))
			if o.Query, o.Gold, o.Why = e.Query, gold.Answer, cmp.Or(why(e), o.Why); e.Strict != nil {
				o.Accepted = new(*e.Strict == 1)
			}
		}
	}
	return outcomes, nil
}

func responsesOf(e *results.Episode) []string {
	responses := []string{results.OrZero(e.Opening).Response}
	for _, call := range e.Calls {
		responses = append(responses, call.Response)
	}
	return responses
}

// why takes the finding that failed, which is the judge's last. If none did, it takes the
// first that held the answer against gold.
func why(e *results.Episode) string {
	judge := results.OrZero(e.Judge)
	if finding := cmp.Or(judge.Complete, judge.Grounded, judge.Correct); finding != nil {
		if finding.Pass {
			finding = cmp.Or(judge.Correct, finding)
		}
		return cmp.Or(finding.Explanation, finding.Raw, "The judge gives no reason.")
	}
	return cmp.Or(judge.Error, results.OrZero(e.Error), results.OrZero(e.FailureEvidence))
}

func measure(outcomes []Outcome) *Report {
	setAside := slices.DeleteFunc(append([]Outcome{}, outcomes...), func(o Outcome) bool { return !o.goldHidden })
	outcomes = slices.DeleteFunc(slices.Clone(outcomes), func(o Outcome) bool { return o.goldHidden })
	r := &Report{Figures: figuresOf(outcomes), Disagreements: []Outcome{}, Holes: []Outcome{}, SetAside: setAside}
	byKind := map[string][]Outcome{}
	for _, o := range outcomes {
		if byKind[o.Kind] = append(byKind[o.Kind], o); o.Accepted == nil {
			r.Holes = append(r.Holes, o)
		} else if *o.Accepted != o.Right {
			r.Disagreements = append(r.Disagreements, o)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		r.Kinds = append(r.Kinds, Kind{kind, figuresOf(byKind[kind])})
	}
	if right, wrong, all := r.RightRejected, r.WrongAccepted, float64(r.Judged); right != nil && wrong != nil {
		accepted := right.Of - right.Count + wrong.Count
		r.Kappa = new(Estimate(stats.Kappa(stats.Interval(r.Agreement.Estimate), float64(right.Of)/all, float64(accepted)/all)))
	}
	return r
}

func figuresOf(outcomes []Outcome) Figures {
	var agreed, accepted, rejected tally
	for _, o := range outcomes {
		if o.Accepted == nil {
			continue
		}
		if agreed.add(o.Task, *o.Accepted == o.Right); o.Right {
			rejected.add(o.Task, !*o.Accepted)
		} else {
			accepted.add(o.Task, *o.Accepted)
		}
	}
	return Figures{Answers: len(outcomes), Judged: agreed.all.Of, Agreement: agreed.share(), WrongAccepted: accepted.share(), RightRejected: rejected.share()}
}

// tally keeps its tasks in order, so that the same answers give the same last digit.
type tally struct {
	all    stats.Hits
	tasks  []stats.Hits
	places map[results.Task]int
}

func (t *tally) add(task results.Task, hit bool) {
	if t.places == nil {
		t.places = map[results.Task]int{}
	}
	if _, known := t.places[task]; !known {
		t.places[task], t.tasks = len(t.tasks), append(t.tasks, stats.Hits{})
	}
	for _, hits := range []*stats.Hits{&t.all, &t.tasks[t.places[task]]} {
		if hits.Of++; hit {
			hits.Count++
		}
	}
}

func (t *tally) share() *Share {
	if t.all.Of == 0 {
		return nil
	}
	return &Share{t.all.Count, t.all.Of, Estimate(stats.Share(t.tasks))}
}
