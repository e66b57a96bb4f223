package plan

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Answers are final answers to put to a run's judge. Each is played as an episode that
// makes gold's calls and then gives it.
type Answers interface {
	// Narrow spares the plan from reading what no answer needs.
	Narrow(src suite.Source, s Selection) (Selection, error)
	// To returns one or more answers to the selected tasks, in any number for each.
	To(tasks []Task, warn func(string)) ([]Answer, error)
}

// Task is a selected task.
type Task struct {
	Domain string
	*suite.Task
}

// Answer is a final answer to a task that has gold.
type Answer struct {
	Task Task
	Text string
}

// AnswerMark follows a task's id in that of the episode which gives this answer to it.
func AnswerMark(text string) string { return fmt.Sprintf("~%.6x", sha256.Sum256([]byte(text))) }

// addAnswers gives the spec all but its shards. An agent plays a task once, so each
// answer gets a copy of its task, and no episode is played that nobody asked about.
func (p *Plan) addAnswers(ctx context.Context, r Request, src suite.Source, warn func(string)) (domains []*domain, err error) {
	if r.Selection, err = r.Answers.Narrow(src, r.Selection); err != nil {
		return nil, err
	}
	if domains, err = r.chooseWork(ctx, src, warn); err != nil {
		return nil, err
	}
	var tasks []Task
	for _, d := range domains {
		for i := range d.chosen {
			tasks = append(tasks, Task{d.name, &d.chosen[i]})
		}
	}
	answers, err := r.Answers.To(tasks, warn)
	if err != nil {
		return nil, err
	}
	byDomain, seen := map[string][]Answer{}, map[Answer]bool{}
	for _, answer := range answers {
		if !seen[answer] {
			seen[answer], byDomain[answer.Task.Domain] = true, append(byDomain[answer.Task.Domain], answer)
		}
	}
	domains = slices.DeleteFunc(domains, func(d *domain) bool { return byDomain[d.name] == nil })
	agent := &vakrav1.PredictionsAgent{Scripts: map[string]*vakrav1.File{}}
	for _, d := range domains {
		encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(d.answerWith(byDomain[d.name]))
		if err != nil {
			return nil, fmt.Errorf("encode the answers for %s: %w", d.name, err)
		}
		agent.Scripts[d.name] = p.Sources.AddBytes("the answers for "+d.name, encoded)
	}
	p.Spec.Agents = []*vakrav1.AgentSpec{{Name: "answers", Kind: &vakrav1.AgentSpec_Predictions{Predictions: agent}}}
	p.Spec.LeftOut, p.Spec.Excluded, p.Spec.ExcludedDomains = nil, nil, nil // those are tasks, and this run is of answers
	return domains, nil
}

// answerWith replaces the domain's tasks by one for each answer, and returns their scripts.
func (d *domain) answerWith(answers []Answer) *vakrav1.Scripts {
	slices.SortStableFunc(answers, func(a, b Answer) int { return a.Task.Capability - b.Task.Capability })
	scripts, copies := &vakrav1.Scripts{}, make([]suite.Task, len(answers))
	for i, answer := range answers {
		copies[i] = *answer.Task.Task
		copies[i].ID += AnswerMark(answer.Text)
		scripts.Tasks = append(scripts.Tasks, &vakrav1.TaskScript{
			Capability: int32(copies[i].Capability), Task: copies[i].ID, Script: &vakrav1.Script{GoldCalls: true, Answer: answer.Text},
		})
	}
	d.tasks, d.chosen = copies, copies
	return scripts
}
