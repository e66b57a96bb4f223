package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// splits are in the order of preference.
var splits = []string{"test", "train"}

func splitsIn(data string) []string {
	return slices.DeleteFunc(slices.Clone(splits), func(split string) bool {
		return !holdsFolder(data, split)
	})
}

// HasTraining reports whether the dataset that [Open] would read has questions in its split train.
func HasTraining(checkout, data string) bool {
	return holdsQuestions(cmp.Or(data, filepath.Join(checkout, "data")), "train", "", suite.Capabilities)
}

// holdsFolder counts a name that is ambiguous or a broken link, which is reported when it is read.
func holdsFolder(dir, name string) bool {
	path, err := locate(dir, name)
	return isFolder(path) || err != nil && isFolder(dir)
}

// chooseSplit prefers a split with questions to one that is only a folder, as
// upstream's download leaves the test split for whoever has no access to it.
func chooseSplit(data, split string) (string, error) {
	switch found := splitsIn(data); {
	case split == "":
		if i := slices.IndexFunc(found, func(split string) bool { return holdsQuestions(data, split, "", suite.Capabilities) }); i >= 0 {
			return found[i], nil
		}
		return cmp.Or(found...), nil
	case slices.Contains(found, split):
		return split, nil
	case !slices.Contains(splits, split):
		return "", fmt.Errorf("VAKRA has no split %q; --split takes test or train", split)
	case len(found) > 0:
		return "", fmt.Errorf("there is no folder %s; download that split, or use --split %s", filepath.Join(data, split), found[0])
	}
	return "", fmt.Errorf("there is no folder %s; download VAKRA's dataset, or point --data at it", filepath.Join(data, split))
}

// inputFiles gives the paths of a capability's files of questions, by domain in lower case.
func inputFiles(data, split string, capability int) (map[string]string, error) {
	folder, err := capabilityFolder(capability)
	if err == nil {
		folder, err = locate(data, split, folder, "input")
	}
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list tasks: %w", err)
	}
	paths := map[string]string{}
	for _, entry := range entries {
		if domain, ok := domainOfFile(plainForm(entry.Name())); ok {
			paths[domain] = filepath.Join(folder, entry.Name())
		}
	}
	return paths, nil
}

// holdsQuestions says whether a split has a file for the domain, or for any if
// that is "", in which a record begins. An empty list, an empty file and a Git
// LFS pointer have none. What cannot be listed or opened counts, and is reported
// when it is read.
func holdsQuestions(data, split, domain string, capabilities []int) bool {
	for _, capability := range capabilities {
		paths, err := inputFiles(data, split, capability)
		if err != nil {
			return true
		}
		for name, path := range paths {
			if domain != "" && !strings.EqualFold(name, domain) {
				continue
			}
			if head, _, err := readHead(path); err != nil || strings.Contains(head, "{") {
				return true
			}
		}
	}
	return false
}

// OtherSplit advises a user who asked for tasks that this split lacks, if the
// other has some: of the domain, or of any if that is "". Otherwise it is "".
func (s *Source) OtherSplit(domain string, capabilities []int) string {
	if s.split == "" || holdsQuestions(s.data, s.split, domain, capabilities) {
		return ""
	}
	other := splits[1-slices.Index(splits, s.split)]
	switch {
	case holdsQuestions(s.data, other, domain, capabilities):
		return fmt.Sprintf("the %s split has none, but the %s split does: use --split %[2]s", s.split, other)
	case s.published(other, domain, capabilities) && !s.published(s.split, domain, capabilities):
		return fmt.Sprintf("VAKRA has them only in the %s split: fetch that, and use --split %[1]s", other)
	}
	return ""
}

// published goes by the checkout's list of domains, which knows a split that was not downloaded.
func (s *Source) published(split, domain string, capabilities []int) bool {
	index, _ := readOptionalObject(filepath.Join(s.checkout, domainsFile), "") // it only improves a message
	lists, _ := index.Value(split).(*pyjson.Object)
	return slices.ContainsFunc(capabilities, func(capability int) bool {
		folder, _ := capabilityFolder(capability)
		list, _ := lists.Value(folder).(*pyjson.Object)
		domains, _ := list.Value("domains").([]any)
		return slices.Contains(domains, any(strings.ToLower(domain)))
	})
}
