package native

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// The parts of a split suite.
const (
	Train = "train"
	Test  = "test"
)

// splitFormat is the first format with parts. Only a split suite is written in it, so that
// a vakra that knows no parts refuses just the suites of which it would play both.
const splitFormat = 2

// IsSplit reports whether the suite has parts.
func (s *Source) IsSplit() bool { return s.split }

// Part returns a split suite with the tasks of one part only.
func (s *Source) Part(name string) (*Source, error) {
	switch {
	case !s.split:
		return nil, fmt.Errorf("the suite %s is not split into parts; leave out --split, or build it with --hold-out", s.name)
	case name != Train && name != Test:
		return nil, fmt.Errorf("the suite %s has no part %q; --split takes train or test", s.name, name)
	}
	part := *s
	part.part = name
	return &part, nil
}

// PartOfSuite undoes [Source.Name]. It returns "" for the name of a whole suite.
func PartOfSuite(name string) string {
	for _, part := range []string{Train, Test} {
		if strings.HasSuffix(name, " ("+part+")") {
			return part
		}
	}
	return ""
}

// OtherSplit advises a user who asked for tasks that this part lacks, if the other has
// some. An empty domain means any.
func (s *Source) OtherSplit(domain string, capabilities []int) string {
	found := map[string]bool{}
	for name, d := range s.domains {
		if s.part == "" || d.err != nil || domain != "" && domain != name {
			continue
		}
		if list, err := d.tasks(); err == nil {
			for _, task := range list.tasks {
				found[list.parts[task.ID]] = found[list.parts[task.ID]] || slices.Contains(capabilities, task.Capability)
			}
		}
	}
	if other := map[string]string{Train: Test, Test: Train}[s.part]; found[other] && !found[s.part] {
		return fmt.Sprintf("the %s part has none, but the %s part does: use --split %[2]s", s.part, other)
	}
	return ""
}

// in returns the tasks of one capability in a part, or in both if part is "".
func (l *taskList) in(part string, capability int) []suite.Task {
	return slices.DeleteFunc(slices.Clone(l.tasks), func(t suite.Task) bool {
		return t.Capability != capability || part != "" && l.parts[t.ID] != part
	})
}

// readPart has no default, by which a task added later could end up on the wrong side.
func readPart(task *yamlfile.Node, split bool) (string, error) {
	node := task.Get("split")
	switch {
	case node.IsNull() && !split:
		return "", nil
	case node.IsNull():
		return "", task.Errorf("the suite is split, and this task is in no part; add \"split: train\" or \"split: test\"")
	case !split:
		return "", node.Errorf("the suite is not split; write \"format: %d\" and \"split: true\" in suite.yaml, or remove this", splitFormat)
	}
	part, err := decodeAs[string](node, "split")
	if part = strings.ToLower(strings.TrimSpace(part)); err == nil && part != Train && part != Test {
		err = node.Errorf("there is no part %.80q; write train or test", part)
	}
	return part, err
}
