package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
)

// RetrieverPrefix goes before a collection's name to make its retriever's.
const RetrieverPrefix = "query_"

// Retriever is a tool that searches a collection of passages.
type Retriever struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Collection  string `json:"collection"`
}

// Passage is one entry of a collection.
type Passage struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Metadata is a JSON object that results repeat.
	Metadata string `json:"metadata,omitempty"`
}

// Collections lists, sorted, the collections that the retrievers search.
func (t *Toolset) Collections() []string {
	var names []string
	for _, retriever := range t.Retrievers {
		names = append(names, retriever.Collection)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// EncodePassages writes a collection as it is stored: a JSON object a line.
func EncodePassages(passages []Passage) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	for _, passage := range passages {
		_ = encoder.Encode(passage) // strings always encode
	}
	return out.Bytes()
}

// maxPassages bounds the memory that a collection of nearly empty passages takes.
const maxPassages = 5_000_000

// DecodePassages reads what [EncodePassages] wrote.
func DecodePassages(r io.Reader) ([]Passage, error) {
	var passages []Passage
	for decoder := json.NewDecoder(r); ; {
		var passage Passage
		if err := decoder.Decode(&passage); err == io.EOF {
			return passages, nil
		} else if err != nil {
			return nil, fmt.Errorf("read passage %d: %w", len(passages)+1, err)
		} else if len(passages) == maxPassages {
			return nil, fmt.Errorf("a collection can have %d passages at most; split it", maxPassages)
		}
		passages = append(passages, passage)
	}
}
