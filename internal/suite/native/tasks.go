package native

import (
	"errors"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

const maxIDLength = 200

type taskEntry struct {
	At         yamlfile.Pos
	ID         string         `yaml:"id,required"`
	Capability *int           `yaml:"capability"`
	Split      *yamlfile.Node `yaml:"split"`
	Table      *yamlfile.Node `yaml:"table"`
	Tools      *yamlfile.Node `yaml:"tools"`
	History    []turnEntry    `yaml:"history"`
	Policy     string         `yaml:"policy"`
	Query      string         `yaml:"query,required"`
	Calls      []callEntry    `yaml:"calls"`
	Answer     *yamlfile.Node `yaml:"answer"`
	WrittenBy  string         `yaml:"written_by"`
}

type turnEntry struct {
	Query  string `yaml:"query,required"`
	Answer string `yaml:"answer,required"`
}

// taskList is a domain's tasks.
type taskList struct {
	tasks  []suite.Task
	tables []*table          // of those in capability 1
	parts  map[string]string // by id
}

func readTasks(d *domain) (*taskList, error) {
	offered, err := d.offer()
	if err != nil {
		return nil, err
	}
	doc, err := d.folder.parse(tasksFile)
	if err != nil {
		return nil, err
	}
	var nodes []*yamlfile.Node
	if doc != nil {
		if err := doc.DecodeAs("the file", &nodes); err != nil {
			return nil, err
		}
	}
	if len(nodes) == 0 && !offered.serves(suite.MultiTurn) && !d.folder.mentions(documentsFile) {
		return nil, errors.New(d.noTools())
	}
	list := &taskList{parts: map[string]string{}}
	lines := map[string]int{}
	for _, node := range nodes {
		task, table, err := readTask(node, offered)
		if err != nil {
			return nil, err
		}
		if first, ok := lines[task.ID]; ok {
			return nil, node.Errorf("task id %q is already used on line %d; give each task its own", task.ID, first)
		}
		if list.parts[task.ID], err = readPart(node, d.source.split); err != nil {
			return nil, err
		}
		lines[task.ID] = node.Line
		list.tasks = append(list.tasks, *task)
		if table != nil {
			list.tables = append(list.tables, table)
		}
	}
	return list, nil
}

// readTask also returns the task's table, if it has one.
func readTask(node *yamlfile.Node, offered *offer) (*suite.Task, *table, error) {
	var entry taskEntry
	if err := node.DecodeAs("the task", &entry); err != nil {
		return nil, nil, err
	}
	entry.Policy = strings.TrimSpace(entry.Policy)
	task := &suite.Task{ID: strings.TrimSpace(entry.ID), Query: strings.TrimSpace(entry.Query), Policy: entry.Policy, TurnID: len(entry.History), WrittenBy: entry.WrittenBy}
	if len(task.ID) > maxIDLength || strings.ContainsFunc(task.ID, func(r rune) bool { return r == ',' || !unicode.IsPrint(r) }) {
		return nil, nil, node.Get("id").Errorf("%.80q cannot be a task's id; use one line of at most %d bytes, with no commas", task.ID, maxIDLength)
	}
	var err error
	if task.Capability, err = capabilityOf(node, &entry, offered); err != nil {
		return nil, nil, err
	}
	if task.Capability == suite.TableTools {
		t, err := readTable(task.ID, entry.Table, entry.Tools)
		if err != nil {
			return nil, nil, err
		}
		task.Universe = &t.Universe
		task.Gold, err = readGold(&entry, t.readCalls)
		return task, t, err
	}
	if !offered.serves(task.Capability) {
		return nil, nil, node.Errorf("task %q is of capability %d, and %s", task.ID, task.Capability, offered.domain.noTools())
	}
	for _, turn := range entry.History {
		task.History = append(task.History, suite.Turn{Query: strings.TrimSpace(turn.Query), Answer: strings.TrimSpace(turn.Answer)})
	}
	if task.Rule, err = readPolicy(node.Get("policy"), &entry, offered); err != nil {
		return nil, nil, err
	}
	for _, call := range entry.Calls {
		if i, ok := offered.index[call.Name]; ok && !offered.SQL[i].OfferedIn(task.Capability) {
			return nil, nil, call.At.Errorf("%s is not offered in capability %d, which task %q is of; add it to the tool's capabilities", call.Name, task.Capability, task.ID)
		}
	}
	task.Gold, err = readGold(&entry, offered.readCalls)
	return task, nil, err
}
