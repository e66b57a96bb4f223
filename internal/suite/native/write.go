package native

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// Content is a domain to be written. Its tools take :name marks and no defaults, and
// each of gold's calls that gives a table has a label.
type Content struct {
	Name string
	// Database is the path of the SQLite file, which is copied.
	Database string
	// Topic and Documents are the keys of domain.yaml.
	Topic, Documents string
	Tools            []suite.SQLTool
	Passages         []suite.Passage
	Tasks            []suite.Task
	// Parts has each task's part by its id, or is empty in a suite that is not split.
	Parts map[string]string
}

// Write makes a suite in an empty folder. It then reads the suite back, and fails
// unless the tools and tasks are the ones that it was given.
func Write(dir, name, description string, domains []Content) error {
	version, split := 1, any(nil)
	if slices.ContainsFunc(domains, func(c Content) bool { return len(c.Parts) > 0 }) {
		version, split = splitFormat, true
	}
	if err := writeYAML(dir, manifestFile, mapping("format", version, "name", name, "description", description, "split", split)); err != nil {
		return err
	}
	for i := range domains {
		if err := domains[i].write(filepath.Join(dir, domains[i].Name)); err != nil {
			return err
		}
	}
	written, err := Open(dir)
	if err != nil {
		return err
	}
	for i := range domains {
		if err := domains[i].compare(written.domains[domains[i].Name]); err != nil {
			return err
		}
	}
	return nil
}

func (c *Content) write(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	ids := map[string]string{}
	var tools, passages, tasks []any
	for _, p := range c.Passages {
		passages, ids[p.Text] = append(passages, mapping("id", p.ID, "text", p.Text)), p.ID
	}
	for i := range c.Tools {
		tools = append(tools, toolNode(&c.Tools[i]))
	}
	for i := range c.Tasks {
		tasks = append(tasks, taskNode(&c.Tasks[i], c.Parts[c.Tasks[i].ID], ids))
	}
	return errors.Join(
		writeYAML(dir, settingsFile, mapping("topic", c.Topic, "documents", c.Documents)),
		writeYAML(dir, toolsFile, list(tools)),
		writeYAML(dir, documentsFile, list(passages)),
		writeYAML(dir, tasksFile, list(tasks)),
		copyDatabase(filepath.Join(dir, databaseFile), c.Database),
	)
}

func (c *Content) compare(d *domain) error {
	if _, err := d.database(); err != nil { // which checks the tools and tables against it
		return err
	}
	tools, toolsErr := d.tools()
	tasks, tasksErr := d.tasks()
	if err := errors.Join(toolsErr, tasksErr); err != nil {
		return err
	}
	for i, tool := range c.Tools {
		if !reflect.DeepEqual(tool, tools.SQL[i]) {
			return fmt.Errorf("tool %s of %s does not read back as it was written", tool.Name, c.Name)
		}
	}
	for i, task := range c.Tasks {
		if !reflect.DeepEqual(task, tasks.tasks[i]) {
			return fmt.Errorf("task %s does not read back as it was written", task.ID)
		}
	}
	return nil
}

// CanHold reports whether a task's "table" can say what a universe does. It cannot
// where a joined column has = in its name, or a name has spaces around it.
func CanHold(u *suite.Universe) bool {
	n := &yamlfile.Node{Kind: yamlfile.List}
	for _, item := range tableItems(u) {
		n.Items = append(n.Items, &yamlfile.Node{Text: item})
	}
	t, err := readTable(u.ID, n, nil)
	return err == nil && reflect.DeepEqual(t.Tables, u.Tables) && reflect.DeepEqual(t.Joins, u.Joins)
}

func tableItems(u *suite.Universe) []string {
	var items []string
	for i, t := range u.Tables {
		item := t.Table
		if t.Alias != "" && t.Alias != t.Table {
			if !alias.MatchString(item) {
				item = `"` + item + `"`
			}
			item += " as " + t.Alias
		}
		if i > 0 {
			item += " on " + u.Joins[i-1].Left + " = " + u.Joins[i-1].Right
		}
		items = append(items, item)
	}
	return items
}

func toolNode(t *suite.SQLTool) *yaml.Node {
	var parameters []any
	for _, p := range t.Parameters {
		parameters = append(parameters, mapping("name", p.Name, "type", p.Type, "description", p.Description))
	}
	return mapping("name", t.Name, "description", t.Description, "written_by", t.WrittenBy,
		"capabilities", inline(list(t.Capabilities)), "parameters", list(parameters),
		"sql", t.SQL, "result", literal(t.Result), "empty", literal(t.Empty))
}

func taskNode(t *suite.Task, part string, passageIDs map[string]string) *yaml.Node {
	var table, tools, answer any
	if t.Universe != nil {
		if table = list(tableItems(t.Universe)); t.Universe.Selection {
			tools = selection
		}
	}
	var history, calls []any
	for _, turn := range t.History {
		history = append(history, mapping("query", turn.Query, "answer", turn.Answer))
	}
	if t.Gold != nil {
		answer = literal(t.Gold.Answer)
		for _, call := range t.Gold.Calls {
			var passages []string
			for _, text := range call.Passages {
				passages = append(passages, passageIDs[text])
			}
			calls = append(calls, inline(mapping("name", call.Name, "arguments", literal(call.Arguments), "label", call.Label, "passages", list(passages))))
		}
	}
	return mapping("id", t.ID, "capability", t.Capability, "split", part, "table", table, "tools", tools, "history", list(history),
		"policy", t.Policy, "query", t.Query, "written_by", t.WrittenBy, "calls", list(calls), "answer", answer)
}

// writeYAML writes no file for a nil document.
func writeYAML(dir, file string, doc *yaml.Node) error {
	if doc == nil {
		return nil
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(doc), encoder.Close()); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, file+".yaml"), out.Bytes(), 0o644)
}

func copyDatabase(to, from string) error {
	in, err := sqlite.OpenLocal(context.Background(), suite.Database{Path: from})
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.NewSectionReader(in, 0, in.Size()))
	return errors.Join(err, out.Close())
}
