package upstream

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// omitted stands in a record for a value that was too large to keep. It is
// text, so that the fields which nothing reads need no care. Whoever uses a
// field must look for it.
const omitted = "[omitted by vakra: too large to read]"

// keepLimits bound what is kept of one record, in bytes without indentation.
type keepLimits struct {
	record int
	// A text may be longer than a list or an object, since its escapes shrink when
	// it is parsed, and they grow some tenfold.
	value, text int
	// response is for each call's stored response. Few are used, and those are short.
	response int
	// exact is the size up to which a record keeps its indentation, and so the places of its faults.
	exact int
}

var defaultLimits = keepLimits{record: 64 << 20, value: 16 << 20, text: 48 << 20, response: 4 << 20, exact: 256 << 10}

// frameKeys name the lists and objects that only hold a record's parts. Those
// parts are kept or omitted one by one, and any other value as a whole.
var frameKeys = []string{"dialogue", "turns", "output", "ground_truth", "sequence", "gold_sequence", "tool_call"}

const (
	responsesKey = "tool_response"
	maxFrames    = 10
	// leastKept is for what follows a large value, such as the record's uuid.
	leastKept = 256
	blanks    = " \t\r\n"
)

// scanner cuts records out of a stream of any size. It goes by brackets and
// quotes alone: where those are wrong, the parser then says so. The syntax of
// what it omits is never checked.
type scanner struct {
	in     *bufio.Reader
	limits keepLimits
	err    error // of reading, other than the end
	// line and column are those of the next byte, from 1.
	line, column int

	kept    []byte
	altered bool // kept is not the file's own text
}

func newScanner(in io.Reader, limits keepLimits) *scanner {
	return &scanner{in: bufio.NewReaderSize(in, 64<<10), limits: limits, line: 1, column: 1}
}

// record returns the text of the next value, and whether that is as the file has it.
func (s *scanner) record() (text string, exact bool) {
	s.kept, s.altered = s.kept[:0], false
	s.value(frameKeys[0], s.limits.record, 0)
	return string(s.kept), !s.altered
}

// value keeps the next value, which is that of a key, in at most room bytes.
func (s *scanner) value(key string, room, depth int) {
	start, open := len(s.kept), 0
	first, _ := s.peek()
	isFrame := slices.Contains(frameKeys, key)
	switch {
	case key == responsesKey:
		room, isFrame = min(room, s.limits.value), first == '['
	case first == '"':
		room = min(room, s.limits.text)
	case !isFrame:
		room = min(room, s.limits.value)
	}
	if isFrame && depth < maxFrames && (first == '[' || first == '{') {
		if s.parts(key, room, depth) {
			return
		}
		open = 1
	}
	if s.flat(start+room, open); len(s.kept)-start > room {
		s.kept, s.altered = append(s.kept[:start], `"`+omitted+`"`...), true
	}
}

// parts keeps a frame, and reports false if that outgrew its room before it ended.
func (s *scanner) parts(key string, room, depth int) bool {
	start, last := len(s.kept), len(s.kept) // last is where the latest part begins
	first, _ := s.peek()
	s.keepByte(first)
	partKey, partRoom := key, room
	if key == responsesKey {
		partKey, partRoom = "", s.limits.response
	}
	for len(s.kept)-start <= room {
		c, ok := s.peek()
		switch {
		case !ok:
			return true
		case c == ']' || c == '}':
			s.keepByte(c)
			return true
		case c == ':':
			if name := s.kept[last:]; len(name) < leastKept {
				partKey = string(bytes.Trim(name, `"`+blanks))
			}
			s.keepByte(c)
		case c == ',' || isBlank(c):
			s.keepByte(c)
		default:
			// A part leaves some of the room, so that omitting it saves the frame.
			last = len(s.kept)
			s.value(partKey, max(leastKept, min(partRoom, room-room/64-(last-start))), depth+1)
		}
	}
	return false
}

// flat reads to the end of a value, of which open brackets have been read. It
// stops keeping once it has kept more than limit bytes in all.
func (s *scanner) flat(limit, open int) {
	quoted, escaped, done := false, false, false
	for chunk := s.ahead(); len(chunk) > 0; chunk = s.ahead() {
		n := 0
		for ; n < len(chunk) && !done; n++ {
			c, inText := chunk[n], quoted
			switch {
			case escaped:
				escaped = false
			case quoted:
				escaped, quoted = c == '\\', c != '"'
				done = !quoted && open == 0
			case c == '"':
				quoted = true
			case c == '[' || c == '{':
				open++
			case open == 0 && strings.IndexByte(",:]}"+blanks, c) >= 0:
				s.advance(chunk[:n])
				return
			case c == ']' || c == '}':
				open--
				done = open == 0
			}
			if len(s.kept) <= limit && (inText || !s.squeezes(c)) {
				s.kept = append(s.kept, c)
			}
		}
		if s.advance(chunk[:n]); done {
			return
		}
	}
}

// squeezes says whether a byte outside text is blank space that a large record
// does without. Indentation can be nine tenths of a list of rows.
func (s *scanner) squeezes(c byte) bool {
	if !isBlank(c) || len(s.kept) <= s.limits.exact || strings.IndexByte("[]{},:"+blanks, s.kept[len(s.kept)-1]) < 0 {
		return false
	}
	s.altered = true
	return true
}

func isBlank(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func (s *scanner) keepByte(c byte) {
	if !s.squeezes(c) {
		s.kept = append(s.kept, c)
	}
	s.advance(s.ahead()[:1])
}

func (s *scanner) peek() (byte, bool) {
	if next := s.ahead(); len(next) > 0 {
		return next[0], true
	}
	return 0, false
}

// ahead returns the next bytes, which are none only at the end.
func (s *scanner) ahead() []byte {
	if _, err := s.in.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	next, _ := s.in.Peek(s.in.Buffered())
	return next
}

// advance passes the start of what [scanner.ahead] gave.
func (s *scanner) advance(passed []byte) {
	last := bytes.LastIndexByte(passed, '\n')
	if last >= 0 {
		s.line, s.column = s.line+bytes.Count(passed, []byte{'\n'}), 1
	}
	for _, c := range passed[last+1:] {
		if c&0xC0 != 0x80 { // it begins a character
			s.column++
		}
	}
	_, _ = s.in.Discard(len(passed)) // they are buffered
}
