package input

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

var (
	proseFiles = []string{".txt", ".md"}
	listFiles  = []string{".json", ".jsonl", ".yaml", ".yml"}
	blankLine  = regexp.MustCompile(`\n\s*\n`)
)

// Documents reads the passages under path that belong to each of the databases: those in
// a folder <db>, or a file <db> or <db>_docs. A lone database gets all that there are.
func Documents(path string, databases []string) (map[string][]suite.Passage, error) {
	root, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, fmt.Errorf("read the documents: %w", err)
	}
	found, ids := map[string][]suite.Passage{}, map[string]english.Names{}
	err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		extension := strings.ToLower(filepath.Ext(file))
		if err != nil || entry.IsDir() || strings.HasPrefix(filepath.Base(file), ".") || !slices.Contains(slices.Concat(proseFiles, listFiles), extension) {
			return err
		}
		owner := ownerOf(root, file, databases)
		if owner == "" {
			return nil
		}
		passages, err := readPassages(file, slices.Contains(proseFiles, extension))
		if ids[owner] == nil {
			ids[owner] = english.Names{}
		}
		for _, p := range passages {
			p.ID = ids[owner].Take(p.ID)
			found[owner] = append(found[owner], p)
		}
		return err
	})
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%s has no documents for %s; put .txt, .md or .json files in a folder named after their database", path, english.List(databases, "or"))
	}
	return found, err
}

func ownerOf(root, file string, databases []string) string {
	if len(databases) == 1 {
		return databases[0]
	}
	top := filepath.Base(file)
	if relative, err := filepath.Rel(root, file); err == nil && relative != "." {
		top, _, _ = strings.Cut(filepath.ToSlash(relative), "/")
	}
	for _, name := range databases {
		if strings.EqualFold(top, name) || strings.EqualFold(strings.TrimSuffix(stem(top), "_docs"), name) {
			return name
		}
	}
	return ""
}

func readPassages(path string, prose bool) ([]suite.Passage, error) {
	data, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var passages []suite.Passage
	add := func(id, text string) {
		passages = append(passages, suite.Passage{ID: cmp.Or(id, strings.TrimSpace(stem(path))+"-"+strconv.Itoa(len(passages)+1)), Text: text})
	}
	if prose {
		text, err := yamlfile.Text(path, data)
		for _, paragraph := range paragraphs(text) {
			add("", paragraph)
		}
		return passages, err
	}
	records, err := objects(path, data)
	for _, r := range records {
		if r.get("text") == "" {
			return nil, r.at.Errorf(`the passage has no text; want entries such as {"id": "a", "text": "..."}`)
		}
		add(r.get("id"), r.get("text"))
	}
	return passages, err
}

// paragraphs puts a Markdown heading before each paragraph under it, since it is
// often all that names their subject.
func paragraphs(text string) []string {
	var all []string
	heading := ""
	for _, block := range blankLine.Split(text, -1) {
		for block = strings.TrimSpace(block); strings.HasPrefix(block, "#"); {
			heading, block, _ = strings.Cut(block, "\n")
			heading = english.Close(strings.Trim(heading, "# \t")) + " "
		}
		if words := strings.Fields(block); len(words) > 0 {
			all = append(all, strings.TrimSpace(heading+strings.Join(words, " ")))
		}
	}
	return all
}
