package upstream

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// fileOrder follows which file a stream of episodes is in, so that a writer
// need hold only that file's records.
type fileOrder struct {
	agent string
	path  string
	left  map[string]bool
}

// enter calls flush if the episode belongs in another file than the last did.
// Coming back to a file would overwrite it, and so would a second agent.
func (o *fileOrder) enter(key *vakrav1.EpisodeKey, path string, flush func() error) error {
	switch {
	case o.left == nil:
		o.agent, o.left = key.GetAgent(), map[string]bool{}
	case key.GetAgent() != o.agent:
		return fmt.Errorf("write %s: it is for agent %s, but got an episode of %s", path, o.agent, key.GetAgent())
	case path == o.path:
		return nil
	case o.left[path]:
		return fmt.Errorf("write %s: task %s came out of order", path, key.GetTask())
	default:
		if err := flush(); err != nil {
			return err
		}
		o.left[o.path] = true
	}
	o.path = path
	return nil
}

// writeJSON writes in place, since nobody reads an export before it is whole.
func writeJSON(path string, v any) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(pyjson.DumpsIndented(v)+"\n"), 0o666)
}

// submitted returns an episode as upstream records it: one that ended without
// an answer has no calls and a blank answer.
func submitted(result *vakrav1.Result) (calls []*vakrav1.Call, answer string) {
	if result.GetEnding().GetStatus() != vakrav1.Status_STATUS_ANSWERED {
		return nil, ""
	}
	return result.GetCalls(), result.GetEnding().GetAnswer()
}
