package upstream

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// goldRetrieverPrefix is what gold has in place of [suite.RetrieverPrefix].
const goldRetrieverPrefix = "retriever_clapnq_"

// retrievers lists a domain's own retriever and those it could be confused
// with. As upstream, a domain that is not in the list of them has only its own.
func (s *Source) retrievers(domain string) ([]suite.Retriever, error) {
	path := filepath.Join(s.checkout, negativesFile)
	negatives, err := readOptionalObject(path, checkoutFix)
	if err != nil {
		return nil, err
	}
	descriptions, err := readOptionalObject(filepath.Join(s.checkout, descriptionsFile), checkoutFix)
	if err != nil {
		return nil, err
	}
	collections := []any{domain}
	if entry, listed := negatives.Get(domain); listed {
		if collections, listed = entry.([]any); !listed {
			return nil, fmt.Errorf("%s: want a list of domains under %q; %s", path, domain, checkoutFix)
		}
	}
	var retrievers []suite.Retriever
	for _, v := range collections {
		collection, _ := v.(string)
		if !isPlainName(collection) {
			return nil, fmt.Errorf("%s: %.40s under %q is not a domain's name; %s", path, pyjson.Dumps(v), domain, checkoutFix)
		}
		about, _ := descriptions.Value(collection).(*pyjson.Object)
		retriever := suite.Retriever{
			Name:        suite.RetrieverPrefix + collection,
			Description: cmp.Or(textOf(about.Value("description")), "Searches the documents on "+collection+" for passages that bear on a question."),
			Collection:  collection,
		}
		if !slices.Contains(retrievers, retriever) {
			retrievers = append(retrievers, retriever)
		}
	}
	return retrievers, nil
}

// retrieval translates gold's call if it is to a retriever.
func retrieval(c call) (suite.GoldCall, bool) {
	collection, ok := strings.CutPrefix(c.name, goldRetrieverPrefix)
	if !ok {
		if collection, ok = strings.CutPrefix(c.name, suite.RetrieverPrefix); !ok {
			return suite.GoldCall{}, false
		}
	}
	live := suite.GoldCall{Name: suite.RetrieverPrefix + collection, Arguments: c.arguments, Label: c.label, Passages: passagesIn(c.response)}
	if released := pyjson.ParseObject(live.Arguments); released != nil && released.Value("question") == nil {
		arguments := pyjson.NewObject()
		for name, v := range released.All() {
			if name == "query" {
				name = "question"
			}
			arguments.Set(name, v)
		}
		live.Arguments = pyjson.Dumps(arguments)
	}
	return live, true
}

// passagesIn returns clones of the texts in a retriever's stored response: a
// list of {text} or of texts, or the live tool's response, decoded or not.
func passagesIn(response any) (texts []string) {
	switch response := response.(type) {
	case string:
		if response == omitted {
			return []string{omitted}
		}
		if decoded, err := pyjson.Parse(response); err == nil {
			return passagesIn(decoded)
		}
	case *pyjson.Object:
		if text, ok := response.Value("text").(string); ok {
			return []string{strings.Clone(text)}
		}
		return passagesIn(response.Value("results"))
	case []any:
		for _, item := range response {
			if text, ok := item.(string); ok {
				texts = append(texts, strings.Clone(text))
			} else {
				texts = append(texts, passagesIn(item)...)
			}
		}
	}
	return texts
}
