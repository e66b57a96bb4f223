package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// FindDomain returns the suite's spelling of a domain's name, in whatever letter
// case it is given, and refuses a name that is none of the suite's.
func FindDomain(src suite.Source, name string) (string, error) {
	domains, bare := src.Domains(), strings.TrimSpace(name)
	if slices.Contains(domains, bare) {
		return bare, nil
	}
	for _, domain := range domains {
		if strings.EqualFold(domain, bare) {
			return domain, nil
		}
	}
	if advice := OtherSplit(src, bare, suite.Capabilities); advice != "" && bare != "" {
		return "", fmt.Errorf("domain %s has no tasks here; %s", bare, advice)
	}
	return "", fmt.Errorf("the suite has no domain %q; %s", name, nearest.Hint(name, domains))
}

// NoTasks is the error for a choice that has no tasks: that of a domain, or of
// the whole suite if domain is "".
func NoTasks(src suite.Source, domain string, capabilities []int) error {
	subject, advice := "domain "+domain, "check --capability and --split"
	if domain == "" {
		subject, advice = "the suite", "check --capability, --data and --split"
	}
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(capabilities), "[]"), " ", " or ")
	return fmt.Errorf("%s has no tasks in capability %s; %s", subject, list, cmp.Or(OtherSplit(src, domain, capabilities), advice))
}

// OtherSplit is advice for a choice whose tasks are only in another split, or "".
func OtherSplit(src suite.Source, domain string, capabilities []int) string {
	if split, ok := src.(interface{ OtherSplit(string, []int) string }); ok {
		return split.OtherSplit(domain, capabilities)
	}
	return ""
}

// FindDomains is [FindDomain] for several names. It gives each domain once,
// sorted, and all of the suite's if there are no names.
func FindDomains(src suite.Source, names []string) ([]string, error) {
	if len(names) == 0 {
		return src.Domains(), nil
	}
	domains := make([]string, len(names))
	for i, name := range names {
		var err error
		if domains[i], err = FindDomain(src, name); err != nil {
			return nil, err
		}
	}
	slices.Sort(domains)
	return slices.Compact(domains), nil
}

// Databases locates what a domain's tools read. The domain's own database must
// be there. Those of other domains, whose tools it is also offered, may not be:
// no task needs them, so they are only listed as absent.
func Databases(src suite.Source, domain string, toolset *suite.Toolset) (found map[string]suite.Database, absent []string, err error) {
	found = map[string]suite.Database{}
	for _, name := range toolset.Databases() {
		database, err := src.Database(name)
		switch {
		case errors.Is(err, suite.ErrUnavailable) && name != domain:
			absent = append(absent, name)
		case err != nil:
			return nil, nil, err
		default:
			found[name] = database
		}
	}
	return found, absent, nil
}
