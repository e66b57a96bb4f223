package judgecheck

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
)

// outcomes gives each answer a task of its own.
func outcomes(rightAccepted, rightRejected, wrongAccepted, wrongRejected, holes int) (all []Outcome) {
	add := func(n int, right bool, accepted *bool) {
		for range n {
			all = append(all, Outcome{Label: Label{Task: results.Task{ID: fmt.Sprint(len(all))}, Right: right, Kind: fmt.Sprint("is ", right)}, Accepted: accepted})
		}
	}
	add(rightAccepted, true, new(true))
	add(rightRejected, true, new(false))
	add(wrongAccepted, false, new(true))
	add(wrongRejected, false, new(false))
	add(holes, true, nil)
	return all
}

func TestKappa(t *testing.T) {
	for name, tc := range map[string]struct {
		outcomes []Outcome
		want     float64
	}{
		"balanced labels":          {outcomes(20, 5, 10, 15, 0), 0.4},
		"unbalanced labels":        {outcomes(45, 15, 25, 15, 0), 0.06 / 0.46},
		"holes change nothing":     {outcomes(20, 5, 10, 15, 30), 0.4},
		"a judge that accepts all": {outcomes(90, 0, 10, 0, 0), 0},
		"a perfect judge":          {outcomes(5, 0, 0, 5, 0), 1},
		"a contrary judge":         {outcomes(0, 5, 5, 0, 0), -1},
	} {
		if k := measure(tc.outcomes).Kappa; math.Abs(k.Value-tc.want) > 1e-9 || k.Low > k.Value || k.High < k.Value || k.Low == k.High || k.Low < -1 || k.High > 1 {
			t.Errorf("%s: kappa is %+v; want %v, inside an interval", name, k, tc.want)
		}
	}
	if r := measure(outcomes(7, 1, 0, 0, 0)); r.Kappa != nil || r.WrongAccepted != nil {
		t.Errorf("with no wrong answers, kappa is %v and their share %v", r.Kappa, r.WrongAccepted)
	}
}

func TestARightAnswerThatGoldsCallsDoNotShowIsSetAside(t *testing.T) {
	var labels []Label
	var played []*results.Episode
	for id, response := range map[string]string{"shown": `["Ann", "Bo"]`, "cut": `["Ann"]`} {
		label := Label{Task: results.Task{ID: id}, Answer: "Ann and Bo", Right: true}
		labels = append(labels, label)
		played = append(played, &results.Episode{
			Task: label.episode().ID, Strict: new(0), Calls: []results.Call{{Response: response}}, Gold: &results.Gold{Answer: []byte(`["Ann", "Bo"]`)},
		})
	}
	all, err := match(labels, func(yield func(*results.Episode, error) bool) { _ = yield(played[0], nil) && yield(played[1], nil) })
	if r := measure(all); err != nil || r.Judged != 1 || len(r.SetAside) != 1 || r.SetAside[0].ID != "cut" {
		t.Errorf("the report is %+v, %v", r, err)
	}
}

func TestTheReportKeepsHolesApartAndTextHarmless(t *testing.T) {
	all := outcomes(20, 45, 10, 15, 10)
	all[20].Answer, all[20].Kind, all[99].Why = "up\x1b[2Jand\naway", "\x1b[31mred", "down\x1b[0m"
	r := measure(all)
	r.Labels = new("l.jsonl")
	var out strings.Builder
	if err := r.writeText(&out, &results.Summary{}); err != nil || strings.Contains(out.String(), "\x1b") {
		t.Errorf("%v: %q", err, out.String())
	}
	for _, want := range []string{
		"Answer: up [2Jand away", "And 5 more disagreements", "Agreement 35/90 38.9%", "Wrong answers accepted 10/25 40.0%", "Right answers rejected 45/65 69.2%",
		"is false 15/25 (41-77%) 10/25 (23-59%) - 0", "10 of 100 answers got no verdict", "between 35.0% and 45.0%",
	} {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
			t.Errorf("the report lacks %q:\n%s", want, out.String()[out.Len()-1200:])
		}
	}
}

func TestAnExecutorThatMakesNoCallsGivesNoFigures(t *testing.T) {
	_, err := match(nil, func(yield func(*results.Episode, error) bool) {
		yield(&results.Episode{Status: results.StatusAnswered, Gold: &results.Gold{Steps: make([]results.GoldStep, 1)}}, nil)
	})
	if err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("match gives %v", err)
	}
}
