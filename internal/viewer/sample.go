package viewer

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
)

// A page within these limits opens at once, and fits in an email when zipped.
const (
	maxEpisodes = 3000
	maxBytes    = 16 << 20
)

// Sample is what report.html holds of a stream of episodes: a row of the index for
// each, and the steps of those that it chooses.
//
// Every agent has the same share. Within it failures come first, then holes,
// then the rest. Among equals a hash of the task decides, which spreads the
// choice over the domains and favours the same tasks for every agent.
type Sample struct {
	episodesEach, bytesEach int
	shares                  map[string]*share
	index                   Index
	// catalog has the tools of all episodes, chosen or not.
	catalog Catalog
}

// share holds one agent's chosen episodes, most wanted first.
type share struct {
	entries []entry
	bytes   int
	// dropped is the most wanted episode that did not fit. None less wanted may
	// enter, or a small pass would take the room that a large failure left.
	dropped *entry
}

type entry struct {
	class    int
	hash     uint64
	position int
	encoded  json.RawMessage
}

// NewSample returns an empty sample for a run with this many agents.
func NewSample(agents int) *Sample {
	agents = max(1, agents)
	return &Sample{episodesEach: max(1, maxEpisodes/agents), bytesEach: maxBytes / agents, shares: map[string]*share{}}
}

// Add offers an episode. Those that are kept appear in the order they were added.
func (s *Sample) Add(e Episode) {
	row := s.index.rows
	s.index.Add(&e)
	s.catalog.Add(&e)
	own := s.shares[e.Agent]
	if own == nil {
		own = &share{}
		s.shares[e.Agent] = own
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d/%s/%s/%d", e.Capability, e.Domain, e.Task, e.Epoch))
	candidate := entry{class: classOf(e.Outcome), hash: binary.BigEndian.Uint64(sum[:]), position: row}
	if own.dropped != nil && byPriority(candidate, *own.dropped) > 0 {
		return
	}
	encoded, err := json.Marshal(excerptOf(e, row))
	if err != nil {
		return // only a time that is not a number fails, and it is counted as left out
	}
	candidate.encoded = encoded
	at, _ := slices.BinarySearchFunc(own.entries, candidate, byPriority)
	own.entries = slices.Insert(own.entries, at, candidate)
	own.bytes += len(encoded)
	for len(own.entries) > s.episodesEach || own.bytes > s.bytesEach && len(own.entries) > 1 {
		own.dropLast()
	}
}

func (s *share) dropLast() {
	i := len(s.entries) - 1
	last := s.entries[i]
	s.entries = slices.Delete(s.entries, i, i+1)
	s.bytes -= len(last.encoded)
	s.dropped = &last
}

func classOf(outcome Outcome) int {
	switch outcome {
	case Failed, NotStrict:
		return 0
	case InfraError, Reported, AgentLeft, Filtered, NotPlayed, Unjudged:
		return 1
	}
	return 2
}

func byPriority(a, b entry) int {
	return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.hash, b.hash), cmp.Compare(a.position, b.position))
}

func (s *Sample) episodes() []json.RawMessage {
	var all []entry
	for _, own := range s.shares {
		all = append(all, own.entries...)
	}
	slices.SortFunc(all, func(a, b entry) int { return cmp.Compare(a.position, b.position) })
	encoded := make([]json.RawMessage, len(all))
	for i, e := range all {
		encoded[i] = e.encoded
	}
	return encoded
}

func (s *Sample) leftOut() int {
	n := s.index.rows
	for _, own := range s.shares {
		n -= len(own.entries)
	}
	return n
}
