package upstream

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
)

// locate finds the path of names under dir, each in any letter case, and a
// .json file as .jsonl too. What is not there keeps the name given, so that
// opening it fails as usual. Two matches are an error, since the one that was
// edited might be the one left unread. So is a broken link, which would pass for
// a file that the dataset never had.
func locate(dir string, names ...string) (string, error) {
	for _, name := range names {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return plainForm(entry.Name()) != plainForm(name) })
		if len(entries) > 1 {
			return "", twoForms(dir, entries[0].Name(), entries[1].Name())
		}
		if len(entries) == 1 {
			name = entries[0].Name()
		}
		dir = filepath.Join(dir, name)
		if _, err := os.Stat(dir); len(entries) == 1 && errors.Is(err, fs.ErrNotExist) {
			return "", suite.Unavailable("%s is a link that leads nowhere; copy or mount what it points at too, or remove it", dir)
		}
	}
	return dir, nil
}

// plainForm is the same for every name that a file may go by.
func plainForm(name string) string {
	name = strings.ToLower(name)
	if strings.HasSuffix(name, ".jsonl") {
		return strings.TrimSuffix(name, "l")
	}
	return name
}

func twoForms(dir, one, other string) error {
	return fmt.Errorf("%s holds both %s and %s, which differ only in letter case or extension; keep one", dir, one, other)
}

// spelling gives a domain's name as app.py has it, or else in lower case, as
// all of VAKRA's are.
func (s *Source) spelling(domain string) string {
	if s.server != nil {
		for _, mounted := range s.server.mounted {
			if strings.EqualFold(mounted, domain) {
				return mounted
			}
		}
	}
	return strings.ToLower(domain)
}
