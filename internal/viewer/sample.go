package viewer

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"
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
//
// The episodes come agent by agent, so which passes are needed is known only after the last.
// Until then their excerpts wait in a file.
type Sample struct {
	maxEpisodes, maxBytes int
	entries               []entry
	agents                dictionary
	index                 Index
	briefs                packedList
	// catalog has the tools of all episodes, chosen or not.
	catalog Catalog
	lines   *xxhash.Digest

	spool    *os.File
	excerpts *bufio.Writer
	starts   []int64 // of each row's excerpt, and of the next
}

type entry struct {
	// task is a hash of the task and the epoch.
	task                    uint64
	agent, class, turn, row int32
}

// NewSample returns an empty sample, which has a file in dir until it is closed.
func NewSample(dir string) (*Sample, error) {
	spool, err := os.CreateTemp(dir, "excerpts-")
	if err != nil {
		return nil, err
	}
	return &Sample{maxEpisodes: maxEpisodes, maxBytes: maxBytes, lines: xxhash.New(), spool: spool, excerpts: bufio.NewWriterSize(spool, 256<<10), starts: []int64{0}}, nil
}

// Close removes the sample's file.
func (s *Sample) Close() error { return errors.Join(s.spool.Close(), os.Remove(s.spool.Name())) }

// Add takes the next line of episodes.jsonl, with its episode and that one's excerpt.
func (s *Sample) Add(e *Episode, excerpt, line []byte) error {
	row := len(s.entries)
	sum := sha256.Sum256(fmt.Appendf(nil, "%d/%s/%s/%d", e.Capability, e.Domain, e.Task, e.Epoch))
	s.entries = append(s.entries, entry{agent: int32(s.agents.place(e.Agent)), task: binary.BigEndian.Uint64(sum[:]), class: classOf(e.Outcome), row: int32(row)})
	s.index.Add(e)
	brief, _ := json.Marshal(e.Brief()) // strings always encode
	s.briefs.add(brief)
	s.catalog.Add(e)
	_, _ = s.lines.Write(line) // a hash takes anything
	// The page finds an excerpt by its row in the index.
	size, err := fmt.Fprintf(s.excerpts, `{"row":%d,%s`, row, excerpt[1:])
	s.starts = append(s.starts, s.starts[row]+int64(size))
	return err
}

func classOf(outcome Outcome) int32 {
	switch outcome {
	case Failed, NotStrict:
		return 0
	case InfraError, Reported, AgentLeft, Filtered, NotPlayed, Unjudged:
		return 1
	}
	return 2
}

// wanted returns the rows of each task's epoch, the most wanted first, for as many as could fit.
func (s *Sample) wanted() (groups [][]int32) {
	entries := s.entries
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.agent, b.agent), cmp.Compare(a.task, b.task))
	})
	for i := 1; i < len(entries); i++ {
		if before := entries[i-1]; before.class == entries[i].class && before.agent == entries[i].agent {
			entries[i].turn = before.turn + 1
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.turn, b.turn), cmp.Compare(a.agent, b.agent))
	})
	places := map[uint64]int{}
	for _, e := range entries {
		if _, named := places[e.task]; !named && len(groups) < s.maxEpisodes {
			places[e.task], groups = len(groups), append(groups, nil)
		}
		if place, named := places[e.task]; named {
			groups[place] = append(groups[place], e.row)
		}
	}
	return groups
}

// choose returns the rows whose excerpts fit. It stops at the first group that does not,
// or a small pass would take the room that a large failure left.
func (s *Sample) choose() (chosen []int32) {
	var size int64
	for _, group := range s.wanted() {
		for _, row := range group {
			size += s.starts[row+1] - s.starts[row]
		}
		if len(chosen)+len(group) > s.maxEpisodes || size > int64(s.maxBytes) {
			break
		}
		chosen = append(chosen, group...)
	}
	slices.Sort(chosen)
	return chosen
}

// pack returns the excerpts of those rows, as a JSON array in gzip.
func (s *Sample) pack(rows []int32) ([]byte, error) {
	var list packedList
	err := s.excerpts.Flush()
	for i := 0; i < len(rows) && err == nil; i++ {
		start, end := s.starts[rows[i]], s.starts[rows[i]+1]
		excerpt := make([]byte, end-start)
		_, err = s.spool.ReadAt(excerpt, start)
		list.add(excerpt)
	}
	packed, packErr := list.close()
	return packed, errors.Join(err, packErr)
}

// packedList is a JSON array in gzip, packed as its members come. The zero value is empty.
type packedList struct {
	packed bytes.Buffer
	out    *gzip.Writer // which keeps any error for Close
}

func (l *packedList) add(member []byte) {
	separator := ","
	if l.out == nil {
		l.out, separator = gzip.NewWriter(&l.packed), "["
	}
	fmt.Fprintf(l.out, "%s%s", separator, member)
}

func (l *packedList) close() ([]byte, error) {
	if l.out == nil {
		return Compress([]any{})
	}
	fmt.Fprint(l.out, "]")
	err := l.out.Close()
	return l.packed.Bytes(), err
}
