package viewer

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
)

// A page within these limits opens at once, and fits in an email when zipped.
const (
	maxEpisodes = 3000
	maxBytes    = 16 << 20
)

// Sample is what report.html holds of a stream of episodes: a row of the index and a
// brief for each, and the steps of those that it chooses.
//
// It chooses a task's epoch for all agents at once, so that any failure can be put beside
// another agent's pass. The agents take turns to name one: their failures first, then their
// holes, then the rest. Among equals a hash of the task decides, which spreads the choice
// over the domains.
type Sample struct {
	maxEpisodes, maxBytes int
	entries               []entry // by row
	index                 Index
	briefs                briefList
	// catalog has the tools of all episodes, chosen or not.
	catalog Catalog
}

type entry struct {
	agent string
	// task is a hash of the task and the epoch.
	task             uint64
	class, turn, row int
}

// NewSample returns an empty sample.
func NewSample() *Sample { return &Sample{maxEpisodes: maxEpisodes, maxBytes: maxBytes} }

// Add takes the episode of the next line of episodes.jsonl.
func (s *Sample) Add(e Episode) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d/%s/%s/%d", e.Capability, e.Domain, e.Task, e.Epoch))
	s.entries = append(s.entries, entry{agent: e.Agent, task: binary.BigEndian.Uint64(sum[:]), class: classOf(e.Outcome), row: len(s.entries)})
	s.index.Add(&e)
	s.briefs.add(e.Brief())
	s.catalog.Add(&e)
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

// wanted returns the rows of each task's epoch, the most wanted first.
func (s *Sample) wanted() (groups [][]int) {
	rows := map[uint64][]int{}
	for _, e := range s.entries {
		rows[e.task] = append(rows[e.task], e.row)
	}
	entries := slices.SortedFunc(slices.Values(s.entries), func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.agent, b.agent), cmp.Compare(a.task, b.task))
	})
	for i := 1; i < len(entries); i++ {
		if before := entries[i-1]; before.class == entries[i].class && before.agent == entries[i].agent {
			entries[i].turn = before.turn + 1
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.turn, b.turn)) })
	for _, e := range entries {
		if group := rows[e.task]; group != nil {
			groups, rows[e.task] = append(groups, group), nil
		}
	}
	return groups
}

// choose returns the excerpts that fit, by row. It stops at the first group that does not,
// or a small pass would take the room that a large failure left.
func (s *Sample) choose(load func(row int) (Episode, error)) ([]json.RawMessage, error) {
	chosen, size := map[int]json.RawMessage{}, 0
	for _, group := range s.wanted() {
		if len(chosen)+len(group) > s.maxEpisodes {
			break
		}
		more := map[int]json.RawMessage{}
		for _, row := range group {
			e, err := load(row)
			if err == nil {
				more[row], err = json.Marshal(excerptOf(e, row))
			}
			if err != nil {
				return nil, fmt.Errorf("read line %d of %s again: %w", row+1, results.EpisodesFile, err)
			}
			size += len(more[row])
		}
		if size > s.maxBytes {
			break
		}
		maps.Copy(chosen, more)
	}
	kept := []json.RawMessage{}
	for _, row := range slices.Sorted(maps.Keys(chosen)) {
		kept = append(kept, chosen[row])
	}
	return kept, nil
}

// keep is choose on the output folder dir. The episodes come agent by agent, so which passes
// are needed is known only after the last, and they are read again.
func (s *Sample) keep(dir string, summary *results.Summary) ([]json.RawMessage, error) {
	file, err := os.Open(filepath.Join(dir, results.EpisodesFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	starts, err := lineStarts(file)
	if err != nil {
		return nil, err
	}
	if len(starts)-1 != len(s.entries) {
		return nil, fmt.Errorf("%s has %d lines, and not the %d that were written", file.Name(), len(starts)-1, len(s.entries))
	}
	paused := map[string]string{}
	for _, agent := range summary.Agents {
		paused[agent.Agent] = results.OrZero(agent.Paused)
	}
	return s.choose(func(row int) (Episode, error) {
		var e results.Episode
		err := json.NewDecoder(io.NewSectionReader(file, starts[row], starts[row+1]-starts[row])).Decode(&e)
		return Show(&e, paused[e.Agent]), err
	})
}

// lineStarts ends with the start of the line that would come next.
func lineStarts(r io.Reader) ([]int64, error) {
	starts, at := []int64{0}, int64(0)
	for lines := bufio.NewReaderSize(r, 1<<20); ; {
		part, err := lines.ReadSlice('\n')
		switch at += int64(len(part)); {
		case err == nil:
			starts = append(starts, at)
		case errors.Is(err, io.EOF):
			return starts, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}

// briefList is a JSON array of briefs in gzip, packed as they come. The zero value is empty.
type briefList struct {
	packed bytes.Buffer
	out    *gzip.Writer // which keeps any error for Close
}

func (l *briefList) add(brief Brief) {
	separator := ","
	if l.out == nil {
		l.out, separator = gzip.NewWriter(&l.packed), "["
	}
	encoded, _ := json.Marshal(brief) // strings always encode
	fmt.Fprintf(l.out, "%s%s", separator, encoded)
}

func (l *briefList) close() ([]byte, error) {
	if l.out == nil {
		return Compress([]Brief{})
	}
	fmt.Fprint(l.out, "]")
	err := l.out.Close()
	return l.packed.Bytes(), err
}
