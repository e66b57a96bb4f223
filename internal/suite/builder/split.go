package builder

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/native"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// draws is how many seeded orders of the templates are tried. One order can miss the share
// by far where templates are few or large.
const draws = 16

// SplitReport counts the tasks of each part by capability, from 1.
type SplitReport struct {
	Train counts `json:"train"`
	Test  counts `json:"test"`
	// Overlapping were left out of the training part, since they solve a held-out task on their way.
	Overlapping int `json:"overlapping"`
}

type counts [4]int

func (c counts) plus(other counts) counts {
	for i := range c {
		c[i] += other[i]
	}
	return c
}

func (s *Settings) splits() bool { return s.HoldOut > 0 || len(s.HoldOutDomains) > 0 }

// checkHeldOut refuses a wrong --hold-out-domain before the build's time is spent.
func checkHeldOut(o *Options, domains []*domain) error {
	var names []string
	for _, d := range domains {
		names = append(names, d.name)
	}
	for _, name := range o.HoldOutDomains {
		if find(domains, name) == nil {
			return fmt.Errorf("--hold-out-domain: the build has no domain %q; %s", name, nearest.Hint(name, names))
		}
	}
	if !slices.ContainsFunc(domains, func(d *domain) bool { return !d.heldOutWhole() }) && len(domains) > 0 {
		return errors.New("--hold-out-domain leaves no domain to train on; name fewer, or split a domain with --hold-out PERCENT")
	}
	return nil
}

func (d *domain) heldOutWhole() bool {
	return slices.ContainsFunc(d.HoldOutDomains, func(name string) bool { return find([]*domain{d}, name) != nil })
}

// split puts each task in a part. It returns nil if no split was asked for.
func split(o *Options, domains []*domain) (*SplitReport, error) {
	if !o.splits() || len(domains) == 0 {
		return nil, nil
	}
	var templates []*template
	for _, d := range domains {
		if !d.heldOutWhole() && o.HoldOut > 0 {
			templates = append(templates, d.templates()...)
		}
	}
	parts := choose(templates, o.Seed, float64(o.HoldOut)/100)
	r := &SplitReport{}
	for _, d := range domains {
		whole := d.heldOutWhole()
		d.tasks = slices.DeleteFunc(d.tasks, func(t *task) bool {
			switch part := parts[t]; {
			case whole || part == native.Test:
				t.origin.Split = native.Test
				r.Test[t.Capability-1]++
			case part == overlapping:
				r.Overlapping++
				return true
			default:
				t.origin.Split = native.Train
				r.Train[t.Capability-1]++
			}
			return false
		})
	}
	if r.Train == (counts{}) || r.Test == (counts{}) {
		return nil, errors.New("the tasks cannot be split, since one part would be empty, so nothing was written; make tasks of more kinds, hold out another domain, or leave out --hold-out")
	}
	return r, nil
}

// overlapping stands in place of a part for a task that is in neither.
const overlapping = "overlapping"

// choose holds out whole templates, to come near the share in each capability.
func choose(templates []*template, seed int64, share float64) (best map[*task]string) {
	least := math.Inf(1)
	for draw := range draws {
		place := map[*template][sha256.Size]byte{}
		var all, test counts
		for _, t := range templates {
			place[t], all = sha256.Sum256(fmt.Appendf(nil, "%d %d %s", seed, draw, t.name)), all.plus(t.counts)
		}
		slices.SortFunc(templates, func(a, b *template) int { x, y := place[a], place[b]; return bytes.Compare(x[:], y[:]) })
		parts := map[*task]string{}
		for _, t := range templates {
			if more := test.plus(t.counts); misfit(more, all, share) < misfit(test, all, share) {
				test = more
				for _, task := range t.tasks {
					parts[task] = native.Test
				}
			}
		}
		// To hold these out instead would join most templates into one.
		for _, t := range templates {
			for _, own := range t.tasks {
				if parts[own] == "" && slices.ContainsFunc(t.solves[own], func(other *task) bool { return parts[other] == native.Test }) {
					parts[own] = overlapping
					all[own.Capability-1]--
				}
			}
		}
		if m := misfit(test, all, share); m < least {
			best, least = parts, m
		}
	}
	return best
}

// misfit is how far the held-out tasks are from the share. A capability with none is worse
// than any share, and one with nothing to train on worse still.
func misfit(test, all counts, share float64) (sum float64) {
	for i := range all {
		switch {
		case all[i] == 0:
		case test[i] == all[i]:
			sum += 10
		case test[i] == 0:
			sum += 5
		default:
			sum += math.Abs(float64(test[i])/float64(all[i]) - share)
		}
	}
	return sum
}

func (r *SplitReport) notes() (notes []string) {
	if r == nil {
		return nil
	}
	for _, capability := range suite.Capabilities {
		if train, test := r.Train[capability-1], r.Test[capability-1]; (train == 0) != (test == 0) {
			notes = append(notes, fmt.Sprintf("Capability %d has tasks in one part only, since they are too much alike or their domains are all on one side.", capability))
		}
	}
	if r.Overlapping > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s that would solve a held-out task on the way.", plain.Count(r.Overlapping, "training task")))
	}
	return append(notes, "vakra env serves the part train, and vakra run plays the part test, unless --split says otherwise.")
}

// rows continue the report's table.
func (r *SplitReport) rows() string {
	if r == nil {
		return ""
	}
	row := func(name string, c counts) string {
		return fmt.Sprintf("  %s\t\t%d\t%d\t%d\t%d\n", name, c[0], c[1], c[2], c[3])
	}
	return row(native.Train, r.Train) + row(native.Test, r.Test)
}
