package native

import (
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// wordings shows one form of each wording that package policy reads.
const wordings = `
  Do not use retrievers.
  Use retrievers. Do not use other tools.
  If a user's query pertains to TOPIC, which is/are about GLOSS, make sure you do not use retrievers.
  If a user's query pertains to TOPIC, which is/are about GLOSS, make sure you try answering them by only using retrievers.`

// readPolicy returns what a task's policy comes to. It refuses gold that breaks
// it, since gold would then score 0.
func readPolicy(at *yamlfile.Node, task *taskEntry, offered *offer) (suite.Rule, error) {
	if task.Policy == "" {
		return suite.AnySource, nil
	}
	rule, err := offered.domain.source.Topics().Read(task.Policy, offered.domain.name)
	if err != nil {
		return "", at.Errorf("%w; write one of these, where TOPIC is the topic in a domain.yaml that loads:%s", err, wordings)
	}
	for _, call := range task.Calls {
		const fix = "gold calls %s, and the task's policy %s retrievers; find the answer another way, or remove the calls and answer %q"
		switch retriever := offered.searched(call.Name) != nil; {
		case retriever && rule == suite.NoRetrievers:
			return "", call.At.Errorf(fix, call.Name, "forbids", suite.Refusal)
		case !retriever && rule == suite.OnlyRetrievers:
			return "", call.At.Errorf(fix, call.Name, "allows only", suite.Refusal)
		}
	}
	return rule, nil
}
