package upstream

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

const datasetFix = "download the file again, or undo any edits to it"

// Tasks reads a domain's questions, each with its gold if the dataset has that.
// Gold for a question that is not in the input file is left out, so an input
// file can be cut down by hand. A task too large to read has only its id and
// [suite.Task.LeftOut].
func (s *Source) Tasks(domain string, capability int) ([]suite.Task, error) {
	if s.split == "" {
		return nil, fmt.Errorf("no tasks: VAKRA's dataset is not in %s, which should hold test/ or train/; download it there, or point --data at it", s.data)
	}
	input, output, err := s.taskFiles(domain, capability)
	if err != nil || !isPlainName(domain) {
		return nil, err
	}
	var tasks []suite.Task
	places := map[string]int{}
	err = readRecords(input, datasetFix, func(uuid string, record *pyjson.Object) error {
		task, err := taskOf(record)
		task.ID, task.Capability, task.Evaluator = uuid, capability, s.revision.evaluator
		places[uuid] = len(tasks)
		tasks = append(tasks, task)
		return leaveOutIfCut(&tasks[len(tasks)-1], "dialog", err)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read tasks: %w", err)
	}
	err = readRecords(output, datasetFix, func(uuid string, record *pyjson.Object) error {
		if i, ok := places[uuid]; ok && tasks[i].LeftOut == "" {
			err := addGold(&tasks[i], record)
			if gold := tasks[i].Gold; gold != nil && capability == suite.TableTools && s.revision.storedResponses {
				gold.ResponseDigests = storedResponses(record)
			}
			return leaveOutIfCut(&tasks[i], "gold", err)
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read gold: %w", err)
	}
	if capability == suite.MultiTurn {
		for i := range tasks {
			// A policy that cannot be read is a finding about one task, which its rule records.
			tasks[i].Rule, _ = s.topics.Read(tasks[i].Policy, domain)
		}
	}
	if capability == suite.TableTools {
		err = s.useTables(domain, tasks)
	} else {
		err = s.useLiveNames(domain, tasks)
	}
	if err != nil {
		return nil, err
	}
	return tasks, nil
}

func (s *Source) taskFiles(domain string, capability int) (input, output string, err error) {
	folder, err := capabilityFolder(capability)
	if err == nil {
		input, err = locate(s.data, s.split, folder, "input", domain+".json")
	}
	if err == nil {
		output, err = locate(s.data, s.split, folder, "output", domain+".json")
	}
	return input, output, err
}

// taskOf reads an input record. Its last turn is the question.
func taskOf(record *pyjson.Object) (task suite.Task, err error) {
	if record.Value("dialogue") == omitted {
		return task, errOmitted
	}
	dialogue, _ := record.Value("dialogue").(*pyjson.Object)
	turns, err := objectsIn(dialogue.Value("turns"), "turns")
	if err == nil && len(turns) == 0 {
		// An older export has no dialogue, only its gold.
		if turns, err = objectsIn(record.Value("ground_truth"), "ground_truth"); err == nil {
			err = addGold(&task, record)
		}
	}
	if err != nil {
		return task, err
	}
	if len(turns) == 0 {
		return task, errors.New(`want the question in "dialogue": {"turns": [...]}`)
	}
	last := len(turns) - 1
	for i, turn := range turns {
		query, ok := turn.Value("query").(string)
		if !ok {
			return task, fmt.Errorf(`turn %d has no "query" text`, i+1)
		}
		if query = strings.Clone(query); i == last {
			task.Query = query
		} else {
			task.History = append(task.History, suite.Turn{Query: query, Answer: pastAnswer(turn)})
		}
	}
	task.Policy = policyOf(record)
	task.TurnID, err = turnID(turns[last], last)
	return task, err
}

// pastAnswer is what upstream's runner shows of a history turn's answer: nothing
// if Python takes it as false, and never what only the gold file has.
func pastAnswer(turn *pyjson.Object) string {
	answer := turn.Value("answer")
	text := textOf(answer)
	if _, isText := answer.(string); !isText && slices.Contains([]string{"False", "0", "0.0", "-0.0", "[]", "{}"}, text) {
		return ""
	}
	return text
}

func policyOf(record *pyjson.Object) string {
	return strings.TrimSpace(textOf(record.Value("additional_instructions")))
}

// turnID takes a turn's place in its dialog if it has no id.
func turnID(turn *pyjson.Object, place int) (int, error) {
	v := turn.Value("turn_id")
	if v == nil || v == "" {
		return place, nil
	}
	id, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(pyjson.Str(v)), ".0"), 10, 32)
	if err != nil {
		return 0, fmt.Errorf(`"turn_id" is %.40s, not a whole number`, pyjson.Dumps(v))
	}
	return int(id), nil
}
