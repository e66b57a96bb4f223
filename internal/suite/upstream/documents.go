package upstream

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/upstream/chroma"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// Documents reads a collection from the dataset's Chroma store, or if that has
// no passages of it, from the file that such a store is built from.
func (s *Source) Documents(collection string) ([]suite.Passage, error) {
	if !isPlainName(collection) {
		return nil, fmt.Errorf("%q is not the name of a collection", collection)
	}
	store := filepath.Join(s.data, "indexed_documents", "chroma.sqlite3")
	lack := "has none"
	switch head, _, err := readHead(store); {
	case errors.Is(err, fs.ErrNotExist):
		lack = "is not there"
	case strings.HasPrefix(head, yamlfile.LFSPointer):
		lack = yamlfile.LFSAdvice
	default:
		passages, err := chroma.Read(context.Background(), store, collection)
		if err != nil {
			return nil, fmt.Errorf("read the documents of %s: %w", collection, err)
		}
		if len(passages) > 0 {
			return passages, nil
		}
	}
	file, err := locate(s.data, "documents", collection+"_docs.json")
	if err != nil {
		return nil, fmt.Errorf("read the documents of %s: %w", collection, err)
	}
	passages, err := readPassages(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the documents of %s: %w", collection, err)
	}
	if len(passages) == 0 {
		return nil, suite.Unavailable("there are no documents for %s: %s has none, and VAKRA's store %s %s", collection, file, store, lack)
	}
	return passages, nil
}

// readPassages makes of a file what upstream's indexer does. The passages of one
// document share its id, so each gets its place in the file added.
func readPassages(path string) (passages []suite.Passage, err error) {
	err = readList(path, datasetFix, func(number int, item any) error {
		record, _ := item.(*pyjson.Object)
		text, ok := record.Value("text").(string)
		id := idText(record.Value("id"))
		if !ok || id == "" {
			return fmt.Errorf(`%s: record %d: want a list of records, each an object with an "id" and a "text"; %s`, path, number, datasetFix)
		}
		if text == omitted {
			return fmt.Errorf("%s: record %d: its text is over %d MiB; split it into passages", path, number, defaultLimits.text>>20)
		}
		fromClapNQ := slices.Contains([]string{"true", "1"}, strings.ToLower(textOf(record.Value("from_clapnq"))))
		metadata := pyjson.NewObject("doc_id", id, "from_clapnq", fromClapNQ)
		passages = append(passages, suite.Passage{ID: fmt.Sprintf("%s_%d", id, number-1), Text: text, Metadata: pyjson.Dumps(metadata)})
		return nil
	})
	return passages, err
}
