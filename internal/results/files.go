package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The files and folders at the top of an output folder.
const (
	EpisodesFile  = "episodes.jsonl"
	ToolsFile     = "tools.jsonl"
	SummaryFile   = "summary.json"
	ViewerFile    = "report.html"
	SubmissionDir = "submission"
	ResultsDir    = "results"
)

// TopFiles are the files that an export writes at the top of its folder.
func TopFiles() []string { return []string{ToolsFile, EpisodesFile, ViewerFile, SummaryFile} }

// AgentDirs returns the paths, with slashes, at which an export has those folders.
func AgentDirs(folders []string) (dirs []string) {
	for _, folder := range folders {
		dirs = append(dirs, path.Join(SubmissionDir, folder), path.Join(ResultsDir, folder))
	}
	return dirs
}

// IsExported reports whether some export can have a file at a path with slashes.
func IsExported(name string) bool {
	inSubmission, _ := path.Match(SubmissionDir+"/*/capability_*/*.json", name)
	inResults, _ := path.Match(ResultsDir+"/*/capability_*/results.json", name)
	return fs.ValidPath(name) && (inSubmission || inResults || slices.Contains(TopFiles(), name))
}

// HasShape reports whether content is of the kind that an export writes under name.
func HasShape(name string, content io.Reader) bool {
	if name == ViewerFile {
		page, err := io.ReadAll(content)
		return err == nil && bytes.Contains(page, []byte(`id="data-head"`)) && bytes.HasSuffix(page, []byte("</html>\n"))
	}
	for values := json.NewDecoder(content); ; {
		var value json.RawMessage
		if err := values.Decode(&value); err != nil || !strings.Contains("{[", string(value[0])) {
			return errors.Is(err, io.EOF)
		}
	}
}

// FolderOf returns the output folder that has the absolute path among its own files, if
// one does. Letter case is ignored, as some file systems ignore it.
func FolderOf(path string) (folder string, found bool) {
	own := []string{EpisodesFile, ToolsFile, SummaryFile, ViewerFile, SubmissionDir, ResultsDir, ".vakra"}
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		has := func(name string) bool { _, err := os.Stat(filepath.Join(dir, name)); return err == nil }
		if slices.Contains(own, strings.ToLower(filepath.Base(path))) && (has(SummaryFile) && has(EpisodesFile) || has(filepath.Join(".vakra", "run.json"))) {
			return dir, true
		}
	}
	return "", false
}
