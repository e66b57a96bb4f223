package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Options choose the trials. Each is the variable VAKRA_CHAOS_ and its name in capitals.
type Options struct {
	// Seeds is written as a list of numbers and ranges, such as 1-50,77.
	Seeds []uint64
	// Parallel is how many clusters run at once.
	Parallel int
	// Namespaces puts each process in a network namespace, and adds partitions.
	Namespaces bool
	// S3 keeps the archive in a bucket of seaweedfs, not in a folder.
	S3 bool
	// Keep keeps the files of trials that pass, too.
	Keep bool
	// Dir is where trials keep their files. Empty is the temporary folder.
	Dir string
}

const (
	prefix = "VAKRA_CHAOS_"
	// maxRange catches a slip of the finger before it fills the memory.
	maxRange = 100_000
)

// ReadOptions reads the options from an environment.
func ReadOptions(getenv func(string) string) (Options, error) {
	o := Options{Dir: getenv(prefix + "DIR")}
	var problems []error
	parse := func(name, fallback, want string, set func(string) bool) {
		if text := cmp.Or(getenv(prefix+name), fallback); !set(text) {
			problems = append(problems, fmt.Errorf("%s%s is %q; want %s", prefix, name, text, want))
		}
	}
	parse("SEEDS", "1-3", "numbers and ranges, such as 1-50,77", func(text string) bool {
		o.Seeds = parseSeeds(text)
		return o.Seeds != nil
	})
	parse("PARALLEL", "4", "a number from 1 up", func(text string) bool {
		var err error
		o.Parallel, err = strconv.Atoi(text)
		return err == nil && o.Parallel > 0
	})
	for name, value := range map[string]*bool{"NAMESPACES": &o.Namespaces, "S3": &o.S3, "KEEP": &o.Keep} {
		parse(name, "0", "1 or 0", func(text string) bool {
			*value = text == "1"
			return *value || text == "0"
		})
	}
	return o, errors.Join(problems...)
}

// parseSeeds returns nil for text that it cannot read.
func parseSeeds(text string) (seeds []uint64) {
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.ParseUint(from, 10, 63)
		last, badLast := strconv.ParseUint(to, 10, 63)
		if badFirst != nil || badLast != nil || last < first || last-first > maxRange {
			return nil
		}
		for seed := first; seed <= last; seed++ {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// Only returns the variables that give one seed the same schedule again.
func (o Options) Only(seed uint64) string {
	text := fmt.Sprint(prefix, "SEEDS=", seed)
	if o.Namespaces {
		text += " " + prefix + "NAMESPACES=1"
	}
	if o.S3 {
		text += " " + prefix + "S3=1"
	}
	return text
}
