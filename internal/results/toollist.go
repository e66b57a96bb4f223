package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// toolList is a line of tools.jsonl.
type toolList struct {
	Digest string `json:"digest"`
	Tools  []Tool `json:"tools"`
}

// Tool is a tool's definition, as an agent is given it.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// InputSchema is a JSON string if the tool's own is not an object.
	InputSchema json.RawMessage `json:"input_schema"`
	Retriever   bool            `json:"retriever"`
}

// WriteToolList writes a line of tools.jsonl.
func WriteToolList(w io.Writer, digest string, list *vakrav1.ToolList) error {
	line := toolList{Digest: digest, Tools: []Tool{}}
	for _, tool := range list.GetTools() {
		line.Tools = append(line.Tools, Tool{tool.GetName(), tool.GetDescription(), objectOrText(tool.GetInputSchema()), tool.GetRetriever()})
	}
	return WriteLine(w, line)
}

// ToolLists reads an output folder's tool lists by digest. It holds only where each is.
type ToolLists struct {
	file   *os.File
	places map[string][2]int64 // offset and length
}

// OpenToolLists opens those of the output folder dir, which may have none.
func OpenToolLists(dir string) (*ToolLists, error) {
	file, err := os.Open(filepath.Join(dir, ToolsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return &ToolLists{}, nil
	} else if err != nil {
		return nil, err
	}
	lists := &ToolLists{file, map[string][2]int64{}}
	for lines, n := json.NewDecoder(file), 1; ; n++ {
		var line struct{ Digest string }
		start := lines.InputOffset()
		if err := lines.Decode(&line); errors.Is(err, io.EOF) {
			return lists, nil
		} else if err != nil {
			lists.Close()
			return nil, fmt.Errorf("parse %s, line %d: %w", file.Name(), n, err)
		}
		lists.places[line.Digest] = [2]int64{start, lines.InputOffset() - start}
	}
}

// Get returns the tools that an [Episode.ToolList] names. It returns none if the
// folder lacks them, as it does when the archive could not keep or give the list.
func (l *ToolLists) Get(digest string) ([]Tool, error) {
	place, found := l.places[digest]
	if !found {
		return nil, nil
	}
	var line toolList
	if err := json.NewDecoder(io.NewSectionReader(l.file, place[0], place[1])).Decode(&line); err != nil {
		return nil, fmt.Errorf("parse %s, list %s: %w", l.file.Name(), digest, err)
	}
	return line.Tools, nil
}

// Close frees the file.
func (l *ToolLists) Close() {
	if l.file != nil {
		_ = l.file.Close() // it was only read
	}
}
