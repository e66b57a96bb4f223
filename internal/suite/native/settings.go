package native

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// serverName refuses an address or a command, which only an executor may give.
var serverName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// settings is a domain's domain.yaml, with defaults filled in.
type settings struct {
	topic       string
	about       string // what its own documents hold
	servers     []string
	collections []*domain // whose retrievers it is offered
}

type settingsEntry struct {
	Topic      string           `yaml:"topic"`
	Servers    []*yamlfile.Node `yaml:"servers"`
	Documents  string           `yaml:"documents"`
	Retrievers []*yamlfile.Node `yaml:"retrievers"`
}

func readSettings(d *domain) (*settings, error) {
	doc, err := d.folder.parse(settingsFile)
	if err != nil {
		return nil, err
	}
	var entry settingsEntry
	if doc != nil {
		if err := doc.Decode(&entry); err != nil {
			return nil, err
		}
	}
	s := &settings{topic: strings.TrimSpace(entry.Topic), about: strings.TrimSpace(entry.Documents)}
	hasDocuments := d.folder.mentions(documentsFile)
	if s.about != "" && !hasDocuments {
		return nil, doc.Get("documents").Errorf("documents describes a collection, and the domain has none; put its passages in documents.yaml")
	}
	if s.servers, err = readNames(entry.Servers, "server"); err != nil {
		return nil, err
	}
	for i, name := range s.servers {
		if !serverName.MatchString(name) {
			return nil, entry.Servers[i].Errorf("%.80q cannot be a server's name; its address or command belongs in the executor's settings, and only the name it has there belongs here", name)
		}
	}
	if entry.Retrievers == nil && hasDocuments {
		s.collections = []*domain{d}
		return s, nil
	}
	s.collections, err = d.source.collectionOwners(entry.Retrievers)
	return s, err
}

func (s *Source) collectionOwners(nodes []*yamlfile.Node) ([]*domain, error) {
	names, err := readNames(nodes, "retriever")
	if err != nil {
		return nil, err
	}
	var owners []*domain
	for i, name := range names {
		owner, ok := s.domains[strings.ToLower(name)]
		switch {
		case !ok:
			return nil, nodes[i].Errorf("retrievers lists domains, and the suite has no domain %.80q; %s", name, nearest.Hint(strings.TrimPrefix(name, suite.RetrieverPrefix), s.Domains()))
		case slices.Contains(owners, owner):
			return nil, nodes[i].Errorf("retriever %.80q is listed twice; remove one", name)
		case owner.err != nil:
			return nil, owner.err
		case !owner.folder.mentions(documentsFile):
			return nil, nodes[i].Errorf("domain %s has no documents to search; add %s, or remove it here", name, owner.folder.path("documents.yaml"))
		}
		owners = append(owners, owner)
	}
	return owners, nil
}

// readNames reads a list in which nothing is repeated.
func readNames(nodes []*yamlfile.Node, noun string) ([]string, error) {
	var names []string
	for _, n := range nodes {
		name, err := decodeAs[string](n, "the "+noun)
		if err != nil {
			return nil, err
		}
		if name = strings.TrimSpace(name); slices.Contains(names, name) {
			return nil, n.Errorf("%s %.80q is listed twice; remove one", noun, name)
		}
		names = append(names, name)
	}
	return names, nil
}
