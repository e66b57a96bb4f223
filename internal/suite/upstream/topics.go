package upstream

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/vakra-cluster/vakra/internal/score/policy"
)

// topicsFile is in a dataset. It is our addition, and optional.
const topicsFile = "domain_topics.json"

// Topics returns the topics that the dataset gives its domains, beyond those
// that package policy knows.
func (s *Source) Topics() policy.Topics { return maps.Clone(s.topics) }

func (s *Source) readTopics() (policy.Topics, error) {
	const fix = `write it as {"domain": "topic"}`
	path := filepath.Join(s.data, topicsFile)
	object, err := readOptionalObject(path, fix)
	if err != nil {
		return nil, err
	}
	topics := policy.Topics{}
	for domain, v := range object.All() {
		topic, _ := v.(string)
		if strings.TrimSpace(topic) == "" {
			return nil, fmt.Errorf("%s: domain %q has no topic as text; %s", path, domain, fix)
		}
		if domain = s.spelling(domain); topics[domain] != "" {
			return nil, fmt.Errorf("%s: domain %s is there twice, in different letter case; keep one", path, domain)
		}
		topics[domain] = topic
	}
	return topics, nil
}
