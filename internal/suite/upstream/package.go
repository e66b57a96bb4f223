package upstream

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// SubmissionForm is where a submission is handed in.
const SubmissionForm = "https://github.com/IBM/vakra/issues/new?template=leaderboard_submission.yml"

// publishedTestTasks is the size of each capability's test split, by upstream's README.
var publishedTestTasks = map[int]int{1: 2077, 2: 1597, 3: 869, 4: 644}

// SubmittedFile is one domain's file of a submission.
type SubmittedFile struct {
	// Name is its path in the submission and in its archive, with slashes.
	Name       string
	Capability int
	Domain     string
	// Content is what was validated.
	Content []byte
	// Tasks has each record's uuid, repeats included.
	Tasks []string
	// Unanswered counts the records whose status is an error.
	Unanswered int
}

// ValidateSubmission reads the files under dir's capability folders, ordered by
// name, and holds each to the schema of upstream's validate_output.py. Unlike a
// reading of predictions it forgives nothing.
func ValidateSubmission(dir string) ([]SubmittedFile, error) {
	var files []SubmittedFile
	for _, capability := range slices.Sorted(maps.Keys(capabilityNames)) {
		folder, _ := capabilityFolder(capability)
		entries, err := os.ReadDir(filepath.Join(dir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			domain, ok := domainOfFile(entry.Name())
			if !ok || strings.HasSuffix(domain, "_tools") {
				continue
			}
			file := SubmittedFile{Name: folder + "/" + entry.Name(), Capability: capability, Domain: domain}
			path := filepath.Join(dir, file.Name)
			if file.Content, err = os.ReadFile(path); err != nil {
				return nil, err
			}
			if err := file.validate(); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// SplitOfSuite undoes [Source.Name]. It reports false for another suite's name.
func SplitOfSuite(name string) (string, bool) {
	for _, split := range splits {
		if name == (&Source{split: split}).Name() {
			return split, true
		}
	}
	return "", false
}

// SubmissionGaps says where a submission falls short of what the leaderboard scores.
func SubmissionGaps(split string, files []SubmittedFile) []string {
	var gaps, absent []string
	if split != TestSplit {
		gaps = append(gaps, fmt.Sprintf("the run is of the %s split, and the leaderboard scores the %s split", split, TestSplit))
	}
	tasks := map[int]int{}
	for _, file := range files {
		tasks[file.Capability] += len(file.Tasks)
	}
	for _, capability := range slices.Sorted(maps.Keys(publishedTestTasks)) {
		switch have, want := tasks[capability], publishedTestTasks[capability]; {
		case have == 0:
			absent = append(absent, fmt.Sprint(capability))
		case have < want && split == TestSplit:
			gaps = append(gaps, fmt.Sprintf("capability %d has %d of the %d published tasks; the run's flags, a missing database or a task's size left the rest out", capability, have, want))
		}
	}
	if len(absent) > 0 {
		gaps = append(gaps, "the run does not cover all four capabilities, whose mean is the leaderboard's score; it lacks "+strings.Join(absent, ", "))
	}
	return gaps
}
