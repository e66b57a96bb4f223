package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Prediction is one record of a submission.
type Prediction struct {
	// Capability is 0 if no folder's name says which it is.
	Capability int
	// Domain is the file's name in lower case, by which upstream pairs it with gold.
	Domain string
	Task   string
	File   string
	// Script is nil if LeftOut says why the prediction cannot be played.
	Script  *vakrav1.Script
	LeftOut string
}

// ReadPredictions reads a submission: a folder of capability folders, or one
// capability's files alone. It is an error to find no prediction.
func ReadPredictions(dir string) ([]Prediction, error) {
	if err := refuseRunFolder(dir); err != nil {
		return nil, err
	}
	files, err := predictionFiles(dir)
	if err != nil {
		return nil, fmt.Errorf("read predictions: %w; %s", err, predictionsFix)
	}
	var all []Prediction
	// Two runs of one capability can lie side by side, under different dates.
	fileOf := map[Prediction]string{}
	nameOf := map[string]string{} // by folder and domain
	for _, file := range files {
		predictions, err := readPredictionFile(file)
		if err != nil && isLog(file.File) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("read predictions: %w", err)
		}
		folder, name := filepath.Dir(file.File), filepath.Base(file.File)
		place := filepath.Join(folder, file.Domain)
		if twin, taken := nameOf[place]; taken {
			return nil, fmt.Errorf("read predictions: %w", twoForms(folder, twin, name))
		}
		nameOf[place] = name
		for _, p := range predictions {
			key := Prediction{Capability: p.Capability, Domain: p.Domain, Task: p.Task}
			if other, repeated := fileOf[key]; repeated {
				return nil, fmt.Errorf("read predictions: uuid %s is in both %s and %s; point --predictions at one run's folder", p.Task, other, p.File)
			}
			fileOf[key] = p.File
		}
		all = append(all, predictions...)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("no predictions in %s; %s", dir, predictionsFix)
	}
	return all, nil
}

const predictionsFix = "point --predictions at a folder of <domain>.json files, or of capability_N folders that hold them"

// refuseRunFolder knows a run's output folder, whose summary.json would otherwise
// be read as a domain's predictions.
func refuseRunFolder(dir string) error {
	submissions := filepath.Join(dir, "submission")
	if _, err := os.Stat(filepath.Join(dir, "summary.json")); err == nil && isFolder(submissions) {
		agent := "<agent>"
		if agents, _ := os.ReadDir(submissions); len(agents) == 1 {
			agent = agents[0].Name()
		}
		return fmt.Errorf("%s is a run's output folder; point --predictions at %s", dir, filepath.Join(submissions, agent))
	}
	return nil
}

// predictionFiles lists the files in dir and in its capability folders, each
// as a Prediction that lacks only a task and a script.
func predictionFiles(dir string) ([]Prediction, error) {
	absolute, err := filepath.Abs(dir) // "." has a name too
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	capability := capabilityOfFolder(filepath.Base(absolute))
	var files []Prediction
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		domain, isJSON := domainOfFile(plainForm(name))
		switch {
		case isFolder(path):
			if capabilityOfFolder(name) == 0 {
				continue
			}
			inner, err := predictionFiles(path)
			if err != nil {
				return nil, err
			}
			files = append(files, inner...)
		case isJSON && plainForm(name) != resultsFile && !strings.HasSuffix(domain, "_tools"):
			files = append(files, Prediction{Capability: capability, Domain: domain, File: path})
		}
	}
	return files, nil
}

// numberedFolder also matches upstream's runner, which puts a date after the number.
var numberedFolder = regexp.MustCompile(`(?i)^capability_([1-4])(\D|$)`)

func capabilityOfFolder(name string) int {
	if match := numberedFolder.FindStringSubmatch(name); match != nil {
		return int(match[1][0] - '0')
	}
	return 0
}

// isLog says whether a file is sound JSON Lines with no prediction in it, as
// the logs are that runners keep beside a submission.
func isLog(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".jsonl") && readList(path, "", func(_ int, item any) error {
		if record, _ := item.(*pyjson.Object); firstOf(record, "output", "ground_truth") != nil {
			return errors.New("a prediction")
		}
		return nil
	}) == nil
}

func readPredictionFile(file Prediction) (predictions []Prediction, err error) {
	const fix = `write each record as {"uuid", "output": [{"answer", "sequence": {"tool_call": [{"name", "arguments"}]}}]}`
	err = readRecords(file.File, fix, func(uuid string, record *pyjson.Object) (err error) {
		p := file
		p.Task = uuid
		if p.Script, err = scriptOf(record); errors.Is(err, errOmitted) || err == nil && !fits(p.Script) {
			p.Script, p.LeftOut, err = nil, tooLarge("prediction"), nil
		}
		predictions = append(predictions, p)
		return err
	})
	return predictions, err
}

// fits holds a prediction to the size of a task, so that any gold answer can be one.
func fits(script *vakrav1.Script) bool {
	return proto.Size(script) <= suite.MaxTaskBytes && !isOmitted(script.GetAnswer()) &&
		!slices.ContainsFunc(script.GetCalls(), func(c *vakrav1.ToolCall) bool { return isOmitted(c.GetName(), c.GetArguments()) })
}

func scriptOf(record *pyjson.Object) (*vakrav1.Script, error) {
	turn, err := lastTurn(record)
	if err != nil {
		return nil, err
	}
	calls, err := callsOf(turn)
	if err != nil {
		return nil, err
	}
	script := &vakrav1.Script{Answer: answerText(turn.Value("answer"))}
	for _, c := range calls {
		script.Calls = append(script.Calls, &vakrav1.ToolCall{Name: c.name, Arguments: c.arguments})
	}
	_, hasOutput := record.Get("output")
	switch failed := strings.EqualFold(strings.TrimSpace(textOf(record.Value("status"))), statusError); {
	case failed && strings.TrimSpace(script.Answer) == "":
		script.Answer, script.Error = "", cmp.Or(textOf(record.Value("error")), "the prediction has status error")
	case turn == nil && !hasOutput:
		return nil, errors.New(`it has no "output"`)
	case turn == nil:
		script.Error = "the prediction has no turn"
	}
	return script, nil
}

// answerText reads an answer written as rows the way upstream's evaluator does:
// by the first column alone.
func answerText(v any) string {
	rows, ok := v.([]any)
	if !ok {
		return textOf(v)
	}
	var values []string
	for _, row := range rows {
		if cells, ok := row.([]any); !ok {
			values = append(values, pyjson.Str(row))
		} else if len(cells) > 0 {
			values = append(values, pyjson.Str(cells[0]))
		}
	}
	return strings.Clone(strings.Join(values, ", "))
}
