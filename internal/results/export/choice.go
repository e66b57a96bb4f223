package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	"github.com/vakra-cluster/vakra/internal/suite"
)

const (
	byStrict = "strict"
	byScore  = "score"
)

// A script may ask for a status or a failure that this run happens not to have.
var (
	statuses = []string{results.StatusAnswered, diagnose.StepLimit, diagnose.Timeout, diagnose.ContextOverflow, diagnose.OutputLimit, diagnose.AgentError, results.StatusInfraError}
	failures = []string{
		diagnose.NoPrediction, diagnose.PolicyViolation, diagnose.StepLimit, diagnose.Timeout, diagnose.ContextOverflow, diagnose.OutputLimit, diagnose.AgentError,
		diagnose.MissedRefusal, diagnose.FalseRefusal, diagnose.NoToolCall, diagnose.HallucinatedTool, diagnose.WrongTool,
		diagnose.MissingArgument, diagnose.HallucinatedArgument, diagnose.WrongValue, diagnose.StoppedEarly,
		diagnose.ExtractionError, diagnose.HallucinatedAnswer,
	}
)

// Choice picks the episodes that have one of the values of each list that is not empty.
type Choice struct {
	Agents, Domains, Tasks, Statuses, Failures []string
	Capabilities, Epochs                       []int
	// An episode with no score has neither passed nor failed.
	Passed, Failed bool
	// By is the figure that those two read: "score", or by default "strict".
	By string
}

func (c *Choice) has(e *results.Episode) bool {
	figure := e.Strict
	if c.By == byScore {
		figure = e.Score
	}
	if (c.Passed || c.Failed) && (figure == nil || (*figure == 1) != c.Passed) {
		return false
	}
	return among(c.Agents, e.Agent) && among(c.Capabilities, int(e.Capability)) && among(c.Domains, e.Domain) &&
		(len(c.Tasks) == 0 || suite.IsNamed(c.Tasks, int(e.Capability), e.Domain, e.Task)) &&
		among(c.Epochs, int(e.Epoch)) && among(c.Statuses, e.Status) && among(c.Failures, results.OrZero(e.Failure))
}

func among[T comparable](wanted []T, value T) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

// resolve respells names as the run has them, and refuses those that it lacks: a
// slip in one of several would otherwise go unseen.
func (c *Choice) resolve(summary *results.Summary) error {
	var agents []string
	domains, capabilities, kinds := map[string]bool{}, map[int]bool{}, slices.Clone(failures)
	for _, agent := range summary.Agents {
		agents = append(agents, agent.Agent)
		for _, capability := range agent.Capabilities {
			capabilities[int(capability.Capability)] = true
			for _, domain := range capability.Domains {
				domains[domain.Domain] = true
			}
		}
		for _, kind := range slices.Sorted(maps.Keys(agent.Overall.Failures)) {
			if !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	for _, list := range []struct {
		what  string
		typed *[]string
		known []string
	}{
		{"agent", &c.Agents, agents}, {"domain", &c.Domains, slices.Sorted(maps.Keys(domains))},
		{"status", &c.Statuses, statuses}, {"failure", &c.Failures, kinds},
	} {
		names, err := respell(list.what, *list.typed, list.known)
		if err != nil {
			return err
		}
		*list.typed = names
	}
	for _, capability := range c.Capabilities {
		if !capabilities[capability] {
			return fmt.Errorf("the run has no capability %d; choose from %s", capability, join(slices.Sorted(maps.Keys(capabilities)), ", "))
		}
	}
	for _, epoch := range c.Epochs {
		if last := summary.Manifest.Settings.Epochs; epoch < 1 || epoch > last {
			return fmt.Errorf("the run has no epoch %d; they count from 1, and its last is %d", epoch, last)
		}
	}
	return nil
}

// respell takes any letter case, and commas between names unless they are part of one.
func respell(what string, typed, known []string) (names []string, _ error) {
	for _, text := range typed {
		if slices.Contains(known, text) {
			names = append(names, text)
			continue
		}
		for name := range strings.SplitSeq(text, ",") {
			name = strings.TrimSpace(name)
			i := slices.Index(known, name)
			if i < 0 {
				i = slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) })
			}
			if i < 0 {
				return nil, fmt.Errorf("no such %s: %q; choose from %s", what, name, strings.Join(known, ", "))
			}
			names = append(names, known[i])
		}
	}
	return names, nil
}

// flags spells the choice as it would be typed.
func (c *Choice) flags() (flags []string) {
	for _, flag := range [][2]string{
		{"agent", join(c.Agents, ",")}, {"capability", join(c.Capabilities, ",")}, {"domain", join(c.Domains, ",")}, {"task", join(c.Tasks, ",")},
		{"epoch", join(c.Epochs, ",")}, {"status", join(c.Statuses, ",")}, {"failure", join(c.Failures, ",")},
	} {
		if flag[1] != "" {
			flags = append(flags, "--"+flag[0]+" "+flag[1])
		}
	}
	if c.Passed {
		flags = append(flags, "--passed")
	}
	if c.Failed {
		flags = append(flags, "--failed")
	}
	if c.By != "" {
		flags = append(flags, "--by "+c.By)
	}
	return flags
}

func join[T any](values []T, separator string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
	}
	return strings.Join(texts, separator)
}
