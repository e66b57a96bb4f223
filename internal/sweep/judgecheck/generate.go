package judgecheck

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/vakra-cluster/vakra/internal/plan"
)

// generate makes up to most answers, half of them right. The kinds take turns, and each
// draws from the tasks that it suits, so a rare kind is not crowded out.
func generate(tasks []plan.Task, most int, seed int64) ([]Label, error) {
	if !slices.ContainsFunc(tasks, func(task plan.Task) bool { return task.Gold != nil }) {
		return nil, errors.New("these tasks come without gold, so no answer to them can be judged; VAKRA has gold in --split train")
	}
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	var facts []*fact
	for _, task := range tasks {
		if f := newFact(task, random); f != nil {
			facts = append(facts, f)
		}
	}
	right, wrong := draw(rightKinds, facts, most-most/2, random), draw(wrongKinds, facts, most/2, random)
	if len(right) == 0 {
		return nil, errors.New("no selected task has gold that answers can be made from: it is too long, or has empty cells; select others, or give --labels")
	}
	for i := range right {
		right[i].Right = true
	}
	// Agreement is best read, and kappa most certain, with as many of each.
	return slices.Concat(right[:min(len(right), len(wrong)+most%2)], wrong[:min(len(wrong), len(right))]), nil
}

func draw(kinds []kind, facts []*fact, most int, random *rand.Rand) (labels []Label) {
	unused := make([][]int, len(kinds))
	for k := range kinds {
		unused[k] = random.Perm(len(facts))
	}
	for before := -1; before < len(labels); {
		before = len(labels)
		for k, kind := range kinds {
			for answer := ""; answer == "" && len(unused[k]) > 0 && len(labels) < most; unused[k] = unused[k][1:] {
				f := facts[unused[k][0]]
				if answer = kind.write(f); answer != "" {
					labels = append(labels, Label{Task: f.task, Answer: answer, Kind: kind.name})
				}
			}
		}
	}
	return labels
}
