package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// faultedSuffix ends the name of an agent's twin under tool faults.
const faultedSuffix = "+faults"

const faultsForm = "want a rate such as 0.2, or rates by kind such as timeout=0.1,error=0.05,cut=0.05"

var faultKeys = []string{"timeout", "error", "cut", "seed"}

// parseToolFaults reads --tool-faults. It returns nil for a text that asks for
// none, so that the command line can switch a file's off. seed is the default.
func parseToolFaults(text string, seed int64) (*vakrav1.ToolFaults, error) {
	if text == "" || text == "none" {
		return nil, nil
	}
	faults := &vakrav1.ToolFaults{Seed: seed}
	rates := map[string]*float64{"timeout": &faults.Timeout, "error": &faults.Error, "cut": &faults.Cut, "": new(float64)}
	var seen []string
	for item := range strings.SplitSeq(text, ",") {
		key, value, keyed := strings.Cut(item, "=")
		if key, value = strings.TrimSpace(key), strings.TrimSpace(value); !keyed {
			key, value = "", key
		}
		var err error
		switch {
		case keyed && !slices.Contains(faultKeys, key):
			return nil, fmt.Errorf("unknown kind %q; %s", key, nearest.Hint(key, faultKeys))
		case key == "seed":
			if faults.Seed, err = strconv.ParseInt(value, 10, 64); err != nil {
				return nil, fmt.Errorf("the seed is %q; want a whole number", value)
			}
		default:
			if *rates[key], err = strconv.ParseFloat(value, 64); err != nil {
				return nil, fmt.Errorf("%q is not a number; %s", value, faultsForm)
			} else if rate := *rates[key]; !(rate >= 0 && rate <= 1) {
				return nil, fmt.Errorf("a rate is %s; want 0 to 1, such as 0.2 for one call in five", value)
			}
		}
		if slices.Contains(seen, key) {
			return nil, fmt.Errorf("%s is given twice; give it once", cmp.Or(key, "the rate"))
		}
		seen = append(seen, key)
	}
	byKind := slices.ContainsFunc(seen, func(key string) bool { return key != "" && key != "seed" })
	switch whole := slices.Contains(seen, ""); {
	case whole == byKind:
		return nil, errors.New("give either one rate or rates by kind; " + faultsForm)
	case whole:
		third := *rates[""] / 3
		faults.Timeout, faults.Error, faults.Cut = third, third, third
	}
	if faults.GetTimeout()+faults.GetError()+faults.GetCut() == 0 {
		return nil, nil
	}
	return faults, runspec.CheckToolFaults(faults)
}

// addFaultedTwins adds each agent again under the tool faults, if any are asked
// for, so that one run has both sides of the comparison.
func (o *Options) addFaultedTwins() error {
	faults, err := parseToolFaults(strings.TrimSpace(o.ToolFaults), o.Spec.GetSeed())
	if err != nil {
		return o.blame("tool-faults", fmt.Errorf("--tool-faults: %w", err))
	} else if faults == nil {
		return nil
	}
	for _, clean := range o.Spec.GetAgents() {
		twin := proto.CloneOf(clean)
		twin.Name, twin.CleanAgent, twin.ToolFaults = clean.GetName()+faultedSuffix, clean.GetName(), faults
		if o.add(twin) != nil {
			return fmt.Errorf("--tool-faults plays %s again as %s, which is another agent's name; rename that one", clean.GetName(), twin.GetName())
		}
	}
	return nil
}
