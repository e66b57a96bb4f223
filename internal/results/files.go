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

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	episodesFile  = "episodes.jsonl"
	toolsFile     = "tools.jsonl"
	summaryFile   = "summary.json"
	viewerFile    = "report.html"
	submissionDir = "submission"
	resultsDir    = "results"
)

// TopFiles are the files that an export writes at the top of its folder.
func TopFiles() []string { return []string{toolsFile, episodesFile, viewerFile, summaryFile} }

// Folders returns the names of the agents' folders.
func Folders(agents []*vakrav1.AgentSpec) []string {
	var names []string
	for _, agent := range agents {
		names = append(names, agent.GetName())
	}
	return folderNames(names)
}

// IsFolderName reports whether an agent's folder can have that name.
func IsFolderName(name string) bool { return name == safeName(name) }

// AgentDirs returns the paths, with slashes, at which an export has those folders.
func AgentDirs(folders []string) (dirs []string) {
	for _, folder := range folders {
		dirs = append(dirs, path.Join(submissionDir, folder), path.Join(resultsDir, folder))
	}
	return dirs
}

// IsExported reports whether some export can have a file at a path with slashes.
func IsExported(name string) bool {
	inSubmission, _ := path.Match(submissionDir+"/*/capability_*/*.json", name)
	inResults, _ := path.Match(resultsDir+"/*/capability_*/results.json", name)
	return fs.ValidPath(name) && (inSubmission || inResults || slices.Contains(TopFiles(), name))
}

// HasShape reports whether content is of the kind that an export writes under name.
func HasShape(name string, content io.Reader) bool {
	if name == viewerFile {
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

// exportDir is the folder that a [Writer] fills.
type exportDir string

func (d exportDir) path(parts ...string) string {
	return filepath.Join(string(d), filepath.Join(parts...))
}

func (d exportDir) write(name string, content func(io.Writer) error) error {
	file, err := os.Create(d.path(name))
	if err != nil {
		return err
	}
	return errors.Join(content(file), file.Close())
}
