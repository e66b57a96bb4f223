package upstream

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// addGold gives a task the solution in a record's last turn. A record with
// neither an answer nor calls is a placeholder, and leaves the task without gold.
func addGold(task *suite.Task, record *pyjson.Object) error {
	turn, err := lastTurn(record)
	if err != nil {
		return err
	}
	if _, ok := record.Get("dialogue"); ok && turn == nil {
		return errors.New(`this is a question, not its gold: want the solution in "output"`)
	}
	calls, err := callsOf(turn)
	if err != nil {
		return err
	}
	// Upstream scores by gold's copy of the policy, so the agent must be told it.
	task.Policy = cmp.Or(task.Policy, policyOf(record))
	answer, answered := turn.Get("answer")
	switch {
	case answer == nil && len(calls) == 0:
		return nil
	case !answered:
		return errors.New(`the last turn has calls but no "answer"`)
	}
	task.Gold = &suite.Gold{Answer: pyjson.Dumps(answer)}
	for _, c := range calls {
		step, ok := retrieval(c)
		if !ok {
			step = suite.GoldCall{Name: c.name, Arguments: c.arguments, Label: c.label}
		}
		task.Gold.Calls = append(task.Gold.Calls, step)
	}
	return nil
}

// storedResponses gives the digests of the responses in a record's last turn, as
// Python prints them. It is nil if one was too large to keep. A replay then
// decides, as it does where none is stored, which upstream takes as a match with anything.
func storedResponses(record *pyjson.Object) (digests []string) {
	turn, _ := lastTurn(record) // reading gold has checked both
	sequences, _ := objectsIn(firstOf(turn, "sequence", "gold_sequence"), "sequence")
	for _, sequence := range sequences {
		responses, _ := sequence.Value(responsesKey).([]any)
		if sequence.Value(responsesKey) == omitted || slices.Contains(responses, any(omitted)) {
			return nil
		}
		for _, response := range responses {
			digests = append(digests, suite.ResponseDigest(textOf(response)))
		}
	}
	return digests
}

// useLiveNames renames gold's calls to the tools that are served. A name that
// it cannot place stays, and fails when gold is replayed.
func (s *Source) useLiveNames(domain string, tasks []suite.Task) error {
	var live map[string]string
	for _, task := range tasks {
		if task.Gold == nil {
			continue
		}
		if live == nil {
			var err error
			if live, err = s.liveNames(domain); err != nil {
				return err
			}
		}
		for i := range task.Gold.Calls {
			c := &task.Gold.Calls[i]
			if collection, ok := strings.CutPrefix(c.Name, suite.RetrieverPrefix); ok && live[c.Name] == "" {
				c.Name = suite.RetrieverPrefix + s.spelling(collection)
			}
			c.Name = cmp.Or(live[c.Name], c.Name)
		}
	}
	return nil
}

// liveNames maps every name that a domain's tools go by to the one served.
func (s *Source) liveNames(domain string) (map[string]string, error) {
	live := map[string]string{}
	if !s.server.mounts(domain) {
		return live, nil
	}
	handlers, err := s.server.offered(domain)
	for _, h := range handlers {
		live[h.LongName()] = h.Tool.Name
		live[h.Function] = cmp.Or(live[h.Function], h.Tool.Name)
	}
	// A tool's own name wins where it is also another handler's function.
	for _, h := range handlers {
		live[h.Tool.Name] = h.Tool.Name
	}
	return live, err
}
