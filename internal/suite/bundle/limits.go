package bundle

import (
	"fmt"

	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// These bound what is read into memory whole. A manifest can list one chunk any
// number of times, so a small upload can stand for a huge file.
const (
	maxTools = 16 << 20
	// maxList is for a collection, and for a pushed domain's tasks of one capability.
	maxList = 1 << 30
	// maxScripts is for one domain's predictions.
	maxScripts = 256 << 20
)

const maxToolCount = 20_000

func checkToolset(toolset *suite.Toolset) error {
	if n := len(toolset.SQL) + len(toolset.Retrievers) + len(toolset.Servers); n > maxToolCount {
		return fmt.Errorf("there are %d tools, and the most is %d", n, maxToolCount)
	}
	return nil
}

func checkTask(task *suite.Task) error {
	if task.Gold != nil && len(task.Gold.Calls) > suite.MaxGoldCalls {
		return fmt.Errorf("its gold has %d calls, and the most is %d", len(task.Gold.Calls), suite.MaxGoldCalls)
	}
	return nil
}

func checkSize(what string, size, limit int64) error {
	if size > limit {
		return fmt.Errorf("%s has %d bytes, and the most is %d MiB", what, size, limit>>20)
	}
	return nil
}

// checkLimits is applied on both sides: so that the user hears of it before a run
// starts, and because an executor cannot know who made a bundle.
func checkLimits(manifest *vakrav1.DomainManifest) error {
	err := checkSize("the list of tools", manifest.GetTools().GetSize(), maxTools)
	for _, task := range manifest.GetTaskIndex() {
		if err != nil {
			break
		}
		offset, length := task.GetOffset(), task.GetLength()
		if err = checkSize("task "+task.GetId(), length, suite.MaxTaskBytes); offset < 0 || length < 0 || offset > manifest.GetTasks().GetSize()-length {
			err = fmt.Errorf("task %s lies outside the file of tasks", task.GetId())
		}
	}
	for _, collection := range manifest.GetCollections() {
		if err == nil {
			err = checkSize("collection "+collection.GetName(), collection.GetFile().GetSize(), maxList)
		}
	}
	if err != nil {
		return fmt.Errorf("domain %s: %w", manifest.GetName(), err)
	}
	return nil
}
