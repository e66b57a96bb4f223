package native

import (
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// retrieverParameters are the same for every retriever.
var retrieverParameters = []suite.Parameter{
	{Name: "question", Type: suite.String},
	{Name: "n_results", Type: suite.Integer, Default: "10"},
}

// collection is a domain's documents.
type collection struct {
	file     string
	passages []suite.Passage
	index    map[string]int // by id
}

type passageEntry struct {
	At   yamlfile.Pos
	ID   string `yaml:"id,required"`
	Text string `yaml:"text,required"`
	// VAKRA's files have this key, and its retrievers repeat it.
	FromClapNQ bool `yaml:"from_clapnq"`
}

func readDocuments(f *folder) (*collection, error) {
	doc, err := f.parse(documentsFile)
	if err != nil {
		return nil, err
	}
	if doc == nil {
		return nil, suite.Unavailable("%s is missing; list the domain's passages there, each with an id and a text", f.path("documents.yaml"))
	}
	var entries []passageEntry
	if err := doc.DecodeAs("the file", &entries); err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, doc.Errorf("the file lists no passages; add one, with its id and text")
	}
	c := &collection{file: doc.File, index: make(map[string]int, len(entries))}
	for i, e := range entries {
		passage := suite.Passage{ID: strings.TrimSpace(e.ID), Text: strings.TrimSpace(e.Text)}
		if first, ok := c.index[passage.ID]; ok {
			return nil, e.At.Errorf("passage id %.80q is already used on line %d; give each passage its own", passage.ID, entries[first].At.Line)
		}
		passage.Metadata = pyjson.Dumps(pyjson.NewObject("doc_id", passage.ID, "from_clapnq", e.FromClapNQ))
		c.index[passage.ID] = i
		c.passages = append(c.passages, passage)
	}
	return c, nil
}

// retriever is the tool that searches the domain's documents.
func (d *domain) retriever() (suite.Retriever, error) {
	settings, err := d.settings()
	if err != nil {
		return suite.Retriever{}, err
	}
	description := strings.TrimSpace("Searches the documents of " + d.name + ", and gives the passages that best match a question. " + settings.about)
	return suite.Retriever{Name: suite.RetrieverPrefix + d.name, Description: description, Collection: d.name}, nil
}

// passageTexts looks up the ids that a gold call lists.
func (d *domain) passageTexts(list *yamlfile.Node) ([]string, error) {
	nodes, err := decodeAs[[]*yamlfile.Node](list, "passages")
	if err != nil {
		return nil, err
	}
	ids, err := readNames(nodes, "passage")
	if err != nil {
		return nil, err
	}
	c, err := d.documents()
	if err != nil {
		return nil, err
	}
	var texts []string
	for i, id := range ids {
		at, ok := c.index[id]
		if !ok {
			return nil, nodes[i].Errorf("%s has no passage with the id %.80q; %s", c.file, id, nearest.Hint(id, c.ids()))
		}
		texts = append(texts, c.passages[at].Text)
	}
	return texts, nil
}

func (c *collection) ids() []string {
	ids := make([]string, len(c.passages))
	for i, passage := range c.passages {
		ids[i] = passage.ID
	}
	return ids
}
