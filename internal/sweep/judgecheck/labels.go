package judgecheck

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

const (
	maxFileBytes = 64 << 20
	noKind       = "(no kind)"
)

var keys = []string{"task", "domain", "capability", "answer", "right", "kind"}

func readLabels(path string) ([]Label, error) {
	var data []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		data, err = yamlfile.Read(path, file, maxFileBytes)
	}
	if err != nil {
		return nil, fmt.Errorf("--labels: %w", err)
	}
	return parseLabels(path, data)
}

// parseLabels reads JSON Lines, or a list in JSON or YAML.
func parseLabels(name string, data []byte) ([]Label, error) {
	const want = "want a JSON object on each line, with task, domain, answer and right"
	root, err := yamlfile.ParseList(name, data)
	switch {
	case err != nil:
		return nil, err
	case len(root.Items) == 0:
		return nil, fmt.Errorf("%s lists no labels; %s", name, want)
	case len(root.Items) > MostAnswers:
		return nil, fmt.Errorf("%s has %d labels, and the most is %d; check a part of them", name, len(root.Items), MostAnswers)
	}
	labels, spellings := make([]Label, len(root.Items)), map[string]string{}
	for i, item := range root.Items {
		if item.Kind != yamlfile.Mapping {
			return nil, item.Errorf("a label is %s; %s", item.Describe(), want)
		}
		if labels[i], err = parseLabel(item); err != nil {
			return nil, err
		}
		kind := strings.ToLower(labels[i].Kind)
		spellings[kind] = cmp.Or(spellings[kind], labels[i].Kind)
		labels[i].Kind = spellings[kind]
	}
	return labels, nil
}

func parseLabel(n *yamlfile.Node) (Label, error) {
	// Raters add keys of their own, such as a note. One that is nearly ours is a slip.
	n.Fields = slices.DeleteFunc(n.Fields, func(f yamlfile.Field) bool {
		meant, near := nearest.Name(f.Key, keys)
		return !near || meant != f.Key && n.Get(meant) != nil
	})
	if right := n.Get("right"); right != nil { // as strict is written in episodes.jsonl
		right.Text = cmp.Or(map[string]string{"1": "true", "0": "false"}[right.Text], right.Text)
	}
	var line struct {
		Task       string  `yaml:"task,required"`
		Domain     string  `yaml:"domain,required"`
		Capability *int    `yaml:"capability"`
		Answer     *string `yaml:"answer"`
		Right      bool    `yaml:"right,required"`
		Kind       string  `yaml:"kind"`
	}
	if err := n.DecodeAs("a label", &line); err != nil {
		return Label{}, err
	}
	if line.Answer == nil {
		return Label{}, n.Errorf(`the label has no answer; add one, or "" for a blank one`)
	}
	l := Label{Answer: *line.Answer, Right: line.Right, Kind: cmp.Or(strings.TrimSpace(line.Kind), noKind), Line: n.Line}
	// An answer that was marked in the report of a check has the id of its episode there.
	l.Domain, l.ID = strings.TrimSpace(line.Domain), strings.TrimSuffix(strings.TrimSpace(line.Task), plan.AnswerMark(l.Answer))
	if line.Capability != nil {
		l.Capability = *line.Capability
		if err := suite.CheckCapability(l.Capability); err != nil {
			return Label{}, n.Errorf("%w", err)
		}
	}
	return l, nil
}
