package upstream

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// VAKRA's dataset on the Hugging Face Hub.
const (
	// DatasetRepo is laid out as --data is.
	DatasetRepo = "ibm-research/VAKRA"
	// GatedTestRepo has the test split at revisions where DatasetRepo does not.
	GatedTestRepo = "ibm-research/VAKRA-GatedTest"
	// GatedTestRequest is the second step in getting access, after the Hub's own form.
	GatedTestRequest = "https://github.com/IBM/vakra/issues/new?template=gated_test_access.yml"
	// DatasetLicense is that of both.
	DatasetLicense = "CC BY-NC-SA 4.0"
	// TestSplit is the one that the leaderboard scores.
	TestSplit = "test"
)

// fetchedStore holds every passage. The rest of its folder is Chroma's vector
// index, which is not read.
const fetchedStore = "indexed_documents/chroma.sqlite3"

// Wanted is a part of the dataset. No domains or capabilities means all of them.
type Wanted struct {
	Splits       []string
	Domains      []string
	Capabilities []int
}

// Check refuses what no revision of the dataset has.
func (w Wanted) Check() error {
	if len(w.Splits) == 0 {
		return errors.New("--split is empty; it takes test, train or both")
	}
	for _, split := range w.Splits {
		if !slices.Contains(splits, split) {
			return fmt.Errorf("VAKRA has no split %q; --split takes test, train or both", split)
		}
	}
	for _, capability := range w.Capabilities {
		if _, err := capabilityFolder(capability); err != nil {
			return err
		}
	}
	return nil
}

// NeedsGatedTest says whether the test split is wanted and not among DatasetRepo's paths.
func (w Wanted) NeedsGatedTest(paths []string) bool {
	return slices.Contains(w.Splits, TestSplit) && !slices.ContainsFunc(paths, func(path string) bool {
		file, ok := parseDatasetPath(path)
		return ok && file.split == TestSplit
	})
}

// GatedTestPath says where in the dataset a file of GatedTestRepo belongs.
// Upstream takes them with or without the split's folder.
func GatedTestPath(path string) string {
	return TestSplit + "/" + strings.TrimPrefix(path, TestSplit+"/")
}

// datasetTasks is a file of questions or of gold.
type datasetTasks struct {
	path, split, domain string
	capability          int
}

func parseDatasetPath(path string) (datasetTasks, bool) {
	parts := strings.Split(path, "/")
	if len(parts) != 4 || !slices.Contains(splits, parts[0]) || parts[2] != "input" && parts[2] != "output" {
		return datasetTasks{}, false
	}
	capability, known := capabilityNamed(parts[1])
	domain, ok := domainOfFile(parts[3])
	return datasetTasks{path, parts[0], domain, capability}, known && ok && isPlainName(domain)
}

func capabilityNamed(folder string) (int, bool) {
	for capability := range capabilityNames {
		if name, _ := capabilityFolder(capability); name == folder {
			return capability, true
		}
	}
	return 0, false
}

// Select returns those of the dataset's paths that the wanted tasks need to run,
// and a warning for each thing that they need and it lacks.
func (w Wanted) Select(paths []string) (selected, warnings []string, err error) {
	tasks, err := w.taskFiles(paths)
	if err != nil {
		return nil, nil, err
	}
	needed := map[string]bool{}
	for _, file := range tasks {
		needed[file.path] = true
		if file.capability == suite.MultiTurn {
			needed[fetchedStore] = true
		}
		if file.domain != bpo {
			needed[fetchedDatabase(file.domain)] = true
		}
		if file.capability != suite.TableTools {
			for _, path := range leakedDatabases(file.domain, paths) {
				needed[path] = true
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(needed)) {
		if slices.Contains(paths, path) {
			selected = append(selected, path)
		} else {
			warnings = append(warnings, fmt.Sprintf("the dataset has no %s, which some of these tasks need", path))
		}
	}
	return selected, warnings, nil
}

func fetchedDatabase(domain string) string { return "databases/" + domain + "/" + domain + ".sqlite" }

// leakedDatabases follows the prefix rule of [server.offered]. With no checkout
// to say which domains are mounted, it takes all.
func leakedDatabases(domain string, paths []string) []string {
	var leaked []string
	for _, path := range paths {
		if strings.HasPrefix(path, "databases/"+domain) && path == fetchedDatabase(strings.Split(path, "/")[1]) {
			leaked = append(leaked, path)
		}
	}
	return leaked
}

func (w Wanted) taskFiles(paths []string) ([]datasetTasks, error) {
	var all, chosen []datasetTasks
	for _, path := range paths {
		file, ok := parseDatasetPath(path)
		if !ok {
			continue
		}
		all = append(all, file)
		if slices.Contains(w.Splits, file.split) &&
			(len(w.Capabilities) == 0 || slices.Contains(w.Capabilities, file.capability)) &&
			(len(w.Domains) == 0 || slices.ContainsFunc(w.Domains, file.isOf)) {
			chosen = append(chosen, file)
		}
	}
	for _, domain := range w.Domains {
		if !slices.ContainsFunc(chosen, func(file datasetTasks) bool { return file.isOf(domain) }) {
			return nil, notInChoice(domain, all)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("the dataset has no such tasks in %s at this revision; try another --split, --capability or --revision", strings.Join(w.Splits, " or "))
	}
	return chosen, nil
}

func (f datasetTasks) isOf(domain string) bool { return strings.EqualFold(f.domain, domain) }

func notInChoice(domain string, all []datasetTasks) error {
	domains, places := map[string]bool{}, map[string]bool{}
	for _, file := range all {
		domains[file.domain] = true
		if file.isOf(domain) {
			places[fmt.Sprintf("--split %s --capability %d", file.split, file.capability)] = true
		}
	}
	if len(places) == 0 && !slices.ContainsFunc(all, func(file datasetTasks) bool { return file.split == TestSplit }) {
		return fmt.Errorf("the train split has no tasks in a domain %q; %s; many domains are only in the test split, which is gated: try --split test",
			domain, nearest.Hint(domain, slices.Sorted(maps.Keys(domains))))
	}
	if len(places) == 0 {
		return fmt.Errorf("the dataset has no tasks in a domain %q; %s", domain, nearest.Hint(domain, slices.Sorted(maps.Keys(domains))))
	}
	return fmt.Errorf("%s has no tasks in this choice; it has some under %s", domain, strings.Join(slices.Sorted(maps.Keys(places)), ", "))
}
