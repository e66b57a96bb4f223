package upstream

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
)

// errOmitted is for a record that lacks a whole part, such as its turns.
var errOmitted = errors.New("a part is too large to read")

func isOmitted(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, omitted) })
}

// omittedPart names what a task needs and lacks, or is "".
func omittedPart(task *suite.Task) string {
	switch {
	case isOmitted(task.Query, task.Policy):
		return "question"
	case slices.ContainsFunc(task.History, func(turn suite.Turn) bool { return isOmitted(turn.Query, turn.Answer) }):
		return "history"
	case task.Gold == nil:
		return ""
	case isOmitted(task.Gold.Answer):
		return "gold answer"
	case slices.ContainsFunc(task.Gold.Calls, func(c suite.GoldCall) bool { return isOmitted(c.Name, c.Arguments) || isOmitted(c.Passages...) }):
		return "gold"
	}
	return ""
}

// leaveOutIfCut takes the error of reading a part of a task, and returns it
// unless it only says that the task is too large.
func leaveOutIfCut(task *suite.Task, part string, err error) error {
	if err == nil {
		part = omittedPart(task)
	} else if !errors.Is(err, errOmitted) {
		return err
	}
	if part != "" {
		task.LeaveOut(tooLarge(part))
	}
	return nil
}

func tooLarge(part string) string { return fmt.Sprintf("its %s is too large to read", part) }
