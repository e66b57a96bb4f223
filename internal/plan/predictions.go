package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// submission is a folder of predictions, on its way to being an agent.
type submission struct {
	dir         string
	predictions []upstream.Prediction
}

// readSubmission reads dir, and settles which capability its files are for if
// their folder's name does not say: the one asked for, or else the one that has
// most of their tasks.
func readSubmission(dir string, src suite.Source, asked []int) (*submission, error) {
	predictions, err := upstream.ReadPredictions(dir)
	if err != nil {
		return nil, err
	}
	spellings := map[string]string{}
	for _, domain := range src.Domains() {
		spellings[strings.ToLower(domain)] = domain
	}
	for i, p := range predictions {
		predictions[i].Domain = cmp.Or(spellings[strings.ToLower(p.Domain)], p.Domain)
	}
	s := &submission{dir, predictions}
	loose := slices.IndexFunc(predictions, func(p upstream.Prediction) bool { return p.Capability == 0 })
	if loose < 0 {
		return s, nil
	}
	if len(s.capabilities()) > 1 {
		return nil, fmt.Errorf("%s lies beside capability folders; move it into the one that it is for", predictions[loose].File)
	}
	capability, err := s.guessCapability(src, suite.Chosen(asked))
	if err != nil {
		return nil, err
	}
	for i := range predictions {
		predictions[i].Capability = capability
	}
	return s, nil
}

func (s *submission) guessCapability(src suite.Source, candidates []int) (int, error) {
	ids := map[string]map[string]bool{} // by domain
	for _, p := range s.predictions {
		if ids[p.Domain] == nil {
			ids[p.Domain] = map[string]bool{}
		}
		ids[p.Domain][p.Task] = true
	}
	best, most, tied := candidates[0], 0, false
	for _, capability := range candidates {
		matches := 0
		for _, name := range src.Domains() {
			if ids[name] == nil {
				continue
			}
			tasks, err := src.Tasks(name, capability)
			if err != nil {
				return 0, err
			}
			for i := range tasks {
				if ids[name][tasks[i].ID] {
					matches++
				}
			}
		}
		if matches > most {
			best, most, tied = capability, matches, false
		} else if matches == most && most > 0 {
			tied = true
		}
	}
	if tied {
		return 0, fmt.Errorf("the predictions in %s fit more than one capability; say which with --capability", s.dir)
	}
	return best, nil
}

// capabilities lists those that the submission has files for.
func (s *submission) capabilities() []int {
	var all []int
	for _, p := range s.predictions {
		if !slices.Contains(all, p.Capability) {
			all = append(all, p.Capability)
		}
	}
	return all
}

// name is what outputs call a submission: its folder's name.
func (s *submission) name() string {
	path, err := filepath.Abs(s.dir)
	if err != nil {
		path = s.dir
	}
	return strings.ToValidUTF8(filepath.Base(path), "_")
}

// unplayable says why, for each task whose prediction is too large. That limit is
// ours, so the task is left out and not failed.
func (s *submission) unplayable() map[results.Task]string {
	why := map[results.Task]string{}
	for _, p := range s.predictions {
		if p.LeftOut != "" {
			why[results.Task{Capability: p.Capability, Domain: p.Domain, ID: p.Task}] = p.LeftOut
		}
	}
	return why
}

// pack adds each domain's scripts to sources. It says which tasks have no
// prediction, since each scores 0, and which predictions have no task.
func (s *submission) pack(sources *chunk.Sources, domains []*domain, warn func(string)) (*vakrav1.PredictionsAgent, error) {
	type key struct {
		capability   int
		domain, task string
	}
	unused := map[key]*vakrav1.Script{}
	for _, p := range s.predictions {
		if p.Script != nil {
			unused[key{p.Capability, p.Domain, p.Task}] = p.Script
		}
	}
	agent, total, missing := &vakrav1.PredictionsAgent{Scripts: map[string]*vakrav1.File{}}, 0, 0
	for _, d := range domains {
		scripts := &vakrav1.Scripts{}
		for _, task := range d.chosen {
			if script := unused[key{task.Capability, d.name, task.ID}]; script != nil {
				scripts.Tasks = append(scripts.Tasks, &vakrav1.TaskScript{Capability: int32(task.Capability), Task: task.ID, Script: script})
			}
		}
		for i := range d.tasks {
			delete(unused, key{d.tasks[i].Capability, d.name, d.tasks[i].ID})
		}
		total, missing = total+len(d.chosen), missing+len(d.chosen)-len(scripts.Tasks)
		encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(scripts)
		if err != nil {
			return nil, fmt.Errorf("encode the predictions for %s: %w", d.name, err)
		}
		agent.Scripts[d.name] = sources.AddBytes("the predictions for "+d.name, encoded)
	}
	if first := s.predictions[0]; missing == total {
		return nil, fmt.Errorf("no prediction in %s is for a selected task (the first is %s, in %s); check --suite, --split, --capability and --domain",
			s.dir, first.Task, first.File)
	}
	if missing > 0 {
		warn(fmt.Sprintf("%d of the %d selected tasks have no prediction, and score 0; narrow the run with --domain to leave them out", missing, total))
	}
	for _, p := range s.predictions {
		if unused[key{p.Capability, p.Domain, p.Task}] != nil {
			warn(fmt.Sprintf("%d predictions are for tasks outside this run, such as %s in %s", len(unused), p.Task, p.File))
			break
		}
	}
	return agent, nil
}
